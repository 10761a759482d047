//! Each operation on words as a circuit over diagrams. A word lists its bits, lowest first.

use patsel_meaning::{Op, U256};

use super::table::{Bit, Table};

pub type Word = Vec<Bit>;

pub fn constant(value: U256, width: usize) -> Word {
    (0..width as u32).map(|place| if value >> place & 1 == 1 { Bit::TRUE } else { Bit::FALSE }).collect()
}

fn resized(word: &[Bit], width: usize, fill: Bit) -> Word {
    word.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

fn reversed(word: &[Bit]) -> Word {
    word.iter().rev().copied().collect()
}

fn flipped(word: &[Bit]) -> Word {
    word.iter().map(|bit| !*bit).collect()
}

/// Orders signed numbers as unsigned ones.
fn biased(word: &[Bit]) -> Word {
    let (sign, rest) = word.split_last().expect("a word has bits");
    [rest, &[!*sign]].concat()
}

impl Table {
    pub fn apply(&mut self, op: Op, width: usize, operands: &[&[Bit]]) -> Word {
        match (op, operands) {
            (Op::Not, [a]) => flipped(a),
            (Op::And, [a, b]) => self.bitwise(a, b, Table::and),
            (Op::Or, [a, b]) => self.bitwise(a, b, Table::or),
            (Op::Xor, [a, b]) => self.bitwise(a, b, Table::xor),
            (Op::Add, [a, b]) => self.sum(a, b, Bit::FALSE),
            (Op::Sub, [a, b]) => self.sum(a, &flipped(b), Bit::TRUE),
            (Op::Mul, [a, b]) => self.product(a, b),
            (Op::Shl, [a, b]) => reversed(&self.shift_right(&reversed(a), b, Bit::FALSE)),
            (Op::LShr, [a, b]) => self.shift_right(a, b, Bit::FALSE),
            (Op::AShr, [a, b]) => self.shift_right(a, b, a[width - 1]),
            (Op::Eq, [a, b]) => vec![self.equal(a, b)],
            (Op::Ult, [a, b]) => vec![self.less(a, b)],
            (Op::Slt, [a, b]) => vec![self.less(&biased(a), &biased(b))],
            (Op::Ite, [test, a, b]) => self.select(test[0], a, b),
            (Op::Extract(low), [a]) => a[low as usize..][..width].to_vec(),
            (Op::Concat, [high, low]) => [*low, *high].concat(),
            (Op::SignExtend, [a]) => resized(a, width, a[a.len() - 1]),
            (Op::Popcount, [a]) => resized(&self.popcount(a), width, Bit::FALSE),
            (Op::LeadingZeros, [a]) => self.trailing_zeros(&reversed(a)),
            (Op::TrailingZeros, [a]) => self.trailing_zeros(a),
            (Op::Reverse, [a]) => reversed(a),
            _ => unreachable!("{op:?} is opaque or a constant"),
        }
    }

    fn bitwise(&mut self, a: &[Bit], b: &[Bit], gate: impl Fn(&mut Table, Bit, Bit) -> Bit) -> Word {
        a.iter().zip(b).map(|(a, b)| gate(self, *a, *b)).collect()
    }

    fn select(&mut self, test: Bit, then: &[Bit], otherwise: &[Bit]) -> Word {
        self.bitwise(then, otherwise, |table, then, otherwise| table.choose(test, then, otherwise))
    }

    fn sum(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> Word {
        let add = |(a, b): (&Bit, &Bit)| {
            let differ = self.xor(*a, *b);
            let bit = self.xor(differ, carry);
            carry = self.choose(differ, carry, *a);
            bit
        };
        a.iter().zip(b).map(add).collect()
    }

    fn product(&mut self, a: &[Bit], b: &[Bit]) -> Word {
        let zero = vec![Bit::FALSE; a.len()];
        b.iter().enumerate().filter(|(_, bit)| **bit != Bit::FALSE).fold(
            zero.clone(),
            |total, (place, bit)| {
                let row = self.select(*bit, &[&zero[..place], a].concat(), &zero);
                self.sum(&total, &row, Bit::FALSE)
            },
        )
    }

    /// The longest step is first: ranges of the amount have smaller diagrams than its remainders.
    fn shift_right(&mut self, a: &[Bit], amount: &[Bit], fill: Bit) -> Word {
        let (steps, beyond) = amount.split_at(a.len().next_power_of_two().ilog2() as usize);
        let is_beyond = beyond.iter().fold(Bit::FALSE, |so_far, bit| self.or(so_far, *bit));
        let shifted = steps.iter().enumerate().rev().fold(a.to_vec(), |word, (place, bit)| {
            self.select(*bit, &resized(&word[1 << place..], a.len(), fill), &word)
        });
        self.select(is_beyond, &vec![fill; a.len()], &shifted)
    }

    fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        self.bitwise(a, b, Table::xor).into_iter().fold(Bit::TRUE, |so_far, differ| self.and(so_far, !differ))
    }

    pub fn less(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        a.iter().zip(b).fold(Bit::FALSE, |so_far, (a, b)| {
            let differ = self.xor(*a, *b);
            self.choose(differ, *b, so_far)
        })
    }

    /// In just enough bits.
    fn popcount(&mut self, a: &[Bit]) -> Word {
        if a.len() == 1 {
            return a.to_vec();
        }
        let (lower, upper) = a.split_at(a.len() / 2);
        let width = a.len().ilog2() as usize + 1;
        let [lower, upper] = [lower, upper].map(|half| resized(&self.popcount(half), width, Bit::FALSE));
        self.sum(&lower, &upper, Bit::FALSE)
    }

    fn trailing_zeros(&mut self, a: &[Bit]) -> Word {
        let count = |count: usize| constant(U256::from(count as u64), a.len().ilog2() as usize + 1);
        let places = a.iter().enumerate().rev();
        let zeros =
            places.fold(count(a.len()), |above, (place, bit)| self.select(*bit, &count(place), &above));
        resized(&zeros, a.len(), Bit::FALSE)
    }
}
