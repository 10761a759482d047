//! Instructions with their text, and with what the encoder makes of them.

use crate::operands::Drawer;
use patsel::FeatureSet;
use patsel_backend::{Assembler, Dialect};
use patsel_code::forms::{Derived, Layout, Test};
use patsel_code::{Encoder, Fixup, InstInfo, Opcode, Operand, OperandInfo, Origin, Tables};

/// How often operands are drawn for each form, and for the last, which takes the most.
const TURNS: usize = 6;
const LAST_TURNS: usize = 16;

pub struct Case {
    pub opcode: Opcode,
    pub form: u8,
    pub operands: Vec<Operand>,
    /// What the assembler needs before it.
    pub prefix: String,
    /// With `{to}` for its block, and `{symbol}` for its symbol.
    pub text: String,
    /// Where its block is, from its start.
    pub distance: i64,
    bytes: Vec<u8>,
    /// Those for symbols. A block's is already filled.
    fixups: Vec<Fixup>,
}

/// What the assembler made of one.
#[derive(Clone, Default)]
pub struct Assembled {
    pub bytes: Vec<u8>,
    /// The offset, the type, and the addend unless it is kept in the bytes.
    pub relocations: Vec<(u32, u32, Option<i64>)>,
}

pub struct Maker {
    tables: &'static Tables,
    features: FeatureSet,
    encoder: Encoder,
    /// It knows nothing but the records.
    assembler: Assembler,
    drawer: Drawer,
}

impl Maker {
    pub fn new(tables: &'static Tables, features: FeatureSet) -> Maker {
        let encoder = Encoder::new(tables, features).expect("the target has encodings");
        let assembler = Assembler::new(tables, features, Dialect::default());
        Maker { tables, features, encoder, assembler, drawer: Drawer::new(tables, features) }
    }

    /// Operands are drawn to suit each form in turn, but it is the encoder that chooses the form.
    pub fn add_cases(&mut self, opcode: Opcode, cases: &mut Vec<Case>) -> Result<(), String> {
        let info = self.tables.info(opcode);
        let forms = self.tables.encodings.expect("the target has encodings").forms[opcode.index()];
        let forms: Vec<_> = forms.iter().filter(|form| (form.applies)(self.features)).collect();
        for (number, form) in forms.iter().enumerate() {
            let turns = if info.operands.is_empty() {
                1
            } else if number + 1 == forms.len() {
                LAST_TURNS
            } else {
                TURNS
            };
            for turn in 0..turns {
                let Some(operands) = self.drawer.draw(info, form.layout, turn) else { continue };
                match self.case(opcode, &operands) {
                    Ok(case) => cases.extend(case),
                    Err(_) if may_refuse(info, form.layout) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }

    /// `None` if no form reaches the block.
    fn case(&mut self, opcode: Opcode, operands: &[Operand]) -> Result<Option<Case>, String> {
        let text = self.tables.assembly(self.features, opcode, operands, |operand| match operand {
            Operand::Symbol { offset: 0, .. } => "{symbol}".to_owned(),
            Operand::Symbol { offset, .. } => format!("{{symbol}}+{offset}"),
            _ => "{to}".to_owned(),
        });
        let (rng, mut first) = (&mut self.drawer.rng, 0);
        // Most are near the reach of a short form.
        let bits = if rng.bool() { rng.u32(6..13) } else { rng.u32(3..27) };
        let mut distance = (1 << bits) * [1, -1][rng.usize(..2)] + 4 * rng.i64(-2..=2);
        loop {
            let (mut bytes, mut fixups) = (Vec::new(), Vec::new());
            let form = match self.encoder.encode_from(first, opcode, operands, &mut bytes, &mut fixups) {
                Ok(form) => form,
                // One that reaches hardly anywhere gets a second chance.
                Err(_) if first > 0 && !(1..128).contains(&distance) => {
                    (distance, first) = (4 * rng.i64(1..32), 0);
                    continue;
                }
                Err(_) if first > 0 => return Ok(None),
                Err(error) => return Err(format!("`{text}`: {error}")),
            };
            if resolve(&mut bytes, &mut fixups, distance) {
                let (operands, prefix) = (operands.to_vec(), String::new());
                return Ok(Some(Case { opcode, form, operands, prefix, text, distance, bytes, fixups }));
            }
            first = form + 1;
        }
    }

    /// The assembler for inline assembly must make the encoder's bytes of any record that is one statement.
    pub fn reassemble(&self, case: &Case) -> Result<(), String> {
        let text = case.text.replace("{to}", &format!(".{:+}", case.distance)).replace("{symbol}", "symbol");
        let relocations = case.fixups.iter().map(|fixup| [fixup.offset, fixup.kind.elf]).collect();
        match self.assembler.code(&text) {
            _ if text.contains('\n') => Ok(()),
            Ok(found) if found == (case.bytes.clone(), relocations) => Ok(()),
            found => Err(format!("`{text}` is {:02x?}, and as inline assembly {found:02x?}", case.bytes)),
        }
    }

    /// The decoder's answer encodes to the same bytes, so it is enough that there is one.
    pub fn read_back(&self, case: &Case) -> Result<(), String> {
        let size = self.encoder.decode(&case.bytes).map(|decoded| decoded.size);
        match size == Some(case.bytes.len()) || !case.fixups.is_empty() {
            true => Ok(()),
            false => Err(format!("`{}` is {:02x?}, which is not read back", case.text, case.bytes)),
        }
    }
}

/// Whether operands that pass a form's tests may yet have no encoding.
fn may_refuse(info: &InstInfo, layout: &Layout) -> bool {
    let is_tie = |place: u8| matches!(info.operands[usize::from(place)], OperandInfo::TiedUse(..));
    let relates =
        |test: &Test| matches!(*test, Test::Follows(first, second, _) if !is_tie(first) && !is_tie(second));
    layout.tests.iter().any(relates)
        || layout.derived.iter().any(|(_, derived)| !matches!(derived, Derived::Field(..)))
}

/// Fills the fixups of a block, as the layout of a function would, and says whether the form will do.
fn resolve(bytes: &mut [u8], fixups: &mut Vec<Fixup>, distance: i64) -> bool {
    let mut value = 0;
    let fit = fixups.iter().all(|fixup| {
        if fixup.kind.origin != Origin::Previous {
            value = distance + i64::from(fixup.addend) - i64::from(fixup.offset);
        }
        match fixup.target {
            Operand::Block(_) => (fixup.kind.place)(value, &mut bytes[fixup.offset as usize..]),
            _ => fixup.kind.elf != 0,
        }
    });
    fixups.retain(|fixup| !matches!(fixup.target, Operand::Block(_)));
    fit
}

impl Case {
    pub fn compare(&self, theirs: &Assembled) -> Result<(), String> {
        let (mut bytes, mut relocations) = (self.bytes.clone(), Vec::new());
        for (number, fixup) in self.fixups.iter().enumerate() {
            let their_addend = theirs.relocations.get(number).and_then(|relocation| relocation.2);
            let addend = match fixup.target {
                Operand::Symbol { offset, .. } if fixup.kind.origin != Origin::Previous => {
                    i64::from(offset + fixup.addend)
                }
                // Their label is one of their own.
                _ => their_addend.unwrap_or(0),
            };
            if their_addend.is_none() {
                (fixup.kind.place_addend)(addend, &mut bytes[fixup.offset as usize..]);
            }
            relocations.push((fixup.offset, fixup.kind.elf, their_addend.map(|_| addend)));
        }
        let text = self.text.replace("{to}", &format!(".{:+}", self.distance));
        if bytes != theirs.bytes {
            Err(format!("`{text}` is {bytes:02x?}, and the assembler makes {:02x?}", theirs.bytes))
        } else if relocations != theirs.relocations {
            Err(format!(
                "`{text}` has the relocations {relocations:?}, and the assembler makes {:?}",
                theirs.relocations
            ))
        } else {
            Ok(())
        }
    }
}
