//! The stack frame.

use crate::{Code, Machine, PhysReg};

/// The shape of a function's frame. From the incoming stack pointer down: the variadic save area, the
/// linkage, saved registers, local objects and spill slots, outgoing arguments.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// How far the prologue lowers the stack pointer, before any realigning.
    pub size: u64,
    /// The bytes of the variadic save area, rounded up to the stack's alignment.
    pub variadic_save: u32,
    /// The registers to save, each with its offset from the incoming stack pointer, highest first.
    pub saved: Vec<(PhysReg, i32)>,
    /// The bytes from the incoming stack pointer down to the last saved register, rounded up to the stack's alignment.
    pub saved_size: u32,
    /// If the frame pointer is in use, its offset from the incoming stack pointer.
    pub frame_pointer: Option<i32>,
    /// The alignment to round the stack pointer down to, if more than it has.
    pub realign: Option<u32>,
    /// Whether the base pointer must hold the stack pointer as the prologue leaves it.
    pub has_base_pointer: bool,
    /// Whether the epilogue must recover the stack pointer from the frame pointer.
    pub stack_pointer_moves: bool,
    /// Whether the scratch register is reserved.
    pub has_scratch: bool,
}

impl Frame {
    /// A prologue of `Spill` rules and `add_offset`. `realign` rounds the stack pointer down to a multiple of its argument.
    pub fn emit_prologue(&self, _machine: &Machine, _out: &mut Code, _realign: impl FnOnce(u32, &mut Code)) {}

    /// The epilogue that undoes [`Frame::emit_prologue`].
    pub fn emit_epilogue(&self, _machine: &Machine, _out: &mut Code) {}
}
