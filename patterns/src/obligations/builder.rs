//! The state of an obligation under construction, and the leaves and expressions of its rule.

use patsel_core::{Cond, Flags, Type};
use patsel_meaning::{
    Choice, Expr, Fact, Input, Lowered, Lowering, Number, Term, Terms, U256, Unsupported, Value, mask,
};
use rustc_hash::FxHashMap;

use super::effects::Effects;
use super::moves::Moved;
use super::surroundings::Surroundings;
use super::{Failure, Lanes, Obligation, Role, Shown, Subject, Unknown};
use crate::model::{ClassId, ModeId, NodeId, NodeKind, OpNode, ParameterId, Program, Rule, RuleKind, Table};

pub type Built<T> = Result<T, Unsupported>;

/// A scalar, or one lane of a vector.
#[derive(Clone, Copy)]
pub struct Lane {
    pub bits: Term,
    pub poison: Term,
}

/// What has been built for one node so far. The lanes of a vector are built when they are asked for.
#[derive(Default)]
pub struct Progress {
    pub lanes: Vec<Option<Lane>>,
    pub whole: Option<Number>,
    /// Each flag that an operation may have, and whether it does.
    pub flags: Option<Vec<(Flags, Term)>>,
    /// For an operation that is not lane-wise: its own poison, and whether an operand is poison.
    pub poison: Option<(Term, Term)>,
    /// For one that only moves lanes.
    pub moved: Option<Moved>,
    /// For a machine value, the contents of each output.
    pub outputs: Option<Vec<Number>>,
    /// For an IR value, the bits that the machine has for it.
    pub settled: Option<Number>,
}

pub struct Builder<'a> {
    pub program: &'a Program,
    pub rule: &'a Rule,
    pub subject: Subject<'a>,
    pub mode: ModeId,
    pub address_width: u32,
    pub lanes: Lanes,
    pins: &'a [(NodeId, U256)],
    pub surroundings: Surroundings,
    pub lowering: Lowering,
    pub never: Term,
    pub always: Term,
    pub progress: Table<NodeId, Progress>,
    pub registers: FxHashMap<(NodeId, ClassId), Number>,
    pub left: Effects,
    pub right: Effects,
    /// The left side's result is not poison.
    pub has_result: Term,
    /// Where no further failure counts.
    pub is_excused: Term,
    /// The signs that zeros take under `nsz`.
    pub zero_signs: Vec<Choice>,
    /// Which edge the phis take, once one has asked.
    pub edge: Option<Term>,
    fires: Term,
    guards: Vec<Term>,
    unknowns: Vec<Unknown>,
    failures: Vec<Failure>,
    readings: Vec<(Input, Term)>,
}

impl<'a> Builder<'a> {
    pub fn new(subject: Subject<'a>, lanes: Lanes, pins: &'a [(NodeId, U256)]) -> Builder<'a> {
        let Subject { program, rule, instance } = subject;
        let mut lowering = Lowering::default();
        let (never, always) = (lowering.terms.bool(false), lowering.terms.bool(true));
        let mode = instance.modes.first();
        Builder {
            program,
            rule,
            subject,
            mode,
            address_width: program.target.as_ref().map_or(64, |target| target.pointer[mode].width()),
            lanes,
            pins,
            surroundings: Surroundings::of(program, rule),
            lowering,
            never,
            always,
            progress: rule.nodes.ids().map(|_| Progress::default()).collect(),
            registers: FxHashMap::default(),
            left: Effects::new(never),
            right: Effects::new(never),
            has_result: always,
            is_excused: never,
            zero_signs: Vec::new(),
            edge: None,
            fires: always,
            guards: Vec::new(),
            unknowns: Vec::new(),
            failures: Vec::new(),
            readings: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Obligation {
        let is_defined = self.and_not(self.fires, self.left.undefined);
        let matters = self.and_not(self.has_result, self.left.undefined);
        let (mut failures, fixed) = (std::mem::take(&mut self.failures), self.fixed_floats());
        for failure in &mut failures {
            if !fixed.is_empty() {
                failure.when = self.terms().substitute(&[failure.when], &fixed)[0];
            }
            failure.when = self.terms().and(is_defined, failure.when);
        }
        self.grant_choices(&mut failures);
        self.failures = failures;
        let mut terms = self.lowering.terms;
        self.failures.retain(|failure| failure.when != self.never);
        Obligation {
            fails: self.failures.iter().fold(self.never, |so_far, failure| terms.or(so_far, failure.when)),
            matters,
            guards: self.guards,
            terms,
            unknowns: self.unknowns,
            fires: self.fires,
            failures: self.failures,
            loads: self.left.places_read().chain(self.right.places_read()).collect(),
        }
    }

    /// Each float that a guard equates with a constant. Arithmetic on the constant is far easier to reason about.
    fn fixed_floats(&self) -> Vec<(Term, Term)> {
        let terms = &self.lowering.terms;
        let is_float = |term| self.unknowns.iter().any(|it| it.term == term && self.ty(it.node).is_float());
        let fixed = |guard: &Term| match terms.operation(*guard) {
            (patsel_meaning::Op::Eq, &[a, b]) if is_float(a) && terms.as_constant(b).is_some() => {
                Some((a, b))
            }
            _ => None,
        };
        self.guards.iter().filter_map(fixed).collect()
    }

    pub fn terms(&mut self) -> &mut Terms {
        &mut self.lowering.terms
    }

    pub fn and_not(&mut self, holds: Term, fails: Term) -> Term {
        let other = self.terms().not(fails);
        self.terms().and(holds, other)
    }

    pub fn is_nonzero(&mut self, bits: Term) -> Term {
        let width = self.terms().width(bits);
        let zero = self.terms().constant(width, 0u8);
        self.terms().ne(bits, zero)
    }

    pub fn ty(&self, node: NodeId) -> Type {
        self.subject.type_of(node)
    }

    pub fn kind(&self, node: NodeId) -> &'a NodeKind {
        &self.rule.nodes[node].kind
    }

    pub fn effects_of(&mut self, node: NodeId) -> &mut Effects {
        if self.rule.is_left(node) { &mut self.left } else { &mut self.right }
    }

    pub fn unknown(&mut self, width: u32, role: Role, node: NodeId, lane: u32) -> Term {
        let term = self.terms().variable(width);
        self.declare(term, role, node, lane);
        term
    }

    pub fn declare(&mut self, term: Term, role: Role, node: NodeId, lane: u32) {
        self.unknowns.push(Unknown { term, role, node, lane });
    }

    /// Where `condition` fails, the rule does not fire.
    pub fn assume(&mut self, condition: Term) {
        if condition != self.always {
            self.fires = self.lowering.terms.and(self.fires, condition);
            self.guards.push(condition);
        }
    }

    pub fn cannot_fire(&self) -> bool {
        self.fires == self.never
    }

    pub fn has_pins(&self) -> bool {
        !self.pins.is_empty()
    }

    /// Records a way to fail. `describe` is not called if it plainly cannot happen.
    pub fn fail(&mut self, when: Term, describe: impl FnOnce(&mut Self) -> Fault) {
        let when = self.and_not(when, self.is_excused);
        if when != self.never {
            let Fault { text, help, node, shown } = describe(self);
            self.failures.push(Failure { fault: text, help, node, when, shown });
        }
    }

    /// Gives each node its meaning, in order.
    pub fn run(&mut self, nodes: impl Iterator<Item = NodeId>) -> Built<()> {
        for node in nodes {
            match self.kind(node) {
                _ if self.is_machine_value(node) => self.run_machine_node(node)?,
                NodeKind::Op(operation) => self.run_operation(node, operation)?,
                NodeKind::Immediate(_) | NodeKind::Relocated { .. } | NodeKind::Sequence(_) => {}
                _ => drop(self.lane(node, 0)?),
            }
        }
        Ok(())
    }

    /// One lane of an IR value. A scalar stands for each lane.
    pub fn lane(&mut self, node: NodeId, index: u32) -> Built<Lane> {
        let is_uniform = !matches!(
            self.kind(node),
            NodeKind::Value | NodeKind::Op(_) | NodeKind::Sequence(_) | NodeKind::Output { .. }
        );
        let count = if is_uniform { 1 } else { self.ty(node).lanes() };
        let index = if count == 1 { 0 } else { index };
        if let Some(Some(lane)) = self.progress[node].lanes.get(index as usize) {
            return Ok(*lane);
        }
        let lane = match self.kind(node) {
            NodeKind::Op(operation) => self.operation_lane(node, operation, index)?,
            NodeKind::Sequence(steps) => self.lane(steps[steps.len() - 1], index)?,
            NodeKind::Output { .. } => {
                let (contents, width) = (self.output(node, 0)?, self.ty(node).width());
                Lane { bits: self.lowering.bits(contents, index * width, width)?, poison: self.never }
            }
            NodeKind::Value if self.rule.kind <= RuleKind::Pat && self.program.has_poison() => {
                Lane { bits: self.leaf(node, index), poison: self.unknown(1, Role::Poison, node, index) }
            }
            _ => Lane { bits: self.plain_bits(node, index)?, poison: self.never },
        };
        let lanes = &mut self.progress[node].lanes;
        if lanes.is_empty() {
            *lanes = vec![None; count as usize];
        }
        lanes[index as usize] = Some(lane);
        Ok(lane)
    }

    /// The bits of what is never poison.
    fn plain_bits(&mut self, node: NodeId, index: u32) -> Built<Term> {
        let width = self.ty(node).width();
        Ok(match self.kind(node) {
            NodeKind::Cond(cond) => self.terms().constant(width, cond.to_bits()),
            NodeKind::Literal(value) => {
                self.terms().constant(width, U256::from(*value as u128) & mask(width))
            }
            NodeKind::Computed(expr) => {
                let number = self.compute(expr)?;
                self.lowering.bits(number, 0, width)?
            }
            NodeKind::AnyCond => self.any_condition(node),
            NodeKind::ComputedCond(expr) => self.computed_condition(node, expr)?,
            NodeKind::FrameSlot if self.rule.class.is_some() => self.spill_slot(node),
            _ => self.leaf(node, index),
        })
    }

    pub fn leaf(&mut self, node: NodeId, index: u32) -> Term {
        let width = self.ty(node).width();
        let term = match self.pins.iter().find(|(pinned, _)| *pinned == node) {
            Some((_, value)) => self.terms().constant(width, *value),
            None => self.terms().variable(width),
        };
        self.declare(term, Role::Value, node, index);
        term
    }

    /// All lanes of an IR value, as one bit string.
    pub fn whole(&mut self, node: NodeId) -> Built<Number> {
        if let Some(number) = self.progress[node].whole {
            return Ok(number);
        }
        let lanes: Built<Vec<Term>> =
            (0..self.ty(node).lanes()).map(|index| Ok(self.lane(node, index)?.bits)).collect();
        let number = self.string(&lanes?);
        self.progress[node].whole = Some(number);
        Ok(number)
    }

    pub fn string(&mut self, lanes: &[Term]) -> Number {
        match lanes {
            [only] => self.lowering.unsigned(*only),
            _ => self.lowering.string(lanes),
        }
    }

    /// The conditions that the compares using `node` take.
    fn conditions_of(&self, node: NodeId) -> &'static [Cond] {
        let mut compares = self.rule.nodes.values().iter().filter_map(|user| user.kind.as_op());
        let compare = compares.find(|compare| compare.cond == Some(node));
        compare.map_or(&Cond::INTEGER, |compare| self.program.operation(compare.op).conditions())
    }

    fn is_among(&mut self, bits: Term, conditions: &[Cond]) -> Term {
        let width = self.terms().width(bits);
        conditions.iter().fold(self.never, |so_far, cond| {
            let cond = self.terms().constant(width, cond.to_bits());
            let is_this = self.terms().eq(bits, cond);
            self.terms().or(so_far, is_this)
        })
    }

    fn any_condition(&mut self, node: NodeId) -> Term {
        let (conditions, width) = (self.conditions_of(node), self.ty(node).width());
        let bits = self.unknown(width, Role::Condition(conditions), node, 0);
        let is_valid = self.is_among(bits, conditions);
        self.assume(is_valid);
        bits
    }

    fn computed_condition(&mut self, node: NodeId, expr: &Expr) -> Built<Term> {
        let (number, width) = (self.compute(expr)?, self.ty(node).width());
        let bits = self.lowering.bits(number, 0, width)?;
        let is_small = self.lowering.within(number, 0.into(), u8::MAX.into())?;
        let is_listed = self.is_among(bits, self.conditions_of(node));
        let is_valid = self.terms().and(is_small, is_listed);
        let is_invalid = self.terms().not(is_valid);
        let value = self.lowering.bits(number, 0, 64)?;
        self.fail(is_invalid, |_| {
            let shown = Shown::new("condition", value, super::Notation::Signed);
            Fault::new("it computes a condition that the compare does not take").at(node).show(shown)
        });
        Ok(bits)
    }

    /// A condition may come from one compare and go to another, which must take it too.
    pub fn check_condition(&mut self, node: NodeId, written: &OpNode) -> Built<()> {
        let operation = self.program.operation(written.op);
        let is_foreign =
            |cond: &NodeId| !self.rule.is_left(node) && self.conditions_of(*cond) != operation.conditions();
        let Some(cond) = written.cond.filter(is_foreign) else { return Ok(()) };
        let bits = self.lane(cond, 0)?.bits;
        let is_taken = self.is_among(bits, operation.conditions());
        let is_refused = self.terms().not(is_taken);
        self.fail(is_refused, |_| {
            Fault::new(format!("`{}` does not take this condition", operation.name)).at(node)
        });
        Ok(())
    }

    /// Lowers any expression. `input` is asked once for each thing that it reads, mode parameters aside.
    pub fn lower(
        &mut self,
        expr: &Expr,
        input: impl FnMut(&mut Self, Input) -> Built<Number>,
    ) -> Built<Lowered> {
        self.lower_for(None, expr, input)
    }

    /// Likewise, where `chooser` picks each NaN.
    pub fn lower_for(
        &mut self,
        chooser: Option<u32>,
        expr: &Expr,
        mut input: impl FnMut(&mut Self, Input) -> Built<Number>,
    ) -> Built<Lowered> {
        let mut known = Vec::new();
        for asked in expr.inputs() {
            let number = match asked {
                Input::Parameter(id) => self
                    .lowering
                    .constant(self.program.subtargets.parameters[ParameterId(id)].values[self.mode]),
                _ => input(self, asked)?,
            };
            known.push((asked, number));
        }
        self.lowering.lower_for(chooser, expr, self.address_width, |_, asked| {
            known.iter().find(|(input, _)| *input == asked).expect("the expression listed its inputs").1
        })
    }

    /// Whether a lowered condition has a value, and that value is true.
    pub fn holds(&mut self, lowered: &Lowered) -> Built<Term> {
        let value = self.lowering.bits(number_of(&lowered.value)?, 0, 1)?;
        Ok(self.terms().and(lowered.defined, value))
    }

    /// The value of one of the rule's own expressions. Where it has none, the rule does not fire.
    pub fn compute(&mut self, expr: &Expr) -> Built<Number> {
        let lowered = self.lower(expr, |this, input| match input {
            Input::Width(node) => Ok(this.lowering.constant(this.ty(NodeId(node)).width())),
            Input::Lanes(node) => Ok(this.lowering.constant(this.ty(NodeId(node)).lanes())),
            _ => {
                let term = this.read(input)?;
                Ok(this.lowering.unsigned(term))
            }
        })?;
        self.assume(lowered.defined);
        number_of(&lowered.value)
    }

    pub fn compute_condition(&mut self, expr: &Expr) -> Built<Term> {
        let number = self.compute(expr)?;
        self.lowering.bits(number, 0, 1)
    }

    /// A constant's value or a fact, the same each time that it is read.
    pub fn read(&mut self, input: Input) -> Built<Term> {
        if let Some((_, term)) = self.readings.iter().find(|(read, _)| *read == input) {
            return Ok(*term);
        }
        let term = match input {
            Input::Fact(fact, node) => self.fact(fact, NodeId(node))?,
            Input::Value(node) => self.lane(NodeId(node), 0)?.bits,
            _ => unreachable!("types and modes are known"),
        };
        self.readings.push((input, term));
        Ok(term)
    }

    /// The bits of the result that the rule must get right, if it asks.
    pub fn demanded(&self) -> Option<Term> {
        let demanded = Input::Fact(Fact::Demanded, self.rule.root.0);
        self.readings.iter().find(|(read, _)| *read == demanded).map(|(_, term)| *term)
    }
}

pub fn number_of(value: &Value) -> Built<Number> {
    match value {
        Value::Number(number) => Ok(*number),
        Value::Tuple(_) => Err(Unsupported("a meaning gives a tuple where one value is needed".to_owned())),
    }
}

/// The words for a [`Failure`].
pub struct Fault {
    text: String,
    help: Option<&'static str>,
    node: Option<NodeId>,
    shown: Vec<Shown>,
}

impl Fault {
    pub fn new(text: impl Into<String>) -> Fault {
        Fault { text: text.into(), help: None, node: None, shown: Vec::new() }
    }

    pub fn at(self, node: NodeId) -> Fault {
        Fault { node: Some(node), ..self }
    }

    pub fn help(self, help: &'static str) -> Fault {
        Fault { help: Some(help), ..self }
    }

    pub fn advice(self, help: Option<&'static str>) -> Fault {
        Fault { help, ..self }
    }

    pub fn show(mut self, shown: Shown) -> Fault {
        self.shown.push(shown);
        self
    }
}
