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
