//! Examples beside a rule.

use patsel_patterns::checks::{self, Options};
use patsel_tablegen::Sources;

const RULE: &str = r#"
include "examples.pat"
let When = [{ a + b < width(x) }] in
def gather : Combine<(shl (shl $x, imm:$a), imm:$b), (shl $x, [{ a + b }])>;
"#;

fn errors(text: &str) -> String {
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES);
    let root = sources.add_text("test.pat", text);
    let checked = patsel_patterns::load(&mut sources, root)
        .and_then(|program| checks::run(&program, &Options::default()));
    checked.err().map_or(String::new(), |errors| errors.render(&sources, false))
}

#[test]
fn true_examples_pass() {
    let examples = "
        def : Rewrites<gather, (shl (shl $x, 3), 4), (shl $x, 7)>;
        def : Fires<gather, (shl (nuw (shl i32:$x, 30)), 1)>;
        def : DoesNotFire<gather, (shl (shl i32:$x, 30), 2)>;";
    assert_eq!(errors(&format!("{RULE}{examples}")), "");
}

#[test]
fn false_examples_say_what_happened() {
    for (example, words) in [
        (
            "Rewrites<gather, (shl (shl $x, 3), 4), (shl $x, 6)>",
            "gives (shl $x, 7), and its example expects (shl $x, 6)",
        ),
        ("Rewrites<gather, (shl (shl $x, 3), 4), (nuw (shl $x, 7))>", "expects (nuw (shl $x, 7))"),
        ("Fires<gather, (shl (shl $x, 4), 4)>", "this does not hold"),
        ("Fires<gather, (shl (lshr $x, 1), 4)>", "this does not match"),
        ("Fires<gather, (shl (shl i128:$x, 1), 4)>", "does not take the example's type"),
        ("DoesNotFire<gather, (shl (shl $x, 4), 4)>", "at i16"),
        ("DoesNotFire<gather, (shl (shl 1, 4), 1)>", "its constants fold, and leave 32"),
        ("Fires<gather, (shl (shl $x, imm:$c), 4)>", "must say which constant"),
    ] {
        let errors = errors(&format!("{RULE}def : {example};"));
        assert!(errors.contains(words), "{example}:\n{errors}");
    }
}

#[test]
fn a_rule_that_another_outranks_does_not_fire() {
    let text =
        "def ones : Combine<(shl (shl $x, 1), 1), (shl $x, 2)>; def : Fires<gather, (shl (shl $x, 1), 1)>;";
    assert!(errors(&format!("{RULE}{text}")).contains("`ones` comes first"));
}

#[test]
fn a_pattern_is_tried_on_the_subtargets_that_have_it() {
    let machine = format!(
        "{}include \"examples.pat\"
        def twice : Pat<(add Word:$a, $a), (TWICE $a)>;
        def : Pat<(add Word:$a, $b), (ADD $a, $b)>;
        def : Fires<twice, (add Word:$x, $x)>;",
        crate::MACHINE
    );
    assert!(!errors(&machine).contains("example"), "{}", errors(&machine));
    assert!(
        errors(&format!("{machine} def : Fires<twice, (add Word:$x, $y)>;"))
            .contains("does not fire on its example")
    );
}

#[test]
fn a_file_may_use_the_names_for_its_own_ends() {
    let text = "include \"std.pat\"
        class RuleExample;
        def wrong : Combine<(add $x, 1), (value $x)>, RuleExample;";
    assert!(errors(text).contains("counterexample"));
}
