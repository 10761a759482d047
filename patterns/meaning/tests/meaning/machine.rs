//! What only meanings use: vectors, memory, jumps and floats. And the terms that expressions become.

use patsel_meaning::{Input, Lowering, Terms, U256};

use crate::agreement::Case;
use crate::support::parse;

fn value(text: &str, width: u32, values: [u128; 3]) -> Option<u128> {
    Case::new(text, [width; 3], 0, 128).expect(text).run(values).map(U256::as_u128)
}

#[test]
fn vectors_and_memory() {
    for (text, expected) in [
        ("vector(4, 8, |i| lane(a, 8, 3 - i) + 0x100)", Some(0x01_02_03_84)),
        ("signed(lane(a, 8, b + 1)) + 124", Some(0)),
        ("lane(a, 8, a)", Some(0)),
        ("lane(-a, 8, a)", Some(0xff)),
        ("lane(a, 8, c - 1)", None),
        ("vector(4, 8, |i| 1 / (i - b))", None),
        ("lane(vector(1024, 16, |i| i * i), 16, b * 100)", Some(40_000)),
        ("let v = vector(128, 8, |i| i + b); lane(if c == 0 { !v } else { v }, 16, 63)", Some(0x7e7f)),
        (
            "let v = vector(128, 8, |i| i + b); lane(vector(2, 1024, |i| if i == 0 { a } else { v }), 8, 130)",
            Some(4),
        ),
        ("int(vector(64, 8, |i| b) == vector(32, 16, |i| 0x202))", Some(1)),
        ("fold(4096, 0, |sum, i| sum + b * i)", Some(4095 * 4096)),
        ("fold(10, (c, b), |(p, q), _| (q, p + q)).0", Some(110)),
        ("load(b + 1, 32)", Some(0x06_05_04_03)),
        ("signed(load(c - 1, 16)) + lane(load(c, 1024), 8, 100)", Some(355)),
    ] {
        assert_eq!(value(text, 32, [0x84_03_02_01, 2, 0]), expected, "{text}");
    }
}

#[test]
fn floats() {
    let single = |value: f32| u128::from(value.to_bits());
    for (text, expected) in [
        ("float_add(a, b)", single(-0.75)),
        ("float_rem(b, a)", single(-0.75)),
        ("float_fma(a, b, a)", single(-1.875)),
        ("float_sqrt(b)", 0x7fc0_0000),
        ("float_convert(a, 64)", 1.5f64.to_bits().into()),
        ("-float_to_int(b)", 2),
        ("float_to_int(float_div(a, c)) >> 127", 4),
        ("float_to_int(float_div(c, c))", 0),
        ("float_from_int(c - 3, 32)", single(-3.0)),
        // Rounding to a double first would land on a tie, and then round down.
        ("float_from_int(c + (1 << 60) + (1 << 36) + 1, 32)", single(((1u64 << 60) + (1 << 37)) as f32)),
        ("float_from_int(c + (1 << 128), 64)", 2f64.powi(128).to_bits().into()),
    ] {
        assert_eq!(value(text, 32, [single(1.5), single(-2.25), 0]), Some(expected), "{text}");
    }
}

#[test]
fn effects_have_the_guard_of_their_path() {
    let mut lowering = Lowering::new();
    let [a, b] = [32, 32].map(|width| lowering.terms.variable(width));
    let expr = parse("if a < b { store(a, 16, load(b, 8)) } if a == b {} else { jump(b) }");
    let input =
        |lowering: &mut Lowering, input| lowering.unsigned(if input == Input::Value(0) { a } else { b });
    let lowered = lowering.lower(&expr, 32, input).unwrap();
    let ([load], [store], [jump]) = (&lowered.loads[..], &lowered.stores[..], &lowered.jumps[..]) else {
        panic!("{lowered:?}")
    };
    let (less, differ) = (lowering.terms.ult(a, b), lowering.terms.ne(a, b));
    assert_eq!((load.guard, load.address, load.width), (less, b, 8));
    assert_eq!((store.guard, store.address, store.width), (less, a, 16));
    assert_eq!((jump.guard, jump.target), (differ, b));
    assert_eq!(lowering.bits(store.value, 0, 8), Ok(lowering.terms.byte(b)));
}

#[test]
fn equal_meanings_become_one_term() {
    for (width, left, right) in [
        (64, "a * b", "signed(b) * signed(a)"),
        (32, "signed(a * b, 32)", "wrap(a, 32) * wrap(b, 32)"),
        (
            8,
            "signed(wrap(signed(a, 8), 64), 64) / signed(wrap(signed(b, 8), 64), 64)",
            "signed(a, 8) / signed(b, 8)",
        ),
        (16, "(a & 0xffff) % (b << 48 >> 48 & 0xffff)", "wrap(a, 16) % wrap(b, 16)"),
        (64, "a * 8 + 3 - 3", "a << 3"),
        (64, "signed(a << 56, 64) >> 56", "signed(a, 8)"),
        (64, "vector(8, 8, |i| lane(a, 8, i))", "a"),
    ] {
        let case =
            Case::new(&format!("wrap({left}, {width}) ^ wrap({right}, {width})"), [64; 3], 0, width).unwrap();
        assert_eq!(case.lowering.terms.as_constant(case.roots[1]), Some(U256::ZERO), "{left}");
    }
}

#[test]
fn endless_work_is_refused() {
    for text in [
        "fold(60000, a, |v, i| fold(60000, v, |w, j| w))",
        "fold(999, a, |v, i| v * v)",
        "vector(a, 8, |i| i)",
    ] {
        assert!(Case::new(text, [64; 3], 0, 64).is_none(), "{text}");
    }
}

#[test]
fn lanes_of_one_shape_print_the_same() {
    let mut terms = Terms::new();
    let (variables, ten) = ([8; 4].map(|width| terms.variable(width)), terms.constant(8, 10u8));
    let [first, second] = [0, 1].map(|lane| {
        let difference = terms.sub(variables[2 + lane], variables[lane]);
        let root = terms.ult(difference, ten);
        assert_eq!(terms.comparisons(&[root]), [(difference, ten)]);
        assert_eq!(terms.constants(&[root]), [10]);
        terms.isolate(&[root])
    });
    assert_eq!(first.terms.smt(&first.roots), second.terms.smt(&second.roots));
    assert_eq!(
        second.variables.iter().map(|(old, _)| *old).collect::<Vec<_>>(),
        [variables[3], variables[1]]
    );
}

#[test]
fn the_widest_arithmetic_fits() {
    let (most, least) = (u128::MAX, 1 << 127);
    for (text, values, expected) in [
        ("a * b >> 128", [most, most, 0], most - 1),
        ("int(a * b >= 0 && a * b < 1 << 128)", [most, 2, 0], 0),
        ("min(signed(a) * signed(b), top(a) - 1)", [least, least, 0], least - 1),
        ("signed(a) * signed(b) >> 128", [least, least, 0], least >> 1),
        ("clamp(a << min(b, 127), 128)", [most, most, 0], most),
        ("(a << 128 | b) << c % 128 >> 128", [1, least, 129], 3),
        ("signed(a) / signed(b) >> 127", [least, most, 0], 1),
    ] {
        assert_eq!(value(text, 128, values), Some(expected), "{text}");
    }
}

#[test]
fn the_deepest_expressions_fit_the_stack() {
    let nested = |open: &str, close: &str, depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
    assert_eq!(value(&nested("min(b, ", ")", 98), 8, [3, 7, 0]), Some(3));
    assert_eq!(value(&nested("if b > c { ", " } else { c }", 97), 8, [3, 7, 0]), Some(3));
    assert_eq!(value(&nested("vector(4, 8, |i| ", ")", 48), 8, [3, 7, 0]), Some(0x0303_0303));
    assert_eq!(
        value("fold(500, a, |v, _| vector(4, 8, |i| lane(v, 8, i) + 1))", 8, [3, 7, 0]),
        Some(0xf4f4_f4f7)
    );
}
