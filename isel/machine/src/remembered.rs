//! The bytes of recent instructions. Most of a program's instructions are like an earlier one in every operand.

use crate::{Machine, Opcode, Operand, Tables};
use patsel_core::FeatureSet;

const ENTRIES: usize = 1 << 11;

/// A key has room for an opcode and so many operands, of so many bits each.
const MOST_OPERANDS: usize = 6;
const OPERAND_BITS: u32 = 18;

/// What one thread has encoded lately.
#[derive(Default)]
#[doc(hidden)]
pub struct Remembered {
    subtarget: Option<(&'static Tables, FeatureSet)>,
    entries: Vec<Entry>,
}

/// All of an instruction, as one number that is never 0.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Key(u128);

#[derive(Clone, Copy, Default)]
struct Entry {
    key: Key,
    bytes: [u8; 15],
    length: u8,
}

impl Key {
    /// Only instructions of a few registers and small numbers have one.
    #[inline]
    pub fn of(opcode: Opcode, operands: &[Operand]) -> Option<Key> {
        let mut key = 1 << 16 | u128::from(opcode.0);
        for &operand in operands {
            let bits = match operand {
                Operand::Imm(value @ -0x1_0000..0x1_0000) => (value + 0x3_0000) as u32,
                Operand::FrameState(_) => 0x1_0000,
                _ => operand.reg()?.as_physical()?.0.into(),
            };
            key = key << OPERAND_BITS | u128::from(bits);
        }
        (operands.len() <= MOST_OPERANDS).then_some(Key(key))
    }

    #[inline]
    fn place(self) -> usize {
        const SCATTER: u64 = 0x9e37_79b9_7f4a_7c15;
        let folded = self.0 as u64 ^ ((self.0 >> 64) as u64).wrapping_mul(SCATTER);
        (folded.wrapping_mul(SCATTER) >> (64 - ENTRIES.ilog2())) as usize
    }
}

impl Remembered {
    /// Forgets what was encoded for another subtarget.
    pub(crate) fn serve(&mut self, &Machine { tables, features, .. }: &Machine) {
        if !self.subtarget.is_some_and(|last| std::ptr::eq(last.0, tables) && last.1 == features) {
            self.subtarget = Some((tables, features));
            crate::lists::refill(&mut self.entries, ENTRIES, Entry::default());
        }
    }

    /// Answers whether it had the bytes.
    #[inline]
    pub(crate) fn append(&self, key: Key, out: &mut Vec<u8>) -> bool {
        let entry = &self.entries[key.place()];
        if entry.key == key {
            let end = out.len() + usize::from(entry.length);
            out.extend_from_slice(&entry.bytes);
            out.truncate(end);
        }
        entry.key == key
    }

    pub(crate) fn keep(&mut self, key: Key, bytes: &[u8]) {
        let entry = &mut self.entries[key.place()];
        if let Some(room) = entry.bytes.get_mut(..bytes.len()) {
            room.copy_from_slice(bytes);
            (entry.key, entry.length) = (key, bytes.len() as u8);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PhysReg;

    #[test]
    fn unlike_instructions_have_unlike_keys() {
        let numbers = [-0x1_0001, -0x1_0000, -1, 0, 1, 0xffff, 0x1_0000, 1 << 32].map(Operand::Imm);
        let others = [Operand::read(PhysReg(0)), Operand::read(PhysReg(u16::MAX)), Operand::FrameState(0)];
        let mut keys = Vec::new();
        for opcode in [0, 1, u16::MAX].map(Opcode) {
            keys.extend(Key::of(opcode, &[]));
            for operand in numbers.into_iter().chain(others) {
                keys.extend((1..=8).filter_map(|count| Key::of(opcode, &vec![operand; count])));
            }
        }
        assert_eq!(keys.len(), 3 * (1 + 8 * MOST_OPERANDS));
        assert!(keys.iter().enumerate().all(|(place, key)| key.0 != 0 && !keys[..place].contains(key)));
    }
}
