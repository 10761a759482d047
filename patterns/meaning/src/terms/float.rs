//! IEEE 754 arithmetic on bit patterns.
//!
//! Singles and doubles use the processor, since sampling runs unoptimised. The other formats use software.

use ethnum::{I256, U256};
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::{Term, Terms, mask};

/// An IEEE 754 operation on bit patterns. It rounds to nearest, and any NaN result is the canonical one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatOp {
    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `a * b`
    Mul,
    /// `a / b`
    Div,
    /// C's `fmod`.
    Rem,
    /// The square root.
    Sqrt,
    /// `a * b + c`, rounded once.
    Fma,
    /// To another width.
    Convert,
    /// From a signed integer.
    FromInt,
    /// To a signed integer, toward zero. It saturates at 2^129, and a NaN gives 0.
    ToInt,
}

impl FloatOp {
    /// The width of the integers that floats are converted from and to. It holds 2^129 and its negative.
    pub const INT_WIDTH: u32 = 131;
    pub(super) const SATURATION: u32 = 129;
}

/// The binary interchange format of some width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFormat {
    /// The bits of the exponent.
    pub exponent: u32,
    /// The bits of the fraction, which leaves out the leading one.
    pub fraction: u32,
}

impl FloatFormat {
    /// The widths that have a format.
    pub const WIDTHS: [u32; 4] = [16, 32, 64, 128];

    /// # Panics
    /// If `width` is none of [`Self::WIDTHS`].
    pub fn of(width: u32) -> FloatFormat {
        let fraction = match width {
            16 => 10,
            32 => 23,
            64 => 52,
            128 => 112,
            _ => panic!("no float has {width} bits"),
        };
        FloatFormat { exponent: width - 1 - fraction, fraction }
    }

    /// The float of `width` bits that is nearest to a decimal with a point, such as `-0.5` or `1.0e-3`.
    pub fn parse(text: &str, width: u32) -> Option<U256> {
        fn bits<F: Float>(text: &str) -> Option<U256> {
            text.parse::<F>().ok().map(|float| float.to_bits().into())
        }
        if !text.contains('.') || text.parse::<f64>().is_err() {
            return None;
        }
        match width {
            16 => bits::<Half>(text),
            32 => bits::<Single>(text),
            64 => bits::<Double>(text),
            _ => bits::<Quad>(text),
        }
    }

    /// The bits of positive infinity.
    pub fn infinity(self) -> U256 {
        mask(self.exponent) << self.fraction
    }

    /// The bits of the positive, quiet NaN without a payload.
    pub fn canonical_nan(self) -> U256 {
        mask(self.exponent + 1) << (self.fraction - 1)
    }

    /// The magnitude of a finite float, as an integer and the power of two that multiplies it.
    fn unpack(self, bits: U256) -> (U256, i32) {
        let exponent = (bits >> self.fraction & mask(self.exponent)).as_i32();
        let bias = mask(self.exponent - 1).as_i32();
        let significand = U256::from(exponent != 0) << self.fraction | bits & mask(self.fraction);
        (significand, exponent.max(1) - bias - self.fraction as i32)
    }
}

impl Terms {
    /// All of a float but its sign.
    pub fn magnitude(&mut self, float: Term) -> Term {
        self.extract(float, 0, self.width(float) - 1)
    }

    /// The top bit.
    pub fn sign(&mut self, a: Term) -> Term {
        self.extract(a, self.width(a) - 1, 1)
    }

    /// Whether a float is a NaN.
    pub fn is_nan(&mut self, float: Term) -> Term {
        let (magnitude, infinity) = (self.magnitude(float), self.infinite_magnitude(float));
        self.ult(infinity, magnitude)
    }

    /// Whether a float is an infinity.
    pub fn is_infinite(&mut self, float: Term) -> Term {
        let (magnitude, infinity) = (self.magnitude(float), self.infinite_magnitude(float));
        self.eq(magnitude, infinity)
    }

    fn infinite_magnitude(&mut self, float: Term) -> Term {
        let width = self.width(float);
        self.constant(width - 1, FloatFormat::of(width).infinity())
    }
}

pub fn compute(op: FloatOp, width: u32, operand_width: u32, operands: [U256; 3]) -> U256 {
    match (op, width, operand_width) {
        (FloatOp::ToInt, ..) => to_int(operands[0], operand_width).as_u256(),
        (_, 32 | 64, 32 | 64) => in_hardware(op, width, operand_width, operands),
        _ => in_software(op, width, operand_width, operands),
    }
}

fn in_hardware(op: FloatOp, width: u32, operand_width: u32, operands: [U256; 3]) -> U256 {
    let [a, b, c] = operands.map(|bits| match operand_width {
        32 => f64::from(f32::from_bits(bits.as_u32())),
        _ => f64::from_bits(bits.as_u64()),
    });
    // A double has over twice a single's precision, so rounding again is harmless but for `fma`.
    let result = match op {
        FloatOp::Add => a + b,
        FloatOp::Sub => a - b,
        FloatOp::Mul => a * b,
        FloatOp::Div => a / b,
        FloatOp::Rem => a % b,
        FloatOp::Sqrt => a.sqrt(),
        FloatOp::Fma if width == 32 => (a as f32).mul_add(b as f32, c as f32).into(),
        FloatOp::Fma => a.mul_add(b, c),
        FloatOp::Convert => a,
        FloatOp::FromInt | FloatOp::ToInt => unreachable!("their integers have a width of their own"),
    };
    match width {
        _ if result.is_nan() => FloatFormat::of(width).canonical_nan(),
        32 => (result as f32).to_bits().into(),
        _ => result.to_bits().into(),
    }
}

fn in_software(op: FloatOp, width: u32, operand_width: u32, operands: [U256; 3]) -> U256 {
    match width {
        16 => in_format::<Half>(op, operand_width, operands),
        32 => in_format::<Single>(op, operand_width, operands),
        64 => in_format::<Double>(op, operand_width, operands),
        _ => in_format::<Quad>(op, operand_width, operands),
    }
}

fn in_format<F: Float>(op: FloatOp, operand_width: u32, operands @ [first, ..]: [U256; 3]) -> U256
where
    Quad: FloatConvert<F>,
{
    let width = F::BITS as u32;
    let [a, b, c] = operands.map(|bits| F::from_bits((bits & mask(width)).as_u128()));
    let result = match op {
        FloatOp::Add => (a + b).value,
        FloatOp::Sub => (a - b).value,
        FloatOp::Mul => (a * b).value,
        FloatOp::Div => (a / b).value,
        FloatOp::Rem => a.c_fmod(b).value,
        FloatOp::Fma => a.mul_add(b, c).value,
        FloatOp::Sqrt if a.is_negative() && !a.is_zero() => F::NAN,
        FloatOp::Sqrt if !a.is_finite_non_zero() => a,
        FloatOp::Sqrt => square_root(FloatFormat::of(width).unpack(first)),
        FloatOp::Convert => to_quad(first.as_u128(), operand_width).convert(&mut false).value,
        FloatOp::FromInt => {
            let value = first.as_i256() << (256 - operand_width) >> (256 - operand_width);
            let magnitude: F = rounded(value.unsigned_abs(), 0);
            if value < 0 { -magnitude } else { magnitude }
        }
        FloatOp::ToInt => unreachable!("its result is no float"),
    };
    if result.is_nan() { FloatFormat::of(width).canonical_nan() } else { result.to_bits().into() }
}

/// This is exact.
fn to_quad(bits: u128, width: u32) -> Quad {
    match width {
        16 => Half::from_bits(bits).convert(&mut false).value,
        32 => Single::from_bits(bits).convert(&mut false).value,
        64 => Double::from_bits(bits).convert(&mut false).value,
        _ => Quad::from_bits(bits),
    }
}

/// The float nearest to `number * 2^exponent`, which must not be subnormal.
fn rounded<F: Float>(number: U256, exponent: i32) -> F {
    // Dropped bits stick to the lowest one kept, which is below where the rounding happens.
    let dropped = (256 - number.leading_zeros()).saturating_sub(F::PRECISION as u32 + 3);
    let kept = (number >> dropped).as_u128() | u128::from(number & mask(dropped) != 0);
    F::from_u128(kept).value.scalbn(exponent + dropped as i32)
}

fn square_root<F: Float>((significand, exponent): (U256, i32)) -> F {
    // The radicand is scaled to about 250 bits and an even exponent, so its root has bits to spare.
    let shift = significand.leading_zeros() as i32 - 6;
    let shift = shift + ((exponent - shift) & 1);
    let radicand = significand << shift;
    let with_bit = |root: U256, bit: u32| {
        let larger = root | U256::ONE << bit;
        if larger * larger <= radicand { larger } else { root }
    };
    let root = (0..126).rev().fold(U256::ZERO, with_bit);
    rounded(root | U256::from(root * root != radicand), (exponent - shift) / 2)
}

fn to_int(bits: U256, width: u32) -> I256 {
    let (format, limit) = (FloatFormat::of(width), U256::ONE << FloatOp::SATURATION);
    let size = match (bits & mask(width - 1), format.unpack(bits)) {
        (magnitude, _) if magnitude > format.infinity() => U256::ZERO,
        (magnitude, (_, exponent)) if magnitude == format.infinity() || exponent > 129 => limit,
        (_, (significand, exponent @ 0..)) => limit.min(significand << exponent),
        (_, (significand, exponent)) => significand >> (-exponent).min(255),
    };
    if bits >> (width - 1) == 0 { size.as_i256() } else { -size.as_i256() }
}

#[cfg(test)]
mod tests {
    use super::FloatOp::*;
    use super::*;

    /// Edge values, and others from a fixed sequence.
    fn floats(width: u32) -> Vec<U256> {
        let format = FloatFormat::of(width);
        let one = mask(format.exponent - 1) << format.fraction;
        let edges = [U256::ZERO, U256::ONE, mask(format.fraction), one, one + 1, format.infinity() - 1];
        let step = |bits: &u64| Some(bits.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1));
        let random = std::iter::successors(Some(3u64), step).map(|bits| U256::from(bits >> (65 - width)));
        let near_one = random.clone().map(|bits| one ^ bits & mask(format.fraction + 2));
        let all = edges.into_iter().chain([format.infinity(), format.infinity() + 1]);
        let all = all.chain(random.take(12)).chain(near_one.take(12));
        all.flat_map(|bits| [bits, bits | U256::ONE << (width - 1)]).collect()
    }

    #[test]
    fn software_agrees_with_the_processor() {
        for width in [32, 64] {
            let floats = floats(width);
            for (place, operands) in floats.iter().flat_map(|a| floats.iter().map(|b| [*a, *b])).enumerate() {
                let operands = [operands[0], operands[1], floats[place * 7 / 5 % floats.len()]];
                for op in [Add, Sub, Mul, Div, Rem, Sqrt, Fma, Convert] {
                    let to = if op == Convert { 96 - width } else { width };
                    let results = [in_hardware, in_software].map(|way| way(op, to, width, operands));
                    assert_eq!(results[0], results[1], "{op:?} of {operands:x?}");
                }
            }
        }
    }

    #[test]
    fn conversions_agree_with_casts() {
        for bits in floats(64) {
            let (float, int) = (f64::from_bits(bits.as_u64()), bits.as_i64() as i128 * 0x1_0000_0001);
            assert_eq!(to_int(bits, 64).clamp(i128::MIN.into(), i128::MAX.into()), float as i128);
            let operands = [I256::from(int).as_u256() & mask(FloatOp::INT_WIDTH); 3];
            assert_eq!(compute(FromInt, 32, FloatOp::INT_WIDTH, operands).as_u32(), (int as f32).to_bits());
            assert_eq!(compute(FromInt, 64, FloatOp::INT_WIDTH, operands).as_u64(), (int as f64).to_bits());
        }
    }

    #[test]
    fn halves_and_quads_have_their_known_values() {
        let of = |op, width, from, a: u128| compute(op, width, from, [U256::new(a); 3]).as_u128();
        assert_eq!(of(Sqrt, 16, 16, 0x4000), 0x3da8);
        assert_eq!(of(Sqrt, 128, 128, 0x4000 << 112), 0x3fff_6a09_e667_f3bc_c908_b2fb_1366_ea95);
        assert_eq!([65519, 65520].map(|int| of(FromInt, 16, FloatOp::INT_WIDTH, int)), [0x7bff, 0x7c00]);
        assert_eq!(of(Convert, 16, 128, 0x3fff_8000 << 96), 0x3e00);
    }
}
