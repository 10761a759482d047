//! Values that tend to show mistakes.
//!
//! This runs unoptimised in every build, so it keeps to plain arithmetic.

use patsel_meaning::FloatFormat;

/// SplitMix64, from a fixed seed.
#[derive(Default)]
pub struct Dice(u64);

pub fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

pub fn ones(width: u32) -> u128 {
    if width >= 128 { u128::MAX } else { (1 << width) - 1 }
}

fn sign_extended(bits: u128, width: u32) -> u128 {
    ((bits << (128 - width)) as i128 >> (128 - width)) as u128
}

impl Dice {
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        scramble(self.0)
    }

    pub fn below(&mut self, count: u32) -> u32 {
        (((self.word() >> 32) * count as u64) >> 32) as u32
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    fn bits(&mut self) -> u128 {
        let word = self.word();
        (scramble(word) as u128) << 64 | word as u128
    }

    /// Half the time `value`, else one of its neighbours.
    pub fn near(&mut self, value: u128) -> u128 {
        match self.below(4) {
            0 => value.wrapping_add(1),
            1 => value.wrapping_sub(1),
            _ => value,
        }
    }

    /// A count of bits, up to `width`; often one at which types end.
    fn boundary(&mut self, width: u32) -> u32 {
        let usual = 8 << self.below(4);
        if usual < width && self.one_in(2) { usual } else { 1 + self.below(width) }
    }

    /// An integer, not yet cut to `width` bits. `constants` are those that the rule holds.
    pub fn integer(&mut self, width: u32, constants: &[u128]) -> u128 {
        if width <= 3 {
            return self.word() as u128;
        }
        let sign = 1u128 << (width - 1);
        match self.below(20) {
            0..=2 => self.pick(&[0, 0, 1, 1, 2, u128::MAX, u128::MAX, u128::MAX - 1]),
            3 | 4 => self.pick(&[sign, sign, sign - 1, sign - 1, sign + 1, sign >> 1]),
            5 | 6 => self.below(width + 1) as u128,
            7 => self.near(width as u128 - 1),
            8 => 1 << self.below(width),
            9 => {
                let power = 1u128 << (self.boundary(width) - 1);
                let power = if self.one_in(2) { power } else { power << 1 };
                let power = if self.one_in(3) { power.wrapping_neg() } else { power };
                self.near(power)
            }
            10 => {
                let run = ones(self.boundary(width)) << if self.one_in(2) { 0 } else { self.below(width) };
                if self.one_in(3) { !run } else { run }
            }
            11 | 12 if !constants.is_empty() => {
                let constant = self.pick(constants);
                let constant = if self.one_in(4) { constant.wrapping_neg() } else { constant };
                self.near(constant)
            }
            13 | 14 => sign_extended(self.bits(), self.boundary(width)),
            15 => self.bits() & ones(self.boundary(width)),
            16 => self.bits() << self.below(width),
            _ => self.bits(),
        }
    }

    /// A value that stands in some simple relation to `other`.
    pub fn related(&mut self, width: u32, other: u128, other_width: u32) -> u128 {
        let amount = (other % width as u128) as u32;
        match self.below(14) {
            0..=2 => other,
            3 => sign_extended(other, other_width),
            4 => self.near(other),
            5 => other.wrapping_neg(),
            6 => !other,
            7 => self.near((width as u128).wrapping_sub(other)),
            8 => self.bits() & other,
            9 => self.bits() & !other,
            10 => self.near((1u128 << (width - 1)).wrapping_sub(other)),
            11 => self.pick(&[1 << amount, ones(amount), !ones(amount), ones(width) >> amount]),
            12 => other.wrapping_mul(self.below(9) as u128),
            _ => self.near(ones(width) / if other == 0 { 1 } else { other }),
        }
    }

    pub fn float(&mut self, width: u32) -> u128 {
        let fraction_width = FloatFormat::of(width).fraction;
        let top = ones(width - 1 - fraction_width);
        let exponent = match self.below(8) {
            0 => 0,
            1 => top,
            2 => self.bits() & top,
            3 => (top / 2 + self.pick(&[7, 8, 15, 16, 23, 24, 30, 31, 32, 52, 53, 62, 63, 64])) & top,
            _ => top / 2 - 2 + self.below(8) as u128,
        };
        let fraction = match self.below(7) {
            0 | 1 => 0,
            6 => self.near_tie(fraction_width + 1, fraction_width),
            2 => self.pick(&[1, u128::MAX]),
            3 => self.bits() << (fraction_width - 3),
            _ => self.bits(),
        };
        (self.below(2) as u128) << (width - 1) | exponent << fraction_width | fraction & ones(fraction_width)
    }

    /// A number whose highest bit is `top`, and that is all but halfway between two floats. Rounding twice shows there.
    pub fn near_tie(&mut self, width: u32, top: u32) -> u128 {
        let half = 1u128 << top >> (FloatFormat::of(self.pick(&[16, 32, 32, 64])).fraction + 1);
        let kept = if self.one_in(2) { self.bits() & ones(top) & half.wrapping_neg() } else { 0 };
        self.near(1 << top | kept | half) & ones(width)
    }

    /// A dividend on which an inexact reciprocal fails first: the largest multiple of the divisor, or the largest
    /// number just below one.
    pub fn dividend(&mut self, width: u32, divisor: u128, is_signed: bool) -> u128 {
        let is_negative = is_signed && self.one_in(2);
        let greatest = ones(width - is_signed as u32) + is_negative as u128;
        let divisor =
            if is_signed { (sign_extended(divisor, width) as i128).unsigned_abs() } else { divisor }.max(1);
        let multiple = greatest - greatest % divisor;
        let size = match self.one_in(3) {
            true => multiple,
            false if greatest - multiple == divisor - 1 => greatest,
            false => multiple.wrapping_sub(1),
        };
        if is_negative { size.wrapping_neg() } else { size }
    }

    /// A small step from `value`.
    pub fn nudged(&mut self, width: u32, value: u128) -> u128 {
        match self.below(6) {
            0 => value.wrapping_add(1),
            1 => value.wrapping_sub(1),
            2 => value << 1,
            3 => value >> 1,
            4 => value ^ 1 << (width - 1),
            _ => value ^ 1 << self.below(width),
        }
    }

    /// A guess at the `value` for which two numbers that depend on it, now `a` and `b`, meet or just miss.
    pub fn aimed(&mut self, value: u128, a: u128, b: u128) -> u128 {
        let guess = match self.below(9) {
            0 | 1 => value.wrapping_add(a).wrapping_sub(b),
            2 | 3 => value.wrapping_add(b).wrapping_sub(a),
            4 | 5 => return value ^ a ^ b,
            6 => return value & !(a ^ b),
            7 => a,
            _ => b,
        };
        self.near(guess)
    }
}
