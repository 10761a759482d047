//! Instructions to bytes.

use super::modrm;
use crate::forms::{
    ABSENT, Encodings, Form, Index, NOT_A_MEMBER, POINTER, Site, UNNUMBERED, Values, Word, at,
};
use crate::{ClassId, Fixup, Opcode, Operand, OperandInfo, Tables};
use patsel_core::FeatureSet;
use std::fmt;

/// Turns the instructions of one subtarget into bytes, and back. It costs nothing to make.
#[derive(Clone, Copy)]
pub struct Encoder {
    pub(super) tables: &'static Tables,
    pub(super) encodings: &'static Encodings,
    pub(super) features: FeatureSet,
}

/// Why an instruction has no bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncodeError {
    instruction: &'static str,
    cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    Unknown,
    Unencoded,
    Unavailable,
    Missing(usize),
    Refused(usize, Operand),
    Register(usize, &'static str, &'static str),
    NoForm,
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.instruction;
        match self.cause {
            Cause::Unknown => write!(f, "the opcode is not one of the target's instructions"),
            Cause::Unencoded => write!(f, "`{name}` has no encoding"),
            Cause::Unavailable => write!(f, "`{name}` needs a feature that the subtarget lacks"),
            Cause::Missing(place) => write!(f, "operand {place} of `{name}` is missing"),
            Cause::Refused(place, operand) => write!(f, "operand {place} of `{name}` cannot be {operand:?}"),
            Cause::Register(place, register, class) => {
                write!(f, "operand {place} of `{name}` is `{register}`, which is not in `{class}`")
            }
            Cause::NoForm => write!(f, "no encoding of `{name}` takes these operands"),
        }
    }
}

impl std::error::Error for EncodeError {}

/// An instruction's operands, as its forms read them.
struct Numbered<'a> {
    operands: &'a [Operand],
    values: Values,
    /// A bit for each block or symbol. Its value is 0.
    symbolic: u16,
    /// Those that are the blocks of branches. The build has seen to it that each has a fixup, unless it is implied.
    blocks: u16,
}

impl Encoder {
    /// `None` if the target's records have no encodings.
    #[inline]
    pub fn new(tables: &'static Tables, features: FeatureSet) -> Option<Encoder> {
        Some(Encoder { tables, encodings: tables.encodings?, features })
    }

    /// Appends the first form that takes the operands, and gives that form's number. After an error, nothing is appended.
    ///
    /// The operands are the record's `outs` and then its `ins`, with physical registers; any more are ignored.
    /// Each block or symbol leaves zeros and a [`Fixup`], whose offset counts from the start of `bytes`.
    /// A number in the place of a block or a symbol is what the field holds.
    #[inline]
    pub fn encode(
        &self,
        opcode: Opcode,
        operands: &[Operand],
        bytes: &mut Vec<u8>,
        fixups: &mut Vec<Fixup>,
    ) -> Result<u8, EncodeError> {
        self.encode_from(0, opcode, operands, bytes, fixups)
    }

    /// The same, with only the forms from `first` on. That relaxes an instruction whose fixup is out of range.
    pub fn encode_from(
        &self,
        first: u8,
        opcode: Opcode,
        operands: &[Operand],
        bytes: &mut Vec<u8>,
        fixups: &mut Vec<Fixup>,
    ) -> Result<u8, EncodeError> {
        let Some(info) = self.tables.instructions.get(opcode.index()) else {
            return Err(EncodeError { instruction: "", cause: Cause::Unknown });
        };
        let error = |cause| EncodeError { instruction: info.name, cause };
        let forms = self.encodings.forms[opcode.index()];
        if forms.is_empty() {
            return Err(error(Cause::Unencoded));
        }
        let mut numbered = Numbered { operands, values: Values::default(), symbolic: 0, blocks: 0 };
        self.number(info.operands, &mut numbered).map_err(error)?;
        let (start, first_fixup) = (bytes.len(), fixups.len());
        for (number, form) in forms.iter().enumerate().skip(first.into()) {
            if form.layout.tests.iter().all(|test| test.holds(&numbered.values))
                && (form.applies)(self.features)
            {
                if self.write(form, &mut numbered, bytes, fixups).is_some() {
                    return Ok(number as u8);
                }
                bytes.truncate(start);
                fixups.truncate(first_fixup);
            }
        }
        let is_available = forms.iter().any(|form| (form.applies)(self.features));
        Err(error(if is_available { Cause::NoForm } else { Cause::Unavailable }))
    }

    #[inline]
    fn number(&self, kinds: &[OperandInfo], numbered: &mut Numbered) -> Result<(), Cause> {
        if numbered.operands.len() < kinds.len() {
            return Err(Cause::Missing(numbered.operands.len()));
        }
        for (place, (kind, &operand)) in kinds.iter().zip(numbered.operands).enumerate() {
            numbered.values[at(place as Index)] = match (*kind, operand) {
                (OperandInfo::Imm(kind), Operand::Imm(value)) if (kind.fits)(value, self.features) => value,
                (OperandInfo::Label, Operand::Imm(value)) => value,
                (OperandInfo::Imm(_) | OperandInfo::Label, Operand::Symbol { .. } | Operand::Block(_)) => {
                    numbered.symbolic |= 1 << place;
                    numbered.blocks |=
                        u16::from(matches!((kind, operand), (OperandInfo::Label, Operand::Block(_))))
                            << place;
                    0
                }
                _ if let Some(class) = kind.class() => self.register_number(class, place, operand)?,
                _ => return Err(Cause::Refused(place, operand)),
            };
        }
        Ok(())
    }

    #[inline]
    fn register_number(&self, class: ClassId, place: usize, operand: Operand) -> Result<i64, Cause> {
        let refused = Cause::Refused(place, operand);
        let register = operand.reg().and_then(|reg| reg.as_physical()).ok_or(refused)?;
        match *self.encodings.numbers[class.index()].get(register.index()).ok_or(refused)? {
            NOT_A_MEMBER => Err(Cause::Register(
                place,
                self.tables.register(register).name,
                self.tables.class(class).name,
            )),
            UNNUMBERED => Ok(ABSENT),
            number => Ok(number.into()),
        }
    }

    /// It may have appended something even where it fails.
    #[inline]
    fn write(
        &self,
        form: &Form,
        numbered: &mut Numbered,
        out: &mut Vec<u8>,
        fixups: &mut Vec<Fixup>,
    ) -> Option<()> {
        for (index, derived) in form.layout.derived {
            numbered.values[at(*index)] = derived.value(&numbered.values, self.features)?;
        }
        let values = &numbered.values;
        let mut placed = Placed { numbered, first: fixups.len(), fixups, served: 0, from_end: 0 };
        for (word, &constant) in form.layout.words.iter().zip(form.constants) {
            match *word {
                Word::Bits { size, slices, sites, .. } => {
                    let start = out.len();
                    let bits = slices.iter().map(|slice| slice.take(values[at(slice.value)]) << slice.to);
                    // Eight bytes are one store, where fewer are a call.
                    out.extend_from_slice(&bits.fold(constant, |word, bits| word | bits).to_le_bytes());
                    out.truncate(start + usize::from(size));
                    if sites.first().is_some_and(|site| site.is_literal || numbered.is_symbolic(site.operand))
                    {
                        placed.add(sites.iter(), start)?;
                    }
                }
                Word::Rex { extended, bytes } => modrm::write_rex(constant, extended, bytes, values, out),
                Word::Vex { extended, register } => {
                    modrm::write_vex(constant, extended, register, values, out)
                }
                Word::Address { register, parts, sites } => {
                    let is_symbolic = numbered.is_symbolic(parts[3]);
                    let parts = parts.map(|part| values[at(part)]);
                    modrm::write_address(
                        constant as u8 | values[at(register)] as u8,
                        parts,
                        is_symbolic,
                        out,
                    )?;
                    if is_symbolic {
                        let is_relative = parts[0] == POINTER;
                        placed.add(
                            sites.iter().filter(|site| site.is_from_end == is_relative),
                            out.len() - 4,
                        )?;
                    }
                }
            }
        }
        placed.finish(out.len())
    }
}

impl Numbered<'_> {
    #[inline]
    fn is_symbolic(&self, operand: Index) -> bool {
        self.symbolic >> operand & 1 != 0
    }
}

/// The fixups of the form that is being written.
struct Placed<'a> {
    numbered: &'a Numbered<'a>,
    fixups: &'a mut Vec<Fixup>,
    first: usize,
    /// A bit for each operand that has one.
    served: u16,
    /// A bit for each that counts from the end of the instruction.
    from_end: u64,
}

impl Placed<'_> {
    fn add<'s>(&mut self, mut sites: impl Iterator<Item = &'s Site>, offset: usize) -> Option<()> {
        let target = |site: &Site| self.numbered.operands[usize::from(site.operand)];
        let site = sites.find(|site| match target(site) {
            Operand::Symbol { relocation, .. } => relocation == site.relocation && !site.is_literal,
            _ => site.relocation == 0,
        })?;
        self.served |= 1 << site.operand;
        self.from_end |= u64::from(site.is_from_end) << (self.fixups.len() - self.first);
        self.fixups.push(Fixup {
            offset: offset as u32,
            kind: site.kind,
            target: target(site),
            addend: site.addend,
        });
        Some(())
    }

    #[inline]
    fn finish(mut self, end: usize) -> Option<()> {
        while self.from_end != 0 {
            let fixup = &mut self.fixups[self.first + self.from_end.trailing_zeros() as usize];
            fixup.addend -= (end as u32 - fixup.offset) as i32;
            self.from_end &= self.from_end - 1;
        }
        (self.numbered.symbolic & !(self.served | self.numbered.blocks) == 0).then_some(())
    }
}
