//! The state of selection, and the questions that generated matchers ask of it.

use super::{Emitter, Host, Subtarget};
use crate::boundary::Boundary;
use patsel_core::{FeatureSet, Op, Type};
use patsel_ir::analysis::Loops;
use patsel_ir::{Block, Error, Function, Value, host};
use patsel_machine::{self as machine, Inst, Operand};
use patsel_rewrite::{Ir, KnownBits, RuleId};
use std::ops::Range;

pub(super) const NONE: u32 = u32::MAX;

/// What is known of one value.
#[derive(Clone, Copy)]
pub(super) struct State {
    /// Its first register, from when something first reads it. Of a frame slot, the machine's slot.
    pub place: u32,
    /// Of a phi, where its instructions start in [`Selection::phis`].
    pub first_phi: u32,
}

impl State {
    pub const UNSEEN: State = State { place: NONE, first_phi: NONE };
}

/// The buffers of selection. Keep one for each thread.
#[derive(Default)]
pub struct Selection {
    /// By value. Values made during selection may lie beyond its end.
    pub(super) states: Vec<State>,
    pub(super) phis: Vec<Inst>,
    /// By block: its places in `phis`.
    pub(super) block_phis: Vec<Range<usize>>,
    /// A probe emits nothing, so these stay empty.
    unused: (machine::Function, Boundary),
}

/// Selects one function. Generated rules run on it.
pub struct Selector<'a> {
    pub function: &'a mut Function,
    pub emitter: Emitter<'a>,
    pub(super) boundary: &'a Boundary,
    pub(super) host: &'a mut dyn Host,
    pub(super) states: &'a mut Vec<State>,
    /// `None` in a probe, which only asks whether a rule matches.
    pub(super) loops: Option<&'a Loops>,
    /// The instruction that is being selected, and its block.
    pub(super) root: Value,
    pub(super) block: Block,
    /// While a constant or a symbol is materialised: how deeply, and then what its rule gave.
    pub(super) depth: u32,
    pub(super) materialised: Option<Operand>,
    /// The first thing that went wrong. Rules do not stop for it.
    pub(super) error: Option<Error>,
    is_recorded: bool,
}

impl Selection {
    /// Whether some `Pat` takes `value` as it stands. Nothing is emitted or changed.
    pub fn matches(
        &mut self,
        subtarget: &Subtarget,
        function: &mut Function,
        host: &mut dyn Host,
        value: Value,
    ) -> bool {
        let emitter = Emitter::new(subtarget, &mut self.unused.0);
        let mut selector = Selector::new(function, &self.unused.1, emitter, host, &mut self.states, None);
        selector.block = selector.function.block_of(value).unwrap_or(Block::ENTRY);
        selector.root = value;
        (subtarget.description.generated.select)(&mut selector, value)
    }
}

impl<'a> Selector<'a> {
    pub(super) fn new(
        function: &'a mut Function,
        boundary: &'a Boundary,
        emitter: Emitter<'a>,
        host: &'a mut dyn Host,
        states: &'a mut Vec<State>,
        loops: Option<&'a Loops>,
    ) -> Selector<'a> {
        let (root, block) = (Value::from_index(0), Block::ENTRY);
        Selector {
            is_recorded: host.is_recording(),
            function,
            emitter,
            boundary,
            host,
            states,
            loops,
            root,
            block,
            depth: 0,
            materialised: None,
            error: None,
        }
    }

    pub(super) fn try_rules(&mut self, value: Value) -> bool {
        if self.is_recorded {
            self.show_host(value);
        }
        (self.emitter.subtarget.description.generated.select)(self, value)
    }

    #[cold]
    fn show_host(&mut self, value: Value) {
        let mut unfoldable = self.function.cone(value);
        unfoldable.retain(|&below| !self.may_fold(below));
        self.host.trying(self.function, value, self.root, &unfoldable);
    }

    pub(super) fn unselectable(&self, value: Value) -> Error {
        let (op, result) = (self.function.op(value), self.function.ty(value));
        let operand =
            self.function.operands(value).first().map_or(Type::VOID, |&first| self.function.ty(first));
        let shape = patsel_core::plan::Shape { op, cond: self.function.cond(value), result, operand };
        let description = self.emitter.subtarget.description;
        let message =
            format!("no rule of {} selects {}", description.name, shape.describe(description.name_of(op)));
        self.function.error(self.root, message)
    }

    #[cold]
    pub(super) fn fail(&mut self, error: Error) -> Operand {
        self.error.get_or_insert(error);
        Operand::Use(machine::Reg::virtual_at(0))
    }

    #[inline]
    pub(super) fn state(&self, value: Value) -> State {
        self.states.get(value.index()).copied().unwrap_or(State::UNSEEN)
    }

    #[inline]
    pub(super) fn state_mut(&mut self, value: Value) -> &mut State {
        if value.index() >= self.states.len() {
            self.add_states();
        }
        &mut self.states[value.index()]
    }

    #[cold]
    fn add_states(&mut self) {
        self.states.resize(self.function.value_count(), State::UNSEEN);
    }

    /// Whether a rule for the root may do the work of `value`.
    #[doc(hidden)]
    pub fn may_fold(&self, value: Value) -> bool {
        let Some(block) = self.function.block_of(value).filter(|_| value != self.root) else { return true };
        match self.function.op(value) {
            Op::LOAD => {
                block == self.block
                    && self.function.has_one_use(value)
                    && !self.function.has_effect(value)
                    && self.is_unwritten(value)
            }
            // Each copy of it could choose another value.
            Op::FREEZE => self.function.has_one_use(value) && block == self.block,
            Op::CALL | Op::TAIL_CALL => false,
            op if op > Op::OPAQUE => {
                self.emitter.subtarget.description.declared(op).is_some_and(|op| op.is_pure)
                    && self.is_near(block)
            }
            op => self.is_near(block) || op == Op::ADD && self.is_displacement(value),
        }
    }

    /// Whether nothing writes memory between `load` and the root, which share a block.
    fn is_unwritten(&self, load: Value) -> bool {
        /// Looking only so far keeps selection linear.
        const REACH: usize = 256;
        let earlier =
            std::iter::successors(self.function.previous(self.root), |&at| self.function.previous(at));
        earlier.take(REACH).take_while(|&at| !may_write(self.function, at)).any(|at| at == load)
    }

    #[inline]
    fn is_probe(&self) -> bool {
        self.loops.is_none()
    }

    /// Whether work moved from `block` to the root stays in its loop.
    #[inline]
    fn is_near(&self, block: Block) -> bool {
        block == self.block || self.loops.is_some_and(|loops| loops.header(block) == loops.header(self.block))
    }

    /// Whether `sum` adds a constant to the address of the root, outside the root's loop. That folds for free.
    fn is_displacement(&self, sum: Value) -> bool {
        let function = &*self.function;
        let is_outside = |loops: &Loops| {
            function.block_of(sum).is_some_and(|at| loops.depth(at) < loops.depth(self.block))
        };
        matches!(function.op(self.root), Op::LOAD | Op::STORE)
            && function.operands(self.root).last() == Some(&sum)
            && function.op(function.operand(sum, 1)) == Op::CONSTANT
            && self.loops.is_some_and(is_outside)
    }
}

fn may_write(function: &Function, value: Value) -> bool {
    let op = function.op(value);
    !host::is_arithmetic(op) && (op != Op::LOAD || function.has_effect(value))
}

/// The questions of guards, under the names that [`Context`](patsel_rewrite::Context) gives them.
#[doc(hidden)]
impl Selector<'_> {
    #[inline]
    pub fn ir(&self) -> &Function {
        self.function
    }

    #[inline]
    pub fn features(&self) -> FeatureSet {
        self.emitter.features()
    }

    pub fn known_bits(&mut self, value: Value) -> KnownBits {
        self.host.known_bits(self.function, value)
    }

    pub fn sign_bits(&mut self, value: Value) -> u32 {
        self.host.sign_bits(self.function, value)
    }

    /// Every bit: the rule of a user may rely on bits that the user's operation does not demand.
    pub fn demanded(&mut self, value: Value) -> u128 {
        self.function.ty(value).mask()
    }

    pub fn alignment(&mut self, value: Value) -> u64 {
        match self.function.op(value) {
            Op::LOAD | Op::STORE => 1 << self.function.access(value).align.log2(),
            Op::SYMBOL => self.host.symbol_alignment(self.function, value),
            _ => 1,
        }
    }

    pub fn address_space(&mut self, value: Value) -> u8 {
        let op = self.function.op(value);
        let is_access = matches!(op, Op::LOAD | Op::STORE) || op >= Op::declared(0);
        if is_access { self.function.access(value).space } else { 0 }
    }

    pub fn is_local(&mut self, value: Value) -> bool {
        self.function.op(value) == Op::SYMBOL && self.host.is_local(self.function, value)
    }

    pub fn is_uniform(&mut self, value: Value) -> bool {
        self.host.is_uniform(self.function, value)
    }

    pub fn is_enabled(&mut self, rule: RuleId) -> bool {
        self.host.is_enabled(rule)
    }

    /// Whether `rule`, which takes `value`, is to emit. In a probe it is enough that it matches.
    pub fn fires(&mut self, rule: RuleId, value: Value) -> bool {
        if !self.is_probe() {
            self.host.fired(rule, self.function, value);
        }
        !self.is_probe()
    }
}
