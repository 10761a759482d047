//! Tries one rule on one value, and builds its right side.

use patsel_core::{Cond, Flags, Type};
use patsel_meaning::{Expr, Fact, Failure, I256, Input};
use patsel_tablegen::Span;

use super::graph::{Bound, Build, Context, NewOperation};
use super::mismatch::{Cause, Mismatch, furthest};
use super::pattern::{Bindings, bindings};
use crate::model::{Id, Instance, NodeId, NodeKind, Outcome, ParameterId, Program, Rule};

/// A rule that applies, unless it has a `RustGuard`, which is the caller's to ask.
pub struct Match<'a, V> {
    pub rule: &'a Rule,
    program: &'a Program,
    instance: &'a Instance,
    /// By node of the left side.
    bound: Vec<Option<Bound<V>>>,
    /// The root's type if the rule is lane-wise, which gives every type its number of lanes.
    shape: Type,
    /// By node of the right side, in order.
    computed: Vec<Computed>,
}

/// What is worked out for a node of the right side before anything is built.
#[derive(Clone, Copy)]
enum Computed {
    Number(I256),
    Cond(Cond),
    Flags(Flags),
    Nothing,
}

type Tested<T, V> = Result<T, (Span, Cause<V>)>;

/// Runs all the tests of `rule` on `root`.
pub fn attempt<'a, C: Context>(
    program: &'a Program,
    rule: &'a Rule,
    cx: &mut C,
    root: C::Value,
) -> Result<Match<'a, C::Value>, Mismatch<C::Value>> {
    let attempts = bindings(rule, cx, root)?.into_iter().map(|Bindings { bound, mut progress, .. }| {
        let mut found = Match::assumed(program, rule, &rule.instances[0], bound);
        if rule.is_lane_wise {
            found.shape = cx.ty(root);
        }
        match found.test(cx, &mut progress) {
            Ok(()) => Ok(found),
            Err((span, cause)) => Err(Mismatch { progress, span, cause, bound: found.bound }),
        }
    });
    furthest(attempts).expect("a pattern that matches has bindings")
}

impl<'a, V: Copy + Eq> Match<'a, V> {
    /// Nothing has been tested, and so nothing can be built.
    pub(crate) fn assumed(
        program: &'a Program,
        rule: &'a Rule,
        instance: &'a Instance,
        bound: Vec<Option<Bound<V>>>,
    ) -> Self {
        Match { rule, program, instance, bound, shape: Type::VOID, computed: Vec::new() }
    }

    fn test(&mut self, cx: &mut impl Context<Value = V>, progress: &mut usize) -> Tested<(), V> {
        let rule = self.rule;
        self.instance = self.find_instance(cx, progress)?;
        if !rule.condition.holds(cx.features()) {
            return Err((rule.origin.span, Cause::Features));
        }
        self.test_guards(cx, progress)?;
        self.test_moves(cx)?;
        for (id, _) in rule.right() {
            let computed = self.compute(cx, id)?;
            self.computed.push(computed);
        }
        rule.outcome.expressions().into_iter().try_for_each(|stated| {
            self.evaluate_at(cx, stated, rule.origin.span)?;
            Ok(())
        })
    }

    /// Narrows the instances from the root down, so that the blame falls on the first type that fits none.
    fn find_instance(&self, cx: &impl Context<Value = V>, progress: &mut usize) -> Tested<&'a Instance, V> {
        let rule = self.rule;
        let mut instances: Vec<&Instance> =
            rule.instances.iter().filter(|instance| instance.modes.contains(cx.mode())).collect();
        if instances.is_empty() {
            return Err((rule.origin.span, Cause::Mode));
        }
        for (id, node) in rule.left().rev() {
            let Some(value) = self.value(id) else { continue };
            let fits =
                |instance: &&Instance| self.shape.with_lane(rule.type_of(id, instance)) == cx.ty(value);
            if !instances.iter().any(fits) {
                let taken = instances.iter().map(|instance| rule.type_of(id, instance));
                return Err((node.span, Cause::Type(value, taken.collect())));
            }
            instances.retain(fits);
            *progress += 1;
        }
        Ok(instances[0])
    }

    pub(crate) fn test_guards(
        &self,
        cx: &mut impl Context<Value = V>,
        progress: &mut usize,
    ) -> Tested<(), V> {
        for (place, guard) in self.rule.guards.iter().enumerate() {
            let span = self.rule.guard_spans.get(place).copied().unwrap_or(self.rule.origin.span);
            if let (I256::ZERO, inputs) = self.evaluate_at(cx, guard, span)? {
                return Err((span, Cause::Guard(inputs)));
            }
            *progress += 1;
        }
        Ok(())
    }

    /// A selector asks this of all that it folds, through [`Graph::may_fold`](super::Graph::may_fold).
    fn test_moves(&self, cx: &mut impl Context<Value = V>) -> Tested<(), V> {
        let rule = self.rule;
        for node in rule.moved_accesses(self.program).into_iter().filter(|_| !rule.kind.emits_instructions())
        {
            if let Some((load, root)) = self.value(node).zip(self.value(rule.root))
                && !cx.may_move(load, root)
            {
                return Err((rule.nodes[node].span, Cause::Unfoldable(load)));
            }
        }
        Ok(())
    }

    fn compute(&self, cx: &mut impl Context<Value = V>, id: NodeId) -> Tested<Computed, V> {
        let node = &self.rule.nodes[id];
        let mut evaluate = |expr| self.evaluate_at(cx, expr, node.span);
        let cut = |bits: u128| Computed::Number((bits & self.type_of(id).mask()).into());
        Ok(match &node.kind {
            NodeKind::Literal(number) => cut(*number as u128),
            NodeKind::Computed(expr) | NodeKind::Immediate(expr) => cut(evaluate(expr)?.0.as_u128()),
            NodeKind::Cond(cond) => Computed::Cond(*cond),
            NodeKind::ComputedCond(expr) => {
                let (number, inputs) = evaluate(expr)?;
                let compares = self.rule.right().filter_map(|(_, node)| node.kind.as_op());
                let mut taken = compares
                    .filter(|compare| compare.cond == Some(id))
                    .flat_map(|compare| self.program.operation(compare.op).conditions());
                let cond = taken.find(|cond| I256::from(cond.to_bits()) == number);
                Computed::Cond(*cond.ok_or((node.span, Cause::NoValue(inputs)))?)
            }
            NodeKind::Op(written) => {
                let mut flags = written.flags;
                for (flag, test) in &written.flags_if {
                    if evaluate(test)?.0 != 0 {
                        flags |= *flag;
                    }
                }
                Computed::Flags(flags)
            }
            _ => Computed::Nothing,
        })
    }

    /// The value of one of the rule's expressions. They all have one, or the rule would not have matched.
    pub fn evaluate(&self, cx: &mut impl Context<Value = V>, expr: &Expr) -> Option<I256> {
        expr.evaluate(|input| self.input(cx, input)).ok()
    }

    /// The value, and the inputs that were read for it.
    fn evaluate_at(
        &self,
        cx: &mut impl Context<Value = V>,
        expr: &Expr,
        span: Span,
    ) -> Tested<(I256, Vec<(Input, I256)>), V> {
        let mut read = Vec::new();
        let value = expr.evaluate(|input| self.input(cx, input).inspect(|value| read.push((input, *value))));
        match value {
            Ok(value) => Ok((value, read)),
            Err(Failure::NoValue) => Err((span, Cause::NoValue(read))),
            Err(Failure::Unknown) => Err((span, Cause::Undecided)),
        }
    }

    fn input(&self, cx: &mut impl Context<Value = V>, input: Input) -> Option<I256> {
        // A lane-wise rule was checked on one lane.
        let ty = |node| self.rule.type_of(NodeId(node), self.instance);
        Some(match input {
            Input::Parameter(id) => {
                self.program.subtargets.parameters[ParameterId(id)].values[cx.mode()].into()
            }
            Input::Width(node) => ty(node).width().into(),
            Input::Lanes(node) => ty(node).lanes().into(),
            Input::Value(node) => match (self.cond(NodeId(node)), self.computed(NodeId(node))) {
                (Some(cond), _) => cond.to_bits().into(),
                (_, Computed::Number(number)) => number,
                _ => cx.constant(self.value(NodeId(node))?)?.into(),
            },
            Input::Fact(Fact::Has(flags), node) => cx.flags(self.value(NodeId(node))?).contains(flags).into(),
            Input::Fact(fact, node) => cx.fact(fact, self.value(NodeId(node))?)?.into(),
        })
    }

    /// What a node of the left side matched.
    pub fn value(&self, node: NodeId) -> Option<V> {
        (*self.bound.get(node.index())?)?.value()
    }

    fn cond(&self, node: NodeId) -> Option<Cond> {
        match self.computed(node) {
            Computed::Cond(cond) => Some(cond),
            _ => (*self.bound.get(node.index())?)?.cond(),
        }
    }

    fn computed(&self, node: NodeId) -> Computed {
        let place = node.index().checked_sub(self.bound.len());
        place.and_then(|place| self.computed.get(place).copied()).unwrap_or(Computed::Nothing)
    }

    fn type_of(&self, node: NodeId) -> Type {
        let ty = self.rule.type_of(node, self.instance);
        if ty == Type::VOID { ty } else { self.shape.with_lane(ty) }
    }

    /// Builds what replaces the root. `None` if that is not IR, or the graph cannot hold it.
    pub fn replacement(&self, graph: &mut impl Build<Value = V>) -> Option<V> {
        let Outcome::Replace(result) = self.rule.outcome else { return None };
        self.build(graph, result)
    }

    /// Builds the right side's IR, as far as `last`.
    pub fn build(&self, graph: &mut impl Build<Value = V>, last: NodeId) -> Option<V> {
        let mut built: Vec<Option<V>> = self.bound.iter().map(|bound| (*bound)?.value()).collect();
        for (id, _) in self.rule.right().take_while(|(id, _)| *id <= last) {
            built.push(self.build_node(graph, id, &built));
        }
        built[last.index()]
    }

    fn build_node(&self, graph: &mut impl Build<Value = V>, id: NodeId, built: &[Option<V>]) -> Option<V> {
        match (&self.rule.nodes[id].kind, self.computed(id)) {
            (NodeKind::Literal(_) | NodeKind::Computed(_), Computed::Number(bits)) => {
                Some(graph.build_constant(bits.as_u128(), self.type_of(id)))
            }
            (NodeKind::Op(written), Computed::Flags(flags)) => {
                let values =
                    written.operands.iter().filter(|id| self.rule.nodes[**id].kind != NodeKind::Block);
                let operands = values.map(|id| built[id.index()]).collect::<Option<_>>()?;
                let cond = written.cond.and_then(|id| self.cond(id));
                let accesses = self.rule.accesses(self.program);
                let is_access = accesses.clone().any(|access| access == id);
                let matched_access =
                    accesses.filter_map(|access| self.value(access)).last().filter(|_| is_access);
                graph.build(NewOperation {
                    op: written.op,
                    cond,
                    operands,
                    flags,
                    ty: self.type_of(id),
                    matched_access,
                })
            }
            (NodeKind::Sequence(steps), _) => built[steps.last()?.index()],
            _ => None,
        }
    }
}
