//! Operands: mostly at some edge, otherwise random, and the same on every run.

use patsel::Type;
use patsel_simulator::{Bits, Noise};

pub struct Samples(Noise);

/// Of a float of `width` bits.
pub fn infinity_and_quiet_bit(width: u32) -> (u128, u128) {
    let fraction = match width {
        16 => 10,
        32 => 23,
        64 => 52,
        _ => 112,
    };
    ((1 << (width - 1)) - (1 << fraction), 1 << (fraction - 1))
}

impl Samples {
    /// What is drawn for one name does not depend on what was drawn for others.
    pub fn for_name(name: &str) -> Samples {
        Samples(Noise(name.bytes().fold(0, |seed, byte| Noise(seed ^ u64::from(byte)).word())))
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.0.word() % count as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn random(&mut self) -> u128 {
        u128::from(self.0.word()) << 64 | u128::from(self.0.word())
    }

    /// Only the low `width` bits matter.
    pub fn integer(&mut self, width: u32) -> u128 {
        let (random, shift) = (self.random(), self.below(width as usize));
        let near = |edge: u128| edge.wrapping_add(random % 3).wrapping_sub(1);
        match self.below(10) {
            0 => near(0),
            1 => near(1 << (width - 1)),
            2 => near(1 << (self.pick(&[7, 8, 15, 16, 31, 32, 63, 64]) % width)),
            3 => near(1 << shift),
            4 => near(1 << shift).wrapping_neg(),
            5 => random % u128::from(width + 2),
            6 => (random & 0xff) << shift,
            7 => random & ((1 << shift) - 1),
            _ => random,
        }
    }

    fn float(&mut self, width: u32) -> u128 {
        let (infinity, quiet) = infinity_and_quiet_bit(width);
        let (unit, random) = (quiet << 1, self.random());
        let one = infinity >> 1 & infinity;
        let power = |exponent: usize| (one + exponent as u128 * unit).min(infinity);
        let magnitude = match self.below(8) {
            0 => self.pick(&[0, 0, 1, unit - 1, unit, infinity - 1]),
            1 => self.pick(&[0, infinity, infinity | quiet, infinity | quiet | 5, infinity | 1]),
            // The bounds of conversions to integers.
            2 => power(self.pick(&[0, 7, 8, 15, 16, 31, 32, 63, 64, 127])) + random % 3 - 1,
            3 => power(self.below(4)) + random % 8 * (unit >> 3),
            4..=6 => power(self.below(40)) - 4 * unit + random % unit,
            _ => random,
        };
        magnitude ^ (self.below(2) as u128) << (width - 1)
    }

    /// `size` bits, made of lanes of type `lane`.
    pub fn lanes(&mut self, lane: Type, size: u32) -> Bits {
        let width = lane.width().min(size);
        let mut bits = Bits::default();
        for _ in 0..size.div_ceil(width) {
            bits.append(&Bits::new(
                if lane.is_float() { self.float(width) } else { self.integer(width) },
                width,
            ));
        }
        bits
    }
}
