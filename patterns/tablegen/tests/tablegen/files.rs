//! Finding, reading and naming files.

use std::fs;

use patsel_tablegen::{Records, Sources, Value, evaluate};

const BUILT_IN: &[(&str, &str)] = &[
    ("std.pat", "class Op; def add : Op;"),
    ("more/a.pat", "include \"std.pat\" include \"b.pat\" def a : Op;"),
    ("more/b.pat", "include \"../std.pat\" def b : Op;"),
];

fn names(records: &Records) -> Vec<&str> {
    records.iter().map(|record| record.name()).collect()
}

#[test]
fn built_in_files_find_each_other_and_are_read_once() {
    let mut sources = Sources::new(BUILT_IN);
    let root = sources.add_text("root.pat", "include \"more/a.pat\" include \"std.pat\" def mine;");
    let records = evaluate(&mut sources, root).unwrap();
    assert_eq!(names(&records), ["add", "b", "a", "mine"]);
    let span = |name| records.get(name).unwrap().span();
    assert_eq!(sources.position(span("add")).to_string(), "<built-in>/std.pat:1:11");
    assert!(sources.is_built_in(span("b")) && !sources.is_built_in(span("mine")));
    assert_eq!(sources.disk_files().count(), 0);
}

#[test]
fn includes_are_found_beside_the_file_then_in_the_folders_then_built_in() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("lib")).unwrap();
    fs::write(at("root.pat"), "include \"near.pat\" include \"std.pat\"").unwrap();
    fs::write(at("near.pat"), "def near;").unwrap();
    fs::write(at("lib/near.pat"), "def far;").unwrap();
    fs::write(at("lib/std.pat"), "\n  def own_std;").unwrap();

    let mut sources = Sources::new(BUILT_IN).with_include_dirs([at("lib")]).with_base(folder.path());
    let root = sources.open(at("root.pat")).unwrap();
    let records = evaluate(&mut sources, root).unwrap();
    assert_eq!(names(&records), ["near", "own_std"]);
    assert_eq!(sources.disk_files().collect::<Vec<_>>(), ["root.pat", "near.pat", "lib/std.pat"].map(at));
    assert_eq!(sources.position(records.get("own_std").unwrap().span()).to_string(), "lib/std.pat:2:3");
}

#[test]
fn only_a_guarded_file_may_include_itself() {
    let files = [
        ("src/a.pat", "#ifndef A\n#define A\ninclude \"sub/b.pat\"\ndef a;\n#endif"),
        ("src/sub/b.pat", "include \"../a.pat\" def b;"),
        ("ring.pat", "include \"./ring.pat\""),
    ];
    let mut sources = Sources::default().with_files(files);
    let root = sources.open("src/a.pat").unwrap();
    assert_eq!(names(&evaluate(&mut sources, root).unwrap()), ["b", "a"]);
    let root = sources.open("ring.pat").unwrap();
    assert!(evaluate(&mut sources, root).unwrap_err().render(&sources, false).contains("include cycle"));
    assert!(sources.open("Cargo.toml").is_err(), "the disk is not to be read");
}

#[test]
fn line_endings_and_encodings_do_not_matter() {
    let bytes = b"\xef\xbb\xbf#ifndef A\r\n// caf\xe9\r\ndef a { /* \xff */ int x = 1; }\r\n#endif\r\n";
    let mut sources = Sources::default();
    let root = sources.add_stream("a.pat", &bytes[..]).unwrap();
    let records = evaluate(&mut sources, root).unwrap();
    let field = records.get("a").unwrap().field("x").unwrap();
    assert_eq!(field.value, Value::Int(1));
    assert_eq!(sources.position(field.span).to_string(), "a.pat:3:25");
}
