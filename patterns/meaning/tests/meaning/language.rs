//! Values and errors, by example.

use patsel_meaning::{Expr, Fact, Failure, I256, Input};
use patsel_tablegen::Sources;

use crate::support::{Sample, parse, parse_in};

fn value(text: &str) -> Result<I256, Failure> {
    parse(text).evaluate(|input| Sample { values: [0xf0, 3, 0], widths: [8, 8, 16] }.input(input))
}

#[test]
fn values() {
    for (text, expected) in [
        ("1 + 2 * 3 << 1 | 1", 15),
        ("a & 0x3_0 == 0b110000 // the mask binds tighter", 1),
        ("a * a - b - 1", 57596),
        ("signed(a) >> 5", -1),
        ("signed(a) / b * 10 + signed(a) % b", -51),
        ("!b", -4),
        ("-b + 1", -2),
        ("ones(c) - top(a)", 0xffff - 0x80),
        ("signed(wrap(a >> 2, 4))", -4),
        ("bits(a, 5, 2) * 100 + width(bits(a, 5, 2))", 1204),
        ("trailing_zeros(c) * 100 + leading_zeros(b) * 10 + trailing_zeros(a)", 1664),
        ("reverse_bits(b) + swap_bytes(a, 16)", 0xf0c0),
        ("log2(a) * 10 + popcount(a)", 74),
        ("is_power_of_two(c) || is_power_of_two(-128)", 0),
        ("let (p, (q, _)) = (a, (b, c)); let a = signed(p); (a, q).0 * q", -48),
        ("if c == 1 { 1 } else if c == 0 { 2 } else { 3 } + 10", 12),
        ("c != 0 && a / c > 1", 0),
        ("twice(twice(Sum)) + clamp(-1, Size) + clamp(1 << 20, Size)", 972 + 4095),
        ("-a >> 1000", -1),
    ] {
        assert_eq!(value(text), Ok(I256::new(expected)), "{text}");
    }
}

#[test]
fn no_value() {
    for text in [
        "log2(c)",
        "a % c",
        "1 << a",
        "a >> -1",
        "popcount(-b)",
        "signed(a, c)",
        "let q = a / c; 1",
        "swap_bytes(a, 12)",
    ] {
        assert_eq!(value(text), Err(Failure::NoValue), "{text}");
    }
}

#[test]
fn errors() {
    for (text, column, words) in [
        ("a + Sise", 5, "did you mean `Size`"),
        ("1 + widht(a)", 5, "did you mean `width`"),
        ("let y = x; y == 0", 12, "`x` is not a constant"),
        ("a + (b < c)", 6, "expected `int`, found `bool`"),
        ("if a { 1 } else { 2 }", 4, "expected `bool`, found `int`"),
        ("if a < b { 1 }", 1, "gives `int` if true, but `()` if false"),
        ("a < b < c", 7, "cannot be chained"),
        ("signed(a + b)", 8, "has no width"),
        ("known_zeros(a + b)", 13, "expected a binding"),
        ("min(a)", 1, "`min(a, b)`"),
        ("clamp(a)", 1, "`clamp(v, n)`"),
        ("let (p, q) = a; p", 5, "does not fit"),
        ("vector(2, 8, a)", 14, "expected a closure"),
        ("a b", 3, "found `b`"),
        ("(a", 3, "expected `)`"),
        ("$a", 1, "without `$`"),
        ("a × b", 3, "`×`"),
        ("0x", 1, "not an integer"),
    ] {
        let mut sources = Sources::default();
        let error = parse_in(&mut sources, text).expect_err(text);
        let rendered = error.render(&sources, false);
        assert!(rendered.contains(words), "{rendered}");
        assert_eq!(sources.position(error.span().unwrap()).column, column, "{rendered}");
    }
}

#[test]
fn endless_and_deep_text_is_refused() {
    let deep =
        ["(", "-", "{", "min(1, ", "if ", "a + ", "let (", "if a < b { 1 } else ", "vector(1, 1, |i| "];
    let deep = deep.map(|part| part.repeat(10_000));
    let recursive = ["Again", "ping(a)"].map(|text| (text.to_string(), "recursive"));
    for (text, words) in deep.into_iter().map(|text| (text, "")).chain(recursive) {
        let error = parse_in(&mut Sources::default(), &text).expect_err(&text[..5]);
        assert!(error.message().contains(words), "{}", error.message());
    }
}

#[test]
fn expressions_are_taken_apart_and_put_together() {
    let expr = parse("known_zero(x, top(x)) && (has_nuw(x) && b > 0)");
    let facts = [Fact::KnownZeros, Fact::named("has_nuw").unwrap()].map(|fact| Input::Fact(fact, 3));
    assert_eq!(expr.inputs(), [Input::Value(1), Input::Width(3), facts[0], facts[1]]);
    assert_eq!(expr.conjuncts()[1..], [parse("has_nuw(x)"), parse("0 < b")]);
    assert_eq!(parse("a > Size").and(&parse("b == 1")), parse("12 < a&&b == 0x1"));
    assert_eq!(parse("signed(a) - b").renumber(|binding| binding + 1), parse("signed(b) - c"));
    let with = |input| (input == Input::Value(0)).then(|| parse("let v = b + 1; v * v"));
    let substituted: Expr = parse("let w = b * 5; w + a").substitute(with);
    assert_eq!(substituted.evaluate(|_| Some(I256::new(2))), Ok(I256::new(19)));
}
