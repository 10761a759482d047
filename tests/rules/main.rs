//! The `rules!` macro as a user meets it: the code that it makes, and the errors that it gives.

mod own_ir;
mod selection;

/// `BLESS=1` rewrites the messages.
#[test]
fn malformed_rules_do_not_compile() {
    if std::env::var_os("BLESS").is_some() && std::env::var_os("TRYBUILD").is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        assert!(again.arg("malformed_rules").env("TRYBUILD", "overwrite").status().unwrap().success());
    } else {
        trybuild::TestCases::new().compile_fail("tests/rules/errors/*.rs");
    }
}
