//! A draft to a rule: reads its code, finds its instances, and numbers its nodes.

use patsel_core::{Flags, Type};
use patsel_meaning::{Expr, ExprType, Input};
use patsel_tablegen::{Diagnostic, Span, Value};

use super::draft::{Bound, Draft, RULE_SPACE, Use};
use super::numbering::Numbering;
use super::order;
use crate::elaborate::Result;
use crate::elaborate::fields::{Fields, error};
use crate::elaborate::scope::{Place, code_in, code_of};
use crate::elaborate::typing::{Open, Solver};
use crate::elaborate::vocabulary::Entity;
use crate::model::{
    ByMode, Instance, ModeId, ModeSet, NodeId, NodeKind, Operand, OperandKind, Outcome, ParameterId, Rule,
    RuleKind,
};

pub(super) enum Finished {
    Rule(Box<Rule>),
    /// This choice of forms never applies, which is an error only if none does.
    Inapplicable(Diagnostic),
}

impl Draft<'_> {
    pub fn finish(mut self, root: NodeId, replacement: Option<NodeId>) -> Result<Finished> {
        self.read_postponed()?;
        let outcome = replacement.map_or_else(|| self.facts(root), |node| Ok(Outcome::Replace(node)))?;
        if self.condition.is_never() {
            let message =
                "no subtarget has this rule's predicates and the features of its instructions together";
            return Ok(Finished::Inapplicable(error(self.record.span(), message, "")));
        }

        let (variables, left) = self.variables(root);
        let mut solver = self.typing.solver(&variables, left);
        let (width_guards, guards) = self.split_guards();
        let instances = self.instances(&mut solver, &width_guards, &guards, &outcome)?;
        if instances.is_empty() {
            let refused = || error(self.record.span(), "this rule applies at none of its types", "");
            return Ok(Finished::Inapplicable(solver.complaint().unwrap_or_else(refused)));
        }

        let numbering = Numbering::of(&self, root, replacement, &solver, &instances)?;
        let mut rule = Rule {
            name: String::new(),
            form: 0,
            origin: self.cx.origin(self.record),
            kind: self.kind,
            root: numbering.id(root)?,
            outcome: numbering.outcome(outcome)?,
            guards: guards.iter().map(|guard| numbering.expression(guard)).collect::<Result<_>>()?,
            guard_spans: guards.iter().map(|guard| self.span_of_guard(guard)).collect(),
            rust_guard: self.record.method("RustGuard")?,
            trusted: self.record.trusted(),
            is_lane_wise: self.is_lane_wise(&instances, &width_guards, &guards),
            instances,
            condition: self.condition.clone(),
            commuted: Vec::new(),
            cost: 0,
            specificity: self.record.int("AddedComplexity")?.clamp(-1 << 32, 1 << 32),
            group: if self.kind == RuleKind::Combine { self.record.optional_text("Group")? } else { None },
            class: self.moved_class()?,
            examples: self.examples(&numbering)?,
            is_adapted: false,
            read_unit: self.read_unit()?,
            nodes: numbering.into_nodes()?,
        };
        if let Some(reason) = super::dataflow::check(&self.cx.program, &rule)? {
            return Ok(Finished::Inapplicable(reason));
        }
        self.refuse_inner_action(&rule)?;
        super::facts::settle(&mut rule);
        super::uniform::guard(&mut rule, &self.cx.program.machine);
        order::measure(&mut rule, &self.cx.program.machine);
        Ok(Finished::Rule(Box::new(rule)))
    }

    fn read_unit(&self) -> Result<u32> {
        if !self.record.is_a("ReadsAlignedUnits") || !self.cx.sources.has_built_in("overread.pat") {
            return Ok(1);
        }
        let bytes = self.record.int_in("ReadUnit", 1..=256)?;
        let refusal = || error(self.record.span_of("ReadUnit"), "a unit must be a power of two", "");
        bytes.is_power_of_two().then_some(bytes).ok_or_else(refusal)
    }

    /// A proof has the right side do all that the left does, but only the root is ever taken away.
    fn refuse_inner_action(&self, rule: &Rule) -> Result<()> {
        let inner = rule.left().filter(|(id, _)| *id != rule.root);
        let mut operations =
            inner.filter_map(|(_, node)| Some((node.span, self.cx.program.operation(node.kind.as_op()?.op))));
        operations.find(|(_, operation)| operation.acts()).map_or(Ok(()), |(span, operation)| {
            let message =
                format!("`{}` stores or jumps, so it can be matched only as the root", operation.name);
            Err(error(span, message, ""))
        })
    }

    fn read_postponed(&mut self) -> Result<()> {
        for (purpose, code) in std::mem::take(&mut self.postponed) {
            let wanted = if let Use::Node(_) = purpose { ExprType::Int } else { ExprType::Bool };
            let expr = self.rule_expression(&code, wanted)?;
            match purpose {
                Use::Guard => self.guards.push((expr, code.span)),
                Use::Node(node) | Use::Flag(node, _) => match (&mut self.nodes[node].kind, purpose) {
                    (NodeKind::Op(operation), Use::Flag(_, at)) => operation.flags_if[at].1 = expr,
                    (
                        NodeKind::Computed(slot) | NodeKind::ComputedCond(slot) | NodeKind::Immediate(slot),
                        _,
                    ) => {
                        *slot = expr;
                    }
                    _ => unreachable!("code is postponed only for nodes that hold it"),
                },
            }
        }
        Ok(())
    }

    fn rule_expression(&self, code: &patsel_meaning::Code<Place>, wanted: ExprType) -> Result<Expr> {
        let expr = self.cx.computable(code, self, wanted)?;
        for input in expr.inputs() {
            let Input::Fact(fact, binding) = input else { continue };
            if fact == patsel_meaning::Fact::IsPoison {
                return Err(error(code.span, "only a meaning may ask whether a value is poison", ""));
            }
            if !self.is_left(NodeId(binding)) {
                return Err(error(
                    code.span,
                    format!("`{fact}` is known only of what the left side matched"),
                    "",
                ));
            }
        }
        Ok(expr)
    }

    /// What a transfer function states.
    fn facts(&self, root: NodeId) -> Result<Outcome> {
        let number = |field| {
            self.rule_expression(&code_in(self.record, field, RULE_SPACE, self.record)?, ExprType::Int)
        };
        match self.kind {
            RuleKind::KnownBits => {
                return Ok(Outcome::KnownBits { zeros: number("Zeros")?, ones: number("Ones")? });
            }
            RuleKind::SignBits => return Ok(Outcome::SignBits(number("Count")?)),
            _ => {}
        }
        let is_operand =
            |node: &NodeId| self.nodes[root].kind.operands().iter().any(|of| self.resolve(*of) == *node);
        let mut masks = Vec::new();
        for demand in &self.record.dag("Demands")?.args {
            let node = self.node_named(demand.name.as_deref()).filter(is_operand);
            let node =
                node.ok_or_else(|| error(demand.span, "expected `[{ mask }]:$operand`, of the root", ""))?;
            let code = code_of(&demand.value, demand.span, Some(RULE_SPACE), self.record.id());
            masks.push(match (code, demand.value.as_int()) {
                (Some(code), _) => (node, self.rule_expression(&code, ExprType::Int)?),
                (_, Some(mask)) => (node, Expr::int(mask)),
                _ => return Err(self.misplaced(&demand.value, demand.span, "a mask")),
            });
        }
        let flag = |entity: &Entity| if let Entity::Flag(flag) = entity { Some(*flag) } else { None };
        let keeps = self.cx.entities_in(self.record, "Keeps", "flags", flag)?;
        Ok(Outcome::DemandedBits {
            masks,
            keeps: keeps.into_iter().fold(Flags::NONE, |all, flag| all | flag),
        })
    }

    fn node_named(&self, name: Option<&str>) -> Option<NodeId> {
        if let Bound::Node(node) = self.bound(RULE_SPACE, name?)? { Some(node) } else { None }
    }

    fn examples(&self, numbering: &Numbering) -> Result<Vec<Vec<(NodeId, i64)>>> {
        let input = |argument: &patsel_tablegen::Argument| {
            let is_leaf = |node: &NodeId| self.is_left(*node) && self.nodes[*node].kind.operands().is_empty();
            let number = match self.cx.entity(&argument.value) {
                Some(Entity::Cond(cond)) => Some(cond.to_bits().into()),
                _ => argument.value.as_int(),
            };
            match self.node_named(argument.name.as_deref()).filter(is_leaf).zip(number) {
                Some((node, number)) => Ok((numbering.id(node)?, number)),
                None => Err(error(argument.span, "expected `number:$name`, for a leaf of the left side", "")),
            }
        };
        let examples = self.record.list("Examples", "dags", Value::as_dag)?;
        examples.iter().map(|example| example.args.iter().map(input).collect()).collect()
    }

    /// Every type variable, the root's first, and how many belong to the left side.
    fn variables(&self, root: NodeId) -> (Vec<crate::elaborate::typing::Variable>, usize) {
        let nodes = self.nodes.values().iter().map(|node| node.ty);
        (
            [self.ty(root)].into_iter().chain(nodes).chain(self.halves.iter().copied()).collect(),
            self.left_len + 1,
        )
    }

    /// The guards that the types decide, and the others.
    fn split_guards(&self) -> (Vec<Expr>, Vec<Expr>) {
        let mut guards: Vec<Expr> = Vec::new();
        for guard in self.guards.iter().flat_map(|(guard, _)| guard.conjuncts()) {
            if guard.as_bool() != Some(true) && !guards.contains(&guard) {
                guards.push(guard);
            }
        }
        let is_static =
            |input: &Input| matches!(input, Input::Width(_) | Input::Lanes(_) | Input::Parameter(_));
        guards.into_iter().partition(|guard| guard.inputs().iter().all(is_static))
    }

    fn span_of_guard(&self, guard: &Expr) -> Span {
        let written = self.guards.iter().find(|(whole, _)| whole.conjuncts().contains(guard));
        written.map_or(self.record.span(), |(_, span)| *span)
    }

    fn instances(
        &self,
        solver: &mut Solver,
        width_guards: &[Expr],
        guards: &[Expr],
        outcome: &Outcome,
    ) -> Result<Vec<Instance>> {
        let subtargets = &self.cx.program.subtargets;
        let listed = self.cx.types_in(self.record, "Types")?;
        let may_share = subtargets.modes.len() > 1 && !self.depends_on_mode(guards, outcome);
        let mut instances: Vec<Instance> = Vec::new();
        for (mode, _) in
            subtargets.modes.iter().filter(|(_, mode)| !mode.condition.and(&self.condition).is_never())
        {
            let types: Vec<Type> = listed.iter().map(|ty| ty[mode]).collect();
            let open = if self.kind == RuleKind::Widen && types.is_empty() {
                Open::OddWidths
            } else {
                Open::Listed(&types)
            };
            let mut choices = solver.solve(open, mode, self.record.span())?;
            choices
                .retain(|choice| width_guards.iter().all(|guard| self.holds_at(guard, choice, solver, mode)));
            self.refuse_ambiguity(&choices, solver)?;

            // Modes mostly find the same choices in the same order, so the search starts after the last match.
            let (earlier, mut next) = (if may_share { instances.len() } else { 0 }, 0);
            let is_same = |instance: &Instance, choice: &[Type]| {
                instance.types.values() == choice && self.lie_alike(choice, instance.modes.first(), mode)
            };
            for choice in choices {
                match (next..earlier).chain(0..next).find(|at| is_same(&instances[*at], &choice)) {
                    Some(at) => {
                        instances[at].modes.0 |= ModeSet::single(mode).0;
                        next = at + 1;
                    }
                    None => instances.push(Instance { modes: ModeSet::single(mode), types: choice.into() }),
                }
            }
        }
        Ok(instances)
    }

    fn holds_at(&self, guard: &Expr, choice: &[Type], solver: &Solver, mode: ModeId) -> bool {
        let ty = |binding| choice[solver.place(self.ty(NodeId(binding)))];
        let verdict = guard.evaluate(|input| match input {
            Input::Width(binding) => Some(ty(binding).width().into()),
            Input::Lanes(binding) => Some(ty(binding).lanes().into()),
            Input::Parameter(id) => {
                Some(self.cx.program.subtargets.parameters[ParameterId(id)].values[mode].into())
            }
            _ => None,
        });
        verdict.is_ok_and(|verdict| verdict != 0)
    }

    /// Only a `Lower` rule may leave a choice on its right side: the planner makes it.
    fn refuse_ambiguity(&self, choices: &[Vec<Type>], solver: &Solver) -> Result<()> {
        let left = solver.left_count();
        let twins = choices
            .windows(2)
            .find(|pair| self.kind != RuleKind::Lower && pair[0][..left] == pair[1][..left]);
        let Some([first, second]) = twins else { return Ok(()) };
        let differing = self.nodes.values().iter().rev().find_map(|node| {
            let place = solver.place(node.ty);
            (first[place] != second[place]).then(|| (node.span, first[place], second[place]))
        });
        let (span, first, second): (Span, _, _) =
            differing.unwrap_or((self.record.span(), first[0], second[0]));
        Err(error(
            span,
            "the left side does not decide this type",
            format!("it could be {first} or {second}"),
        )
        .help(format!("write it, as in `({first} ...)`")))
    }

    fn expressions<'e>(&'e self, guards: &'e [Expr]) -> impl Iterator<Item = &'e Expr> {
        guards.iter().chain(self.nodes.values().iter().flat_map(|node| node.kind.expressions()))
    }

    /// Whether equal types may mean different things in different modes.
    fn depends_on_mode(&self, guards: &[Expr], outcome: &Outcome) -> bool {
        let program = &self.cx.program;
        let machine = &program.machine;
        let reads_mode = |expr: &Expr| expr.inputs().iter().any(|input| matches!(input, Input::Parameter(_)));
        let class_varies = |class| varies(&machine.classes[class].types);
        let operand_varies = |operand: &Operand| match operand.kind {
            OperandKind::Register(class) => class_varies(class),
            OperandKind::Immediate(id) => machine.immediates[id].valid.iter().any(reads_mode),
            _ => false,
        };
        // An address is cut to a pointer's width, whatever its type.
        let pointer_varies = program.target.as_ref().is_some_and(|target| varies(&target.pointer));
        let meaning_varies = |meaning: &Expr| {
            reads_mode(meaning) || pointer_varies && (meaning.loads() || meaning.stores() || meaning.jumps())
        };
        let node_varies = |kind: &NodeKind| match kind {
            NodeKind::Op(node) => program.operation(node.op).expressions().any(meaning_varies),
            NodeKind::Instruction { instruction, .. } => {
                let instruction = &machine.instructions[*instruction];
                instruction
                    .semantics
                    .iter()
                    .chain(&instruction.traps)
                    .chain(&instruction.faults)
                    .any(meaning_varies)
                    || instruction.operands.iter().any(operand_varies)
            }
            NodeKind::Relocated { relocation, .. } => {
                let relocation = &machine.relocations[*relocation];
                reads_mode(&relocation.value) || reads_mode(&relocation.assumes)
            }
            _ => false,
        };
        let mut classes =
            self.nodes.values().iter().filter_map(|node| node.class).chain(self.moved_class().ok().flatten());
        self.expressions(guards).chain(outcome.expressions()).any(reads_mode)
            || self.nodes.values().iter().any(|node| node_varies(&node.kind))
            || classes.any(class_varies)
    }

    /// Whether values of these types lie in registers in the same way in both modes.
    fn lie_alike(&self, types: &[Type], first: ModeId, second: ModeId) -> bool {
        let program = &self.cx.program;
        let layout = |ty: Type, mode: ModeId| {
            let homes = program.homes(ty, mode, &self.condition).into_iter();
            let layout = |home| {
                let class = &program.machine.classes[home];
                (home, class.full_type(mode), class.extension(ty, mode))
            };
            homes.map(layout).collect::<Vec<_>>()
        };
        let mut distinct = types.iter().enumerate().filter(|(at, ty)| !types[..*at].contains(ty));
        !self.kind.emits_instructions() || distinct.all(|(_, &ty)| layout(ty, first) == layout(ty, second))
    }

    fn is_lane_wise(&self, instances: &[Instance], width_guards: &[Expr], guards: &[Expr]) -> bool {
        let counts_lanes = |expr: &Expr| expr.inputs().iter().any(|input| matches!(input, Input::Lanes(_)));
        let works_on_lanes = |kind: &NodeKind| match kind {
            NodeKind::Op(node) => self.cx.program.operation(node.op).is_lane_wise,
            kind => !matches!(kind, NodeKind::Symbol | NodeKind::FrameSlot | NodeKind::Block),
        };
        self.kind != RuleKind::Widen
            && !self.kind.emits_instructions()
            && self.nodes.values().iter().all(|node| works_on_lanes(&node.kind))
            && !self.expressions(guards).chain(width_guards).any(counts_lanes)
            && !instances.iter().flat_map(|instance| instance.types.values()).any(|ty| ty.is_vector())
    }
}

fn varies<T: PartialEq>(values: &ByMode<T>) -> bool {
    values.values().windows(2).any(|pair| pair[0] != pair[1])
}
