//! The right side of a rule: names and fragments, which all kinds share, and sides that build IR.

use patsel_core::Type;
use patsel_meaning::Expr;
use patsel_tablegen::{Argument, Dag, Record, Span, Value};

use super::draft::{Bound, Draft, Piece, RULE_SPACE, Use, expect_operands};
use crate::elaborate::Result;
use crate::elaborate::fields::{Fields, error};
use crate::elaborate::scope::code_of;
use crate::elaborate::typing::Variable;
use crate::elaborate::vocabulary::{Entity, Keyword};
use crate::model::{NodeId, NodeKind, OperandKind, RuleKind};

/// Where a piece of right side is put, which decides what a number or code there means.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// A value of the IR that the rule builds.
    Ir,
    /// The condition of a compare.
    Cond,
    /// An input of an instruction.
    Input(OperandKind),
    /// What instructions make for an IR value of this type.
    Selected(Variable),
    /// Instructions, or a value in a register, of which something is then taken.
    Machine,
}

impl<'a> Draft<'a> {
    /// The node that replaces `root`; none for a rule that only states facts.
    pub fn right_side(&mut self, root: NodeId) -> Result<Option<NodeId>> {
        if matches!(self.kind, RuleKind::KnownBits | RuleKind::SignBits | RuleKind::DemandedBits) {
            return Ok(None);
        }
        let to = self.record.dag("To")?;
        if self.kind.emits_instructions() {
            return self.emitted_side(root, to).map(Some);
        }
        let node = self.built_dag(to, RULE_SPACE, Role::Ir)?;
        if node == root {
            return Err(error(to.span, "this rule replaces a value with itself", ""));
        }
        self.typing.unify(self.ty(root), self.ty(node));
        self.pair_results(root, node);
        Ok(Some(node))
    }

    pub fn built(&mut self, argument: &'a Argument, space: usize, role: Role) -> Result<NodeId> {
        self.nested(argument.span, |draft| {
            let piece = Piece { value: &argument.value, span: argument.span, space };
            let node = match (&argument.value, argument.name.as_deref()) {
                (Value::Dag(dag), _) => draft.built_dag(dag, space, role)?,
                (Value::Unset | Value::Record(_), Some(name)) => return draft.referred(name, piece, role),
                _ => draft.built_leaf(piece, role)?,
            };
            draft.name_built(node, argument, space)
        })
    }

    fn name_built(&mut self, node: NodeId, argument: &'a Argument, space: usize) -> Result<NodeId> {
        let Some(name) = argument.name.as_deref() else { return Ok(node) };
        match self.bound(space, name) {
            None => self.bind(space, name, node),
            // A `defvar` that holds a name may be used twice.
            Some(Bound::Node(first)) if self.nodes[first].span == self.nodes[node].span => return Ok(first),
            Some(_) => {
                return Err(error(argument.span, format!("`${name}` already names something else"), ""));
            }
        }
        Ok(node)
    }

    /// `$name`, perhaps with the type or class that the left side gave it.
    fn referred(&mut self, name: &str, piece: Piece<'a>, role: Role) -> Result<NodeId> {
        let node = match self.bound(piece.space, name) {
            Some(Bound::Node(node)) if Some(node) == self.root && self.nodes[node].kind.as_op().is_some() => {
                return Err(error(piece.span, format!("`${name}` is the value that the rule replaces"), ""));
            }
            Some(Bound::Node(node)) => self.placed(node, role, piece.span)?,
            Some(Bound::Piece(argument, space)) => self.built(argument, space, role)?,
            None => {
                let names = self.spaces[piece.space].names.iter().map(|(name, _)| *name);
                let message = format!("`${name}` is not bound");
                return Err(error(piece.span, message, "the left side has no such name").suggest(name, names));
            }
        };
        if let Some(entity @ Entity::Type(_)) = self.cx.entity(piece.value) {
            self.annotate_built(node, entity, piece.span);
        }
        Ok(node)
    }

    /// A type says nothing of a machine value or an immediate, whose operand decides.
    fn annotate_built(&mut self, node: NodeId, entity: &Entity, span: Span) {
        if !self.nodes[node].is_machine && !matches!(self.nodes[node].kind, NodeKind::Immediate(_)) {
            self.annotate(node, entity, span);
        }
    }

    fn built_leaf(&mut self, piece: Piece<'a>, role: Role) -> Result<NodeId> {
        let Piece { value, span, .. } = piece;
        if let Role::Input(OperandKind::Immediate(id)) = role {
            return self.immediate(piece, id);
        }
        let node = match (value.as_int(), self.cx.entity(value), role) {
            (_, Some(Entity::Cond(cond)), Role::Cond) => self.add(NodeKind::Cond(*cond), span),
            (_, Some(Entity::Register(register)), _) => return self.hard_wired(*register, role, span),
            (Some(number), ..) => self.literal(number, span),
            (.., Role::Cond) => self.computed(NodeKind::ComputedCond, piece)?,
            _ if let Some(node) = self.float_literal(piece) => node,
            _ => self.computed(NodeKind::Computed, piece)?,
        };
        self.placed(node, role, span)
    }

    /// A node whose expression is the code in `piece`.
    pub fn computed(&mut self, kind: fn(Expr) -> NodeKind, piece: Piece<'a>) -> Result<NodeId> {
        if let Some(Entity::Parameter(parameter)) = self.cx.entity(piece.value) {
            return Ok(self.add(kind(Expr::input(patsel_meaning::Input::Parameter(parameter.0))), piece.span));
        }
        let node = self.add(kind(Expr::int(0)), piece.span);
        self.postpone(Use::Node(node), piece)?;
        Ok(node)
    }

    fn postpone(&mut self, purpose: Use, Piece { value, span, space }: Piece<'a>) -> Result<()> {
        let code = code_of(value, span, Some(space), self.spaces[space].record.id());
        self.postponed.push((purpose, code.ok_or_else(|| self.misplaced(value, span, "an operand"))?));
        Ok(())
    }

    pub fn built_dag(&mut self, dag: &'a Dag, space: usize, role: Role) -> Result<NodeId> {
        let (record, entity) = self.operator(dag)?;
        let node = match entity {
            Entity::Type(_) | Entity::OpenType(_) | Entity::Keyword(Keyword::Value) => {
                expect_operands(dag, record.name(), 1)?;
                let node = self.built(&dag.args[0], space, role)?;
                self.annotate_built(node, entity, dag.operator.span);
                node
            }
            Entity::Fragments(parameters) => self.built_fragment(record, parameters, dag, space, role)?,
            Entity::Keyword(Keyword::Seq) => self.sequence(dag, space, role)?,
            _ if self.kind.emits_instructions() => self.emitted(dag, space, role)?,
            Entity::Op(op) => {
                let (cond, arguments) = self.split_arguments(*op, dag)?;
                let cond = cond.map(|cond| self.built(cond, space, Role::Cond)).transpose()?;
                let operands = arguments.iter().map(|operand| self.built(operand, space, Role::Ir));
                let operands = operands.collect::<Result<_>>()?;
                self.operation(*op, cond, operands, dag.span)?
            }
            Entity::Flag(flag) => self.built_with_flag(record, *flag, dag, space)?,
            _ => return Err(self.misplaced(&dag.operator.value, dag.operator.span, "an operation to build")),
        };
        self.name_built(node, &dag.operator, space)
    }

    fn built_with_flag(
        &mut self,
        record: &Record,
        flag: patsel_core::Flags,
        dag: &'a Dag,
        space: usize,
    ) -> Result<NodeId> {
        let (test, operand) = match &dag.args[..] {
            [test, operand] => (Some(test), operand),
            _ => expect_operands(dag, record.name(), 1).map(|()| (None, &dag.args[0]))?,
        };
        let first_new = self.nodes.len();
        let node = self.built(operand, space, Role::Ir)?;
        if (node.0 as usize) < first_new {
            let message = format!("`{}` can be set only where the operation is built", record.name());
            return Err(error(dag.span, message, ""));
        }
        let operation = self.flagged(node, flag, record, dag.span)?;
        match test {
            None => operation.flags |= flag,
            Some(test) => {
                operation.flags_if.push((flag, Expr::bool(false)));
                let purpose = Use::Flag(node, operation.flags_if.len() - 1);
                self.postpone(purpose, Piece { value: &test.value, span: test.span, space })?;
            }
        }
        Ok(node)
    }

    fn built_fragment(
        &mut self,
        record: &'a Record,
        parameters: &'a [String],
        dag: &'a Dag,
        space: usize,
        role: Role,
    ) -> Result<NodeId> {
        expect_operands(dag, record.name(), parameters.len())?;
        let [fragment] = record.list("Fragments", "dags", Value::as_dag)?[..] else {
            let message = format!("`{}` has no one form, so it cannot be built", record.name());
            return Err(error(dag.operator.span, message, ""));
        };
        let pieces = dag.args.iter().map(|argument| Bound::Piece(argument, space));
        let inner = self.open_space(record, parameters.iter().map(String::as_str).zip(pieces).collect());
        self.nested(dag.span, |draft| draft.built_dag(fragment, inner, role))
    }

    fn sequence(&mut self, dag: &'a Dag, space: usize, role: Role) -> Result<NodeId> {
        let Some((last, effects)) = dag.args.split_last() else {
            return Err(error(dag.span, "`seq` takes at least 1 operand", ""));
        };
        let effect_role = if self.kind.emits_instructions() { Role::Machine } else { Role::Ir };
        let mut steps =
            effects.iter().map(|step| self.built(step, space, effect_role)).collect::<Result<Vec<_>>>()?;
        let last = self.built(last, space, role)?;
        steps.push(last);
        let node = self.add(NodeKind::Sequence(steps), dag.span);
        self.typing.unify(self.ty(node), self.ty(last));
        (self.nodes[node].class, self.nodes[node].is_machine) =
            (self.nodes[last].class, self.nodes[last].is_machine);
        Ok(node)
    }

    /// Gives `node` the type and class of an instruction's operand.
    pub fn give_kind(&mut self, node: NodeId, kind: OperandKind) {
        use crate::elaborate::typing::Demand;
        let (machine, ty, span) = (&self.cx.program.machine, self.ty(node), self.nodes[node].span);
        match kind {
            OperandKind::Register(class) => {
                self.nodes[node].class = Some(class);
                let full = machine.classes[class].types.values().iter().map(|held| held[0].0).collect();
                self.typing.demand(ty, Demand::Is(full), span);
            }
            OperandKind::Flags(flags) => self.typing.fix(ty, Type::int(machine.flags[flags].width), span),
            OperandKind::Immediate(id) => self.typing.fix(ty, Type::int(machine.immediates[id].width), span),
            OperandKind::Symbol | OperandKind::Block => {
                self.typing.demand(ty, Demand::Kind(crate::model::TypeKind::Pointer, None), span);
            }
        }
        self.nodes[node].is_machine = matches!(kind, OperandKind::Register(_) | OperandKind::Flags(_));
    }
}
