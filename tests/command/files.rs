use crate::{PATSEL, patsel};
use std::fs;
use std::process::{Command, Stdio};

const MODULE: &str = "@g = global i8 0\n";

#[test]
fn an_output_is_replaced_only_on_success() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.ll");
    fs::write(&path, "kept").unwrap();
    let arguments = ["opt", "-", "-output", path.to_str().unwrap()];
    assert_eq!(patsel(&arguments, "nonsense").status, Some(1));
    assert_eq!(fs::read_to_string(&path).unwrap(), "kept");
    assert_eq!(patsel(&arguments, MODULE).status, Some(0));
    assert_eq!(fs::read_to_string(&path).unwrap(), MODULE);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_missing_file_or_folder_is_named() {
    for (arguments, message) in [
        (&["opt", "no/in.ll"][..], "cannot read no/in.ll"),
        (&["opt", "-", "-o", "no/out.ll"], "cannot write no/out.ll"),
    ] {
        let run = patsel(arguments, MODULE);
        assert!(run.status == Some(1) && run.errors.contains(message), "{}", run.errors);
    }
}

#[test]
#[cfg(unix)]
fn links_devices_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [link, file] = ["link", "file"].map(|name| folder.path().join(name));
    symlink("file", &link).unwrap();
    let arguments = ["opt", "-", "-o", link.to_str().unwrap()];
    patsel(&arguments, "");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    patsel(&arguments, MODULE);
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&file).unwrap(), MODULE);
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);

    assert_eq!(patsel(&["opt", "-", "-o", "/dev/stdout"], MODULE).output, MODULE);
    assert_eq!(patsel(&["opt", "-", "-o", "/dev/null"], MODULE).status, Some(0));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let done = Command::new(PATSEL)
        .args(["completions", "bash"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((done.status.code(), done.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_reader_never_finds_the_output_missing_or_partial() {
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["in.ll", "out.ll"].map(|name| folder.path().join(name));
    [&input, &output].iter().for_each(|path| fs::write(path, MODULE).unwrap());
    for _ in 0..30 {
        let mut run = Command::new(PATSEL).arg("opt").arg(&input).arg("-o").arg(&output).spawn().unwrap();
        while run.try_wait().unwrap().is_none() {
            assert_eq!(fs::read_to_string(&output).unwrap(), MODULE);
        }
    }
}

#[test]
#[cfg(unix)]
fn an_output_that_is_an_input_is_refused() {
    for command in [
        "compile in.ll --mtriple riscv64 -o ./in.ll",
        "compile in.ll --mtriple riscv64",
        "opt in.ll -o hard.ll",
        "opt - -o in.ll <in.ll",
        "opt in.ll >>in.ll",
        "prove top.pat --lock included.pat",
    ] {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        let files = [
            ("in.ll", MODULE),
            ("top.pat", "include \"included.pat\""),
            ("included.pat", "include \"std.pat\""),
        ];
        files.iter().for_each(|(name, text)| fs::write(at(name), text).unwrap());
        fs::hard_link(at("in.ll"), at("hard.ll")).unwrap();
        std::os::unix::fs::symlink("in.ll", at("in.s")).unwrap();

        let (status, errors) = in_shell(folder.path(), &format!("\"$0\" {command}"));
        assert!(status == Some(2) && errors.contains("is also the input"), "{command}: {errors}");
        files.iter().for_each(|(name, text)| assert_eq!(fs::read_to_string(at(name)).unwrap(), *text));
    }
}

#[test]
#[cfg(unix)]
fn a_signal_during_the_write_leaves_no_temporary_file() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("in.ll"), "; a comment\n".repeat(1000)).unwrap();
    fs::write(at("out.ll"), "kept").unwrap();
    // Of all signals, only that for a file's size comes at a known moment.
    let (status, errors) = in_shell(folder.path(), "ulimit -f 1; \"$0\" opt in.ll -o out.ll");
    assert!(status == Some(1) && errors.contains("cannot write out.ll"), "{errors}");
    assert_eq!(fs::read_to_string(at("out.ll")).unwrap(), "kept");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

/// The status and the messages of a script, in which `$0` is the command.
#[cfg(unix)]
fn in_shell(folder: &std::path::Path, script: &str) -> (Option<i32>, String) {
    let done = Command::new("sh").args(["-c", script, PATSEL]).current_dir(folder).output().unwrap();
    (done.status.code(), String::from_utf8(done.stderr).unwrap())
}

#[test]
fn every_kind_of_file_may_be_saved_as_windows_saves_it() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let folder = tempfile::tempdir().unwrap();
    for encode in encodings {
        let save = |name: &str, text: &str| {
            let path = folder.path().join(name);
            fs::write(&path, encode(&format!("\u{feff}{}", text.replace('\n', "\r\n")))).unwrap();
            path.to_str().unwrap().to_owned()
        };
        assert_eq!(patsel(&["opt", &save("in.ll", MODULE)], "").output.trim_end(), MODULE.trim_end());
        let rules = save("in.pat", "include \"std.pat\"\ndef a : Combine<(sub $x, $x), (value 0)>;\n");
        let run = patsel(&["check", &rules, "--lock", &save("in.lock", "# Nothing is proved.\n")], "");
        assert!(run.errors.contains("`a` is not in the lock file"), "{}", run.errors);
    }
}
