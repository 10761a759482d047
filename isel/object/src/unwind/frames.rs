//! Call frame information: `.eh_frame`, or `.debug_frame` if only debuggers read it.

use super::{FrameTarget, INDIRECT, RELATIVE};
use crate::dwarf::DwarfWriter;
use crate::sink::{Name, Piece, SymbolId};
use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, DebugFrame, EhFrame, Expression,
    FrameDescriptionEntry, FrameTable, RelocationTarget, Result,
};
use gimli::{DwEhPe, Encoding, Format, Register};
use patsel_code::{FrameRule, LocalLabel};
use rustc_hash::FxHashMap;

/// What the offsets of saved registers are multiples of.
const DATA_ALIGN: i8 = -4;

/// Of one function.
pub(super) struct Description {
    pub function: u32,
    pub size: u32,
    /// The word that holds the address of its personality, if it has call sites.
    pub personality: Option<SymbolId>,
    pub rules: Vec<(u32, FrameRule)>,
}

pub(super) fn encode(
    descriptions: Vec<Description>,
    target: FrameTarget,
    address_size: u8,
    is_for_debuggers: bool,
) -> Result<Vec<Piece>> {
    let (mut table, mut names, mut shared) = (FrameTable::default(), Vec::new(), FxHashMap::default());
    let mut address_of = |name: Name| {
        names.push(name);
        Address::Symbol { symbol: names.len() - 1, addend: 0 }
    };
    for Description { function, size, personality, rules } in descriptions {
        let common = *shared.entry(personality).or_insert_with(|| {
            let mut common = on_entry(target, address_size);
            if !is_for_debuggers {
                common.fde_address_encoding = DwEhPe(RELATIVE);
                common.lsda_encoding = personality.map(|_| DwEhPe(RELATIVE));
                common.personality = personality.map(|id| (DwEhPe(INDIRECT), address_of(Name::Symbol(id))));
            }
            table.add_cie(common)
        });
        let mut own = FrameDescriptionEntry::new(address_of(Name::Label(LocalLabel::Entry(function))), size);
        own.lsda = personality.map(|_| address_of(Name::Label(LocalLabel::Handlers(function))));
        let mut base = Base { register: Register(target.stack_pointer), is_expression: false };
        rules.into_iter().for_each(|(offset, rule)| own.add_instruction(offset, base.follow(rule)));
        table.add_fde(common, own);
    }
    let written = if is_for_debuggers {
        let mut section = DebugFrame(DwarfWriter::default());
        table.write_debug_frame(&mut section).map(|()| section.0)?
    } else {
        let mut section = EhFrame(DwarfWriter::default());
        table.write_eh_frame(&mut section).map(|()| section.0)?
    };
    let start = Name::Label(LocalLabel::FrameTable);
    Ok(written.into_pieces(start, |target| match target {
        RelocationTarget::Symbol(number) => names[number],
        RelocationTarget::Section(_) => start,
    }))
}

fn on_entry(target: FrameTarget, address_size: u8) -> CommonInformationEntry {
    let (encoding, return_address) =
        (Encoding { address_size, format: Format::Dwarf32, version: 1 }, Register(target.return_address));
    let mut common = CommonInformationEntry::new(encoding, 1, DATA_ALIGN, return_address);
    common.add_instruction(CallFrameInstruction::Cfa(Register(target.stack_pointer), target.pushed));
    if target.pushed != 0 {
        common.add_instruction(CallFrameInstruction::Offset(return_address, -target.pushed));
    }
    common
}

/// How the CFA was last given.
struct Base {
    register: Register,
    /// gimli's offsets have 32 bits, so a larger frame takes an expression.
    is_expression: bool,
}

impl Base {
    fn follow(&mut self, rule: FrameRule) -> CallFrameInstruction {
        let (register, offset) = match rule {
            FrameRule::Saved(register, offset) => {
                return CallFrameInstruction::Offset(Register(register), offset);
            }
            FrameRule::Restored(register) => return CallFrameInstruction::Restore(Register(register)),
            FrameRule::SigningToggled => return CallFrameInstruction::NegateRaState,
            FrameRule::Base(register, offset) => (Register(register), offset),
            FrameRule::Offset(offset) => (self.register, offset),
        };
        let (short, is_same) = (i32::try_from(offset), register == self.register && !self.is_expression);
        *self = Base { register, is_expression: short.is_err() };
        match short {
            Ok(offset) if is_same => CallFrameInstruction::CfaOffset(offset),
            Ok(offset) => CallFrameInstruction::Cfa(register, offset),
            Err(_) => {
                let mut sum = Expression::new();
                sum.op_breg(register, offset);
                CallFrameInstruction::CfaExpression(sum)
            }
        }
    }
}
