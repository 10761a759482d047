//! Single operations on edge and random operands, in the vector unit and in the scalar unit.

use crate::{PROCESSORS, with_gpu};
use fastrand::Rng;

/// Its operands `%a` and `%b` have the type `from`, and its result `%r` the type `to`.
pub struct Case {
    from: &'static str,
    to: &'static str,
    body: String,
    /// `None` where the IR gives no value, or a NaN.
    model: Box<dyn Fn(u64, u64) -> Option<u64>>,
}

trait Number: Copy + 'static {
    const NAME: &'static str;
    fn of(bits: u64) -> Self;
    fn bits(self) -> Option<u64>;
}

macro_rules! numbers {
    ($($ty:ty, $name:literal, $of:expr, $bits:expr;)*) => {$(
        impl Number for $ty {
            const NAME: &'static str = $name;
            fn of(bits: u64) -> $ty { $of(bits) }
            fn bits(self) -> Option<u64> { $bits(self) }
        }
    )*};
}
numbers! {
    u16, "i16", |bits| bits as u16, |n| Some(u64::from(n));
    i16, "i16", |bits| bits as i16, |n| Some(u64::from(n as u16));
    u32, "i32", |bits| bits as u32, |n| Some(u64::from(n));
    i32, "i32", |bits| bits as i32, |n| Some(u64::from(n as u32));
    u64, "i64", |bits| bits, Some;
    i64, "i64", |bits| bits as i64, |n| Some(n as u64);
    f32, "float", |bits| f32::from_bits(bits as u32), |x: f32| (!x.is_nan()).then(|| x.to_bits().into());
    f64, "double", f64::from_bits, |x: f64| (!x.is_nan()).then(|| x.to_bits());
    [u16; 2], "<2 x i16>", |bits| [bits as u16, (bits >> 16) as u16], |[a, b]: [u16; 2]| Some(u64::from(b) << 16 | u64::from(a));
    [u32; 2], "<2 x i32>", |bits| [bits as u32, (bits >> 32) as u32], |[a, b]: [u32; 2]| Some(u64::from(b) << 32 | u64::from(a));
}

/// In `body`, `$` is the operands' type and `#` the result's.
fn case<A: Number, R: Number>(body: &str, model: impl Fn(A, A) -> Option<R> + 'static) -> Case {
    let body = if body.contains("%r =") { body.to_owned() } else { format!("%r = {body}") };
    let body = body.replace('$', A::NAME).replace('#', R::NAME);
    Case { from: A::NAME, to: R::NAME, body, model: Box::new(move |a, b| model(A::of(a), A::of(b))?.bits()) }
}

fn binary<A: Number>(name: &str, model: impl Fn(A, A) -> A + 'static) -> Case {
    let body =
        if name.starts_with('@') { format!("call $ {name}($ %a, $ %b)") } else { format!("{name} $ %a, %b") };
    case(&body, move |a, b| Some(model(a, b)))
}

fn compare<A: Number>(test: &str, model: impl Fn(A, A) -> bool + 'static) -> Case {
    case(&format!("%c = {test} $ %a, %b\n%r = select i1 %c, i32 7, i32 9"), move |a, b| {
        Some(if model(a, b) { 7u32 } else { 9 })
    })
}

macro_rules! integer_cases {
    ($unsigned:ty, $signed:ty) => {{
        const BITS: $unsigned = <$unsigned>::BITS as $unsigned;
        let shift = |name| format!("%n = and $ %b, {}\n%r = {name} $ %a, %n", BITS - 1);
        [
            binary("add", <$unsigned>::wrapping_add),
            binary("sub", <$unsigned>::wrapping_sub),
            binary("mul", <$unsigned>::wrapping_mul),
            binary("and", |a: $unsigned, b| a & b),
            binary("or", |a: $unsigned, b| a | b),
            binary("xor", |a: $unsigned, b| a ^ b),
            binary("@llvm.umin", <$unsigned>::min),
            binary("@llvm.umax", <$unsigned>::max),
            binary("@llvm.smin", <$signed>::min),
            binary("@llvm.smax", <$signed>::max),
            case("udiv $ %a, %b", <$unsigned>::checked_div),
            case("srem $ %a, %b", <$signed>::checked_rem),
            case(&shift("shl"), |a: $unsigned, b| Some(a << (b % BITS))),
            case(&shift("lshr"), |a: $unsigned, b| Some(a >> (b % BITS))),
            case(&shift("ashr"), |a: $signed, b| Some(a >> (b as $unsigned % BITS))),
            case("call $ @llvm.ctlz($ %a, i1 false)", |a: $unsigned, _| Some(a.leading_zeros() as $unsigned)),
            case(
                "call $ @llvm.cttz($ %a, i1 false)",
                |a: $unsigned, _| Some(a.trailing_zeros() as $unsigned),
            ),
            case("call $ @llvm.ctpop($ %a)", |a: $unsigned, _| Some(a.count_ones() as $unsigned)),
            case("call $ @llvm.bitreverse($ %a)", |a: $unsigned, _| Some(a.reverse_bits())),
            case("call $ @llvm.fshr($ %a, $ %a, $ %b)", |a: $unsigned, b| Some(a.rotate_right(b as u32))),
            case("%t = trunc $ %a to i8\n%r = sext i8 %t to $", |a: $signed, _| {
                Some(<$signed>::from(a as i8))
            }),
            compare("icmp ne", |a: $unsigned, b| a != b),
            compare("icmp ult", |a: $unsigned, b| a < b),
            compare("icmp sge", |a: $signed, b| a >= b),
        ]
    }};
}

macro_rules! float_cases {
    ($float:ty: $($int:ty, $to_float:literal, $to_int:literal);*) => {[
        binary("fadd", |a: $float, b| a + b),
        binary("fsub", |a: $float, b| a - b),
        binary("fmul", |a: $float, b| a * b),
        case("call $ @llvm.fma($ %a, $ %b, $ 2.0)", |a: $float, b| Some(a.mul_add(b, 2.0))),
        case("call $ @llvm.minnum($ %a, $ 2.0)", |a: $float, _| Some(a.min(2.0))),
        case("call $ @llvm.maxnum($ %a, $ 2.0)", |a: $float, _| Some(a.max(2.0))),
        case("call $ @llvm.floor($ %a)", |a: $float, _| Some(a.floor())),
        case("call $ @llvm.ceil($ %a)", |a: $float, _| Some(a.ceil())),
        case("call $ @llvm.trunc($ %a)", |a: $float, _| Some(a.trunc())),
        case("call $ @llvm.rint($ %a)", |a: $float, _| Some(a.round_ties_even())),
        compare("fcmp olt", |a: $float, b| a < b),
        compare("fcmp une", |a: $float, b| a != b),
        compare("fcmp uge", |a: $float, b| a.partial_cmp(&b).is_none_or(|order| order.is_ge())),
        compare("fcmp uno", |a: $float, b: $float| a.is_nan() || b.is_nan()),
        $(
            case(concat!($to_float, " $ %a to #"), |a: $int, _| Some(a as $float)),
            case(concat!($to_int, " $ %a to #"), |a: $float, _| <$int>::try_from(a as i128).ok().filter(|_| !a.is_nan())),
        )*
    ]};
}

pub fn cases() -> Vec<Case> {
    fn lanes<T: Copy>(model: fn(T, T) -> T) -> impl Fn([T; 2], [T; 2]) -> [T; 2] {
        move |a, b| [model(a[0], b[0]), model(a[1], b[1])]
    }
    let shift = |name| format!("%n = and $ %b, splat (i16 15)\n%r = {name} $ %a, %n");
    let wide = |extend| format!("%x = {extend} $ %a to i64\n%y = {extend} $ %b to i64\n%r = mul i64 %x, %y");
    let mut cases = vec![
        case("fpext $ %a to #", |a: f32, _| Some(f64::from(a))),
        case("fptrunc $ %a to #", |a: f64, _| Some(a as f32)),
        case("sext $ %a to #", |a: i16, _| Some(i32::from(a))),
        case(&wide("zext"), |a: u32, b| Some(u64::from(a) * u64::from(b))),
        case(&wide("sext"), |a: i32, b| Some(i64::from(a) * i64::from(b))),
        case("%s = lshr $ %a, 5\n%r = and $ %s, 127", |a: u32, _| Some(a >> 5 & 127)),
        case("%s = shl $ %a, 5\n%r = add $ %s, %b", |a: u32, b| Some((a << 5).wrapping_add(b))),
        case("%s = shl $ %a, 5\n%r = or $ %s, %b", |a: u32, b| Some(a << 5 | b)),
        binary("add", lanes(u16::wrapping_add)),
        binary("sub", lanes(u16::wrapping_sub)),
        binary("mul", lanes(u16::wrapping_mul)),
        binary("@llvm.umin", lanes(u16::min)),
        binary("@llvm.smax", lanes(|a: u16, b| (a as i16).max(b as i16) as u16)),
        case(&shift("shl"), |a, b| Some(lanes(|a: u16, b| a << (b & 15))(a, b))),
        case(&shift("lshr"), |a, b| Some(lanes(|a: u16, b| a >> (b & 15))(a, b))),
        binary("@llvm.umax", lanes(u16::max)),
        binary("@llvm.smin", lanes(|a: u16, b| (a as i16).min(b as i16) as u16)),
        case(&shift("ashr"), |a, b| Some(lanes(|a: u16, b| (a as i16 >> (b & 15)) as u16)(a, b))),
        binary("sub", lanes(u32::wrapping_sub)),
        case("%n = xor $ %b, -1\n%r = and $ %a, %n", |a: u32, b| Some(a & !b)),
        case("%p = xor $ %a, %b\n%s = add $ %a, %b\n%r = add $ %s, %p", |a: u32, b| {
            Some(a.wrapping_add(b).wrapping_add(a ^ b))
        }),
        case("call $ @llvm.fma($ %a, $ %b, $ %a)", |a: f64, b| Some(a.mul_add(b, a))),
        case(
            "%x = icmp ult $ %a, %b\n%y = icmp slt $ %b, 0\n%c = xor i1 %x, %y\n%r = zext i1 %c to #",
            |a: u64, b| Some(u32::from((a < b) ^ (b >> 63 == 1))),
        ),
        case("%c = icmp ult $ %a, %b\n%r = select <2 x i1> %c, $ %a, $ <i32 1, i32 2>", |a: [u32; 2], b| {
            Some([0, 1].map(|lane| if a[lane] < b[lane] { a[lane] } else { lane as u32 + 1 }))
        }),
        case(
            "%v = bitcast $ %a to <4 x i16>\n%i = and $ %b, 3\n%r = extractelement <4 x i16> %v, $ %i",
            |a: u64, b| Some((a >> (b % 4 * 16)) as u16),
        ),
        case(
            "%v = bitcast $ %a to <4 x i16>\n%w = extractelement $ %b, i32 1\n%i = and i32 %w, 3\n\
             %u = insertelement <4 x i16> %v, i16 0, i32 %i\n%r = bitcast <4 x i16> %u to #",
            |a: [u32; 2], b| Some(a.bits()? & !(0xffff << (b[1] % 4 * 16))),
        ),
        case("shufflevector $ %a, $ %b, <2 x i32> <i32 3, i32 0>", |a: [u16; 2], b| Some([b[1], a[0]])),
    ];
    cases.extend(
        integer_cases!(u16, i16).into_iter().chain(integer_cases!(u32, i32)).chain(integer_cases!(u64, i64)),
    );
    cases.extend(float_cases!(f32: i32, "sitofp", "fptosi"; u32, "uitofp", "fptoui"; i64, "sitofp", "fptosi"; u64, "uitofp", "fptoui"));
    cases.extend(float_cases!(f64: i32, "sitofp", "fptosi"; u32, "uitofp", "fptoui"; i64, "sitofp", "fptosi"; u64, "uitofp", "fptoui"));
    cases
}

/// Case N is `@lanesN`, whose operands are divergent, and `@uniformN`.
pub fn module(cases: &[Case]) -> String {
    let function = |(number, Case { from, to, body, .. }): (usize, &Case)| {
        [("lanes", ""), ("uniform", " inreg")].map(|(name, place)| {
            format!("define {to} @{name}{number}({from}{place} %a, {from}{place} %b) {{\n{body}\nret {to} %r\n}}\n")
        })
    };
    cases.iter().enumerate().flat_map(function).collect()
}

impl Case {
    /// The bits in an operand and in the result.
    pub fn sizes(&self) -> [u32; 2] {
        [self.from, self.to].map(|ty| match ty {
            "i16" => 16,
            "i32" | "float" | "<2 x i16>" => 32,
            _ => 64,
        })
    }

    pub fn is_on_vectors(&self) -> bool {
        self.from.starts_with('<')
    }

    /// Checks what `run` gives for a wave with these operands in each lane.
    pub fn check(&self, is_uniform: bool, mut run: impl FnMut(&[Vec<u64>]) -> Vec<u64>) {
        let (mut noise, size) = (Rng::with_seed(self.body.len() as u64), self.sizes()[0]);
        let mut operand = || {
            let (choice, random) = (noise.u64(..), noise.u64(..) >> (64 - size));
            let whole =
                (random >> (choice % u64::from(size))) as f64 * if choice % 3 == 0 { -0.75 } else { 1.0 };
            match (choice >> 8) % 8 {
                0 => [0, 1, u64::MAX >> (64 - size), 1 << (size - 1)][choice as usize % 4],
                1 | 2 => random,
                _ if self.from == "float" => (whole as f32).to_bits().into(),
                _ if self.from == "double" => whole.to_bits(),
                _ => random >> (choice % u64::from(size)),
            }
        };
        let rows = std::iter::repeat_with(|| vec![operand(), operand()])
            .filter(|row| (self.model)(row[0], row[1]).is_some());
        let rows: Vec<Vec<u64>> = rows.take(if is_uniform { 4 } else { 24 }).collect();
        for wave in rows.chunks(if is_uniform { 1 } else { rows.len() }) {
            let results = run(wave);
            assert_eq!(results.len(), wave.len());
            for (row, result) in wave.iter().zip(results) {
                assert_eq!(
                    Some(result),
                    (self.model)(row[0], row[1]),
                    "{} of {row:x?}, uniform: {is_uniform}",
                    self.body
                );
            }
        }
    }
}

#[test]
fn both_units_compute_each_operation() {
    let cases = cases();
    for cpu in PROCESSORS {
        with_gpu(&module(&cases), cpu, |gpu| {
            for (number, case) in cases.iter().enumerate() {
                case.check(false, |rows| gpu.wave(&format!("lanes{number}"), 0, rows));
                case.check(true, |rows| gpu.wave(&format!("uniform{number}"), 0, rows));
            }
        });
    }
}
