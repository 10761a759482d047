//! Jump tables that lie in the code, right after their branches.

use crate::{Block, Function, Inst, Operand, Placement, Symbol, Tables};

/// A table of the distances from itself to its blocks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InlineTable {
    /// Its place in [`Function::jump_tables`].
    pub number: usize,
    pub entries: usize,
    pub entry_size: usize,
    /// The bytes that an entry counts in, and that the table is padded to.
    pub scale: usize,
}

impl InlineTable {
    pub fn size(self) -> usize {
        (self.entries * self.entry_size).next_multiple_of(self.scale)
    }

    /// The greatest distance that an entry holds.
    pub fn reach(self) -> u64 {
        ((1 << (8 * self.entry_size)) - 1) * self.scale as u64
    }
}

#[doc(hidden)]
impl Function {
    /// For each jump table, whether it lies in the code.
    pub fn which_tables_are_inline(&self, tables: &Tables) -> Vec<bool> {
        let mut are_inline = vec![false; self.jump_tables.len()];
        if !are_inline.is_empty() {
            let inline = self.layout.iter().filter_map(|&block| self.table_after(tables, block));
            inline.for_each(|table| are_inline[table.number] = true);
        }
        are_inline
    }

    /// The table that a block ends in.
    #[inline]
    pub(crate) fn table_after(&self, tables: &Tables, block: Block) -> Option<InlineTable> {
        if self.jump_tables.is_empty() { None } else { self.table_of(tables, *self.insts(block).last()?) }
    }

    /// The table that follows an instruction.
    #[inline]
    pub(crate) fn table_of(&self, tables: &Tables, inst: Inst) -> Option<InlineTable> {
        let Placement::BeforeTable { place, entry_size, scale } = tables.info(inst.opcode).placement else {
            return None;
        };
        let Operand::Symbol { symbol: Symbol::JumpTable(number), .. } =
            self.code.operands(inst)[usize::from(place)]
        else {
            return None;
        };
        let (number, entry_size, scale) = (number as usize, entry_size.into(), scale.into());
        Some(InlineTable { number, entries: self.jump_tables[number].len(), entry_size, scale })
    }

    /// The most bytes that an instruction takes, with the table that follows it.
    #[inline]
    pub(crate) fn extent_of(&self, tables: &Tables, inst: Inst) -> u64 {
        u64::from(self.size_of(tables, inst))
            + self.table_of(tables, inst).map_or(0, |table| table.size() as u64)
    }
}
