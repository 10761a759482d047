//! Right sides that emit instructions.

use patsel_core::{Flags, Op, Type};
use patsel_meaning::{Expr, Input};
use patsel_tablegen::{Dag, Span};

use super::draft::{Draft, Piece, RULE_SPACE, expect_operands};
use super::right::Role;
use crate::elaborate::Result;
use crate::elaborate::fields::{count, error};
use crate::elaborate::typing::{Demand, Variable};
use crate::elaborate::vocabulary::{Entity, Keyword};
use crate::model::{
    ClassId, FlagsId, ImmediateId, Instruction, NodeId, NodeKind, OpNode, OperandKind, RegisterId, Relation,
    RuleKind,
};

impl<'a> Draft<'a> {
    pub fn emitted_side(&mut self, root: NodeId, to: &'a Dag) -> Result<NodeId> {
        if let Some(replaced) = self.instruction_at(root) {
            return match self.kind {
                RuleKind::Retie => self.built_dag(to, RULE_SPACE, Role::Input(replaced.operands[0].kind)),
                _ => self.outputs_of(replaced, to),
            };
        }
        if self.kind == RuleKind::Fuse {
            return self.built_dag(to, RULE_SPACE, Role::Machine);
        }
        if self.kind == RuleKind::AddressPat {
            return self.address_side(root, to);
        }
        if let Some(class) = self.moved_class()? {
            let moved = if self.kind == RuleKind::Spill { self.nodes[root].kind.operands()[0] } else { root };
            let is_whole = self.nodes[moved].class.is_none_or(|source| source == class);
            let demand = if is_whole { Demand::Fills(class) } else { Demand::HeldBy(class) };
            self.typing.demand(self.ty(moved), demand, to.span);
        }
        self.built_dag(to, RULE_SPACE, Role::Selected(self.ty(root)))
    }

    /// The class that a `Copy`, `Spill` or `Reload` is for.
    pub fn moved_class(&self) -> Result<Option<ClassId>> {
        let moves = matches!(self.kind, RuleKind::Copy | RuleKind::Spill | RuleKind::Reload);
        if moves { self.cx.class_in(self.record, "Class") } else { Ok(None) }
    }

    fn instruction_at(&self, node: NodeId) -> Option<&'a Instruction> {
        let NodeKind::Instruction { instruction, .. } = self.nodes[node].kind else { return None };
        Some(&self.cx.program.machine.instructions[instruction])
    }

    /// What takes the place of each output of `replaced`.
    fn outputs_of(&mut self, replaced: &'a Instruction, to: &'a Dag) -> Result<NodeId> {
        match (replaced.outputs(), self.operator(to)?.1) {
            (outputs, Entity::Keyword(Keyword::Outs)) => {
                expect_operands(to, "outs", outputs.len())?;
                let values = to.args.iter().zip(outputs);
                let values =
                    values.map(|(value, output)| self.built(value, RULE_SPACE, Role::Input(output.kind)));
                let values = values.collect::<Result<_>>()?;
                let node = self.add(NodeKind::Outputs(values), to.span);
                self.typing.fix(self.ty(node), Type::VOID, to.span);
                Ok(node)
            }
            ([], _) => self.built_dag(to, RULE_SPACE, Role::Machine),
            ([output], _) => self.built_dag(to, RULE_SPACE, Role::Input(output.kind)),
            (outputs, _) => {
                let message = format!("`{}` has {}", replaced.name, count(outputs.len(), "output"));
                Err(error(to.span, message, "").help("give a value for each, as in `(outs a, b)`"))
            }
        }
    }

    pub fn emitted(&mut self, dag: &'a Dag, space: usize, role: Role) -> Result<NodeId> {
        let (record, entity) = self.operator(dag)?;
        let node = match entity {
            Entity::Instruction(id) if self.cx.program.machine.instructions[*id].address_mode.is_some() => {
                let message = format!("`{0}` stands only where an instruction takes a `{0}`", record.name());
                return Err(error(dag.span, message, ""));
            }
            Entity::Instruction(id) => {
                let inputs = self.built_inputs(*id, dag, space)?;
                self.instruction(*id, inputs, dag.span)?
            }
            Entity::Keyword(Keyword::Output) => {
                expect_operands(dag, "output", 2)?;
                let of = self.built(&dag.args[1], space, Role::Machine)?;
                let outputs = self.instruction_at(of).map_or(0, |instruction| instruction.output_count);
                match dag.args[0].value.as_int().and_then(|index| usize::try_from(index).ok()) {
                    Some(index) if index < outputs => self.output(of, index),
                    _ => {
                        return Err(error(
                            dag.span,
                            format!("this has {}, from 0", count(outputs, "output")),
                            "",
                        ));
                    }
                }
            }
            Entity::Relocation(relocation) => {
                expect_operands(dag, record.name(), 1)?;
                let Role::Input(kind @ OperandKind::Immediate(_)) = role else {
                    return Err(error(dag.span, "a relocation stands in an immediate's place", ""));
                };
                let symbol = self.built(&dag.args[0], space, Role::Input(OperandKind::Symbol))?;
                let node = self.add(NodeKind::Relocated { relocation: *relocation, symbol }, dag.span);
                self.give_kind(node, kind);
                return Ok(node);
            }
            Entity::Op(op @ (Op::LOW_HALF | Op::HIGH_HALF)) => self.half(*op, dag, space)?,
            Entity::Op(Op::PAIR) => return self.pair(dag, space, role),
            _ => return Err(self.misplaced(&dag.operator.value, dag.operator.span, "an instruction")),
        };
        self.placed(node, role, dag.span)
    }

    fn output(&mut self, of: NodeId, index: usize) -> NodeId {
        let Some(instruction) = self.instruction_at(of).filter(|_| index > 0) else { return of };
        let node = self.add(NodeKind::Output { of, index }, self.nodes[of].span);
        self.give_kind(node, instruction.operands[index].kind);
        node
    }

    fn half(&mut self, op: Op, dag: &'a Dag, space: usize) -> Result<NodeId> {
        expect_operands(dag, &self.cx.program.operation(op).name, 1)?;
        let whole = self.built(&dag.args[0], space, Role::Machine)?;
        if !self.nodes[whole].is_machine {
            return self.operation(op, None, vec![whole], dag.span);
        }
        let halves = self.nodes[whole].class.and_then(|class| self.cx.program.machine.classes[class].halves);
        let halves =
            halves.ok_or_else(|| error(dag.args[0].span, "this is not in a register with halves", ""))?;
        Ok(self.sub_registers(op, vec![whole], halves, dag.span))
    }

    fn pair(&mut self, dag: &'a Dag, space: usize, role: Role) -> Result<NodeId> {
        expect_operands(dag, "pair", 2)?;
        let both =
            |draft: &mut Self, role| dag.args.iter().map(|half| draft.built(half, space, role)).collect();
        match role {
            Role::Selected(whole) => {
                let half = self.typing.variable();
                self.typing.relate(half, Demand::Related(Relation::HalfOf, Op::PAIR), whole, dag.span);
                self.halves.push(half);
                let halves: Result<_> = both(self, Role::Selected(half));
                let node = self.add(structural(Op::PAIR, halves?), dag.span);
                self.typing.unify(self.ty(node), whole);
                Ok(node)
            }
            Role::Input(OperandKind::Register(class)) => {
                let halves = self.cx.program.machine.classes[class].halves;
                let halves =
                    halves.ok_or_else(|| error(dag.span, "the register in this place has no halves", ""))?;
                let halves: Result<_> = both(self, Role::Input(OperandKind::Register(halves)));
                Ok(self.sub_registers(Op::PAIR, halves?, class, dag.span))
            }
            _ => Err(error(dag.span, "a `pair` is the rule's result, or stands in a register's place", "")),
        }
    }

    fn sub_registers(&mut self, op: Op, operands: Vec<NodeId>, class: ClassId, span: Span) -> NodeId {
        let node = self.add(structural(op, operands), span);
        self.give_kind(node, OperandKind::Register(class));
        node
    }

    pub fn hard_wired(&mut self, id: RegisterId, role: Role, span: Span) -> Result<NodeId> {
        let machine = &self.cx.program.machine;
        let register = &machine.registers[id];
        if !self.kind.emits_instructions() || register.constant.is_none() {
            let message =
                format!("`{}` is no operand: a rule may name only a hard-wired register", register.name);
            return Err(error(span, message, ""));
        }
        // Such a register is seldom allocated, so it need not be a member of the class.
        let class = match role {
            Role::Input(OperandKind::Register(class)) => Some(class),
            _ => machine.classes.iter().find(|(_, class)| class.members.contains(&id)).map(|(id, _)| id),
        };
        let Some(class) = class.or(machine.classes.ids().next()) else {
            return Err(error(span, "the target has no register class", ""));
        };
        let node = self.add(NodeKind::Register(id), span);
        self.give_kind(node, OperandKind::Register(class));
        self.placed(node, role, span)
    }

    /// A number or code in an immediate's place.
    pub fn immediate(&mut self, piece: Piece<'a>, id: ImmediateId) -> Result<NodeId> {
        let number = match self.cx.entity(piece.value) {
            Some(Entity::Cond(cond)) => Some(cond.to_bits().into()),
            _ => piece.value.as_int(),
        };
        let node = match number {
            Some(number) => {
                self.check_immediate(id, number, piece.span)?;
                self.add(NodeKind::Immediate(Expr::int(number)), piece.span)
            }
            None => self.computed(NodeKind::Immediate, piece)?,
        };
        self.give_kind(node, OperandKind::Immediate(id));
        Ok(node)
    }

    pub fn check_immediate(&self, id: ImmediateId, number: i64, span: Span) -> Result<()> {
        let immediate = &self.cx.program.machine.immediates[id];
        let range = immediate.range();
        let refuse = |label: String| {
            let message = format!("{number} is out of range for `{}`", immediate.name);
            Err(error(span, message, label).label(immediate.span, "the operand is declared here"))
        };
        if !range.contains(&i128::from(number)) {
            return refuse(format!("it takes {} to {}", range.start(), range.end()));
        }
        // A test that depends on the mode is left to the checks.
        let verdict = immediate.valid.as_ref().map(|valid| {
            valid.evaluate(|input| match input {
                Input::Value(_) => Some((number as u128 & Type::int(immediate.width).mask()).into()),
                Input::Width(_) => Some(immediate.width.into()),
                _ => None,
            })
        });
        if matches!(verdict, Some(Ok(verdict)) if verdict == 0) {
            return refuse("its `Valid` does not hold".to_owned());
        }
        Ok(())
    }

    /// `node`, or what it stands for, in a role.
    pub fn placed(&mut self, node: NodeId, role: Role, span: Span) -> Result<NodeId> {
        let wrong = |wanted: &str| Err(error(span, format!("expected {wanted} here"), ""));
        match (role, &self.nodes[node].kind) {
            (Role::Ir | Role::Cond | Role::Machine, _) => Ok(node),
            (Role::Input(OperandKind::Block), NodeKind::Block) => Ok(node),
            (Role::Input(OperandKind::Block), _) => wrong("a block"),
            (Role::Input(OperandKind::Symbol | OperandKind::Immediate(_)), NodeKind::Symbol) => Ok(node),
            (Role::Input(OperandKind::Symbol), _) => wrong("a symbol"),
            (
                Role::Input(kind @ OperandKind::Immediate(id)),
                NodeKind::Constant | NodeKind::Literal(_) | NodeKind::AnyCond | NodeKind::Cond(_),
            ) => {
                let is_signed = self.matched_immediate(node).unwrap_or(id);
                let node = self.number_of(node, is_signed, NodeKind::Immediate, span)?;
                self.give_kind(node, kind);
                Ok(node)
            }
            (Role::Input(OperandKind::Immediate(_)), _) => {
                let help = "bind it as a constant on the left, as in `imm:$c`";
                Err(error(span, "an immediate must be known when the rule fires", "").help(help))
            }
            (Role::Input(OperandKind::Flags(flags)), _) => match self.flags_of(node, flags) {
                Some(node) => Ok(node),
                None => wrong(&format!(
                    "an instruction that sets `{}`",
                    self.cx.program.machine.flags[flags].name
                )),
            },
            (_, NodeKind::Block | NodeKind::AnyCond | NodeKind::Cond(_)) => wrong("a value"),
            (Role::Input(OperandKind::Register(class)), _) => self.in_register(node, class, span),
            (Role::Selected(ty), _) => self.selected(node, ty, span),
        }
    }

    /// The operand that `node` is, if the left side is an instruction.
    fn matched_operand(&self, node: NodeId) -> Option<OperandKind> {
        let root = self.root?;
        let at = self.nodes[root].kind.operands().iter().position(|input| self.resolve(*input) == node)?;
        Some(self.instruction_at(root)?.inputs()[at].kind)
    }

    fn matched_immediate(&self, node: NodeId) -> Option<ImmediateId> {
        if let OperandKind::Immediate(id) = self.matched_operand(node)? { Some(id) } else { None }
    }

    /// A node for the number in `constant`, which is signed if the immediate `like` is.
    fn number_of(
        &mut self,
        constant: NodeId,
        like: ImmediateId,
        kind: fn(Expr) -> NodeKind,
        span: Span,
    ) -> Result<NodeId> {
        let number = match self.cx.program.machine.immediates[like].is_signed {
            true => self.cx.about_constant("signed(imm)", self.record)?.renumber(|_| constant.0),
            false => Expr::input(Input::Value(constant.0)),
        };
        Ok(self.add(kind(number), span))
    }

    /// The value of `flags` that `node` is or makes.
    fn flags_of(&mut self, node: NodeId, flags: FlagsId) -> Option<NodeId> {
        let wanted = OperandKind::Flags(flags);
        match self.nodes[node].kind {
            NodeKind::Value => (self.matched_operand(node)? == wanted).then_some(node),
            NodeKind::Output { of, index } => {
                (self.instruction_at(of)?.operands[index].kind == wanted).then_some(node)
            }
            _ => {
                let index =
                    self.instruction_at(node)?.outputs().iter().position(|output| output.kind == wanted)?;
                Some(self.output(node, index))
            }
        }
    }

    fn in_register(&mut self, mut node: NodeId, class: ClassId, span: Span) -> Result<NodeId> {
        if let Some(immediate) = self.matched_immediate(node) {
            node = self.number_of(node, immediate, NodeKind::Computed, span)?;
        }
        if !self.nodes[node].is_machine {
            let is_new = !self.is_left(node) && self.nodes[node].kind.as_op().is_none();
            self.typing.demand(
                self.ty(node),
                if is_new { Demand::Fills(class) } else { Demand::HeldBy(class) },
                span,
            );
            return Ok(node);
        }
        let classes = &self.cx.program.machine.classes;
        let wanted = &classes[class];
        let found = match self.nodes[node].class.map(|found| (found, &classes[found])) {
            Some((id, _)) if id == class => return Ok(node),
            Some((_, found)) => {
                let is_as_large = |mode| found.full_type(mode).size() == wanted.full_type(mode).size();
                let overlaps = found.members.iter().any(|member| wanted.members.contains(member));
                if overlaps && found.types.ids().all(is_as_large) {
                    return Ok(node);
                }
                format!("this gives one of `{}`", found.name)
            }
            None => "this gives none".to_owned(),
        };
        Err(error(span, format!("type clash: expected a register of `{}`", wanted.name), found))
    }

    fn selected(&mut self, node: NodeId, ty: Variable, span: Span) -> Result<NodeId> {
        let found = &self.nodes[node];
        let is_void = |op: &OpNode| self.cx.program.operation(op.op).is_void();
        let is_for_effect = self.root.and_then(|root| self.nodes[root].kind.as_op()).is_some_and(is_void);
        match (found.is_machine, found.class) {
            (true, _) if is_for_effect => {}
            (false, _) if is_for_effect => return Err(error(span, "expected an instruction here", "")),
            (true, Some(class)) => self.typing.demand(ty, Demand::HeldBy(class), span),
            (true, None) => {
                return Err(error(span, "the left side has a value, but this gives no register", ""));
            }
            // A value that is already in a register may be read there as another type.
            (false, _) if self.is_left(node) || found.kind.as_op().is_some() => {
                self.typing.relate(found.ty, Demand::SharesClass, ty, span);
            }
            (false, _) => self.typing.unify(found.ty, ty),
        }
        Ok(node)
    }
}

fn structural(op: Op, operands: Vec<NodeId>) -> NodeKind {
    NodeKind::Op(OpNode {
        op,
        cond: None,
        operands,
        flags: Flags::NONE,
        flags_if: Vec::new(),
        one_use: false,
    })
}
