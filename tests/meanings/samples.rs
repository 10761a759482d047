//! Operands: mostly at some edge, otherwise random, and the same on every run.

use fastrand::Rng;
use patsel::Type;
use patsel_simulator::Bits;

/// How many of the plainest edges each type has.
const CORNERS: usize = 6;

pub struct Samples {
    noise: Rng,
    cases: usize,
    /// The corners that this case's next scalars are at, last first.
    corners: Vec<usize>,
}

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

fn corners(is_float: bool, width: u32) -> [u128; CORNERS] {
    let sign = 1 << (width - 1);
    if !is_float {
        return [0, 1, u128::MAX, sign, sign - 1, u128::MAX << 31];
    }
    let (infinity, quiet) = infinity_and_quiet_bit(width);
    [0, sign, infinity, sign | infinity, infinity | quiet, infinity >> 1 & infinity]
}

impl Samples {
    /// What is drawn for one name does not depend on what was drawn for others.
    pub fn for_name(name: &str) -> Samples {
        let noise =
            Rng::with_seed(name.bytes().fold(0, |seed, byte| Rng::with_seed(seed ^ u64::from(byte)).u64(..)));
        Samples { noise, cases: 0, corners: Vec::new() }
    }

    /// Every other case, until all are done, has its first two scalars at a pair of corners.
    pub fn start_case(&mut self) {
        let pair =
            (self.cases.is_multiple_of(2) && self.cases / 2 < CORNERS * CORNERS).then_some(self.cases / 2);
        self.corners = pair.into_iter().flat_map(|pair| [pair / CORNERS, pair % CORNERS]).collect();
        self.cases += 1;
    }

    pub fn is_at_corner(&self) -> bool {
        !self.corners.is_empty()
    }

    /// Whether an operand should be an [echo](Samples::echo) of the one before.
    pub fn echoes(&mut self) -> bool {
        self.cases.is_multiple_of(2) && self.one_in(3)
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.noise.u64(..) % count as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn random(&mut self) -> u128 {
        u128::from(self.noise.u64(..)) << 64 | u128::from(self.noise.u64(..))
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
        let magnitude = match self.below(9) {
            0 => self.pick(&[1, unit - 1, unit, infinity - 1]),
            1 => self.pick(&[infinity, infinity | quiet, infinity | quiet | 5, infinity | 1]),
            // The bounds of conversions to integers.
            2 => power(self.pick(&[0, 7, 8, 15, 16, 31, 32, 63, 64, 127])) + random % 3 - 1,
            3 => power(self.below(4)) + random % 8 * (unit >> 3),
            4..=6 => power(self.below(40)) - 4 * unit + random % unit,
            7 => 0,
            _ => random,
        };
        magnitude ^ (self.below(2) as u128) << (width - 1)
    }

    /// The same `size` bits, or those with the other sign.
    pub fn echo(&mut self, value: &Bits, size: u32) -> Bits {
        let (mut echo, sign) = (value.clone(), size as usize - 1);
        echo[sign / 8] ^= u8::from(self.one_in(2)) << (sign % 8);
        echo
    }

    /// `size` bits, made of lanes of type `lane`.
    pub fn lanes(&mut self, lane: Type, size: u32) -> Bits {
        let width = lane.width().min(size);
        if let Some(index) = self.corners.pop_if(|_| width == size) {
            return Bits::new(corners(lane.is_float(), width)[index], width);
        }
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
