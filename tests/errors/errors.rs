//! The errors that `rules!` gives, each with its whole message.

use std::fs;
use std::path::Path;

/// `BLESS=1` rewrites the messages.
#[test]
fn malformed_rules_do_not_compile() {
    if std::env::var_os("BLESS").is_some() && std::env::var_os("TRYBUILD").is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        assert!(again.arg("malformed_rules").env("TRYBUILD", "overwrite").status().unwrap().success());
    } else {
        copy_hexagon_without_a_splat();
        trybuild::TestCases::new().compile_fail("cases/*.rs");
    }
}

/// Writes the rules that `cases/pseudo_without_v60.rs` reads: Hexagon's own, less one line.
fn copy_hexagon_without_a_splat() {
    const EXPANSION: &str = "def : Expand<(PS_vsplatrb $Rs), (V6_lvsplatw (S2_vsplatrb $Rs))>;\n";
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for folder in ["", "hvx"] {
        let copy = root.join("target/without_v60").join(folder);
        fs::create_dir_all(&copy).unwrap();
        for file in fs::read_dir(root.join("targets/hexagon/rules").join(folder)).unwrap().map(Result::unwrap)
        {
            if file.path().is_file() {
                let text = fs::read_to_string(file.path()).unwrap();
                fs::write(copy.join(file.file_name()), text.replace(EXPANSION, "")).unwrap();
            }
        }
    }
}
