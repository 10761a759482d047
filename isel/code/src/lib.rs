//! Machine instructions, and the tables that describe a target's: what selection makes and later passes read.

mod assembly;
mod encoding;
mod fixup;
pub mod forms;
mod instruction;
mod label;
mod sink;
mod tables;
mod unwind;

pub use encoding::{Decoded, EncodeError, Encoder};
pub use fixup::{Fixup, FixupKind, Origin, Referent};
pub use instruction::{Block, ClassId, Code, Inst, Marks, Opcode, Operand, PhysReg, Reg, Slot, Symbol};
pub use label::LocalLabel;
pub use sink::Sink;
pub use tables::{
    Bank, Banks, ClassInfo, CopyRule, FoldedOperand, Fusion, ImmFormat, ImmInfo, InstInfo, MemoryForm,
    OperandInfo, Peephole, Piece, Placement, RegisterInfo, Sharing, SlotRule, Spelled, Spelling, Tables,
    Traits,
};
pub use unwind::{CallSite, Clause, FrameRule, Handlers, UnwindFormat};
