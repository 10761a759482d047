//! Where a function meets the machine: fixed registers, fixed parts of the frame, and data that goes with it.
//!
//! The IR has no words for these, so they are kept beside it, for the selector.

use patsel_core::Type;
use patsel_ir::{Address, Align, Base, Function, GlobalId, Value};
use patsel_machine::{self as machine, PhysReg, Slot, Symbol};
use rustc_hash::FxHashMap;

patsel_ir::declare_ops! {
    after patsel_ir::host::END;

    /// (call): what a call leaves in one register. The call itself has no result.
    RESULT "call_result"
    /// (): the present value of a reserved register.
    READ_REGISTER "read_register"
    /// (value): sets a reserved register.
    WRITE_REGISTER "write_register"
    /// (): no code, but memory may change here.
    BARRIER "barrier"
    /// (inputs...): inline assembly. Its one number is its place in the machine's list, and its outputs are [`RESULT`]s.
    ASSEMBLY "assembly"
    /// (value): the same value in a register. No rule sees through it, so none folds it into its users.
    OPAQUE_COPY "opaque_copy"
    /// (value): the same word, having passed through a fixed register. The allocator places the two apart.
    PASS_THROUGH "pass_through"
    /// (): the bytes of [`Slot::OUTGOING`]. It becomes a constant before selection, once all calls are known.
    OUTGOING_SIZE "outgoing_size"
    /// (parts...): a composite value. It is gone after `prepare`.
    JOIN "join"
    /// (composite, constant): one of its parts. It is gone after `prepare`.
    PART "part"
}

/// The number of the [`Symbol::Global`] that stands for label 0.
pub const FIRST_LABEL: u32 = 1 << 30;
/// The first of the global ids that stand for a function's own jump tables and constants.
const FIRST_LOCAL: u32 = 1 << 31;

/// The facts about one function that only the selector reads.
#[derive(Default)]
pub struct Boundary {
    /// By value: where its registers start and end in `registers`.
    ranges: Vec<Option<(u32, u32)>>,
    registers: Vec<PhysReg>,
    fixed_slots: Vec<(Value, Slot)>,
    /// The `FRAME_SLOT`s whose [rank](machine::SlotData::rank) is not 0.
    pub(crate) slot_ranks: FxHashMap<Value, u8>,
    locals: Vec<Symbol>,
    jump_tables: FxHashMap<Value, Symbol>,
}

impl Boundary {
    /// The registers of:
    /// - an `ARGUMENT`, a [`RESULT`], a [`PASS_THROUGH`], a [`READ_REGISTER`] or a [`WRITE_REGISTER`]: one;
    /// - a `CALL` or a `TAIL_CALL`: one for each operand after the callee;
    /// - a `RET` or an [`ASSEMBLY`]: one for each operand.
    #[inline]
    pub fn registers(&self, value: Value) -> &[PhysReg] {
        let (start, end) = self.ranges.get(value.index()).copied().flatten().unwrap_or_default();
        &self.registers[start as usize..end as usize]
    }

    /// What a `FRAME_SLOT` stands for, if it is no object of its own.
    #[inline]
    pub fn fixed_slot(&self, value: Value) -> Option<Slot> {
        self.fixed_slots.iter().find(|(known, _)| *known == value).map(|&(_, slot)| slot)
    }

    /// The machine's symbol for the base of a `SYMBOL`. Its offset fits in 32 bits.
    pub fn symbol(&self, base: Base, code: &mut machine::Function) -> Symbol {
        match base {
            Base::Global(GlobalId(id)) if id < FIRST_LOCAL => Symbol::Global(id),
            Base::Global(GlobalId(id)) => self.locals[(id - FIRST_LOCAL) as usize],
            Base::Label(label) => Symbol::Global(FIRST_LABEL + label.0),
            Base::External(name) => code.external(name),
        }
    }

    /// The table from which a `BR_INDIRECT` takes its target, if any.
    pub fn jump_table(&self, branch: Value) -> Option<Symbol> {
        self.jump_tables.get(&branch).copied()
    }

    pub(crate) fn clear(&mut self) {
        self.ranges.clear();
        self.registers.clear();
        self.fixed_slots.clear();
        patsel_ir::recycle(&mut self.slot_ranks);
        self.locals.clear();
        self.jump_tables.clear();
    }

    pub(crate) fn has_registers(&self, value: Value) -> bool {
        self.ranges.get(value.index()).is_some_and(Option::is_some)
    }

    pub(crate) fn set_registers(&mut self, value: Value, registers: &[PhysReg]) {
        if self.ranges.len() <= value.index() {
            self.ranges.resize(value.index() + 1, None);
        }
        let start = self.registers.len() as u32;
        self.registers.extend_from_slice(registers);
        self.ranges[value.index()] = Some((start, self.registers.len() as u32));
    }

    /// The `FRAME_SLOT` for one of [`Slot`]'s constants.
    pub(crate) fn slot_address(&mut self, function: &mut Function, ty: Type, slot: Slot) -> Value {
        if let Some(&(value, _)) = self.fixed_slots.iter().find(|(_, known)| *known == slot) {
            return value;
        }
        let value = function.add_frame_slot(ty, patsel_ir::Slot { size: 0, align: Align::ONE });
        self.fixed_slots.push((value, slot));
        value
    }

    /// The `SYMBOL` for a jump table or a constant.
    pub(crate) fn local_address(&mut self, function: &mut Function, ty: Type, symbol: Symbol) -> Value {
        self.locals.push(symbol);
        let id = GlobalId(FIRST_LOCAL + self.locals.len() as u32 - 1);
        function.intern_symbol(ty, Address::from(Base::Global(id)))
    }

    pub(crate) fn set_jump_table(&mut self, branch: Value, table: Symbol) {
        self.jump_tables.insert(branch, table);
    }
}
