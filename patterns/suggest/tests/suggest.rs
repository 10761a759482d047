//! Suggestions, as text. They are proved, so all of these need z3.

use patsel_patterns::checks::{self, Options};
use patsel_patterns::model::Program;
use patsel_prover::Settings;
use patsel_suggest::{Adviser, Suggestion};
use patsel_tablegen::{FileId, Sources, Span};

const STD: &str = "include \"std.pat\"\n";
const WREN: &str = "../../examples/wren/src/wren.pat";

fn load(text: &str) -> (Sources, FileId, Program) {
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES);
    let root = sources.add_text("test.pat", text);
    let program = patsel_patterns::load(&mut sources, root)
        .unwrap_or_else(|errors| panic!("{}", errors.render(&sources, false)));
    (sources, root, program)
}

/// The text after each of the suggestions for the file's last rule.
fn after(text: &str, suggest: impl Fn(&Adviser, Span) -> Vec<Suggestion>) -> Vec<String> {
    let ((sources, root, program), settings) = (load(text), Settings::default());
    let own = program.rules.values().iter().filter(|rule| !rule.origin.is_built_in);
    let subject = own.map(|rule| rule.origin.span).max().unwrap();
    let edited = |suggestion: &Suggestion| {
        let mut sources = sources.clone();
        suggestion.edit.apply(&mut sources);
        sources.text(sources.whole(root)).replace(STD, "")
    };
    suggest(&Adviser::new(&sources, root, &program, &settings), subject).iter().map(edited).collect()
}

fn mended(rule: &str) -> Option<String> {
    after(&format!("{STD}{rule}"), |adviser, subject| adviser.mends(subject).take(1).collect()).pop()
}

#[test]
#[ignore = "needs z3"]
fn a_guard_is_added_changed_or_joined() {
    let rule = "def r : Combine<(lshr (lshr $x, imm:$a), imm:$b), (lshr $x, [{ a + b }])>";
    let guarded = |guard: &str| format!("{rule} {{ let When = [{{ {guard} }}]; }}");
    assert_eq!(mended(&format!("{rule};")), Some(guarded("a + b < width(x)")));
    assert_eq!(mended(&guarded("a + b <= width(x)")), Some(guarded("a + b < width(x)")));
    assert_eq!(mended(&guarded("a > 1 || b > 1")), Some(guarded("(a > 1 || b > 1) && a + b < width(x)")));
    let with_body = mended(&format!("{rule} {{\n  let Types = [i8];\n}}")).unwrap();
    assert!(
        with_body.ends_with("{\n  let When = [{ a + b < width(x) }];\n  let Types = [i8];\n}"),
        "{with_body}"
    );
}

#[test]
#[ignore = "needs z3"]
fn only_the_wrong_flag_is_dropped() {
    let rule = |right: &str| format!("def r : Combine<(nuw (mul $x, 2)), {right}>;");
    assert_eq!(mended(&rule("(nsw (nuw (add $x, $x)))")), Some(rule("(nuw (add $x, $x))")));
}

#[test]
#[ignore = "needs z3"]
fn a_rule_that_is_never_right_gets_nothing() {
    assert_eq!(
        mended("def r : Combine<(add $x, 1), (xor $x, 2)> { let When = [{ demanded(result) == ones(x) }]; }"),
        None
    );
}

#[test]
#[ignore = "needs z3"]
fn a_right_rule_is_told_of_flags_and_idle_guards() {
    let improved =
        |rule: &str| after(&format!("{STD}{rule}"), |adviser, subject| adviser.improvements(subject));
    let rule = |right: &str| format!("def r : Combine<(udiv $x, 4), {right}>;");
    assert_eq!(improved(&rule("(lshr $x, 2)")), [rule("(exact [{ has_exact(result) }], (lshr $x, 2))")]);

    let rule = "def r : Combine<(and (and $x, imm:$a), imm:$b), (and $x, $a)>";
    let guarded = |guard: &str| format!("let When = [{{ {guard} }}] in\n{rule};");
    assert_eq!(improved(&guarded("a != 5 && a & !b == 0")), [guarded("a & !b == 0")]);
    let rule = "def r : Combine<(xor (xor $x, imm:$c), $c), (value $x)>";
    assert_eq!(improved(&format!("{rule} {{ let When = [{{ c > 3 }}]; }}")), [format!("{rule};")]);
}

#[test]
#[ignore = "needs z3"]
fn a_hole_is_filled_from_the_meanings() {
    let whole = std::fs::read_to_string(WREN).unwrap();
    for (line, pattern) in [
        ("def : Pat<(ashr i32:$a, $b), (SAR $a, $b)>;", "def : Pat<(ashr i32:$a, i32:$b), (SAR $a, $b)>;"),
        (
            "def : Pat<(zext Narrow:$a), (AND $a, (i32 [{ ones(a) }]))>;",
            "def : Pat<(i32 (zext i8:$a)), (AND $a, (i32 255))>;",
        ),
    ] {
        let filled =
            after(&whole.replacen(line, "", 1), |adviser, _| Vec::from_iter(adviser.hole_fillers())).concat();
        assert!(filled.contains(pattern), "{filled}");
        assert!(checks::run(&load(&filled).2, &Options::default()).is_ok());
    }
}
