//! What some operations carry besides their operands.

use super::{Function, Value};
use crate::{Abi, Address, Align, Attributes, Convention, InlineAssembly, Intrinsic, PointerType, host};
use patsel_core::{Op, Type};
use patsel_rewrite::Operation;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// Room on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub size: u64,
    pub align: Align,
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    /// `None` unless the operation is atomic.
    pub ordering: Option<Ordering>,
    /// Its address space, below 16. It is 0 until a back end that cares has noted it.
    pub space: u8,
}

impl Access {
    /// Neither volatile nor atomic.
    pub fn plain(align: Align) -> Access {
        Access { align, volatile: false, ordering: None, space: 0 }
    }
}

/// The ordering of an atomic operation. LLVM's `unordered` counts as relaxed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

const ORDERINGS: [Ordering; 5] = {
    use Ordering::*;
    [Relaxed, Acquire, Release, AcquireRelease, SequentiallyConsistent]
};

/// What `atomicrmw` stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Exchange,
    Nand,
    /// One more, or zero from the operand on.
    IncrementWrap,
    /// One less, or the operand from zero and from above the operand.
    DecrementWrap,
    /// The difference, unless it would be negative.
    SubtractIfFits,
    /// As [`Intrinsic::Minimum`].
    Minimum,
    /// As [`Intrinsic::Maximum`].
    Maximum,
    /// The generic operation of the old value and the operand.
    Apply(Op),
}

/// All but [`AtomicOp::Apply`].
const PLAIN_ATOMIC_OPS: [AtomicOp; 7] = {
    use AtomicOp::*;
    [Exchange, Nand, IncrementWrap, DecrementWrap, SubtractIfFits, Minimum, Maximum]
};

/// How a call is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Call {
    pub convention: Convention,
    /// The call's own, and those of a callee that it names.
    pub attributes: Attributes,
    pub result: Abi,
    /// How many parameters a variadic callee names; `None` if it is not variadic.
    pub fixed_arguments: Option<u32>,
}

/// One case of a `switch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    /// With zeros above the type's width.
    pub value: u128,
    /// A place in the block's successors.
    pub successor: u32,
}

#[derive(Clone)]
struct CallSite {
    call: Call,
    intrinsic: Option<Intrinsic>,
    abis: Range<usize>,
}

#[derive(Clone, Default)]
pub(super) struct Details {
    constants: Vec<u128>,
    addresses: Vec<Address>,
    /// The value of each of `constants`, and of `addresses`.
    constant_values: Vec<Value>,
    symbol_values: Vec<Value>,
    /// Each with the type of what it holds, or void.
    slots: Vec<(Slot, Type)>,
    assemblies: Vec<Arc<InlineAssembly>>,
    calls: Vec<CallSite>,
    abis: Vec<Abi>,
    /// Lists, each after its length.
    numbers: Vec<i64>,
    switches: Vec<Range<usize>>,
    cases: Vec<Case>,
    interned_constants: FxHashMap<(Type, u64, u64), Value>,
    interned_symbols: FxHashMap<(Type, Address), Value>,
}

impl Details {
    pub fn reserve(&mut self, constants: usize) {
        self.constants.reserve(constants);
        self.constant_values.reserve(constants);
        self.interned_constants.reserve(constants);
    }

    pub fn clear(&mut self) {
        self.constants.clear();
        self.addresses.clear();
        self.constant_values.clear();
        self.symbol_values.clear();
        self.slots.clear();
        self.assemblies.clear();
        self.calls.clear();
        self.abis.clear();
        self.numbers.clear();
        self.switches.clear();
        self.cases.clear();
        crate::recycle(&mut self.interned_constants);
        crate::recycle(&mut self.interned_symbols);
    }
}

/// A `u128` would pad each entry to twice the size.
fn constant_key(ty: Type, bits: u128) -> (Type, u64, u64) {
    (ty, bits as u64, (bits >> 64) as u64)
}

/// Adds `item` and gives its place.
fn push<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}

/// Adds `items` and gives their places.
fn extend<T: Copy>(table: &mut Vec<T>, items: &[T]) -> Range<usize> {
    table.extend_from_slice(items);
    table.len() - items.len()..table.len()
}

#[doc(hidden)]
impl Function {
    #[inline]
    fn detail(&self, value: Value) -> usize {
        self.node(value).detail as usize
    }

    fn leaf(&mut self, op: Op, ty: Type, detail: u32) -> Value {
        let value = self.create(Operation::new(op, ty), &[], 0);
        self.node_mut(value).detail = detail;
        value
    }

    /// The constant, or the splat, of `bits` cut to the type's width.
    pub fn intern_constant(&mut self, ty: Type, bits: u128) -> Value {
        let bits = bits & self.types.layout().as_integer(ty).mask();
        match self.details.interned_constants.get(&constant_key(ty, bits)) {
            Some(&value) => value,
            None => self.add_constant(ty, bits),
        }
    }

    #[inline(never)]
    fn add_constant(&mut self, ty: Type, bits: u128) -> Value {
        let place = push(&mut self.details.constants, bits);
        let value = self.leaf(Op::CONSTANT, ty, place);
        self.details.interned_constants.insert(constant_key(ty, bits), value);
        self.details.constant_values.push(value);
        value
    }

    /// Each [`Op::CONSTANT`] made so far.
    pub fn constants(&self) -> Vec<Value> {
        self.details.constant_values.clone()
    }

    /// Each [`Op::SYMBOL`] made so far.
    pub fn symbols(&self) -> Vec<Value> {
        self.details.symbol_values.clone()
    }

    /// The bits of an [`Op::CONSTANT`], or of each of its lanes; `None` for any other value.
    #[inline]
    pub fn constant_bits(&self, value: Value) -> Option<u128> {
        (self.op(value) == Op::CONSTANT).then(|| self.details.constants[self.detail(value)])
    }

    /// The [`Op::SYMBOL`] of `address`.
    pub fn intern_symbol(&mut self, ty: Type, address: Address) -> Value {
        if let Some(&value) = self.details.interned_symbols.get(&(ty, address)) {
            return value;
        }
        let place = push(&mut self.details.addresses, address);
        let value = self.leaf(Op::SYMBOL, ty, place);
        self.details.interned_symbols.insert((ty, address), value);
        self.details.symbol_values.push(value);
        value
    }

    /// The address of an [`Op::SYMBOL`]; `None` for any other value.
    #[inline]
    pub fn address(&self, value: Value) -> Option<Address> {
        (self.op(value) == Op::SYMBOL).then(|| self.details.addresses[self.detail(value)])
    }

    /// The address of new room on the stack, an [`Op::FRAME_SLOT`].
    pub fn add_frame_slot(&mut self, ty: Type, slot: Slot) -> Value {
        let place = push(&mut self.details.slots, (slot, Type::VOID));
        self.leaf(Op::FRAME_SLOT, ty, place)
    }

    /// The room of an [`Op::FRAME_SLOT`], or of one element of a [`host::ALLOCA`].
    pub fn slot(&self, value: Value) -> Slot {
        debug_assert!(matches!(self.op(value), Op::FRAME_SLOT | host::ALLOCA));
        self.details.slots[self.detail(value)].0
    }

    pub fn set_slot(&mut self, value: Value, slot: Slot) {
        self.node_mut(value).detail = push(&mut self.details.slots, (slot, Type::VOID));
    }

    /// The type of one element of a [`host::ALLOCA`], or void if only its size is known.
    pub fn allocated_type(&self, alloca: Value) -> Type {
        self.details.slots[self.detail(alloca)].1
    }

    /// For a [`host::ALLOCA`] that has its slot.
    pub fn set_allocated_type(&mut self, alloca: Value, ty: Type) {
        let place = self.detail(alloca);
        self.details.slots[place].1 = ty;
    }

    /// The intrinsic that runs `assembly`.
    pub fn add_assembly(&mut self, assembly: InlineAssembly) -> Intrinsic {
        Intrinsic::Assembly(push(&mut self.details.assemblies, Arc::new(assembly)))
    }

    /// What an [`Intrinsic::Assembly`] runs.
    pub fn assembly(&self, number: u32) -> &Arc<InlineAssembly> {
        &self.details.assemblies[number as usize]
    }

    /// Which parameter a [`host::ARGUMENT`] is.
    pub fn argument_index(&self, value: Value) -> usize {
        debug_assert_eq!(self.op(value), host::ARGUMENT);
        self.detail(value)
    }

    /// Of a load, a store or an atomic operation. A new one is plain, and aligned to a byte.
    #[inline]
    pub fn access(&self, value: Value) -> Access {
        let [align, kind, ..] = self.node(value).detail.to_le_bytes();
        let ordering = (kind >> 1 & 7).checked_sub(1).map(|ordering| ORDERINGS[ordering as usize]);
        Access { align: Align::from_log2(align), volatile: kind & 1 != 0, ordering, space: kind >> 4 }
    }

    #[inline]
    pub fn set_access(&mut self, value: Value, access: Access) {
        let kind = access.ordering.map_or(0, |ordering| ordering as u8 + 1) << 1 | u8::from(access.volatile);
        let detail = &mut self.node_mut(value).detail;
        *detail = *detail & !0xffff
            | u32::from(u16::from_le_bytes([access.align.log2(), access.space << 4 | kind]));
    }

    /// Of a [`host::ATOMIC_RMW`].
    pub fn atomic_op(&self, value: Value) -> AtomicOp {
        let code = self.detail(value) >> 16;
        match code.checked_sub(PLAIN_ATOMIC_OPS.len()) {
            Some(index) => AtomicOp::Apply(Op::from_index(index)),
            None => PLAIN_ATOMIC_OPS[code],
        }
    }

    pub fn set_atomic_op(&mut self, value: Value, op: AtomicOp) {
        let code = match op {
            AtomicOp::Apply(op) => PLAIN_ATOMIC_OPS.len() + op.index(),
            _ => PLAIN_ATOMIC_OPS.iter().take_while(|&&plain| plain != op).count(),
        } as u32;
        let detail = &mut self.node_mut(value).detail;
        *detail = *detail & 0xffff | code << 16;
    }

    /// Of an [`Op::CALL`] or a [`host::INTRINSIC`].
    pub fn call(&self, value: Value) -> Call {
        self.details.calls[self.detail(value)].call
    }

    /// How each argument of an [`Op::CALL`] or a [`host::INTRINSIC`] is passed.
    pub fn argument_abis(&self, value: Value) -> &[Abi] {
        &self.details.abis[self.details.calls[self.detail(value)].abis.clone()]
    }

    /// Completes an [`Op::CALL`], with one [`Abi`] for each argument.
    pub fn set_call(&mut self, value: Value, call: Call, abis: &[Abi]) {
        let abis = extend(&mut self.details.abis, abis);
        self.node_mut(value).detail = push(&mut self.details.calls, CallSite { call, intrinsic: None, abis });
    }

    /// Of a [`host::INTRINSIC`].
    pub fn intrinsic(&self, value: Value) -> Intrinsic {
        self.details.calls[self.detail(value)].intrinsic.expect("only an intrinsic is asked which it is")
    }

    /// Completes a [`host::INTRINSIC`], with one [`Abi`] for each operand.
    pub fn set_intrinsic(&mut self, value: Value, intrinsic: Intrinsic, abis: &[Abi]) {
        let abis = extend(&mut self.details.abis, abis);
        let site = CallSite { call: Call::default(), intrinsic: Some(intrinsic), abis };
        self.node_mut(value).detail = push(&mut self.details.calls, site);
    }

    /// The path of `extractvalue` or `insertvalue`, or the mask of `shufflevector`.
    #[inline]
    pub fn numbers(&self, value: Value) -> &[i64] {
        let list = &self.details.numbers[self.detail(value)..];
        &list[1..][..list[0] as usize]
    }

    #[inline(always)]
    pub fn set_numbers(&mut self, value: Value, numbers: &[i64]) {
        self.node_mut(value).detail = push(&mut self.details.numbers, numbers.len() as i64);
        self.details.numbers.extend_from_slice(numbers);
    }

    /// What a [`host::GEP`] adds to its base: an offset, and each sign-extended index times its stride.
    #[inline]
    pub fn offset_and_strides(&self, value: Value) -> (i64, &[i64]) {
        let numbers = self.numbers(value);
        (numbers[0], &numbers[1..])
    }

    /// The cases of a [`host::SWITCH`], by rising unsigned value.
    pub fn cases(&self, value: Value) -> &[Case] {
        &self.details.cases[self.details.switches[self.detail(value)].clone()]
    }

    pub fn set_cases(&mut self, value: Value, cases: &[Case]) {
        let cases = extend(&mut self.details.cases, cases);
        self.node_mut(value).detail = push(&mut self.details.switches, cases);
    }

    /// Whether [`Function::retype_pointers_as_integers`] has run.
    #[inline]
    pub fn has_integer_addresses(&self) -> bool {
        self.has_integer_addresses
    }

    /// Gives every pointer, and every vector of them, the integer type of its width. Casts are left to the caller.
    pub fn retype_pointers_as_integers(&mut self) {
        self.has_integer_addresses = true;
        let usual = self.types.layout().as_integer(Type::POINTER);
        for value in self.values() {
            let node = self.node_mut(value);
            // Pointers and numbers alternate at random, so the usual ones take no branch.
            let is_plain = (node.ty == Type::POINTER) & (node.op != Op::CONSTANT) & (node.op != Op::SYMBOL);
            node.ty = std::hint::select_unpredictable(is_plain, usual, node.ty);
            let ty = node.ty;
            if ty.address_space().is_none() {
                continue;
            }
            let integer = self.types.layout().as_integer(ty);
            let shared = match (self.constant_bits(value), self.address(value)) {
                (Some(bits), _) => self.intern_constant(integer, bits),
                (_, Some(address)) => self.intern_symbol(integer, address),
                _ => {
                    self.set_type(value, integer);
                    continue;
                }
            };
            self.replace_uses(value, shared);
        }
    }
}
