//! A function on its way to the selector, with a cursor before which new instructions go.

use crate::boundary::{self, Boundary};
use crate::context::calls::CallLayouts;
use crate::context::subtarget::TargetMachine;
use crate::context::target_op::TargetOp;
use patsel_core::plan::Shape;
use patsel_core::{Cond, Op, Type};
use patsel_ir::{
    Access, Align, Attributes, Block, Error, Function, Header, Module, Result, Slot, Value, host,
};
use patsel_machine::{self as machine, PhysReg};
use patsel_rewrite::{Operation, arithmetic};
use smallvec::SmallVec;

pub(crate) type Values = SmallVec<[Value; 8]>;

pub(crate) struct Editor<'a> {
    pub module: &'a Module,
    /// Names the module's symbols, for inline assembly.
    pub names: &'a dyn machine::Symbols,
    pub header: &'a Header,
    pub subtarget: &'a TargetMachine,
    pub ir: &'a mut Function,
    pub boundary: &'a mut Boundary,
    /// Has no instructions yet, but gathers the function's data and what it asks of its frame.
    pub code: &'a mut machine::Function,
    pub call_layouts: &'a mut CallLayouts,
    /// The integer that holds an address.
    pub pointer: Type,
    pub cursor: Value,
    /// The rules of [`expansion`](super::expansion) that have fired, until they are traced.
    pub expansions: Vec<patsel_library::Firing>,
}

impl Editor<'_> {
    pub fn insert(&mut self, operation: Operation, operands: &[Value]) -> Value {
        self.ir.insert_before(self.cursor, operation, operands)
    }

    pub fn build(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.insert(Operation::new(op, ty), operands)
    }

    pub fn constant(&mut self, ty: Type, bits: impl Into<i128>) -> Value {
        self.ir.intern_constant(ty, bits.into() as u128)
    }

    /// A constant read as signed.
    pub fn signed(&self, value: Value) -> Option<i128> {
        let bits = self.ir.constant_bits(value)?;
        Some(arithmetic::signed(bits, self.ir.ty(value).width().max(1)))
    }

    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.build(op, self.ir.ty(left), &[left, right])
    }

    /// An operation on `value` and a constant.
    pub fn apply(&mut self, op: Op, value: Value, bits: impl Into<i128>) -> Value {
        let constant = self.constant(self.ir.ty(value), bits);
        let is_zero = self.ir.constant_bits(constant) == Some(0);
        if is_zero && matches!(op, Op::ADD | Op::SHL | Op::LSHR) {
            value
        } else {
            self.binary(op, value, constant)
        }
    }

    /// Compares an integer with a constant.
    pub fn compare(&mut self, cond: Cond, value: Value, bits: impl Into<i128>) -> Value {
        let ty = self.ir.ty(value);
        let constant = self.constant(ty, bits);
        self.insert(Operation::new(Op::ICMP, ty.with_lane(Type::I1)).with_cond(cond), &[value, constant])
    }

    /// Cuts an integer to `ty`, or extends it by `extend`.
    pub fn resize(&mut self, value: Value, ty: Type, extend: Op) -> Value {
        match self.ir.ty(value).width().cmp(&ty.width()) {
            std::cmp::Ordering::Less => self.build(extend, ty, &[value]),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.build(Op::TRUNC, ty, &[value]),
        }
    }

    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.ir.ty(value) == ty { value } else { self.build(Op::BITCAST, ty, &[value]) }
    }

    /// The bits of a value of at most [`Type::MAX_WIDTH`] bits.
    pub fn bits_of(&mut self, value: Value) -> Value {
        self.bitcast(value, Type::int(self.ir.ty(value).size()))
    }

    pub fn halves(&mut self, value: Value) -> [Value; 2] {
        let half = self.ir.ty(value).half().expect("only a type with halves is taken apart");
        if self.ir.op(value) == Op::SPLAT_VECTOR {
            return [self.build(Op::SPLAT_VECTOR, half, &[self.ir.operand(value, 0)]); 2];
        }
        [Op::LOW_HALF, Op::HIGH_HALF].map(|op| self.build(op, half, &[value]))
    }

    pub fn pair(&mut self, halves: [Value; 2]) -> Value {
        let whole = self.ir.ty(halves[0]).double().expect("only halves are joined");
        self.build(Op::PAIR, whole, &halves)
    }

    /// One lane of a vector. A scalar stands for every lane.
    pub fn lane(&mut self, vector: Value, index: u32) -> Value {
        let ty = self.ir.ty(vector);
        match (self.ir.op(vector), self.ir.constant_bits(vector)) {
            _ if !ty.is_vector() => vector,
            (_, Some(bits)) => self.ir.intern_constant(ty.lane(), bits),
            (host::VECTOR, _) => self.ir.operand(vector, index as usize),
            _ => {
                let index = self.constant(Type::I32, index);
                self.build(Op::EXTRACTELEMENT, ty.lane(), &[vector, index])
            }
        }
    }

    /// The vector whose lanes are `lanes`, which it inserts one by one.
    pub fn insert_lanes(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let empty = self.constant(ty, 0);
        (0u32..).zip(lanes).fold(empty, |vector, (index, &lane)| {
            let index = self.constant(Type::I32, index);
            self.build(Op::INSERTELEMENT, ty, &[vector, lane, index])
        })
    }

    pub fn load(&mut self, ty: Type, base: Value, offset: u64, access: Access) -> Value {
        let address = self.offset_address(base, offset);
        let load = self.build(Op::LOAD, ty, &[address]);
        self.ir.set_access(load, Access { align: access.align.at_offset(offset), ..access });
        load
    }

    pub fn store(&mut self, value: Value, base: Value, offset: u64, access: Access) {
        let address = self.offset_address(base, offset);
        let store = self.build(Op::STORE, Type::VOID, &[value, address]);
        self.ir.set_access(store, Access { align: access.align.at_offset(offset), ..access });
    }

    /// `base + offset`, with one constant.
    fn offset_address(&mut self, base: Value, offset: u64) -> Value {
        if offset == 0 {
            return base;
        }
        let (base, inner) = self.base_and_offset(base);
        self.apply(Op::ADD, base, inner.wrapping_add(offset as i64))
    }

    /// A value as the sum of another and a constant, which may be 0.
    pub fn base_and_offset(&self, value: Value) -> (Value, i64) {
        let offset = (self.ir.op(value) == Op::ADD).then(|| self.signed(self.ir.operand(value, 1))).flatten();
        offset.map_or((value, 0), |offset| (self.ir.operand(value, 0), offset as i64))
    }

    /// The ABI's alignment for a value of type `ty`.
    pub fn natural(&self, ty: Type) -> Access {
        Access::plain(self.ir.types.align(ty))
    }

    /// The address of new room in the frame for a value of type `ty`.
    pub fn temporary(&mut self, ty: Type) -> Value {
        let slot = Slot { size: self.ir.types.size(ty), align: self.ir.types.align(ty) };
        self.ir.add_frame_slot(self.pointer, slot)
    }

    /// Loads a value from read-only data that goes with the function.
    pub fn load_constant(&mut self, ty: Type, bytes: &[u8]) -> Value {
        let align = Align::covering(bytes.len() as u64);
        let symbol = self.code.constant(bytes, align.bytes() as u32);
        let address = self.boundary.local_address(self.ir, self.pointer, symbol);
        self.load(ty, address, 0, Access::plain(align))
    }

    pub fn read_register(&mut self, register: PhysReg) -> Value {
        let value = self.build(boundary::READ_REGISTER, self.pointer, &[]);
        self.boundary.set_registers(value, &[register]);
        value
    }

    pub fn stack_pointer(&self) -> Result<PhysReg> {
        self.subtarget.machine.roles.stack_pointer.ok_or_else(|| self.unsupported("a stack"))
    }

    pub fn set_stack_pointer(&mut self, address: Value) -> Result<()> {
        let register = self.stack_pointer()?;
        let write = self.build(boundary::WRITE_REGISTER, Type::VOID, &[address]);
        self.boundary.set_registers(write, &[register]);
        Ok(())
    }

    /// Whether the function has an attribute, of its own or from the options.
    pub fn has(&self, attribute: Attributes) -> bool {
        (self.header.attributes | self.subtarget.configuration.attributes).contains(attribute)
    }

    /// A new phi with no operands yet, beside the phi at the cursor.
    pub fn phi(&mut self, ty: Type) -> Value {
        self.build(host::PHI, ty, &[])
    }

    /// The instruction before which operand `index` of `user` must be ready.
    pub fn place_of_use(&self, user: Value, index: usize) -> Value {
        if self.ir.op(user) != host::PHI {
            return user;
        }
        self.terminator(self.ir.predecessors(self.block_of(user))[index].block)
    }

    /// Replaces a constant or a symbol, at each use that `is_wanted`, with what `make` builds there.
    pub fn replace_at_each_use(
        &mut self,
        leaf: Value,
        is_wanted: impl Fn(&Function, patsel_ir::Use) -> bool,
        mut make: impl FnMut(&mut Self) -> Result<Value>,
    ) -> Result<()> {
        let uses = self.ir.uses(leaf).filter(|used| self.ir.block_of(used.user).is_some());
        let uses: SmallVec<[_; 8]> = uses.filter(|&used| is_wanted(self.ir, used)).collect();
        for used in uses {
            self.cursor = self.place_of_use(used.user, used.index);
            let value = make(self)?;
            self.ir.set_operand(used.user, used.index, value);
        }
        Ok(())
    }

    pub fn block_of(&self, instruction: Value) -> Block {
        self.ir.block_of(instruction).expect("the instruction is in a block")
    }

    pub fn terminator(&self, block: Block) -> Value {
        self.ir.last(block).expect("a reachable block has a terminator")
    }

    /// The first instruction of `block` that is no phi.
    pub fn start_of(&self, block: Block) -> Value {
        self.ir.first_after_phis(block).expect("a reachable block has a terminator")
    }

    /// Calls `visit` with the cursor at each instruction of `block`, but for those that it adds.
    pub fn walk(
        &mut self,
        block: Block,
        mut visit: impl FnMut(&mut Self, Value) -> Result<()>,
    ) -> Result<()> {
        let mut next = self.ir.first(block);
        while let Some(value) = next {
            next = self.ir.next(value);
            self.cursor = value;
            visit(self, value)?;
        }
        Ok(())
    }

    /// The values made since there were `count`.
    pub fn values_since(&self, count: usize) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (count..self.ir.value_count()).map(Value::from_index)
    }

    pub fn operands(&self, value: Value) -> Values {
        Values::from_slice(self.ir.operands(value))
    }

    /// The target's operation for `wanted`, if the subtarget can compile it at these types.
    pub fn target_op(&self, wanted: TargetOp, result: Type, operand: Type) -> Option<Op> {
        let op = self.subtarget.operation(wanted)?;
        self.subtarget.rules.plan.has_rule_for(Shape { op, cond: Cond::FALSE, result, operand }).then_some(op)
    }

    /// Builds the target's operation for `wanted`, if the subtarget can compile it.
    pub fn try_target_op(&mut self, wanted: TargetOp, ty: Type, operands: &[Value]) -> Option<Value> {
        let operand = operands.first().map_or(Type::VOID, |&first| self.ir.ty(first));
        self.target_op(wanted, ty, operand).map(|op| self.build(op, ty, operands))
    }

    /// The same, marked so that it is never moved, shared or dropped.
    pub fn try_target_effect(&mut self, wanted: TargetOp, ty: Type, operands: &[Value]) -> Option<Value> {
        let value = self.try_target_op(wanted, ty, operands)?;
        self.ir.set_access(value, Access { volatile: true, ..Access::default() });
        Some(value)
    }

    /// Puts `new` in the place of the instruction `old`, or just removes one that has no result.
    pub fn supersede(&mut self, old: Value, new: Option<Value>) {
        match new {
            Some(new) => self.ir.replace(old, new),
            None => self.ir.remove(old),
        }
    }

    #[inline(always)]
    pub fn shape(&self, value: Value) -> Shape {
        crate::select::shape_of(self.ir, value)
    }

    /// An error at the cursor.
    #[cold]
    pub fn unsupported(&self, what: impl std::fmt::Display) -> Error {
        let target = &self.subtarget.configuration;
        self.ir.error(self.cursor, format!("{what} is not supported on {} ({})", target.triple, target.cpu))
    }
}

/// Whether `ty` is an integer of a width that no register holds.
pub(crate) fn is_odd(ty: Type) -> bool {
    let width = ty.width();
    ty.is_int() & (!width.is_power_of_two() | (width == 2) | (width == 4))
}

/// The type in which values of `ty` are computed.
pub(crate) fn container(ty: Type) -> Type {
    if is_odd(ty) { ty.with_lane(Type::int(ty.width().next_power_of_two().max(8))) } else { ty }
}

/// Whether `op` works on each lane of its vector operands alone.
pub(crate) fn is_lane_wise(op: Op) -> bool {
    let moves_lanes = matches!(op, Op::SPLAT_VECTOR | Op::EXTRACTELEMENT | Op::INSERTELEMENT);
    host::is_arithmetic(op)
        && !moves_lanes
        && !matches!(op, Op::SELECT_WHOLE | Op::BITCAST | Op::PAIR | Op::LOW_HALF | Op::HIGH_HALF)
}
