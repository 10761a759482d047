//! Rules that read the aligned units around a load.

use crate::messages;
use patsel_patterns::checks::Options;

/// What a build says of a rule that loads a byte as a part of the word that is `distance` past its own.
fn said_of(distance: u32, classes: &str) -> String {
    let text = format!(
        r#"include "lowering.pat"
           include "overread.pat"
           defvar Word = (i32 (load (add (and $p, -4), {distance})));
           defvar Shift = (shl (and $p, 3), 3);
           def byte : Combine<(i8 (load i32:$p)), (trunc (lshr Word, Shift))>{classes};"#
    );
    messages(&text, &Options::default()).join("\n")
}

#[test]
fn a_rule_may_read_the_units_that_it_declares_and_no_more() {
    assert_eq!(said_of(0, ", ReadsAlignedUnits<4>"), "");
    for classes in ["", ", ReadsAlignedUnits<2>"] {
        assert_eq!(
            said_of(0, classes),
            "error: rule `byte` is wrong: it reads memory that the left side does not"
        );
    }
    assert!(said_of(4, ", ReadsAlignedUnits<4>").starts_with("error: rule `byte` is wrong"));
    assert_eq!(said_of(0, ", ReadsAlignedUnits<6>"), "error: a unit must be a power of two");
}
