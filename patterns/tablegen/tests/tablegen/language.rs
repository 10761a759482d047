//! The records of each case. `oracle` checks that they are `llvm-tblgen`'s too.

use std::fmt::Write;

use crate::{accepted, cases, expect_file, refused};

#[test]
fn cases_give_the_expected_records() {
    for path in cases() {
        let (_, records) = accepted(&std::fs::read_to_string(&path).unwrap());
        let mut text = String::new();
        for record in records.iter() {
            let parents: String = record.superclasses().map(|class| format!(" : {class}")).collect();
            writeln!(text, "{}{parents}", record.name()).unwrap();
            for field in record.fields() {
                let value =
                    if field.is_unresolved { "unresolved".into() } else { records.show(&field.value) };
                writeln!(text, "  {} = {}", field.name, value.replace('\n', "\\n")).unwrap();
            }
        }
        expect_file(&path.with_extension("records"), &text);
    }
}

#[test]
fn dump_prints_strings_and_values() {
    let (_, records) = accepted(r#"foreach i = [1, 2] in dump "at " # i; def a { dump !repr([3]); }"#);
    let messages: Vec<&str> = records.dumps().iter().map(|dump| dump.message()).collect();
    assert_eq!(messages, ["at 1", "at 2", "[3]"]);
}

#[test]
fn a_field_refuses_what_a_multiclass_gave_its_parent_unchecked() {
    let text = "multiclass Base<string s> { def _x { string S = s; } } multiclass D : Base<3>; defm a : D;";
    assert!(refused(text).contains("expected a value of type `string`, found `3`"));
}
