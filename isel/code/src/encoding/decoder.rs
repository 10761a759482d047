//! Bytes to instructions. A form's pieces are read back, and the result counts only if it encodes to the same bytes.

use super::encoder::Encoder;
use super::modrm;
use crate::forms::{ABSENT, Derived, Form, Layout, Test, UNNUMBERED, Values, Word, at, extend};
use crate::{Opcode, Operand, OperandInfo};
use std::cmp::Reverse;

/// An instruction that was read from bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decoded {
    /// Which it is.
    pub opcode: Opcode,
    /// As [`Encoder::encode`] takes them. In the place of a block or a symbol is the number that its field holds.
    pub operands: Vec<Operand>,
    /// How many bytes it has.
    pub size: usize,
    /// The number of its form, for [`Encoder::encode_from`].
    pub form: u8,
}

impl Encoder {
    /// The instruction at the start of `bytes`, if they are what the encoder can write for one.
    ///
    /// Of several, it is the longest, and then the one with the fewest operands: an alias comes before what it stands for.
    pub fn decode(&self, bytes: &[u8]) -> Option<Decoded> {
        let forms = (0..).zip(self.encodings.forms).flat_map(|(opcode, forms)| {
            (0..).zip(*forms).map(move |(number, form)| (Opcode(opcode), number, form))
        });
        let found = forms.filter_map(|(opcode, number, form)| {
            let (values, size) = read(form, bytes).filter(|_| (form.applies)(self.features))?;
            let operands = self.search(opcode, number, form.layout, values, &bytes[..size])?;
            Some(Decoded { opcode, operands, size, form: number })
        });
        found.min_by_key(|decoded| (Reverse(decoded.size), decoded.operands.len()))
    }

    /// The operands that give `bytes`. Most forms leave one choice to try.
    fn search(
        &self,
        opcode: Opcode,
        form: u8,
        layout: &Layout,
        read: Values,
        bytes: &[u8],
    ) -> Option<Vec<Operand>> {
        let (mut written, mut fixups) = (Vec::new(), Vec::new());
        let hidden_bits: u8 = layout.hidden.iter().map(|(_, width)| width).sum();
        (0..1 << hidden_bits).find_map(|mut choice: i64| {
            let mut values = read;
            for &(operand, width) in layout.hidden {
                values[at(operand)] = extend(choice, width, false);
                choice >>= width;
            }
            complete(layout, &mut values)?;
            let kinds = self.tables.info(opcode).operands.iter().zip(values);
            let operands: Vec<Operand> = kinds.map(|(&kind, value)| self.operand(kind, value)).collect();
            written.clear();
            let used = self.encode_from(form, opcode, &operands, &mut written, &mut fixups).ok()?;
            (used == form && written == bytes && fixups.is_empty()).then_some(operands)
        })
    }

    /// A register that has no bits is the first of its class.
    fn operand(&self, kind: OperandInfo, value: i64) -> Operand {
        let Some(class) = kind.class() else { return Operand::Imm(value) };
        let (members, numbers) = (self.tables.class(class).registers, self.encodings.numbers[class.index()]);
        let number = if value == ABSENT { UNNUMBERED.into() } else { value };
        let register = members.iter().find(|member| i64::from(numbers[member.index()]) == number);
        let register = *register.unwrap_or(&members[0]);
        match kind {
            OperandInfo::Def(_) | OperandInfo::EarlyDef(_) => Operand::write(register),
            _ => Operand::read(register),
        }
    }
}

/// The bits that the form's words hold, and how many bytes those are.
fn read(form: &Form, all: &[u8]) -> Option<(Values, usize)> {
    let (mut values, mut bytes) = (Values::default(), all);
    for (word, &constant) in form.layout.words.iter().zip(form.constants) {
        match *word {
            Word::Bits { size, fixed, slices, .. } => {
                let mut word = [0; 8];
                word[..size.into()].copy_from_slice(bytes.split_off(..usize::from(size))?);
                let word = u64::from_le_bytes(word);
                if word & fixed != constant {
                    return None;
                }
                for slice in slices {
                    values[at(slice.value)] |=
                        extend((word >> slice.to) as i64, slice.width, false) << slice.from;
                }
            }
            Word::Rex { extended, .. } => modrm::read_rex(extended, &mut values, &mut bytes),
            Word::Vex { extended, register } => modrm::read_vex(extended, register, &mut values, &mut bytes)?,
            Word::Address { register, parts, .. } => {
                modrm::read_address(register, parts, &mut values, &mut bytes)?
            }
        }
    }
    Some((values, all.len() - bytes.len()))
}

/// Adds what the form implies of its operands.
fn complete(layout: &Layout, values: &mut Values) -> Option<()> {
    for (index, derived) in layout.derived {
        let mut bits = values[at(*index)];
        match *derived {
            Derived::Computed(_) => {}
            Derived::Field(operand, decoding) => values[at(operand)] = decoding.number_of(bits as u64)?,
            Derived::Set(registers, _) => {
                for &register in registers {
                    values[at(register)] = bits.trailing_zeros().into();
                    bits &= bits.wrapping_sub(1);
                }
            }
        }
    }
    for test in layout.tests {
        match *test {
            Test::Is(operand, _, bits) => values[at(operand)] |= bits as i64,
            Test::IsNot(..) => {}
            Test::Follows(operand, other, by) => {
                values[at(operand)] = values[at(other)].wrapping_add(by.into())
            }
            Test::Extends { operand, kept, width, is_signed } => {
                values[at(operand)] = extend(extend(values[at(operand)], kept, is_signed), width, false);
            }
        }
    }
    for &(operand, width) in layout.signed {
        values[at(operand)] = extend(values[at(operand)], width, true);
    }
    Some(())
}
