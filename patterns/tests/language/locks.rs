//! What a lock file admits, and what makes a rule drop out of it.

use patsel_patterns::checks::Options;
use patsel_patterns::digest::{Digest, Digests};
use patsel_patterns::lock::{Lock, Standing};

use crate::{MACHINE, messages, program};

fn locked(text: &str, standing: Standing) -> String {
    let (program, mut lock) = (program(text), Lock::default());
    let own = program.rules_and_claims().filter(|rule| !rule.origin.is_built_in);
    own.for_each(|rule| lock.add(&rule.name, standing, [Digests::new(&program).of(rule)]));
    lock.to_string()
}

fn under(lock: &str, text: &str) -> Vec<String> {
    messages(text, &Options { lock: Some(Lock::parse(lock).unwrap()), built_in: false })
}

/// `«proved|changed»` marks an edit of a rule that stays right.
fn after_the_edit(text: &str) -> Vec<String> {
    let (before, rest) = text.split_once('«').unwrap();
    let (choices, after) = rest.split_once('»').unwrap();
    let (proved, changed) = choices.split_once('|').unwrap();
    let [proved, changed] = [proved, changed].map(|choice| format!("{MACHINE}{before}{choice}{after}"));
    under(&locked(&proved, Standing::Proved), &changed)
}

#[test]
fn a_proof_lapses_with_anything_that_it_rests_on() {
    for text in [
        "def twice : UnaryOp<[{ «2 * a|a * 2» }]>; def r : Combine<(twice $x), (add $x, $x)>;",
        "def r : Combine<(sub $x, $x), (value 0)> { let Types = [«i8|i16»]; }",
        "def r : Combine<(sub i8:$x, $x), (value 0)> { let Predicates = [«Small|Large»]; }",
        "def N : ModeValue<[Small, Large], [1, «2|3»]>; def r : Combine<(sub $x, $x), (and $x, [{ N & 4 }])>;",
        "def Low : RegisterClass<[«Word|Word, i16»], [R0]>; def r : Pat<(add Word:$a, $b), (ADD $a, $b)>;",
    ] {
        assert_eq!(after_the_edit(text), ["error: rule `r` is not in the lock file"], "{text}");
    }
    let claim = "def both : BinaryOp<[{ a & b }]> { let isCommutable = «false|true»; }";
    assert_eq!(after_the_edit(claim), ["error: rule `both.commutes` is not in the lock file"]);
}

#[test]
fn a_proof_outlives_what_it_does_not_rest_on() {
    for text in [
        "«|def other : UnaryOp<[{ a }]>;» def twice : UnaryOp<[{ 2 * a }]>; def r : Combine<(twice $x), (add $x, $x)>;",
        "def r : Combine<(sub $x, $x), (value 0)> { let Types = [«i8, i16|i16, i8»]; }",
        "def «r : Combine<(sub $x, $x)|renamed : Combine<(sub $y, $y)», (value 0)>;",
        "«|def M : ModeValue<[Small, Large], [7, 8]>;» def N : ModeValue<[Small, Large], [1, 2]>;
         def r : Combine<(sub $x, $x), (and $x, [{ N & 4 }])>;",
    ] {
        assert_eq!(after_the_edit(text), [""; 0], "{text}");
    }
}

/// If this fails, every user's lock file has lapsed.
#[test]
fn the_canonical_form_is_the_one_that_the_manual_shows() {
    let program = program("def r : Combine<(xor i8:$x, imm:$c), (value $x)> { let When = [{ c == 0 }]; }");
    let xor = Digest::of("(op xor (^ (value 0) (value 1)))");
    let form = format!(
        "(Combine 2 (nodes (any (type 0)) (imm (type 0)) (op {xor} 0 1 (type 0))) (root 2) \
         (when (== (value 1) 0)) (replace 0) (mode 0: (at i8)))"
    );
    assert_eq!(Digests::new(&program).canonical_form(&program.rules.values()[0]), form);
    assert_eq!(
        Digest::of("abc").to_string(),
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
}

#[test]
fn a_trusted_rule_needs_its_reason_and_is_still_sampled() {
    let rule = |result, body| format!("def r : Combine<(and $x, $x), (value {result})> {{ {body} }}");
    let reason = "let Trusted = \"it is plain\";";
    let lock = locked(&rule("$x", reason), Standing::Trusted);
    assert_eq!(under(&lock, &rule("$x", reason)), [""; 0]);
    assert_eq!(under(&lock, &rule("$x", "")), ["error: rule `r` is not in the lock file"]);
    let wrong = rule("0", reason);
    assert_eq!(
        under(&locked(&wrong, Standing::Trusted), &wrong),
        ["error: rule `r` is wrong: it changes the result"]
    );
}

#[test]
fn a_lock_of_the_first_release_admits_rules_by_name() {
    let lock = "# A comment\r\n000102030405060708090a0b0c0d0e0f r\r\n";
    let rule = |name, result| format!("def {name} : Combine<(or $x, $x), (value {result})>;");
    let outdated = "warning: the lock file has an outdated format, and its proofs have lapsed";
    assert_eq!(under(lock, &rule("r", "$x")), [outdated]);
    assert_eq!(under(lock, &rule("r", "0")), ["error: rule `r` is wrong: it changes the result"]);
    assert_eq!(under(lock, &rule("s", "$x")), ["error: rule `s` is not in the lock file"]);

    let (mut upgraded, mut newer) = (Lock::parse(lock).unwrap(), Lock::default());
    newer.add("r", Standing::Proved, [Digest::of("")]);
    upgraded.update(newer);
    assert!(!Lock::parse(&upgraded.to_string()).unwrap().is_outdated());
}

#[test]
fn the_name_trusted_stays_free() {
    for own in [
        "def r : Combine<(or $x, $x), (value $x)> { bit Trusted = true; }",
        "def r : Combine<(or $x, $x), (value $x)> { string Trusted = \"no\"; }",
        "class Note { int Trusted = 0; } def r : Combine<(or $x, $x), (value $x)>, Note { let Trusted = 1; }",
        "def Trusted : Predicate; def r : Combine<(or $x, $x), (value $x)> { let Predicates = [Trusted]; }",
        "defvar Trusted = 0; def r : Combine<(or $x, imm:$c), (value $x)> { let When = [{ c == Trusted }]; }",
    ] {
        assert_eq!(program(own).rules.values()[0].trusted, None, "{own}");
    }
    let outer = program("let Trusted = \"why\" in def r : Combine<(or $x, $x), (value $x)>;");
    assert_eq!(outer.rules.values()[0].trusted.as_deref(), Some("why"));
}

#[test]
fn a_check_after_an_edit_says_what_a_first_one_does() {
    let mut survivors = patsel_patterns::checks::Survivors::default();
    for (meaning, errors) in [("a", 0), ("a + 1", 1), ("a + 1", 1), ("a", 0)] {
        let text = format!(
            "include \"std.pat\"\ndef op : Op<(i8 i8:$a), [{{ {meaning} }}]>;\ndef r : Combine<(op $x), (value $x)>;"
        );
        assert_eq!(survivors.run(&program(&text)).err().map_or(0, |found| found.iter().count()), errors);
    }
}
