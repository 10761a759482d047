//! The bytes of recent instructions. Most of a program's instructions are like an earlier one in every operand,
//! but for which block or symbol they name.

use crate::{Fixup, Machine, Opcode, Operand, Tables};
use patsel_core::FeatureSet;

const ENTRIES: usize = 1 << 11;

/// A key has room for an opcode and so many operands, of so many bits each.
const MOST_OPERANDS: usize = 6;
const OPERAND_BITS: u32 = 18;
/// Once so many fixups are kept, all is forgotten.
const MOST_FIXUPS: usize = 1 << 12;

/// What one thread has encoded lately.
#[derive(Default)]
#[doc(hidden)]
pub struct Remembered {
    subtarget: Option<(&'static Tables, FeatureSet)>,
    entries: Vec<Entry>,
    fixups: Vec<Fixup>,
}

/// All that the bytes of an instruction depend on, and the block or symbol that it names.
#[derive(Clone, Copy)]
pub(crate) struct Key<'a> {
    /// It is never 0.
    number: u128,
    named: Option<&'a Operand>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    key: u128,
    bytes: [u8; 11],
    length: u8,
    form: u8,
    fixup_count: u8,
    /// A place in [`Remembered::fixups`].
    first_fixup: u16,
}

impl<'a> Key<'a> {
    /// Of the forms from `first` on. Only instructions of a few registers and small numbers, and one name, have a key.
    #[inline]
    pub fn of(opcode: Opcode, first: u8, operands: &'a [Operand]) -> Option<Key<'a>> {
        let (mut number, mut named) = (u128::from(first & 7 | 8) << 16 | u128::from(opcode.0), None);
        for operand in operands {
            let bits = match *operand {
                Operand::Imm(value @ -0x1_0000..0x1_0000) => (value + 0x3_0000) as u32,
                Operand::Symbol { relocation, .. } if named.replace(operand).is_none() => {
                    0x1_0000 | u32::from(relocation)
                }
                Operand::Block(_) if named.replace(operand).is_none() => 0x1_0100,
                _ => operand.reg()?.as_physical()?.0.into(),
            };
            number = number << OPERAND_BITS | u128::from(bits);
        }
        (operands.len() <= MOST_OPERANDS && first < 8).then_some(Key { number, named })
    }

    #[inline]
    fn place(self) -> usize {
        const SCATTER: u64 = 0x9e37_79b9_7f4a_7c15;
        let folded = self.number as u64 ^ ((self.number >> 64) as u64).wrapping_mul(SCATTER);
        (folded.wrapping_mul(SCATTER) >> (64 - ENTRIES.ilog2())) as usize
    }
}

impl Remembered {
    /// Forgets what was encoded for another subtarget.
    pub(crate) fn serve(&mut self, &Machine { tables, features, .. }: &Machine) {
        if !self.subtarget.is_some_and(|last| std::ptr::eq(last.0, tables) && last.1 == features) {
            self.subtarget = Some((tables, features));
            self.forget();
        }
    }

    fn forget(&mut self) {
        crate::lists::refill(&mut self.entries, ENTRIES, Entry::default());
        self.fixups.clear();
    }

    /// Appends an instruction and answers its form, if it is known.
    #[inline(always)]
    pub(crate) fn append(&self, key: Key, bytes: &mut Vec<u8>, fixups: &mut Vec<Fixup>) -> Option<u8> {
        let entry = Some(&self.entries[key.place()]).filter(|entry| entry.key == key.number)?;
        let start = bytes.len();
        bytes.extend_from_slice(&entry.bytes);
        bytes.truncate(start + usize::from(entry.length));
        if let Some(&target) = key.named {
            for own in &self.fixups[entry.first_fixup.into()..][..entry.fixup_count.into()] {
                fixups.push(Fixup { offset: own.offset + start as u32, target, ..*own });
            }
        }
        Some(entry.form)
    }

    /// The offsets of `fixups` count from `start` bytes before the instruction.
    pub(crate) fn keep(&mut self, key: Key, form: u8, bytes: &[u8], (fixups, start): (&[Fixup], usize)) {
        if self.fixups.len() > MOST_FIXUPS {
            self.forget();
        }
        let (length, fixup_count, first_fixup) =
            (bytes.len() as u8, fixups.len() as u8, self.fixups.len() as u16);
        let mut entry = Entry { key: key.number, length, form, fixup_count, first_fixup, ..Entry::default() };
        if let Some(room) = entry.bytes.get_mut(..bytes.len())
            && fixups.iter().all(|fixup| Some(&fixup.target) == key.named)
        {
            room.copy_from_slice(bytes);
            self.entries[key.place()] = entry;
            self.fixups.extend(fixups.iter().map(|own| Fixup { offset: own.offset - start as u32, ..*own }));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Block, PhysReg, Symbol};

    #[test]
    fn unlike_instructions_have_unlike_keys() {
        let numbers = [-0x1_0001, -0x1_0000, -1, 0, 1, 0xffff, 0x1_0000, 1 << 32].map(Operand::Imm);
        let others = [Operand::read(PhysReg(0)), Operand::read(PhysReg(u16::MAX))];
        let symbol = |relocation| Operand::Symbol { relocation, offset: 0, symbol: Symbol::Global(0) };
        let names = [Operand::Block(Block(0)), symbol(0), symbol(u8::MAX)];
        let mut keys = Vec::new();
        for (opcode, first) in [(0, 0), (0, 7), (0, 8), (1, 0), (u16::MAX, 0)] {
            let key = |operands: &[Operand]| Key::of(Opcode(opcode), first, operands).map(|key| key.number);
            keys.extend(key(&[]));
            for operand in numbers.into_iter().chain(others).chain(names) {
                keys.extend((1..=8).filter_map(|count| key(&vec![operand; count])));
            }
        }
        assert_eq!(keys.len(), 4 * (1 + 7 * MOST_OPERANDS + names.len()));
        assert!(keys.iter().enumerate().all(|(place, key)| *key != 0 && !keys[..place].contains(key)));
    }
}
