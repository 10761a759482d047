//! The ways in which a target's rules can compile each shape, for [`patsel_core::plan`].

use patsel_core::plan::{self, Choice, LegalizeAction, Shape};
use patsel_core::{Cond, FeatureSet, Op, Type};
use patsel_meaning::{Expr, Input};
use rustc_hash::FxHashMap;

use crate::model::{
    Condition, Instance, ModeId, ModeSet, NodeId, NodeKind, Program, Rule, RuleId, RuleKind, Slot, TypeKind,
};

/// A table that is the same for all of a target's subtargets.
#[derive(Debug, Default)]
pub struct Coverage {
    pub shapes: Vec<Shape>,
    /// Rules come in the order in which they are tried.
    pub alternatives: Vec<Alternative>,
    index: FxHashMap<Shape, u32>,
}

#[derive(Debug)]
pub struct Alternative {
    /// A place in [`Coverage::shapes`], as each of `needs` is.
    pub shape: u32,
    pub action: LegalizeAction<RuleId>,
    pub condition: Condition,
    pub modes: ModeSet,
    pub cost: u32,
    pub needs: Vec<u32>,
    /// Whether it takes only some operations of its shape. If so, it is no part of a plan.
    pub is_partial: bool,
}

impl Coverage {
    pub fn of(program: &Program) -> Coverage {
        let mut coverage = Coverage::default();
        let vectors: Vec<_> =
            program.subtargets.modes.ids().map(|mode| (mode, vector_types(program, mode))).collect();
        for (id, rule) in program.rules_of(RuleKind::Pat) {
            for instance in &rule.instances {
                coverage.add_rule(program, rule, instance, None, LegalizeAction::Select(id));
            }
        }
        for (id, rule) in program.rules_of(RuleKind::Lower) {
            for (number, instance) in (0..).zip(&rule.instances) {
                let action = LegalizeAction::Lower { rule: id, instance: number };
                coverage.add_rule(program, rule, instance, None, action);
                for (mode, vectors) in vectors.iter().filter(|(mode, _)| instance.modes.contains(*mode)) {
                    for lanes in lane_counts(rule, instance, vectors) {
                        coverage.add_rule(program, rule, instance, Some((lanes, *mode)), action);
                    }
                }
            }
        }
        for claim in program.target.iter().flat_map(|target| &target.claims) {
            for &(shape, _) in &claim.shapes {
                coverage.intern(shape);
            }
        }
        for shape in 0..coverage.shapes.len() as u32 {
            coverage.add_built_in(program, shape);
            coverage.add_halves(program, shape);
        }
        coverage
    }

    pub fn index_of(&self, shape: Shape) -> Option<u32> {
        self.index.get(&shape).copied()
    }

    /// The choice for each shape on one subtarget; its `alternative` is a place in [`Coverage::alternatives`].
    pub fn plan(&self, program: &Program, features: FeatureSet) -> Vec<Option<Choice>> {
        let mode = program.subtargets.mode_of(features);
        let is_usable = |alternative: &Alternative| {
            !alternative.is_partial
                && mode.is_some_and(|mode| alternative.modes.contains(mode))
                && alternative.condition.holds(features)
        };
        let (places, usable): (Vec<u32>, Vec<plan::Alternative>) = (0..)
            .zip(&self.alternatives)
            .filter(|(_, alternative)| is_usable(alternative))
            .map(|(place, alternative)| {
                (
                    place,
                    plan::Alternative {
                        shape: alternative.shape,
                        cost: alternative.cost,
                        needs: &alternative.needs,
                    },
                )
            })
            .unzip();
        let choices = plan::cheapest(self.shapes.len(), &usable).into_iter();
        choices
            .map(|choice| {
                choice.map(|choice| Choice { alternative: places[choice.alternative as usize], ..choice })
            })
            .collect()
    }

    fn intern(&mut self, shape: Shape) -> u32 {
        *self.index.entry(shape).or_insert_with(|| {
            self.shapes.push(shape);
            self.shapes.len() as u32 - 1
        })
    }

    fn add_rule(
        &mut self,
        program: &Program,
        rule: &Rule,
        instance: &Instance,
        vector: Option<(u32, ModeId)>,
        action: LegalizeAction<RuleId>,
    ) {
        let (lanes, modes) =
            vector.map_or((None, instance.modes), |(lanes, mode)| (Some(lanes), ModeSet::single(mode)));
        let shapes = Shapes { program, rule, instance, lanes };
        let mut roots = shapes.of(rule.root, None);
        // The matcher also takes a compare with its operands exchanged.
        if let [root] = roots[..]
            && root.cond.swapped() != root.cond
        {
            roots.push(Shape { cond: root.cond.swapped(), ..root });
        }
        for root in roots {
            let verdicts = rule.guards.iter().map(|guard| decided_by_condition(rule, guard, root.cond));
            if verdicts.clone().any(|verdict| verdict == Some(false)) {
                continue;
            }
            let is_partial = !matches_whole_shape(rule)
                || has_type_beyond_shape(program, rule)
                || verdicts.clone().any(|verdict| verdict.is_none());
            let (cost, needs) = if rule.kind == RuleKind::Pat {
                (rule.cost, Vec::new())
            } else {
                let built = rule.right().filter(|(_, node)| matches!(node.kind, NodeKind::Op(_)));
                let needs = built.flat_map(|(id, _)| shapes.of(id, Some(root.cond)));
                (0, needs.map(|shape| self.intern(shape)).collect())
            };
            let shape = self.intern(root);
            let condition = rule.condition.clone();
            self.alternatives.push(Alternative { shape, action, condition, modes, cost, needs, is_partial });
        }
    }

    fn add_halves(&mut self, program: &Program, shape: u32) {
        let whole = self.shapes[shape as usize];
        let is_divisible = matches!(whole.op, Op::LOAD | Op::STORE | Op::SELECT_WHOLE)
            || program.operations.get(whole.op).is_some_and(|operation| operation.is_lane_wise);
        let halve = |ty: Type| if ty.is_vector() { ty.half() } else { Some(ty) };
        let half = halve(whole.result).zip(halve(whole.operand));
        let half = half.and_then(|(result, operand)| self.index_of(Shape { result, operand, ..whole }));
        if let Some(half) = half.filter(|&half| is_divisible && half != shape) {
            let modes = ModeSet(program.subtargets.modes.ids().map(|mode| ModeSet::single(mode).0).sum());
            let (action, condition, needs) = (LegalizeAction::Halves, Condition::always(), vec![half; 2]);
            self.alternatives.push(Alternative {
                shape,
                action,
                condition,
                modes,
                cost: 0,
                needs,
                is_partial: false,
            });
        }
    }

    fn add_built_in(&mut self, program: &Program, shape: u32) {
        let Shape { op, result, operand, .. } = self.shapes[shape as usize];
        let call = program.operations.get(op).and_then(|operation| operation.libcall.as_ref());
        let is_scalar_float = |ty: Type| ty.is_float() && !ty.is_vector();
        let unheld = match op {
            Op::PAIR => Some(result),
            Op::LOW_HALF | Op::HIGH_HALF => Some(operand),
            Op::BITCAST if is_scalar_float(result) && !operand.is_vector() => Some(result),
            Op::BITCAST if is_scalar_float(operand) && !result.is_vector() => Some(operand),
            _ => None,
        };
        for mode in program.subtargets.modes.ids() {
            let (action, condition, cost) = match (call, unheld) {
                (Some(call), _) => (LegalizeAction::Call, call.condition.clone(), call.cost),
                (None, Some(ty)) => {
                    let classes =
                        program.machine.classes.values().iter().filter(|class| class.holds(ty, mode));
                    let held = classes.fold(Condition::never(), |held, class| held.or(&class.condition));
                    (LegalizeAction::Structure, held.negated(&program.subtargets.features), 0)
                }
                (None, None) => return,
            };
            if !condition.is_never() {
                let modes = ModeSet::single(mode);
                self.alternatives.push(Alternative {
                    shape,
                    action,
                    condition,
                    modes,
                    cost,
                    needs: Vec::new(),
                    is_partial: false,
                });
            }
        }
    }
}

/// What a guard says of a compare with this condition, if it reads nothing else.
fn decided_by_condition(rule: &Rule, guard: &Expr, cond: Cond) -> Option<bool> {
    let binding = Input::Value(rule.nodes[rule.root].kind.as_op()?.cond?.0);
    let verdict = guard.evaluate(|input| (input == binding).then(|| cond.to_bits().into()));
    verdict.ok().map(|verdict| verdict != 0)
}

/// Whether the left side, guards aside, matches every operation of its shape.
fn matches_whole_shape(rule: &Rule) -> bool {
    let is_free = |id: &NodeId| matches!(rule.nodes[*id].kind, NodeKind::Value | NodeKind::Block);
    let is_general = match &rule.nodes[rule.root].kind {
        NodeKind::Op(root) => {
            let are_distinct =
                (1..root.operands.len()).all(|at| !root.operands[..at].contains(&root.operands[at]));
            root.flags.is_empty() && !root.one_use && are_distinct && root.operands.iter().all(is_free)
        }
        kind => matches!(kind, NodeKind::Constant | NodeKind::Symbol | NodeKind::FrameSlot),
    };
    is_general && rule.rust_guard.is_none()
}

/// Whether the root has an operand whose type its shape leaves open, as the amount of a shift may be. An instance then
/// takes only some operations of the shape. The bundled IR builds each declared operation at the types of its rules.
fn has_type_beyond_shape(program: &Program, rule: &Rule) -> bool {
    let is_standalone = program.target.as_ref().is_some_and(|target| target.is_standalone);
    let Some(root) = rule.nodes[rule.root].kind.as_op().filter(|_| is_standalone) else { return false };
    let signature = &program.operation(root.op).signature;
    let is_open = |slot: &Slot| match *slot {
        Slot::Variable(variable) => {
            *slot != signature.result
                && *slot != signature.operands[0].1
                && signature.variables[variable] != TypeKind::Pointer
                && root.op.name().is_none()
        }
        _ => false,
    };
    signature.operands.iter().any(|(_, slot)| is_open(slot))
}

/// The vector types that the target's claims speak of in a mode.
fn vector_types(program: &Program, mode: ModeId) -> Vec<Type> {
    let shapes = program.target.iter().flat_map(|target| &target.claims).flat_map(|claim| &claim.shapes);
    let shapes = shapes.filter(|(_, modes)| modes.contains(mode));
    let mut types: Vec<Type> =
        shapes.flat_map(|(shape, _)| [shape.result, shape.operand]).filter(|ty| ty.is_vector()).collect();
    types.sort_unstable();
    types.dedup();
    types
}

/// The lane counts at which the left side of a lane-wise rule has only types among `vectors`.
/// A vector whose half is among them too is left to be halved, so that its masks are never joined.
fn lane_counts(rule: &Rule, instance: &Instance, vectors: &[Type]) -> Vec<u32> {
    if !rule.is_lane_wise {
        return Vec::new();
    }
    let values = rule.left().filter(|(_, node)| !matches!(node.kind, NodeKind::AnyCond | NodeKind::Cond(_)));
    let lanes = values.map(|(id, _)| rule.type_of(id, instance)).filter(|lane| *lane != Type::I1);
    let root = rule.type_of(rule.root, instance);
    let first = lanes.clone().next().unwrap_or(root);
    let counts = vectors.iter().filter(|vector| vector.lane() == first).map(|vector| vector.lanes());
    let is_smallest =
        |ty: Type| vectors.contains(&ty) && ty.half().is_none_or(|half| !vectors.contains(&half));
    counts.filter(|count| lanes.clone().all(|lane| is_smallest(lane.with_lanes(*count)))).collect()
}

struct Shapes<'a> {
    program: &'a Program,
    rule: &'a Rule,
    instance: &'a Instance,
    lanes: Option<u32>,
}

impl Shapes<'_> {
    /// The shapes that a node may have, given the root's condition once that is chosen.
    fn of(&self, id: NodeId, root_cond: Option<Cond>) -> Vec<Shape> {
        let result = self.type_of(id);
        let node = match &self.rule.nodes[id].kind {
            NodeKind::Op(node) => node,
            NodeKind::Symbol => return vec![Shape::leaf(Op::SYMBOL, result)],
            NodeKind::FrameSlot => return vec![Shape::leaf(Op::FRAME_SLOT, result)],
            _ => return vec![Shape::leaf(Op::CONSTANT, result)],
        };
        let operation = self.program.operation(node.op);
        let operand = match operation.signature.operands.first() {
            None | Some((_, Slot::Block)) => Type::VOID,
            Some(_) => self.type_of(node.operands[0]),
        };
        let roots = self.rule.nodes[self.rule.root].kind.as_op().and_then(|root| root.cond);
        let conds = match (node.cond.map(|cond| &self.rule.nodes[cond].kind), root_cond) {
            (None, _) => vec![Cond::FALSE],
            (Some(NodeKind::Cond(cond)), _) => vec![*cond],
            (Some(NodeKind::AnyCond), Some(cond)) if node.cond == roots => vec![cond],
            (Some(_), _) => operation.conditions().to_vec(),
        };
        conds.into_iter().map(|cond| Shape { op: node.op, cond, result, operand }).collect()
    }

    fn type_of(&self, id: NodeId) -> Type {
        let ty = self.rule.type_of(id, self.instance);
        self.lanes.map_or(ty, |lanes| ty.with_lanes(lanes))
    }
}
