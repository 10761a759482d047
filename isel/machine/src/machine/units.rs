//! Sets of register units.

/// The words that hold 512 units.
pub(crate) const WORDS: usize = 8;

/// The units of one register: its bits in each of at most two words.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footprint {
    words: [u8; 2],
    bits: [u64; 2],
}

impl Footprint {
    pub fn new(units: &[u16]) -> Footprint {
        let word = |unit: Option<&u16>| unit.map_or(0, |unit| (unit / 64) as u8);
        let words = [word(units.iter().min()), word(units.iter().max())];
        let mut bits = [0; 2];
        for unit in units {
            let side = words.iter().position(|&word| u16::from(word) == unit / 64);
            bits[side.expect("a register's units are numbered close together")] |= 1 << (unit % 64);
        }
        Footprint { words, bits }
    }

    /// Each word that it touches, with its bits there.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = (usize, u64)> {
        let sides = if self.bits[1] == 0 { usize::from(self.bits[0] != 0) } else { 2 };
        (0..sides).map(move |side| (usize::from(self.words[side]) % WORDS, self.bits[side]))
    }

    /// Its word and its bits, unless it straddles two.
    #[inline]
    pub fn single(self) -> Option<(usize, u64)> {
        (self.bits[1] == 0).then_some((usize::from(self.words[0]), self.bits[0]))
    }

    #[inline]
    pub fn overlaps(self, other: Footprint) -> bool {
        self.parts().any(|(word, bits)| other.parts().any(|part| part.0 == word && part.1 & bits != 0))
    }
}

/// Any set of units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Units(pub [u64; WORDS]);

impl Units {
    #[inline]
    pub fn insert(&mut self, register: Footprint) {
        self.0[usize::from(register.words[0]) % WORDS] |= register.bits[0];
        self.0[usize::from(register.words[1]) % WORDS] |= register.bits[1];
    }

    #[inline]
    pub fn overlaps(&self, register: Footprint) -> bool {
        let part = |side: usize| self.0[usize::from(register.words[side]) % WORDS] & register.bits[side];
        part(0) | part(1) != 0
    }

    #[inline]
    pub fn union(&self, other: &Units) -> Units {
        Units(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[inline]
    pub fn without(&self, other: &Units) -> Units {
        Units(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// Each word that is not empty, with its bits.
    #[inline]
    pub fn parts(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0.iter().copied().enumerate().filter(|part| part.1 != 0)
    }
}
