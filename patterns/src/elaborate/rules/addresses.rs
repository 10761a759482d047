//! The operands of an instruction in a rule, among which an address is written as one and stands for several.

use patsel_tablegen::{Argument, Dag, Value};

use super::draft::{Bound, Draft, RULE_SPACE, expect_operands};
use super::right::Role;
use crate::elaborate::Result;
use crate::elaborate::fields::error;
use crate::elaborate::typing::Demand;
use crate::elaborate::vocabulary::Entity;
use crate::model::{InstructionId, NodeId, NodeKind, OperandKind, TypeKind};

/// What one argument of an instruction is for.
#[derive(Clone, Copy)]
enum Written {
    Operand(OperandKind),
    Address(InstructionId),
}

impl<'a> Draft<'a> {
    fn arguments(&self, id: InstructionId, dag: &'a Dag) -> Result<Vec<(&'a Argument, Written)>> {
        let instructions = &self.cx.program.machine.instructions;
        let instruction = &instructions[id];
        let mut places: Vec<Written> =
            instruction.inputs().iter().map(|input| Written::Operand(input.kind)).collect();
        if let Some(address) = &instruction.address {
            let first = address.first - instruction.output_count;
            places.splice(
                first..first + instructions[address.mode].inputs().len(),
                [Written::Address(address.mode)],
            );
        }
        expect_operands(dag, &instruction.name, places.len())?;
        Ok(dag.args.iter().zip(places).collect())
    }

    /// The inputs of an instruction on the left side.
    pub fn matched_inputs(&mut self, id: InstructionId, dag: &'a Dag) -> Result<Vec<NodeId>> {
        let mut inputs = Vec::new();
        for (argument, place) in self.arguments(id, dag)? {
            match (place, argument.name.as_deref()) {
                (Written::Operand(kind), _) => {
                    let node = self.matched_input(argument, kind)?;
                    inputs.push(self.name_matched(node, argument, RULE_SPACE)?);
                }
                (Written::Address(mode), Some(name))
                    if self.bound(RULE_SPACE, name).is_none() && !matches!(argument.value, Value::Dag(_)) =>
                {
                    let first = inputs.len();
                    for part in self.cx.program.machine.instructions[mode].inputs() {
                        inputs.push(self.any_input(part.kind, argument.span));
                    }
                    self.address = Some((name, mode, inputs[first..].to_vec()));
                }
                _ => {
                    return Err(error(
                        argument.span,
                        "an address is matched whole, by a name of its own",
                        "",
                    ));
                }
            }
        }
        Ok(inputs)
    }

    /// The inputs of an instruction on the right side.
    pub fn built_inputs(&mut self, id: InstructionId, dag: &'a Dag, space: usize) -> Result<Vec<NodeId>> {
        let mut inputs = Vec::new();
        for (argument, place) in self.arguments(id, dag)? {
            match place {
                Written::Operand(kind) => inputs.push(self.built(argument, space, Role::Input(kind))?),
                Written::Address(mode) => inputs.extend(self.built_address(mode, argument, space)?),
            }
        }
        Ok(inputs)
    }

    /// The parts of an address: as they are spelled out, as they were matched, or else a pointer and the defaults.
    fn built_address(
        &mut self,
        id: InstructionId,
        argument: &'a Argument,
        space: usize,
    ) -> Result<Vec<NodeId>> {
        let mode = &self.cx.program.machine.instructions[id];
        match (&argument.value, argument.name.as_deref()) {
            (Value::Dag(dag), _) if matches!(self.operator(dag)?.1, Entity::Instruction(own) if *own == id) =>
            {
                return self.nested(dag.span, |draft| draft.built_inputs(id, dag, space));
            }
            (Value::Unset | Value::Record(_), Some(name)) => match (self.bound(space, name), &self.address) {
                (Some(Bound::Piece(piece, space)), _) => {
                    return self.nested(argument.span, |draft| draft.built_address(id, piece, space));
                }
                (None, Some((own, of, parts))) if (*own, *of, space) == (name, id, RULE_SPACE) => {
                    return Ok(parts.clone());
                }
                _ => {}
            },
            _ => {}
        }
        let mut parts = vec![self.built(argument, space, Role::Input(mode.inputs()[0].kind))?];
        for (default, part) in
            mode.address_mode.iter().flat_map(|mode| &mode.defaults).zip(&mode.inputs()[1..])
        {
            let node = self.add(default.node(), argument.span);
            self.give_kind(node, part.kind);
            parts.push(node);
        }
        Ok(parts)
    }

    /// The right side of an `AddressPat`.
    pub fn address_side(&mut self, root: NodeId, to: &'a Dag) -> Result<NodeId> {
        let (machine, span) = (&self.cx.program.machine, self.nodes[root].span);
        let mode = match *self.operator(to)?.1 {
            Entity::Instruction(id) if machine.instructions[id].address_mode.is_some() => id,
            _ => return Err(self.misplaced(&to.operator.value, to.operator.span, "an `AddressMode`")),
        };
        if self.nodes[root].kind == NodeKind::FrameSlot {
            return Err(error(span, "a stack slot is the first part of its address without a rule", ""));
        }
        self.typing.demand(self.ty(root), Demand::Kind(TypeKind::Pointer, None), span);
        let parts = self.built_inputs(mode, to, RULE_SPACE)?;
        self.instruction(mode, parts, to.span)
    }
}
