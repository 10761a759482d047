//! Records of class `Peephole`. What one promises is stated here as rules, which are checked and proved like any others:
//! one for the outputs of each instruction that it replaces.

use patsel_core::Type;
use patsel_meaning::Expr;
use patsel_tablegen::{Dag, Record};

use super::fields::{Fields, count, error};
use super::vocabulary::Entity;
use super::{Context, Result};
use crate::model::PeepholeOperand::{OfFirst, OfLast};
use crate::model::{
    Id, Instance, Instruction, InstructionId, ModeSet, Node, NodeId, NodeKind, OperandKind, Peephole,
    PeepholeOperand, Rule, RuleKind, Table, TypeVar,
};

pub(super) fn declare(cx: &mut Context) {
    if !cx.sources.has_built_in("peepholes.pat") {
        return;
    }
    cx.visit_each("Peephole", |cx, record| {
        let sides = Sides::read(cx, record)?;
        let peephole = sides.peephole(cx, record)?;
        let claims = [Some(sides.last), sides.first.filter(|_| sides.keeps_first)];
        for root in claims.into_iter().flatten() {
            let claim = sides.claim(cx, record, &peephole, root);
            cx.program.claims.push(claim);
        }
        cx.program.machine.peepholes.push(peephole);
        Ok(())
    });
}

struct Sides {
    first: Option<InstructionId>,
    last: InstructionId,
    to: InstructionId,
    /// Whether `first` gives a register, which `to` must give too.
    keeps_first: bool,
    /// The operand of `last` that `first` gives.
    link: Option<usize>,
    /// Where each input of `to` comes from.
    inputs: Vec<PeepholeOperand>,
}

fn is_flags(kind: OperandKind) -> bool {
    matches!(kind, OperandKind::Flags(_))
}

/// Whether its operands say all that it reads and writes, and may be any registers of their classes.
fn is_plain(instruction: &Instruction) -> bool {
    let Instruction { tied, early_clobbers, uses, defs, operands, .. } = instruction;
    [tied.len(), early_clobbers.len(), uses.len(), defs.len()] == [0; 4]
        && operands.iter().all(|operand| operand.fixed.is_none() && operand.part.is_none())
        && instruction.address.is_none()
        && instruction.semantics.is_some()
        && !(instruction.has_post_isel_hook || instruction.has_side_effects)
        && !(instruction.is_call || instruction.is_return)
}

fn instruction_of<'a>(cx: &'a Context, dag: &Dag) -> Result<(InstructionId, &'a Instruction)> {
    let Some(&Entity::Instruction(id)) = cx.entity(&dag.operator.value) else {
        return Err(error(dag.operator.span, "expected an instruction here", ""));
    };
    let instruction = &cx.program.machine.instructions[id];
    if dag.args.len() != instruction.inputs().len() {
        let message =
            format!("`{}` takes {}", instruction.name, count(instruction.inputs().len(), "operand"));
        return Err(error(dag.span, message, format!("this has {}", dag.args.len())));
    }
    if !is_plain(instruction) {
        return Err(error(dag.span, format!("a `Peephole` cannot take `{}`", instruction.name), "")
            .note("it takes no pseudo, call, side effect, constraint, or fixed or implicit register"));
    }
    Ok((id, instruction))
}

impl Sides {
    fn read(cx: &Context, record: &Record) -> Result<Sides> {
        let (from, to) = (record.dag("From")?, record.dag("To")?);
        let ((last, consumer), (to_id, replacement)) = (instruction_of(cx, from)?, instruction_of(cx, to)?);
        let (mut leaves, mut first, mut link, mut keeps_first) = (Vec::new(), None, None, false);
        for (at, argument) in (consumer.output_count..).zip(&from.args) {
            let Some(inner) = argument.value.as_dag().filter(|_| first.is_none()) else {
                leaves.push((argument, OfLast(at), consumer.operands[at].kind));
                continue;
            };
            let (id, producer) = instruction_of(cx, inner)?;
            let is_fit = producer.output_count == 1
                && producer.effects == Default::default()
                && !producer.inputs().iter().any(|input| is_flags(input.kind))
                && are_alike(cx, producer.operands[0].kind, consumer.operands[at].kind);
            if !is_fit {
                return Err(error(
                    inner.span,
                    "this must just compute the operand in its place, from no flags",
                    "",
                ));
            }
            (first, link, keeps_first) = (Some(id), Some(at), !is_flags(producer.operands[0].kind));
            let own = (1..).zip(&inner.args);
            leaves.extend(own.map(|(at, argument)| (argument, OfFirst(at), producer.operands[at].kind)));
        }
        let only_tests = consumer.inputs().len() == 1
            && consumer.effects == Default::default()
            && consumer.outputs().iter().all(|output| is_flags(output.kind));
        if keeps_first && !only_tests {
            return Err(error(
                from.span,
                "what reads the first instruction's register may only set flags from it",
                "",
            ));
        }
        for (at, (leaf, ..)) in leaves.iter().enumerate() {
            if !leaf.value.is_unset()
                || leaf.name.is_none()
                || leaves[..at].iter().any(|it| it.0.name == leaf.name)
            {
                return Err(error(leaf.span, "each operand of a `Peephole` is a name of its own", ""));
            }
        }
        let inputs = to.args.iter().zip(replacement.inputs()).map(|(argument, input)| {
            let found = leaves.iter().find(|leaf| argument.value.is_unset() && leaf.0.name == argument.name);
            let found = found.filter(|leaf| are_alike(cx, leaf.2, input.kind)).map(|leaf| leaf.1);
            found.ok_or_else(|| {
                error(argument.span, "expected the name of a like operand of the left side", "")
            })
        });
        Ok(Sides { first, last, to: to_id, keeps_first, link, inputs: inputs.collect::<Result<_>>()? })
    }

    fn peephole(&self, cx: &Context, record: &Record) -> Result<Peephole> {
        let instructions = &cx.program.machine.instructions;
        let (last, to) = (&instructions[self.last], &instructions[self.to]);
        let registers = |instruction: &Instruction| {
            Vec::from_iter(
                (0..instruction.output_count).filter(|&at| !is_flags(instruction.operands[at].kind)),
            )
        };
        let mut sources = Vec::from_iter(registers(last).into_iter().map(OfLast));
        sources.extend(self.keeps_first.then_some(OfFirst(0)));
        let kept = registers(to).into_iter().map(|at| to.operands[at].kind);
        let has_flags = |kind| !is_flags(kind) || to.outputs().iter().any(|output| output.kind == kind);
        if kept.len() != sources.len()
            || !kept.zip(&sources).all(|(kind, &source)| are_alike(cx, kind, self.kind_of(cx, source)))
            || !last.outputs().iter().all(|output| has_flags(output.kind))
        {
            return Err(error(
                record.span_of("To"),
                format!("`{}` has other outputs than the left side", to.name),
                "",
            ));
        }
        sources.extend(self.inputs.iter().filter(|&&source| !is_flags(self.kind_of(cx, source))));
        let all = [self.last, self.to].into_iter().chain(self.first);
        let condition = all.fold(cx.predicates(record)?, |all, id| all.and(&instructions[id].condition));
        Ok(Peephole { first: self.first, last: self.last, instruction: self.to, sources, condition })
    }

    fn kind_of(&self, cx: &Context, source: PeepholeOperand) -> OperandKind {
        let (id, at) = match source {
            OfFirst(at) => (self.first.unwrap_or(self.last), at),
            OfLast(at) => (self.last, at),
        };
        cx.program.machine.instructions[id].operands[at].kind
    }

    /// That `to` gives the outputs of `root`, wherever the numbers fit it.
    fn claim(&self, cx: &Context, record: &Record, peephole: &Peephole, root: InstructionId) -> Rule {
        let (program, origin) = (&cx.program, cx.origin(record));
        let instructions = &program.machine.instructions;
        // Each node has a type of its own: that of an operand, or else void.
        let (mut nodes, mut kinds) = (Table::<NodeId, Node>::default(), Vec::new());
        let mut add = |kind, operand: Option<OperandKind>, name: Option<&String>| {
            kinds.push(operand);
            let (ty, class) = (TypeVar::new(kinds.len() - 1), operand.and_then(OperandKind::class));
            nodes.push(Node { kind, ty, class, name: name.cloned(), span: origin.span })
        };
        let result_of = |id: InstructionId| instructions[id].outputs().first().map(|output| output.kind);

        let (mut leaves, mut built) = (Vec::new(), None);
        let first = self.first.map(|id| (id, OfFirst as fn(usize) -> PeepholeOperand));
        let last = (root == self.last).then_some((self.last, OfLast as fn(usize) -> PeepholeOperand));
        for (id, source) in first.into_iter().chain(last) {
            let mut inputs = Vec::new();
            for (at, operand) in
                instructions[id].operands.iter().enumerate().skip(instructions[id].output_count)
            {
                let input = built.filter(|_| self.link == Some(at));
                inputs.push(
                    input.unwrap_or_else(|| add(leaf(operand.kind), Some(operand.kind), Some(&operand.name))),
                );
                leaves.extend(inputs.last().map(|&node| (source(at), node)));
            }
            built = Some(add(NodeKind::Instruction { instruction: id, inputs }, result_of(id), None));
        }
        let node_of = |source| leaves.iter().find(|leaf| leaf.0 == source).expect("the operand was named").1;
        let inputs: Vec<NodeId> = self.inputs.iter().copied().map(node_of).collect();

        let to = &instructions[self.to];
        let narrowed = to.inputs().iter().zip(&self.inputs).zip(&inputs);
        let guards: Vec<Expr> = narrowed
            .filter(|((input, source), _)| input.kind != self.kind_of(cx, **source))
            .filter_map(|((input, _), node)| Some(fitting(cx, input.kind)?.renumber(|_| node.0)))
            .collect();
        let replacement =
            add(NodeKind::Instruction { instruction: self.to, inputs }, result_of(self.to), None);
        let mut registers = (0..to.output_count).filter(|&at| !is_flags(to.operands[at].kind));
        let outputs = instructions[root].outputs().iter().filter_map(|output| {
            let index = match is_flags(output.kind) {
                true => to.outputs().iter().position(|own| own.kind == output.kind)?,
                false => registers.next()?,
            };
            Some(add(NodeKind::Output { of: replacement, index }, Some(to.operands[index].kind), None))
        });
        let outputs = NodeKind::Outputs(outputs.collect());
        let result = add(outputs, None, None);

        let modes = program.subtargets.modes.iter();
        let modes = modes.filter(|(_, mode)| !mode.condition.and(&peephole.condition).is_never());
        let instances = modes.map(|(mode, _)| Instance {
            modes: ModeSet::single(mode),
            types: kinds
                .iter()
                .map(|kind| kind.map_or(Type::VOID, |it| program.operand_type(it, mode)))
                .collect(),
        });
        let how = if self.first.is_some() { "fuses" } else { "shortens" };
        let name = format!("{}.{how}.{}", to.name, instructions[root].name);
        Rule {
            guard_spans: vec![origin.span; guards.len()],
            guards,
            instances: instances.collect(),
            condition: peephole.condition.clone(),
            ..Rule::claim(name, origin, RuleKind::Expand, nodes, built.expect("a side has a root"), result)
        }
    }
}

fn leaf(kind: OperandKind) -> NodeKind {
    match kind {
        OperandKind::Register(_) | OperandKind::Flags(_) => NodeKind::Value,
        OperandKind::Immediate(_) => NodeKind::Constant,
        OperandKind::Symbol => NodeKind::Symbol,
        OperandKind::Block => NodeKind::Block,
    }
}

/// The test that a constant fits an immediate operand.
fn fitting<'a>(cx: &'a Context, kind: OperandKind) -> Option<&'a Expr> {
    cx.entities.iter().flatten().find_map(|entity| match entity {
        Entity::Immediate(id, guard) if kind == OperandKind::Immediate(*id) => Some(guard),
        _ => None,
    })
}

/// Whether whatever fits both operands means the same in each.
fn are_alike(cx: &Context, first: OperandKind, second: OperandKind) -> bool {
    let machine = &cx.program.machine;
    match (first, second) {
        (OperandKind::Register(a), OperandKind::Register(b)) => {
            let [a, b] = [a, b].map(|class| &machine.classes[class]);
            a.types.ids().all(|mode| a.full_type(mode).size() == b.full_type(mode).size())
        }
        (OperandKind::Immediate(a), OperandKind::Immediate(b)) => {
            machine.immediates[a].is_signed == machine.immediates[b].is_signed
        }
        _ => first == second,
    }
}
