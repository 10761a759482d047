//! What generated rules ask of the back end while they lower, widen and select.

use crate::boundary::Boundary;
use crate::trace::Tracer;
use patsel_core::plan::Shape;
use patsel_core::{FeatureSet, Op, Type};
use patsel_ir::analysis::Flow;
use patsel_ir::{Base, Function, Global, Module, Value};
use patsel_library::Rules;
use patsel_rewrite::{Build, Context, Facts, KnownBits, Operation, RuleId};
use patsel_select::Subtarget;

#[inline(always)]
pub(crate) fn shape_of(ir: &Function, value: Value) -> Shape {
    let operand = ir.operands(value).first().map_or(Type::VOID, |&first| ir.ty(first));
    Shape { op: ir.op(value), cond: ir.cond(value), result: ir.ty(value), operand }
}

/// Answers questions about bits from the built-in transfer functions.
pub(crate) fn facts(ir: &Function) -> Facts<'_, Rules, Function> {
    Facts::new(Rules, ir)
}

fn global_of<'a>(module: &'a Module, ir: &Function, symbol: Value) -> Option<&'a Global> {
    let Base::Global(id) = ir.address(symbol)?.base else { return None };
    module.globals.get(id.index())
}

pub(crate) fn symbol_alignment(module: &Module, ir: &Function, symbol: Value) -> u64 {
    let offset = ir.address(symbol).map_or(0, |address| address.offset);
    global_of(module, ir, symbol).map_or(1, |global| global.align.at_offset(offset as u64).bytes())
}

pub(crate) fn is_local(module: &Module, ir: &Function, symbol: Value) -> bool {
    match ir.address(symbol).map(|address| address.base) {
        Some(Base::Global(_)) => global_of(module, ir, symbol).is_none_or(|global| global.dso_local),
        base => matches!(base, Some(Base::Label(_))),
    }
}

/// The context of `Widen`, `Lower` and `Pat` rules, and the selector's host.
pub(crate) struct RuleContext<'a> {
    pub module: &'a Module,
    pub subtarget: &'a Subtarget,
    pub ir: &'a mut Function,
    pub boundary: &'a Boundary,
    pub tracer: &'a mut dyn Tracer,
    /// [`Tracer::is_listening`], kept to spare each instruction a dynamic call.
    pub is_listening: bool,
    /// What rules build just before, unless that is their root.
    pub place: Option<Value>,
    /// Whether a `Widen` rule whose pattern matches may fire.
    pub is_enabled: &'a dyn Fn(RuleId) -> bool,
    /// The rest is for selection, when the function is final.
    pub flow: Option<&'a Flow>,
    /// Whether a value is the same in every lane of a wave.
    pub is_uniform: &'a dyn Fn(Value) -> bool,
    pub wants_trials: bool,
}

impl<'a> RuleContext<'a> {
    #[inline]
    pub fn new(
        module: &'a Module,
        subtarget: &'a Subtarget,
        ir: &'a mut Function,
        boundary: &'a Boundary,
        tracer: &'a mut dyn Tracer,
    ) -> Self {
        let (is_enabled, is_uniform) = (&|_| true, &|_| false);
        let (place, flow, wants_trials) = (None, None, false);
        RuleContext {
            module,
            subtarget,
            ir,
            boundary,
            is_listening: tracer.is_listening(),
            tracer,
            place,
            is_enabled,
            flow,
            is_uniform,
            wants_trials,
        }
    }
}

impl Context<Function> for RuleContext<'_> {
    #[inline]
    fn ir(&self) -> &Function {
        self.ir
    }

    fn build_constant(&mut self, ty: Type, bits: u128) -> Value {
        self.ir.intern_constant(ty, bits)
    }

    fn build(&mut self, root: Value, operation: Operation, operands: &[Value]) -> Value {
        let known =
            operands.first().and_then(|&first| look_through(self.ir, operation.op, operation.ty, first));
        known.unwrap_or_else(|| self.ir.insert_before(self.place.unwrap_or(root), operation, operands))
    }

    fn build_access(
        &mut self,
        root: Value,
        matched: Value,
        operation: Operation,
        operands: &[Value],
    ) -> Value {
        Build::build_access(self.ir, self.place.unwrap_or(root), matched, operation, operands)
    }

    fn may_move(&mut self, load: Value, root: Value) -> bool {
        self.ir.may_move_load(load, self.place.unwrap_or(root))
    }

    fn known_bits(&mut self, value: Value) -> KnownBits {
        facts(self.ir).known_bits(value)
    }

    fn sign_bits(&mut self, value: Value) -> u32 {
        facts(self.ir).sign_bits(value)
    }

    fn alignment(&mut self, value: Value) -> u64 {
        match self.ir.op(value) {
            Op::LOAD | Op::STORE => self.ir.access(value).align.bytes(),
            _ => symbol_alignment(self.module, self.ir, value),
        }
    }

    fn is_local(&mut self, value: Value) -> bool {
        is_local(self.module, self.ir, value)
    }

    fn address_space(&mut self, value: Value) -> u8 {
        let op = self.ir.op(value);
        let is_access = matches!(op, Op::LOAD | Op::STORE) || op >= Op::declared(0);
        if is_access { self.ir.access(value).space } else { 0 }
    }

    fn is_uniform(&mut self, value: Value) -> bool {
        self.ir.op(value) == Op::CONSTANT || (self.is_uniform)(value)
    }

    fn features(&self) -> FeatureSet {
        self.subtarget.features
    }

    fn is_enabled(&mut self, rule: RuleId) -> bool {
        (self.is_enabled)(rule)
    }
}

/// What a half or a cast of `operand` is, where that only undoes how `operand` was put together.
pub(crate) fn look_through(ir: &mut Function, op: Op, ty: Type, operand: Value) -> Option<Value> {
    let is_high = op == Op::HIGH_HALF;
    match (op, ir.op(operand)) {
        (Op::LOW_HALF | Op::HIGH_HALF, Op::PAIR) => Some(ir.operand(operand, is_high.into())),
        (Op::LOW_HALF | Op::HIGH_HALF, Op::CONSTANT) => {
            let shift = if is_high && !ty.is_vector() { ty.width() } else { 0 };
            Some(ir.intern_constant(ty, ir.constant_bits(operand)? >> shift))
        }
        (Op::BITCAST, Op::BITCAST) => Some(ir.operand(operand, 0)).filter(|&inner| ir.ty(inner) == ty),
        (Op::BITCAST, Op::CONSTANT) if ty.width() == ir.ty(operand).width() => {
            Some(ir.intern_constant(ty, ir.constant_bits(operand)?))
        }
        _ => None,
    }
}
