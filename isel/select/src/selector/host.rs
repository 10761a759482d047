//! What selection asks of an IR, and of the generated rules.

use super::Selector;
use crate::buffer::Buffer;
use crate::emit::Emitter;
use crate::target::TargetInfo;
use patsel_code::{Block, Opcode, Operand, PhysReg, Sink, Slot, Symbol};
use patsel_rewrite::{Context, Ir, RuleId, RuleInfo};

/// A function in SSA form, to select instructions for. Rules ask their questions of its [`Context`], but for
/// the features and which rules are switched on, which the [`Subtarget`](crate::Subtarget) knows.
///
/// Every instruction is a value, of type [`VOID`](patsel_core::Type::VOID) if it has no result. A block ends in a
/// `br`, a conditional branch with two successors, or something that never falls through. The host numbers its blocks, from 0.
///
/// The provided methods claim nothing, so they are always right. `I` differs from `Self` where the host only wraps the IR.
pub trait Host<I: Ir = Self, S: Sink = Buffer>: Context<I> + Sized {
    /// A small number that no other value of the function has or had, for indexing side tables.
    fn value_index(&self, value: I::Value) -> usize;

    /// The operands of `value`, as [`Ir::operand`] counts them.
    fn operands(&self, value: I::Value) -> impl Iterator<Item = I::Value>;

    /// The blocks that can be reached, each after all that dominate it. Nothing branches to the first, the entry.
    fn blocks(&self) -> impl Iterator<Item = Block>;

    /// The last instruction of `block`.
    fn terminator(&self, block: Block) -> I::Value;

    /// The instruction before this one in its block. Parameters and phis are not instructions here.
    fn previous(&self, instruction: I::Value) -> Option<I::Value>;

    /// The block of an instruction.
    fn block_of(&self, instruction: I::Value) -> Option<Block>;

    /// Whether an instruction must run even if nothing uses it: a store, a call, a branch, a load that may fault.
    ///
    /// Such a one is never dropped, repeated or moved. Nor is an operation whose meaning may trap, whatever this says.
    fn has_effect(&self, instruction: I::Value) -> bool;

    /// Where `block` may go. For a conditional branch, the first is where it goes when taken.
    fn successors(&self, block: Block) -> impl Iterator<Item = Block>;

    /// The parameters, or phis, of a block other than the entry.
    fn parameters(&self, block: Block) -> impl Iterator<Item = I::Value>;

    /// What `block` passes for each parameter of its successor in place `successor`.
    fn arguments(&self, block: Block, successor: usize) -> impl Iterator<Item = I::Value>;

    /// The function's own arguments, each with the register that it arrives in.
    fn incoming(&self) -> impl Iterator<Item = (I::Value, PhysReg)>;

    /// What a `call`, `tail_call` or `ret` passes and receives in registers. A rule chooses only the instruction.
    fn fixed_operands(&self, transfer: I::Value) -> impl Iterator<Item = FixedOperand<I::Value>>;

    /// The header of the innermost loop around `block`. A rule takes work from another block only in the same loop.
    fn loop_header(&self, block: Block) -> Option<Block> {
        Some(block)
    }

    /// How many loops are around `block`.
    fn loop_depth(&self, _block: Block) -> u32 {
        0
    }

    /// Whether the loads and stores that are selected for an instruction get [`Marks::volatile`](patsel_code::Marks).
    fn is_volatile(&self, _instruction: I::Value) -> bool {
        false
    }

    /// The [`Inst::position`](patsel_code::Inst) of what is selected for an instruction.
    fn position(&self, _instruction: I::Value) -> u32 {
        0
    }

    /// What a `symbol` is the address of, and how many bytes are added to that.
    fn symbol(&mut self, _value: I::Value, _sink: &mut S) -> Option<(Symbol, i64)> {
        None
    }

    /// The stack object that a `frame_slot` is the address of. It is asked once something reads the value.
    fn frame_slot(&mut self, _value: I::Value, _sink: &mut S) -> Option<Slot> {
        None
    }

    /// Emits an instruction that no `Pat` takes, or answers `false`. `Lower` rules are tried next.
    fn select_by_hand(_selector: &mut Selector<'_, Self, I, S>, _instruction: I::Value) -> bool {
        false
    }

    /// Emits what comes first in a block.
    fn start_block(_selector: &mut Selector<'_, Self, I, S>, _block: Block) {}

    /// Hears that a `Lower` rule has built `new` for `old`, which is skipped. The host may put it in its place.
    fn lowered(&mut self, _old: I::Value, _new: I::Value) {}

    /// Hears that the `Pat` rules are about to be tried on `value`.
    fn trying(_selector: &mut Selector<'_, Self, I, S>, _value: I::Value) {}

    /// Hears that `rule` fires on `value`. An `Expand` rule has none.
    fn fired(&mut self, _rule: &RuleInfo, _value: Option<I::Value>) {}
}

/// An operand that the calling convention adds to an instruction.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum FixedOperand<V> {
    /// The value must be in the register.
    Use(V, PhysReg),
    /// The value arrives in the register.
    Def(V, PhysReg),
    /// For a `br_indirect`: the table of its targets, which then stands in for the list of them.
    JumpTable(Symbol),
    /// An operand for later passes to read, which is not printed.
    #[doc(hidden)]
    Note(patsel_code::Operand),
}

/// The `Pat`, `Lower` and `Expand` rules of one `.pat` file. Only the `rules!` macro implements it.
pub trait Patterns<I: Ir, S: Sink = Buffer> {
    /// The target that they select for.
    const TARGET: &'static TargetInfo;

    /// The path and text of each `.pat` file that is not built in. The first is the root.
    #[doc(hidden)]
    const SOURCES: &'static [(&'static str, &'static [u8])];

    /// Where the macro looked for included files, as those paths are spelled.
    #[doc(hidden)]
    const INCLUDE_DIRS: &'static [&'static str];

    /// Tries the `Pat` rules.
    #[doc(hidden)]
    fn select<H: Host<I, S>>(selector: &mut Selector<'_, H, I, S>, value: I::Value) -> bool;

    /// Applies one instance of a `Lower` rule, if it matches, and gives the replacement.
    #[doc(hidden)]
    fn lower(cx: &mut dyn Context<I>, value: I::Value, rule: RuleId, instance: u32) -> Option<I::Value>;

    /// Tries the `Expand` rules on a pseudo, and then its hook.
    #[doc(hidden)]
    fn expand(emitter: &mut Emitter<'_, S>, opcode: Opcode, operands: &[Operand]) -> bool;
}
