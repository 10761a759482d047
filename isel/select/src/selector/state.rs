//! The state of selection, and the questions that generated matchers ask of it.

use super::{Host, Patterns};
use crate::buffer::Buffer;
use crate::emit::Emitter;
use crate::subtarget::Subtarget;
use patsel_code::{Block, Operand, Reg, Sink};
use patsel_core::plan::Shape;
use patsel_core::{FeatureSet, Type};
use patsel_rewrite::{Context, Ir, KnownBits, Operation, RuleId};
use std::fmt;
use std::ops::Range;

pub(super) const NONE: u32 = u32::MAX;

/// Selects functions. Keep one for each thread, and its buffers are reused.
#[derive(Default)]
pub struct Selection {
    /// By value: its first register, from when something first reads it. Of a frame slot, the machine's slot.
    pub(super) places: Vec<u32>,
    pub(crate) order: Vec<Block>,
    /// By block.
    pub(super) boundaries: Vec<Boundary>,
    pub(super) registers: Vec<Reg>,
}

/// The registers that a block receives and passes on, as places in [`Selection::registers`].
#[derive(Clone, Default)]
pub(super) struct Boundary {
    pub parameters: Range<usize>,
    pub arguments: Range<usize>,
}

impl Selection {
    /// The registers of the parameters of a block of the last function. A split value has several, lowest first.
    pub fn parameters(&self, block: Block) -> &[Reg] {
        &self.registers[self.boundaries[block.index()].parameters.clone()]
    }

    /// What a block of the last function passes for the parameters of each of its successors in turn.
    pub fn arguments(&self, block: Block) -> &[Reg] {
        &self.registers[self.boundaries[block.index()].arguments.clone()]
    }

    /// Whether some `Pat` takes `value` as it stands. Nothing is emitted or changed.
    pub fn matches<R: Patterns<I, S>, H: Host<I, S>, I: Ir, S: Sink>(
        &mut self,
        rules: R,
        subtarget: &Subtarget,
        host: &mut H,
        sink: &mut S,
        value: I::Value,
    ) -> bool {
        let block = host.block_of(value).unwrap_or_default();
        let selector = Selector::new(rules, self, Emitter::new(subtarget, sink), host, value);
        R::select(&mut Selector { block, is_probe: true, ..selector }, value)
    }
}

/// Why a function could not be selected.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error<V> {
    /// The instruction that was being selected. There is none once pseudos are expanded.
    pub instruction: Option<V>,
    /// What went wrong.
    pub message: String,
    /// Whether it is that no rule takes the instruction.
    pub is_unsupported: bool,
}

impl<V> fmt::Display for Error<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl<V: fmt::Debug> std::error::Error for Error<V> {}

type Lowerer<I> = fn(&mut dyn Context<I>, <I as Ir>::Value, RuleId, u32) -> Option<<I as Ir>::Value>;

/// Selects one function, last instruction first. Rules run on it, and so does what a [`Host`] selects by hand.
pub struct Selector<'a, H, I: Ir = H, S = Buffer> {
    /// The function.
    pub host: &'a mut H,
    /// What appends the instructions for the current value.
    pub emitter: Emitter<'a, S>,
    pub(super) tables: &'a mut Selection,
    select: fn(&mut Selector<'_, H, I, S>, I::Value) -> bool,
    pub(super) lower: Lowerer<I>,
    /// Whether it only asks if a rule matches.
    pub(super) is_probe: bool,
    /// The instruction that is being selected, and its block.
    pub(super) root: I::Value,
    pub(super) block: Block,
    /// While a constant or a symbol is materialised: how deeply, and then what its rule gave.
    pub(super) depth: u32,
    pub(super) materialised: Option<Operand>,
    /// The first thing that went wrong. Rules do not stop for it.
    pub(super) error: Option<Box<Error<I::Value>>>,
}

impl<'a, H: Host<I, S>, I: Ir, S: Sink> Selector<'a, H, I, S> {
    pub(super) fn new<R: Patterns<I, S>>(
        _rules: R,
        tables: &'a mut Selection,
        emitter: Emitter<'a, S>,
        host: &'a mut H,
        root: I::Value,
    ) -> Self {
        assert!(std::ptr::eq(R::TARGET, emitter.subtarget.target), "the subtarget is of other rules");
        Selector {
            host,
            emitter,
            tables,
            select: R::select,
            lower: R::lower,
            is_probe: false,
            root,
            block: Block(0),
            depth: 0,
            materialised: None,
            error: None,
        }
    }

    /// The instruction that is being selected. A constant is selected anew for each that reads it.
    pub fn root(&self) -> I::Value {
        self.root
    }

    /// As [`Selection::parameters`].
    pub fn parameters(&self, block: Block) -> &[Reg] {
        self.tables.parameters(block)
    }

    #[inline]
    pub(super) fn try_rules(&mut self, value: I::Value) -> bool {
        H::trying(self, value);
        (self.select)(self, value)
    }

    /// Whether `rule`, which takes `value`, is to emit. In a probe it is enough that it matches.
    #[doc(hidden)]
    pub fn fires(&mut self, rule: RuleId, value: I::Value) -> bool {
        if !self.is_probe {
            self.host.fired(&self.emitter.subtarget.target.rules[rule.index()], Some(value));
        }
        !self.is_probe
    }

    pub(super) fn shape(&self, value: I::Value) -> Shape {
        let ir = self.host.ir();
        let operand = self.host.operands(value).next().map_or(Type::VOID, |first| ir.ty(first));
        Shape { op: ir.op(value), cond: ir.cond(value), result: ir.ty(value), operand }
    }

    #[cold]
    pub(super) fn fail_to_select(&mut self, value: I::Value) -> Operand {
        let (shape, target) = (self.shape(value), self.emitter.subtarget.target);
        let what = shape.describe(target.name_of(shape.op).unwrap_or("an operation"));
        self.record(format!("no rule of {} selects {what}", target.name), value == self.root)
    }

    /// Gives up on the function. The operand stands for what could not be had.
    #[cold]
    pub fn fail(&mut self, message: impl Into<String>) -> Operand {
        self.record(message.into(), false)
    }

    fn record(&mut self, message: String, is_unsupported: bool) -> Operand {
        self.error.get_or_insert(Box::new(Error { instruction: Some(self.root), message, is_unsupported }));
        Operand::Use(Reg::virtual_at(0))
    }

    #[inline]
    pub(super) fn place(&self, value: I::Value) -> u32 {
        self.tables.places.get(self.host.value_index(value)).copied().unwrap_or(NONE)
    }

    #[inline]
    pub(super) fn set_place(&mut self, value: I::Value, place: u32) {
        let (index, places) = (self.host.value_index(value), &mut self.tables.places);
        if index >= places.len() {
            std::hint::cold_path();
            places.resize(index + 64, NONE);
        }
        places[index] = place;
    }
}

/// The host's answers, with the subtarget's features and rules. Every bit of a value counts as demanded: the
/// rule of a user may rely on bits that the user's operation does not demand.
impl<H: Host<I, S>, I: Ir, S: Sink> Context<I> for Selector<'_, H, I, S> {
    #[inline]
    fn ir(&self) -> &I {
        self.host.ir()
    }

    fn build_constant(&mut self, ty: Type, bits: u128) -> I::Value {
        self.host.build_constant(ty, bits)
    }

    fn build(&mut self, root: I::Value, operation: Operation, operands: &[I::Value]) -> I::Value {
        self.host.build(root, operation, operands)
    }

    fn build_access(
        &mut self,
        root: I::Value,
        matched: I::Value,
        operation: Operation,
        operands: &[I::Value],
    ) -> I::Value {
        self.host.build_access(root, matched, operation, operands)
    }

    /// The root is always the instruction that is being selected.
    fn may_move(&mut self, load: I::Value, _root: I::Value) -> bool {
        self.is_unwritten(load)
    }

    fn known_bits(&mut self, value: I::Value) -> KnownBits {
        self.host.known_bits(value)
    }

    fn sign_bits(&mut self, value: I::Value) -> u32 {
        self.host.sign_bits(value)
    }

    fn alignment(&mut self, value: I::Value) -> u64 {
        self.host.alignment(value)
    }

    fn is_local(&mut self, value: I::Value) -> bool {
        self.host.is_local(value)
    }

    fn address_space(&mut self, access: I::Value) -> u8 {
        self.host.address_space(access)
    }

    fn is_uniform(&mut self, value: I::Value) -> bool {
        self.host.is_uniform(value)
    }

    #[inline]
    fn features(&self) -> FeatureSet {
        self.emitter.features()
    }

    #[inline]
    fn is_enabled(&mut self, rule: RuleId) -> bool {
        self.emitter.subtarget.is_enabled(rule)
    }
}
