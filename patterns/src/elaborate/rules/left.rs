//! The left side of a rule: what it matches.

use patsel_core::{Flags, Op, Type};
use patsel_meaning::{Expr, Input};
use patsel_tablegen::{Argument, Dag, Record, Span, Value};

use super::draft::{Bound, Draft, Piece, RULE_SPACE, Use, expect_operands};
use crate::elaborate::Result;
use crate::elaborate::fields::{Fields, error};
use crate::elaborate::scope::code_in;
use crate::elaborate::typing::Demand;
use crate::elaborate::vocabulary::{Entity, Keyword};
use crate::model::{InstructionId, NodeId, NodeKind, OpNode, OperandKind, RuleKind, Slot, TypeKind};

impl<'a> Draft<'a> {
    pub fn left_side(&mut self) -> Result<NodeId> {
        let from = self.record.dag("From")?;
        let root = match self.kind {
            RuleKind::Expand | RuleKind::Retie | RuleKind::Invert => self.matched_instruction(from)?,
            RuleKind::Fuse => self.matched_parts(from)?,
            _ => self.matched_dag(from, RULE_SPACE)?,
        };
        let root = self.resolve(root);
        let is_allowed = match self.nodes[root].kind {
            NodeKind::Op(_) | NodeKind::Instruction { .. } | NodeKind::Sequence(_) => true,
            NodeKind::Value => self.kind == RuleKind::Copy,
            NodeKind::Constant | NodeKind::Literal(_) | NodeKind::Symbol | NodeKind::FrameSlot => {
                self.kind.selects() || self.kind == RuleKind::Lower
            }
            _ => false,
        };
        if !is_allowed {
            return Err(error(from.span, "the left side must be an operation", ""));
        }
        (self.root, self.left_len) = (Some(root), self.nodes.len());
        self.guard_with(self.record, RULE_SPACE)?;
        Ok(root)
    }

    fn guard_with(&mut self, record: &'a Record, space: usize) -> Result<()> {
        self.postponed.push((Use::Guard, code_in(record, "When", space, record)?));
        Ok(())
    }

    fn matched(&mut self, argument: &'a Argument, space: usize) -> Result<NodeId> {
        self.nested(argument.span, |draft| {
            let node = match &argument.value {
                Value::Dag(dag) => draft.matched_dag(dag, space)?,
                value => draft.leaf(Piece { value, span: argument.span, space })?,
            };
            draft.name_matched(node, argument, space)
        })
    }

    /// Gives `node` the argument's name. A name that is given twice makes the two one node.
    pub fn name_matched(&mut self, node: NodeId, argument: &'a Argument, space: usize) -> Result<NodeId> {
        let node = self.resolve(node);
        let Some(name) = argument.name.as_deref() else { return Ok(node) };
        let first = match self.bound(space, name) {
            None => {
                self.bind(space, name, node);
                return Ok(node);
            }
            Some(Bound::Node(first)) if first == node => return Ok(node),
            Some(Bound::Node(first)) => first,
            Some(Bound::Piece(..)) => {
                return Err(error(
                    argument.span,
                    format!("`${name}` is computed, so it cannot be matched"),
                    "",
                ));
            }
        };
        let (kept, merged) = match (&self.nodes[first].kind, &self.nodes[node].kind) {
            (_, NodeKind::Value) => (first, node),
            (NodeKind::Value, _) => (node, first),
            (a, b) if a == b && a.operands().is_empty() => (first, node),
            _ => {
                let message = format!("`${name}` names two different patterns");
                return Err(
                    error(argument.span, message, "the second").label(self.nodes[first].span, "the first")
                );
            }
        };
        if self.contains(kept, merged) {
            return Err(error(argument.span, format!("`${name}` would be part of itself"), ""));
        }
        self.typing.unify(self.ty(kept), self.ty(merged));
        self.nodes[kept].class = self.nodes[kept].class.or(self.nodes[merged].class);
        self.nodes[kept].name = self.nodes[kept].name.or(self.nodes[merged].name);
        self.nodes[merged].same_as = Some(kept);
        Ok(kept)
    }

    fn contains(&self, outer: NodeId, inner: NodeId) -> bool {
        let (mut found, mut next) = (vec![outer], 0);
        while let Some(&node) = found.get(next) {
            for operand in self.nodes[node].kind.operands().iter().map(|operand| self.resolve(*operand)) {
                if !found.contains(&operand) {
                    found.push(operand);
                }
            }
            next += 1;
        }
        found.contains(&inner)
    }

    fn leaf(&mut self, piece: Piece<'a>) -> Result<NodeId> {
        let Piece { value, span, .. } = piece;
        if let Some(number) = value.as_int() {
            return Ok(self.literal(number, span));
        }
        if let Some(node) = self.float_literal(piece) {
            return Ok(node);
        }
        let entity = self.cx.entity(value);
        let kind = match entity {
            None if value.is_unset() => NodeKind::Value,
            Some(Entity::Type(_) | Entity::OpenType(_) | Entity::Class(_)) => NodeKind::Value,
            Some(Entity::Keyword(Keyword::Imm) | Entity::ImmLeaf(_) | Entity::Immediate(..)) => {
                NodeKind::Constant
            }
            Some(Entity::Keyword(Keyword::Symbol)) => NodeKind::Symbol,
            Some(Entity::Keyword(Keyword::FrameSlot)) => NodeKind::FrameSlot,
            Some(Entity::Keyword(Keyword::Block)) => NodeKind::Block,
            Some(Entity::Keyword(Keyword::Cond)) => NodeKind::AnyCond,
            Some(Entity::Cond(cond)) => NodeKind::Cond(*cond),
            _ if value.as_code().is_some() => {
                let help = "bind the constant, as in `imm:$c`, and test it in `When`";
                return Err(error(span, "the left side cannot compute", "").help(help));
            }
            _ => return Err(self.misplaced(value, span, "an operand")),
        };
        let node = self.add(kind, span);
        match self.nodes[node].kind {
            NodeKind::Symbol | NodeKind::FrameSlot | NodeKind::Block => {
                self.typing.demand(self.ty(node), Demand::Kind(TypeKind::Pointer, None), span);
            }
            NodeKind::AnyCond | NodeKind::Cond(_) => self.typing.fix(self.ty(node), Type::I8, span),
            _ => {}
        }
        if let Some(entity) = entity {
            self.annotate(node, entity, span);
        }
        Ok(node)
    }

    pub fn literal(&mut self, number: i64, span: Span) -> NodeId {
        let node = self.add(NodeKind::Literal(number.into()), span);
        self.typing.demand(self.ty(node), Demand::Fits(number.into()), span);
        node
    }

    /// Applies a type, a class or a leaf's test to `node`.
    pub fn annotate(&mut self, node: NodeId, entity: &Entity, span: Span) {
        let ty = self.ty(node);
        match entity {
            Entity::Type(given) => self.typing.demand(ty, Demand::Is(given.clone()), span),
            Entity::OpenType(kind) => self.typing.demand(ty, Demand::Kind(*kind, None), span),
            Entity::Class(class) => {
                self.nodes[node].class = Some(*class);
                self.typing.demand(ty, Demand::HeldBy(*class), span);
            }
            Entity::ImmLeaf(guard) | Entity::Immediate(_, guard) => {
                self.guards.push((guard.renumber(|_| node.0), span))
            }
            _ => {}
        }
    }

    fn matched_dag(&mut self, dag: &'a Dag, space: usize) -> Result<NodeId> {
        let (record, entity) = self.operator(dag)?;
        let node = match entity {
            Entity::Op(op) => self.matched_op(*op, dag, space)?,
            Entity::Fragments(parameters) => self.matched_fragment(record, parameters, dag, space)?,
            Entity::ComplexPattern => self.matched_form(record, dag, space)?,
            Entity::Type(_)
            | Entity::OpenType(_)
            | Entity::Flag(_)
            | Entity::Keyword(Keyword::Value | Keyword::OneUse) => {
                expect_operands(dag, record.name(), 1)?;
                let node = self.matched(&dag.args[0], space)?;
                match entity {
                    Entity::Flag(flag) => self.flagged(node, *flag, record, dag.span)?.flags |= *flag,
                    Entity::Keyword(Keyword::OneUse) => self.wrapped(node, record, dag.span)?.one_use = true,
                    _ => self.annotate(node, entity, dag.operator.span),
                }
                node
            }
            _ => return Err(self.misplaced(&dag.operator.value, dag.operator.span, "an operation to match")),
        };
        self.name_matched(node, &dag.operator, space)
    }

    /// The operation that `wrapper` was put around.
    fn wrapped(&mut self, node: NodeId, wrapper: &Record, span: Span) -> Result<&mut OpNode> {
        match &mut self.nodes[node].kind {
            NodeKind::Op(operation) => Ok(operation),
            _ => Err(error(span, format!("`{}` goes around an operation", wrapper.name()), "")),
        }
    }

    /// The operation that `flag` was put around, which must be one that takes it.
    pub fn flagged(
        &mut self,
        node: NodeId,
        flag: Flags,
        wrapper: &Record,
        span: Span,
    ) -> Result<&mut OpNode> {
        let program = &self.cx.program;
        let node = self.wrapped(node, wrapper, span)?;
        let operation = program.operation(node.op);
        if !program.flags_of(node.op).contains(flag) {
            return Err(error(span, format!("`{}` has no flag `{}`", operation.name, wrapper.name()), ""));
        }
        Ok(node)
    }

    fn matched_op(&mut self, op: Op, dag: &'a Dag, space: usize) -> Result<NodeId> {
        let (cond, arguments) = self.split_arguments(op, dag)?;
        let cond = cond.map(|cond| self.matched(cond, space)).transpose()?;
        let operands =
            arguments.iter().map(|operand| self.matched(operand, space)).collect::<Result<Vec<_>>>()?;
        // A bare name in the place of a condition or a block is one.
        let slots = self.cx.program.operation(op).signature.operands.iter().zip(&operands);
        let blocks =
            slots.filter(|((_, slot), _)| *slot == Slot::Block).map(|(_, node)| (*node, NodeKind::Block));
        for (node, kind) in cond.map(|cond| (cond, NodeKind::AnyCond)).into_iter().chain(blocks) {
            if self.nodes[node].kind == NodeKind::Value {
                self.nodes[node].kind = kind;
            }
        }
        self.operation(op, cond, operands, dag.span)
    }

    /// The condition, if the operation takes one, and the other operands.
    pub fn split_arguments(&self, op: Op, dag: &'a Dag) -> Result<(Option<&'a Argument>, &'a [Argument])> {
        let operation = self.cx.program.operation(op);
        let conds = usize::from(!operation.conditions().is_empty());
        expect_operands(dag, &operation.name, conds + operation.signature.operands.len())?;
        Ok((dag.args[..conds].first(), &dag.args[conds..]))
    }

    /// A node for an operation, on either side.
    pub fn operation(
        &mut self,
        op: Op,
        cond: Option<NodeId>,
        mut operands: Vec<NodeId>,
        span: Span,
    ) -> Result<NodeId> {
        self.order_operands(op, &mut operands);
        let operation = self.cx.program.operation(op);
        if let Some(cond) = cond.map(|cond| self.resolve(cond)) {
            let is_taken = match self.nodes[cond].kind {
                NodeKind::Cond(given) => operation.conditions().contains(&given),
                NodeKind::AnyCond | NodeKind::ComputedCond(_) => true,
                _ => false,
            };
            if !is_taken {
                return Err(error(
                    self.nodes[cond].span,
                    format!("this is no condition of `{}`", operation.name),
                    "",
                ));
            }
            self.typing.fix(self.ty(cond), Type::I8, span);
        }
        for ((_, slot), operand) in operation.signature.operands.iter().zip(&operands) {
            let operand = &self.nodes[self.resolve(*operand)];
            let is_cond = matches!(operand.kind, NodeKind::AnyCond | NodeKind::Cond(_));
            if is_cond || (operand.kind == NodeKind::Block) != (*slot == Slot::Block) {
                let wanted = if *slot == Slot::Block { "a block" } else { "a value" };
                return Err(error(operand.span, format!("`{}` takes {wanted} here", operation.name), ""));
            }
        }

        let types: Vec<_> = operands.iter().map(|operand| self.ty(*operand)).collect();
        let mut bindings = operands.clone();
        let node = OpNode { op, cond, operands, flags: Flags::NONE, flags_if: Vec::new(), one_use: false };
        let node = self.add(NodeKind::Op(node), span);
        self.typing.apply(op, self.ty(node), &types, span);
        if operation.accepts.as_bool() != Some(true) {
            bindings.extend([node].into_iter().chain(cond));
            self.guards.push((operation.accepts.renumber(|binding| bindings[binding as usize].0), span));
        }
        Ok(node)
    }

    fn matched_fragment(
        &mut self,
        record: &'a Record,
        names: &'a [String],
        dag: &'a Dag,
        space: usize,
    ) -> Result<NodeId> {
        expect_operands(dag, record.name(), names.len())?;
        let mut arguments = Vec::new();
        for (name, argument) in names.iter().zip(&dag.args) {
            arguments.push((name.as_str(), Bound::Node(self.matched(argument, space)?)));
        }
        let inner = self.open_space(record, arguments);
        let fragments = record.list("Fragments", "dags", Value::as_dag)?;
        let fragment = self.one_of(record, &fragments)?;
        self.guard_with(record, inner)?;
        self.nested(dag.span, |draft| draft.matched_dag(fragment, inner))
    }

    fn matched_form(&mut self, record: &'a Record, dag: &'a Dag, space: usize) -> Result<NodeId> {
        let form = self.one_of(record, &self.cx.records_in(record, "Forms")?)?;
        let outputs = &form.dag("Outputs")?.args;
        expect_operands(dag, record.name(), outputs.len())?;
        let inner = self.open_space(form, Vec::new());
        for (argument, output) in dag.args.iter().zip(outputs) {
            let is_new = |name: &&str| argument.value.is_unset() && self.bound(space, name).is_none();
            let Some(name) = argument.name.as_deref().filter(is_new) else {
                let message =
                    format!("each operand of `{}` is a new name for one of its outputs", record.name());
                return Err(error(argument.span, message, ""));
            };
            self.spaces[space].names.push((name, Bound::Piece(output, inner)));
        }
        self.condition = self.condition.and(&self.cx.predicates(form)?);
        self.guard_with(form, inner)?;
        let from = form.dag("From")?;
        self.nested(dag.span, |draft| draft.matched_dag(from, inner))
    }

    fn one_of<T: Copy>(&mut self, record: &Record, forms: &[T]) -> Result<T> {
        if forms.is_empty() {
            return Err(error(record.span(), format!("`{}` has no form", record.name()), ""));
        }
        Ok(forms[self.choices.choose(forms.len())])
    }

    /// The two instructions of a `Fuse`.
    fn matched_parts(&mut self, dag: &'a Dag) -> Result<NodeId> {
        expect_operands(dag, "seq", 2)?;
        let parts = dag.args.iter().map(|part| match &part.value {
            Value::Dag(dag) => self.matched_instruction(dag),
            value => Err(self.misplaced(value, part.span, "an instruction")),
        });
        let parts = parts.collect::<Result<_>>()?;
        let node = self.add(NodeKind::Sequence(parts), dag.span);
        self.typing.fix(self.ty(node), Type::VOID, dag.span);
        Ok(node)
    }

    fn matched_instruction(&mut self, dag: &'a Dag) -> Result<NodeId> {
        let (_, &Entity::Instruction(id)) = self.operator(dag)? else {
            return Err(self.misplaced(&dag.operator.value, dag.operator.span, "an instruction"));
        };
        let instruction = &self.cx.program.machine.instructions[id];
        let (is_allowed, wanted) = match self.kind {
            RuleKind::Expand => (
                instruction.has_post_isel_hook && instruction.address_mode.is_none(),
                "an instruction with `hasPostISelHook`",
            ),
            RuleKind::Fuse => (instruction.address.is_none(), "an instruction without an `AddressMode`"),
            RuleKind::Retie => (!instruction.tied.is_empty(), "an instruction with a tied input"),
            _ => (instruction.effects.jumps, "a branch"),
        };
        if !is_allowed {
            return Err(self.misplaced(&dag.operator.value, dag.operator.span, wanted));
        }
        let inputs = self.matched_inputs(id, dag)?;
        self.instruction(id, inputs, dag.span)
    }

    /// A leaf for whatever an instruction has as an input of this kind.
    pub fn any_input(&mut self, kind: OperandKind, span: Span) -> NodeId {
        let leaf = match kind {
            OperandKind::Register(_) | OperandKind::Flags(_) => NodeKind::Value,
            OperandKind::Immediate(_) => NodeKind::Constant,
            OperandKind::Symbol => NodeKind::Symbol,
            OperandKind::Block => NodeKind::Block,
        };
        let node = self.add(leaf, span);
        self.give_kind(node, kind);
        node
    }

    pub fn matched_input(&mut self, argument: &'a Argument, kind: OperandKind) -> Result<NodeId> {
        let span = argument.span;
        let node = self.any_input(kind, span);
        match (kind, argument.value.as_int(), self.cx.entity(&argument.value)) {
            (OperandKind::Immediate(id), Some(number), _) => {
                self.check_immediate(id, number, span)?;
                let bits = number as u128 & Type::int(self.cx.program.machine.immediates[id].width).mask();
                self.guards.push((Expr::input(Input::Value(node.0)).equals(&Expr::int(bits)), span));
            }
            (OperandKind::Immediate(_), _, Some(leaf @ (Entity::ImmLeaf(_) | Entity::Immediate(..)))) => {
                self.annotate(node, leaf, span);
            }
            (
                _,
                _,
                Some(
                    Entity::Class(_)
                    | Entity::RegisterOperand(_)
                    | Entity::FlagsClass(_)
                    | Entity::Keyword(_),
                ),
            ) => {}
            _ if argument.value.is_unset() => {}
            _ => return Err(self.misplaced(&argument.value, span, "a name for the operand")),
        }
        Ok(node)
    }

    /// A node for an instruction, on either side.
    pub fn instruction(&mut self, id: InstructionId, inputs: Vec<NodeId>, span: Span) -> Result<NodeId> {
        let instruction = &self.cx.program.machine.instructions[id];
        // What it does is then beyond the engine, which must leave it where it is.
        let is_vouched_for = instruction.has_side_effects && self.record.trusted().is_some();
        if instruction.semantics.is_none() && !is_vouched_for {
            let message = format!("`{}` has no meaning, so this rule cannot be checked", instruction.name);
            return Err(error(span, message, "").label(instruction.origin.span, "give it `Semantics`"));
        }
        self.condition = self.condition.and(&instruction.condition);
        let node = self.add(NodeKind::Instruction { instruction: id, inputs }, span);
        match instruction.outputs().first() {
            Some(output) => self.give_kind(node, output.kind),
            None => self.typing.fix(self.ty(node), Type::VOID, span),
        }
        self.nodes[node].is_machine = true;
        Ok(node)
    }
}
