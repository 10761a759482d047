//! What a target supplies in Rust.

use crate::{Block, Code, Fixup, Function, Inst, Machine, Opcode, Operand, PhysReg, UnwindFormat};

/// The part of a subtarget that records cannot describe. No code that it emits may write flags that could be live.
pub trait FrameRules: Send + Sync {
    /// What the calling convention does with each register.
    fn roles(&self) -> Roles;

    /// Emits code that lowers the stack pointer by `frame.size`, stores `frame.saved`, and then, as the
    /// frame asks, sets the frame pointer, realigns the stack pointer and copies it to the base pointer.
    /// It may overwrite the scratch register if `frame.has_scratch`, but no other. It is not called for an empty frame.
    ///
    /// [`Frame::emit_prologue`] does all but the realigning with plain stores.
    fn prologue(&self, machine: &Machine, frame: &Frame, out: &mut Code);

    /// Emits code that undoes the prologue. The last instruction of `out` is the return, tail call or jump
    /// that follows; it is there to be merged with the epilogue, or else popped and pushed again.
    fn epilogue(&self, machine: &Machine, frame: &Frame, out: &mut Code) {
        let exit = out.insts.pop();
        frame.emit_epilogue(machine, out);
        out.insts.extend(exit);
    }

    /// Emits `to = base + offset`, for any offset. Where `to` is `base` and the offset is beyond
    /// [`Roles::small_frame`], it may overwrite the scratch register.
    fn add_offset(&self, to: PhysReg, base: PhysReg, offset: i64, out: &mut Code);

    /// Changes which registers a function with a frame saves, for instance to whole pairs.
    fn adjust_saved(&self, _saved: &mut Vec<PhysReg>) {}

    /// Emits a jump that reaches further than the usual one, and may overwrite the scratch register.
    /// Answers `false` if there is none.
    fn far_jump(&self, _to: Block, _out: &mut Code) -> bool {
        false
    }

    /// Emits what does the work of a conditional branch that has no inverse and does not reach its block.
    /// Answers `false` if the branch may as well go to a jump that follows it.
    fn far_branch(&self, _branch: Inst, _code: &mut Code) -> bool {
        false
    }

    /// Changes the code after layout and before branches are relaxed: forms packets, or adds waits.
    fn late_pass(&self, _machine: &Machine, _function: &mut Function) {}

    /// The text of a function's final code, if that is not its instructions one after another. Such a text has no
    /// labels.
    fn body_text(&self, _machine: &Machine, _function: &Function) -> Option<String> {
        None
    }

    /// Appends the bytes of two or more instructions that issue together, as an encoder does for one.
    /// Their branches are not relaxed any further.
    fn encode_bundle(
        &self,
        _machine: &Machine,
        _code: &Code,
        _bundle: &[Inst],
        _bytes: &mut Vec<u8>,
        _fixups: &mut Vec<Fixup>,
    ) -> Result<(), String> {
        Err("the target has no encoding for instructions that issue together".into())
    }
}

/// The shape of a function's frame. From the incoming stack pointer down: a pushed return address, the variadic
/// save area, the linkage, saved registers, local objects and spill slots, outgoing arguments.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// How far the prologue lowers the stack pointer, before any realigning. Objects may lie beyond, in the red zone.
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
    /// Whether the scratch register may be overwritten.
    pub has_scratch: bool,
}

/// The registers that have a job, and the shape of the stack.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Roles {
    /// `None` on a target without a stack, where a function that would spill is refused.
    pub stack_pointer: Option<PhysReg>,
    /// Reserved only in functions that need it. It then points just below the variadic save area, the linkage and
    /// the frame record.
    pub frame_pointer: Option<PhysReg>,
    /// The bytes of the first saved registers that lie above where the frame pointer points.
    pub frame_record: u32,
    /// A callee-saved register, reserved only where the stack is both realigned and dynamic.
    pub base_pointer: Option<PhysReg>,
    /// Holds addresses that an instruction cannot reach; reserved only where the frame or the function is that large.
    /// It must carry no argument or result.
    pub scratch: Option<PhysReg>,
    /// What the instructions for `loops.pat` count in. It is reserved in functions that have such loops.
    pub loop_counter: Option<PhysReg>,
    /// Instructions that do nothing, of one byte, two bytes and so on. A loop starts at a multiple of 16 bytes if one of
    /// them fills the gap. Branches must reach all the same.
    pub loop_padding: &'static [&'static [u8]],
    /// Where a call leaves its return address. It is saved if a call or the allocator overwrites it.
    pub return_address: Option<PhysReg>,
    /// The bytes of the return address, if a call pushes it and a return pops it. It then lies just below the incoming
    /// stack pointer, which is the caller's.
    pub pushed_return_address: u32,
    /// The bytes below the stack pointer that a function which calls nothing may use without lowering it.
    pub red_zone: u32,
    /// Registers that are never allocated, besides the stack pointer and the constant ones.
    pub reserved: Vec<PhysReg>,
    /// The registers that calls preserve. They are saved in this order, downwards, after the return address.
    pub callee_saved: Vec<PhysReg>,
    /// Those of `callee_saved` of which a callee need keep only a part. No value stays in one across a call.
    pub partly_saved: Vec<PhysReg>,
    /// The alignment of the stack pointer at a call.
    pub stack_align: u32,
    /// If not 0, every frame starts with this many bytes in which the prologue itself saves the return
    /// address and the frame pointer, and the frame pointer is always reserved.
    pub linkage: u32,
    /// The size up to which a frame's prologue and epilogue do without the scratch register.
    pub small_frame: u32,
    /// The instructions of branch protection, if the processor has any.
    pub branch_protection: Option<BranchProtection>,
    /// What a jump table holds.
    pub jump_table_entry: JumpTableEntry,
    /// The text before and after instructions that issue together.
    pub bundle_brackets: (&'static str, &'static str),
    /// An instruction that, as the last of a bundle, is only a mark on it, and the text for that after the bracket.
    pub bundle_suffix: Option<(Opcode, &'static str)>,
    /// With `None`, functions have no unwind tables, and one with a landing pad is refused.
    pub unwinding: Option<UnwindAbi>,
}

/// What an ABI says of unwinding. The tables themselves follow from each function's frame.
///
/// The engine reads the prologue and the epilogue. Where the frame pointer is not set, an instruction that writes the
/// stack pointer must move it by its immediate, or else by the registers that it stores or loads. In a frame without
/// a frame pointer, one instruction may move it by a register instead.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UnwindAbi {
    /// The DWARF numbers of the stack pointer and of each register that a frame may save.
    pub numbers: Vec<(PhysReg, u16)>,
    /// The DWARF number of the return address.
    pub return_address: u16,
    /// Where a landing pad gets the exception and the selector. Calls do not preserve them.
    pub exception_registers: [PhysReg; 2],
    /// It starts as [`UnwindFormat::Dwarf`].
    pub format: UnwindFormat,
}

impl UnwindAbi {
    /// One for `.eh_frame`.
    pub fn new(
        numbers: impl IntoIterator<Item = (PhysReg, u16)>,
        return_address: u16,
        exception_registers: [PhysReg; 2],
    ) -> UnwindAbi {
        let numbers = numbers.into_iter().collect();
        UnwindAbi { numbers, return_address, exception_registers, format: UnwindFormat::Dwarf }
    }

    /// The DWARF number of a register.
    pub fn number(&self, register: PhysReg) -> Option<u16> {
        self.numbers.iter().find(|(known, _)| *known == register).map(|&(_, number)| number)
    }
}

/// The instructions that defend indirect branches and returns, each with its operands.
#[derive(Clone, Copy, Debug)]
pub struct BranchProtection {
    /// Starts a function.
    pub call_target: (Opcode, &'static [Operand]),
    /// Starts a block that a jump may reach through a register.
    pub jump_target: (Opcode, &'static [Operand]),
    /// Whether a tail call through any register may land on `call_target`.
    pub allows_indirect_tail_calls: bool,
    /// One signs the return address before the prologue, and the other checks it after the epilogue.
    pub signing: Option<[(Opcode, &'static [Operand]); 2]>,
}

/// What a jump table holds for each block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum JumpTableEntry {
    /// Its address, in 32 bits.
    #[default]
    Absolute32,
    /// Its address, in 64 bits.
    Absolute64,
    /// Its signed distance from the table, in 32 bits.
    Relative32,
}

/// Names the symbols of a module.
pub trait Symbols {
    /// Appends the name of [`Symbol::Global`](crate::Symbol) `number`, as the assembler takes it.
    fn write_name(&self, number: u32, out: &mut Vec<u8>);
}
