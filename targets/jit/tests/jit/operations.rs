//! Each operation gives what Rust's does.

use crate::function;
use patsel_jit::CType::*;
use patsel_jit::{Access, Builder, Cond, Flags, Op, Operation, Rounding, Type, Value};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release, SeqCst};

const EDGES: [i32; 9] = [0, 1, -1, 5, 31, -77, 0x1234_5678, i32::MAX, i32::MIN];

/// `wanted` gives `None` where the result is poison or undefined. An i1 or an i8 is extended by its sign.
fn check(
    name: Op,
    build: impl FnOnce(&mut Builder, Value, Value) -> Value,
    wanted: fn(i32, i32) -> Option<i32>,
) {
    let f: extern "C" fn(i32, i32) -> i32 = function(&[I32, I32], I32, |b, p| {
        let result = build(b, p[0], p[1]);
        if b.type_of(result) == Type::I32 { result } else { b.convert(Op::SEXT, Type::I32, result) }
    });
    for (x, y) in EDGES.into_iter().flat_map(|x| EDGES.map(|y| (x, y))) {
        if let Some(wanted) = wanted(x, y) {
            assert_eq!(f(x, y), wanted, "{name:?} of {x} and {y}");
        }
    }
}

macro_rules! integers {
    ($x:ident $y:ident $u:ident $v:ident; $method:ident $operands:tt: $($op:ident => $wanted:expr,)*) => {$(
        check(Op::$op, |b, $x, $y| { _ = $y; integers!(@ b $method $op $operands) }, |$x, $y| {
            let ($u, $v) = ($x as u32, $y as u32);
            _ = ($u, $v);
            $wanted.into()
        });
    )*};
    (@ $b:ident $method:ident $op:ident ($($operand:ident),*)) => { $b.$method(Op::$op, $($operand),*) };
}

#[test]
fn integers() {
    fn signed(bits: u32) -> i32 {
        bits as i32
    }
    fn truth(holds: bool) -> i32 {
        -i32::from(holds)
    }
    integers! { x y u v; unary(x):
        ABS => x.wrapping_abs(), CTLZ => signed(u.leading_zeros()), CTTZ => signed(u.trailing_zeros()),
        CTPOP => signed(u.count_ones()), BSWAP => x.swap_bytes(), BITREVERSE => x.reverse_bits(), FREEZE => x,
    }
    integers! { x y u v; binary(x, y):
        ADD => x.wrapping_add(y), SUB => x.wrapping_sub(y), MUL => x.wrapping_mul(y),
        SDIV => x.checked_div(y), SREM => x.checked_rem(y),
        UDIV => u.checked_div(v).map(signed), UREM => u.checked_rem(v).map(signed),
        AND => x & y, OR => x | y, XOR => x ^ y,
        SHL => x.checked_shl(v), ASHR => x.checked_shr(v), LSHR => u.checked_shr(v).map(signed),
        SMIN => x.min(y), SMAX => x.max(y), UMIN => signed(u.min(v)), UMAX => signed(u.max(v)),
        SCMP => x.cmp(&y) as i32, UCMP => u.cmp(&v) as i32,
        SADD_SAT => x.saturating_add(y), SSUB_SAT => x.saturating_sub(y),
        UADD_SAT => signed(u.saturating_add(v)), USUB_SAT => signed(u.saturating_sub(v)),
        USHL_SAT => (v < 32).then(|| signed(u.saturating_mul(1 << v))),
        SSHL_SAT => (v < 32).then(|| (i64::from(x) << v).clamp(i32::MIN.into(), i32::MAX.into()) as i32),
        MULHS => ((i64::from(x) * i64::from(y)) >> 32) as i32, MULHU => ((u64::from(u) * u64::from(v)) >> 32) as i32,
        SADD_OVERFLOW => truth(x.checked_add(y).is_none()), UADD_OVERFLOW => truth(u.checked_add(v).is_none()),
        SSUB_OVERFLOW => truth(x.checked_sub(y).is_none()), USUB_OVERFLOW => truth(u < v),
        SMUL_OVERFLOW => truth(x.checked_mul(y).is_none()), UMUL_OVERFLOW => truth(u.checked_mul(v).is_none()),
    }
    integers! { x y u v; ternary(x, x, y): FSHL => x.rotate_left(v), FSHR => x.rotate_right(v), }
    check(Op::ICMP, |b, x, y| b.compare(Cond::ULT, x, y), |x, y| Some(truth((x as u32) < y as u32)));
    let no_wrap = Operation::new(Op::ADD, Type::I32).with_flags(Flags::NSW);
    check(Op::ADD, |b, x, y| b.operation(no_wrap, &[x, y]), i32::checked_add);
}

#[test]
fn floats() {
    let check = |build: &dyn Fn(&mut Builder, Value, Value) -> Value, wanted: fn(f64, f64) -> f64| {
        let f: extern "C" fn(f64, f64) -> f64 = function(&[F64, F64], F64, |b, p| build(b, p[0], p[1]));
        for (x, y) in [(2.5, -0.75), (-3.5, 8.0), (1e9 + 0.1, 3.0)] {
            assert_eq!(f(x, y).to_bits(), wanted(x, y).to_bits(), "{x} and {y}");
        }
    };
    check(&|b, x, y| b.binary(Op::FREM, x, y), |x, y| x % y);
    check(&|b, x, y| b.binary(Op::COPYSIGN, x, y), f64::copysign);
    check(&|b, x, y| b.ternary(Op::FMA, x, x, y), |x, y| x.mul_add(x, y));
    check(&|b, x, _| b.round(Rounding::Down, x), |x, _| x.floor());
    check(&|b, x, _| b.round(Rounding::Up, x), |x, _| x.ceil());
    check(&|b, x, _| b.round(Rounding::TowardZero, x), |x, _| x.trunc());
    check(&|b, x, _| b.round(Rounding::NearestEven, x), |x, _| x.round_ties_even());
    check(&|b, x, _| b.round(Rounding::NearestAway, x), |x, _| x.round());
    let choose = |b: &mut Builder, x, y| {
        let (is_less, tenth, half) = (b.compare(Cond::OLT, x, y), b.f32(0.1), b.f64(0.5));
        let tenth = b.convert(Op::FPEXT, Type::F64, tenth);
        b.select(is_less, tenth, half)
    };
    check(&choose, |x, y| if x < y { 0.1f32.into() } else { 0.5 });
}

#[test]
fn vectors() {
    let f: extern "C" fn(i32, bool, &mut [i32; 3]) -> i32 = function(&[I32, Bool, Pointer], I32, |b, p| {
        let numbers = [1, 20, 300, 4000].map(|number| b.constant(Type::I32, number));
        let (constant, splat) = (b.vector(&numbers), b.vector(&[p[0]; 4]));
        let mixed = b.vector(&[p[0], numbers[0], numbers[1], p[0]]);
        let product = b.binary(Op::MUL, constant, splat);
        let chosen = b.select(p[1], product, mixed);
        let last = b.extract_lane(chosen, 3);
        let changed = b.insert_lane(constant, 1, last);
        let three = b.shuffle(chosen, changed, &[2, 5, 4]);
        b.store_with(three, p[2], Access::default().align(4));
        b.reduce(Op::ADD, chosen)
    });
    let mut three = [0; 3];
    assert_eq!((f(2, true, &mut three), three), (8642, [600, 8000, 1]));
    assert_eq!((f(7, false, &mut three), three), (35, [20, 7, 1]));

    let sum: extern "C" fn(f32) -> f32 = function(&[F32], F32, |b, p| {
        let splat = b.convert(Op::SPLAT_VECTOR, Type::F32.with_lanes(5), p[0]);
        b.reduce(Op::FADD, splat)
    });
    assert_eq!(sum(1.5), 7.5);
}

#[test]
fn memory() {
    let f: extern "C" fn(&mut [u8; 12], usize, i8) -> u32 = function(&[Pointer, U64, I8], U32, |b, p| {
        let (slot, twelve, dot) =
            (b.stack_slot(12, 64), b.constant(Type::I64, 12), b.constant(Type::I8, b'.'));
        b.memcpy(slot, p[0], twelve);
        let (second, end) = (b.offset_by(p[0], 1), b.offset_by(slot, 11));
        b.memmove(second, p[0], p[1]);
        let one = b.constant(Type::I64, 1);
        b.memset(p[0], dot, one);
        let odd = b.element(end, p[2], 2);
        b.load_with(Type::I32, odd, Access::default().align(1).volatile())
    });
    let mut bytes = *b"abcdefghijkl";
    assert_eq!((f(&mut bytes, 5, -3).to_le_bytes(), &bytes), (*b"fghi", b".abcdeghijkl"));
}

#[test]
fn the_stack_grows_and_is_restored() {
    let f: extern "C" fn(usize, &mut [usize; 3]) -> bool = function(&[U64, Pointer], Bool, |b, p| {
        let saved = b.stack_save();
        let (first, second) = (b.stack_allocate(p[0], 256), b.stack_allocate(p[0], 256));
        b.stack_restore(saved);
        let third = b.stack_allocate(p[0], 256);
        let all = b.vector(&[first, second, third]);
        b.store_with(all, p[1], Access::default().align(8));
        b.compare(Cond::EQ, first, third)
    });
    let mut addresses = [0; 3];
    assert!(f(1000, &mut addresses));
    assert!(addresses[0] - addresses[1] >= 1000 && addresses.iter().all(|address| address % 256 == 0));
}

#[test]
fn atomics() {
    let f: extern "C" fn(&mut [i32; 2], i32) -> i32 = function(&[Pointer, I32], I32, |b, p| {
        let [ten, hundred] = [10, 100].map(|number| b.constant(Type::I32, number));
        let first = b.atomic_update(Op::ADD, ten, p[0], AcqRel);
        let (seen, has_stored) = b.compare_exchange(p[1], hundred, p[0], SeqCst);
        b.fence(SeqCst);
        let (now, next) = (b.atomic_load(Type::I32, p[0], Acquire), b.offset_by(p[0], 4));
        let old = b.atomic_swap(now, next, SeqCst);
        b.atomic_store(seen, p[0], Release);
        b.select(has_stored, first, old)
    });
    for (expected, wanted) in [(11, (1, [11, 100])), (12, (2, [11, 11]))] {
        let mut cells = [1, 2];
        assert_eq!((f(&mut cells, expected), cells), wanted);
    }
}
