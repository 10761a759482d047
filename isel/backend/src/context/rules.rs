//! What generated rules ask of the back end while they lower, widen and select.

use crate::Pass;
use crate::context::plan::Action;
use crate::context::subtarget::Subtarget;
use crate::context::trace::{Tracer, Trial};
use patsel_core::plan::Shape;
use patsel_core::{FeatureSet, Op, Type};
use patsel_ir::{Base, Error, Function, Global, Module, Result, Value};
use patsel_library::Rules;
use patsel_rewrite::{Build, Context, KnownBits, Operation, RuleId, RuleSet};

/// How many operations deep a question about bits looks.
const DEPTH: u32 = 4;

#[inline]
pub(crate) fn shape_of(ir: &Function, value: Value) -> Shape {
    let operand = ir.operands(value).first().map_or(Type::VOID, |&first| ir.ty(first));
    Shape { op: ir.op(value), cond: ir.cond(value), result: ir.ty(value), operand }
}

/// Answers questions about bits from the built-in transfer functions.
pub(crate) struct Facts<'a> {
    ir: &'a Function,
    depth: u32,
}

impl Facts<'_> {
    pub fn of(ir: &Function) -> Facts<'_> {
        Facts { ir, depth: DEPTH }
    }

    fn deeper(&self) -> Option<Self> {
        Some(Facts { ir: self.ir, depth: self.depth.checked_sub(1)? })
    }
}

impl Context<Function> for Facts<'_> {
    fn ir(&self) -> &Function {
        self.ir
    }

    fn build_constant(&mut self, _: Type, _: u128) -> Value {
        unreachable!("a transfer function builds nothing")
    }

    fn build(&mut self, _: Value, _: Operation, _: &[Value]) -> Value {
        unreachable!("a transfer function builds nothing")
    }

    fn known_bits(&mut self, value: Value) -> KnownBits {
        if let Some(ones) = self.ir.constant_bits(value) {
            return KnownBits { zeros: !ones & self.ir.ty(value).mask(), ones };
        }
        self.deeper().and_then(|mut facts| Rules::known_bits(&mut facts, value)).unwrap_or(KnownBits::UNKNOWN)
    }

    fn sign_bits(&mut self, value: Value) -> u32 {
        let by_rule = self.deeper().and_then(|mut facts| Rules::sign_bits(&mut facts, value));
        by_rule.unwrap_or_else(|| {
            let (known, spare) = (self.known_bits(value), 128 - self.ir.ty(value).width().max(1));
            (known.zeros << spare).leading_ones().max((known.ones << spare).leading_ones()).max(1)
        })
    }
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

/// The context of `Lower` and `Widen` rules. They build just before `place`.
pub(crate) struct Rewriting<'a> {
    pub module: &'a Module,
    pub subtarget: &'a Subtarget,
    pub ir: &'a mut Function,
    pub place: Value,
    /// Whether a rule whose pattern matches may fire.
    pub is_enabled: &'a dyn Fn(RuleId) -> bool,
}

impl Context<Function> for Rewriting<'_> {
    fn ir(&self) -> &Function {
        self.ir
    }

    fn build_constant(&mut self, ty: Type, bits: u128) -> Value {
        self.ir.intern_constant(ty, bits)
    }

    fn build(&mut self, _: Value, operation: Operation, operands: &[Value]) -> Value {
        let known =
            operands.first().and_then(|&first| look_through(self.ir, operation.op, operation.ty, first));
        known.unwrap_or_else(|| self.ir.insert_before(self.place, operation, operands))
    }

    fn build_access(&mut self, _: Value, matched: Value, operation: Operation, operands: &[Value]) -> Value {
        Build::build_access(self.ir, self.place, matched, operation, operands)
    }

    fn may_move(&mut self, load: Value, _: Value) -> bool {
        self.ir.may_move_load(load, self.place)
    }

    fn known_bits(&mut self, value: Value) -> KnownBits {
        Facts::of(self.ir).known_bits(value)
    }

    fn sign_bits(&mut self, value: Value) -> u32 {
        Facts::of(self.ir).sign_bits(value)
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

    fn features(&self) -> FeatureSet {
        self.subtarget.configuration.features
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

/// The selector's host.
pub(crate) struct Selecting<'a> {
    pub module: &'a Module,
    pub subtarget: &'a Subtarget,
    pub tracer: &'a mut dyn Tracer,
    /// Whether a value is the same in every lane of a wave. None is known to be until the function is final.
    pub is_uniform: &'a dyn Fn(Value) -> bool,
}

impl<'a> Selecting<'a> {
    /// For a function that is not final yet.
    pub fn new(module: &'a Module, subtarget: &'a Subtarget, tracer: &'a mut dyn Tracer) -> Self {
        Selecting { module, subtarget, tracer, is_uniform: &|_| false }
    }

    /// Builds, before `place`, what one instance of a `Lower` rule gives for `value`, if it matches.
    pub fn apply(
        &mut self,
        ir: &mut Function,
        value: Value,
        place: Value,
        (rule, instance): (RuleId, u32),
    ) -> Option<Value> {
        let Selecting { module, subtarget, .. } = *self;
        let description = subtarget.rules.description;
        let context = &mut Rewriting { module, subtarget, ir, place, is_enabled: &|_| true };
        let lowered = (description.generated.lower)(context, value, rule, instance)?;
        self.tracer.fired(&description.rules[rule.index()], Some(value), ir.offset(place));
        Some(lowered)
    }

    /// Says that nothing compiles `value`, which is needed at `place`.
    #[cold]
    pub fn refuse(&self, ir: &Function, value: Value, place: Value) -> Error {
        let (shape, configuration) = (shape_of(ir, value), &self.subtarget.configuration);
        let what = shape.describe(self.subtarget.operation_name(shape.op));
        ir.error(
            place,
            format!("{what} is not supported on {} ({})", configuration.triple, configuration.cpu),
        )
    }
}

impl crate::select::Host for Selecting<'_> {
    fn known_bits(&mut self, ir: &Function, value: Value) -> KnownBits {
        Facts::of(ir).known_bits(value)
    }

    fn sign_bits(&mut self, ir: &Function, value: Value) -> u32 {
        Facts::of(ir).sign_bits(value)
    }

    fn symbol_alignment(&mut self, ir: &Function, symbol: Value) -> u64 {
        symbol_alignment(self.module, ir, symbol)
    }

    fn is_local(&mut self, ir: &Function, symbol: Value) -> bool {
        is_local(self.module, ir, symbol)
    }

    fn is_uniform(&mut self, ir: &Function, value: Value) -> bool {
        ir.op(value) == Op::CONSTANT || (self.is_uniform)(value)
    }

    fn is_enabled(&mut self, rule: RuleId) -> bool {
        self.subtarget.enabled[rule.index()]
    }

    fn fired(&mut self, rule: RuleId, ir: &Function, value: Value) {
        if self.tracer.is_listening() {
            let user = ir.users(value).next().filter(|_| ir.block_of(value).is_none());
            self.tracer.fired(
                &self.subtarget.rules.description.rules[rule.index()],
                Some(value),
                ir.offset(user.unwrap_or(value)),
            );
        }
    }

    fn is_recording(&self) -> bool {
        self.tracer.wants_trials()
    }

    fn trying(&mut self, ir: &Function, value: Value, root: Value, unfoldable: &[Value]) {
        let is_uniform = &|at| ir.op(at) == Op::CONSTANT || (self.is_uniform)(at);
        self.tracer.trying(ir, Trial { pass: Pass::Select, value, place: root, unfoldable, is_uniform });
    }

    fn lower(&mut self, ir: &mut Function, value: Value) -> Result<Value> {
        let lowered = match self.subtarget.plan.of(shape_of(ir, value)).action {
            Action::Lower(rule) => self.apply(ir, value, value, rule),
            _ => None,
        };
        let lowered = lowered.ok_or_else(|| self.refuse(ir, value, value))?;
        ir.replace(value, lowered);
        Ok(lowered)
    }
}
