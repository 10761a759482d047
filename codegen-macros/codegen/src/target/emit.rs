//! Right sides that are instructions.
//!
//! The code has three parts: all that can fail; then the operands that are not the rule's own instructions,
//! so that no constant is materialised between a producer of flags and its consumer; then the instructions.

use std::collections::BTreeSet;

use patsel_core::Op;
use patsel_patterns::model::{ClassId, Instruction, InstructionId, NodeId, NodeKind, OperandKind};

use crate::code::{Code, Ident, code, format_code};
use crate::generator::{number, signed_number};
use crate::scope::Scope;

/// The machine operand of a node.
pub fn operand_name(node: NodeId) -> Ident {
    format_code!("r{}", node.0)
}

/// The place of an operand among those that the machine code has, which flags are not.
pub fn machine_place(instruction: &Instruction, operand: usize) -> usize {
    instruction.operands[..operand]
        .iter()
        .filter(|operand| !matches!(operand.kind, OperandKind::Flags(_)))
        .count()
}

/// What differs between the times at which instructions are emitted.
pub trait Stage {
    /// An operand for a node of the left side, or for one of the right that depends only on those.
    /// `kind` is what its place takes, if that is known.
    fn leaf(&self, scope: &mut Scope, node: NodeId, kind: Option<OperandKind>) -> Code;

    /// Emits a node, and gives its first output. Until allocation, each output is a new register.
    fn instruction(&self, scope: &mut Scope, id: InstructionId, inputs: &[Code]) -> Code {
        let (emitter, opcode) = (self.emitter(), &scope.generator.names.instructions[id]);
        code!(#emitter.emit_array(opcode::#opcode, &[#(#inputs),*]))
    }

    /// The `Emitter`, while registers are virtual.
    fn emitter(&self) -> Option<Code>;
}

pub struct RightSide<'a, 'b> {
    pub scope: &'a mut Scope<'b>,
    stage: &'a dyn Stage,
    named: BTreeSet<NodeId>,
    pub computed: Code,
    leaves: Code,
    instructions: Code,
}

impl<'a, 'b> RightSide<'a, 'b> {
    pub fn new(scope: &'a mut Scope<'b>, stage: &'a dyn Stage) -> RightSide<'a, 'b> {
        let (named, computed, leaves, instructions) = Default::default();
        let mut side = RightSide { scope, stage, named, computed, leaves, instructions };
        for (id, node) in side.scope.rule.right() {
            match &node.kind {
                NodeKind::Instruction { instruction, inputs } => side.instruction(id, *instruction, inputs),
                NodeKind::Computed(_) => side.computed.append(side.scope.define_constant(id)),
                _ => {}
            }
        }
        side
    }

    /// The code that emits. It comes after [`RightSide::computed`].
    pub fn emitted(&self) -> Code {
        let (leaves, instructions) = (&self.leaves, &self.instructions);
        code!(#leaves #instructions)
    }

    fn instruction(&mut self, id: NodeId, instruction: InstructionId, inputs: &[NodeId]) {
        let machine = &self.scope.generator.program.machine;
        let record = &machine.instructions[instruction];
        let whole = record.address.as_ref().zip(self.scope.rule.whole_address(machine, record, inputs));
        let mut operands = Vec::new();
        for (at, (place, &input)) in (record.output_count..).zip(record.inputs().iter().zip(inputs)) {
            match whole {
                Some((address, pointer)) if at == address.first => {
                    operands.push(self.address(address.mode, pointer))
                }
                Some((address, pointer))
                    if (address.first..address.first + machine.instructions[address.mode].inputs().len())
                        .contains(&at) =>
                {
                    let (parts, part) = (operand_name(pointer), number(at - address.first));
                    operands.push(code!(#parts[#part]));
                }
                _ if matches!(place.kind, OperandKind::Flags(_)) => {}
                _ => operands.push(self.operand(input, Some(place.kind))),
            }
        }
        let (name, emit) = (operand_name(id), self.stage.instruction(self.scope, instruction, &operands));
        self.instructions.append(code!(let #name = #emit;));
        self.named.insert(id);
    }

    /// Selects the parts of `pointer`, which nothing else in the rule reads, and gives the first.
    fn address(&mut self, mode: InstructionId, pointer: NodeId) -> Code {
        let (parts, value) = (operand_name(pointer), self.scope.value(pointer));
        let select = super::select::address_function(mode);
        self.leaves.append(code!(let #parts = #select(cx, #value);));
        code!(#parts[0])
    }

    /// The operand for `node`, in a place that takes `kind`.
    pub fn operand(&mut self, id: NodeId, kind: Option<OperandKind>) -> Code {
        let (rule, name) = (self.scope.rule, operand_name(id));
        let (node, is_right) = (&rule.nodes[id], !rule.is_left(id));
        let is_register = matches!(kind, None | Some(OperandKind::Register(_)));
        if is_register && self.named.contains(&id) {
            return code!(#name);
        }
        let (code, is_leaf) = match &node.kind {
            NodeKind::Register(register) => return self.scope.register(*register),
            &NodeKind::Literal(literal) if is_right && !is_register => {
                let literal = signed_number(literal as i64);
                return code!(Operand::Imm(#literal));
            }
            NodeKind::Immediate(expr) => {
                let (name, value) = (format_code!("i{}_", id.0), self.scope.signed(expr));
                self.computed.append(code!(let #name = Operand::Imm(#value);));
                return code!(#name);
            }
            NodeKind::Sequence(steps) if let Some(&last) = steps.last() => return self.operand(last, kind),
            &NodeKind::Output { of, index } => (self.output(of, index), false),
            NodeKind::Op(op) if is_right && op.op == Op::PAIR => (self.pair(id, &op.operands, kind), false),
            NodeKind::Op(op)
                if is_right && self.is_machine_value(op.operands[0]) && self.stage.emitter().is_some() =>
            {
                (self.half(id, op.operands[0], op.op == Op::HIGH_HALF), false)
            }
            _ if is_register => (self.stage.leaf(self.scope, id, kind), true),
            _ => {
                let (name, code) = (format_code!("i{}_", id.0), self.stage.leaf(self.scope, id, kind));
                self.leaves.append(code!(let #name = #code;));
                return code!(#name);
            }
        };
        if is_leaf { &mut self.leaves } else { &mut self.instructions }.append(code!(let #name = #code;));
        self.named.insert(id);
        code!(#name)
    }

    /// Whether the node is a register already, and not IR that is still to be given one.
    pub fn is_machine_value(&self, mut id: NodeId) -> bool {
        let rule = self.scope.rule;
        loop {
            match &rule.nodes[id].kind {
                _ if rule.is_left(id) => return !rule.kind.selects(),
                NodeKind::Op(node) if node.op != Op::PAIR => id = node.operands[0],
                kind => return !matches!(kind, NodeKind::Literal(_) | NodeKind::Computed(_)),
            }
        }
    }

    fn output(&mut self, of: NodeId, index: usize) -> Code {
        let (generator, node) = (self.scope.generator, &self.scope.rule.nodes[of]);
        let (Some(emitter), &NodeKind::Instruction { instruction, .. }) = (self.stage.emitter(), &node.kind)
        else {
            unreachable!("after allocation an instruction has one output");
        };
        let (first, place) = (
            operand_name(of),
            number(machine_place(&generator.program.machine.instructions[instruction], index)),
        );
        code!(#emitter.output(#first, #place))
    }

    fn pair(&mut self, id: NodeId, halves: &[NodeId], kind: Option<OperandKind>) -> Code {
        let taken = if let Some(OperandKind::Register(class)) = kind { Some(class) } else { None };
        let node = &self.scope.rule.nodes[id];
        let (Some(emitter), Some(class)) = (self.stage.emitter(), node.class.or(taken)) else {
            unreachable!("a pair in a register's place has a class, and comes before allocation");
        };
        let (class, halves) = (self.class(class), halves.iter().map(|&half| self.operand(half, None)));
        let halves: Vec<Code> = halves.collect();
        code!(#emitter.pair(#class, #(#halves),*))
    }

    fn half(&mut self, id: NodeId, whole: NodeId, is_high: bool) -> Code {
        let (nodes, classes) = (&self.scope.rule.nodes, &self.scope.generator.program.machine.classes);
        let class = nodes[id].class.or_else(|| classes[nodes[whole].class?].halves).expect("it has halves");
        let (emitter, class, whole) = (self.stage.emitter(), self.class(class), self.operand(whole, None));
        code!(#emitter.half(#class, #whole, #is_high))
    }

    fn class(&self, class: ClassId) -> Code {
        let name = &self.scope.generator.names.classes[class];
        code!(class::#name)
    }
}
