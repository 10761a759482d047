//! A Cranelift function as rules read and build it. It is changed in place, and is valid after each rule.

use crate::opcodes::{code_of, cond_of, op_of, opcode_of};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::{EntityRef, EntitySet, SecondaryMap};
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::instructions::InstructionFormat as Format;
use cranelift_codegen::ir::{self, Function, Inst, InstBuilder, InstructionData, Opcode, TrapCode, Value};
use patsel::{Build, Cond, Flags, Ir, Op, Operation, Type};
use std::collections::HashMap;

/// Rules need a handle for an instruction without a result, too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Value(Value),
    Void(Inst),
}

pub struct View<'a> {
    pub function: &'a mut Function,
    pub dominators: DominatorTree,
    /// Cranelift keeps no such lists.
    users: SecondaryMap<Value, Vec<Inst>>,
    /// The i8s that rules built as i1s. Each is 0 or 1.
    booleans: EntitySet<Value>,
    /// One `iconst` for each, at the entry.
    constants: HashMap<(Type, u128), Node>,
}

impl<'a> View<'a> {
    /// Refuses a function that has what `rules/clif.pat` does not describe.
    pub fn new(function: &'a mut Function) -> Result<Self, String> {
        function.dfg.resolve_all_aliases();
        let dominators = DominatorTree::with_function(function, &ControlFlowGraph::with_function(function));
        let insts: Vec<Inst> =
            function.layout.blocks().flat_map(|block| function.layout.block_insts(block)).collect();
        let (users, booleans, constants) = Default::default();
        let mut view = View { function, dominators, users, booleans, constants };
        for &inst in &insts {
            view.check(inst)?;
            view.add_uses(inst);
        }
        for inst in insts {
            let (node, data) = (view.node(inst), view.function.dfg.insts[inst]);
            if let Some(offset) = data.load_store_offset() {
                view.build_constant(Type::I64, offset_bits(offset));
            } else if data.opcode() == Opcode::Iconst {
                let shared = view.build_constant(view.ty(node), view.constant(node));
                view.replace(node, shared);
                view.delete(node);
            }
        }
        Ok(view)
    }

    fn check(&self, inst: Inst) -> Result<(), String> {
        let (dfg, data) = (&self.function.dfg, &self.function.dfg.insts[inst]);
        let is_small = |value| dfg.value_type(value).is_int() && dfg.value_type(value).bits() <= 64;
        let is_big_endian =
            |flags: ir::MemFlagsData| flags.explicit_endianness() == Some(ir::Endianness::Big);
        let is_address = |value: &Value| dfg.value_type(*value) == ir::types::I64;
        let is_described = op_of(data.opcode(), false) != Op::OPAQUE
            && dfg.inst_values(inst).chain(dfg.inst_results(inst).iter().copied()).all(is_small)
            && data.memflags_data(dfg).is_none_or(|flags| {
                !is_big_endian(flags) && dfg.inst_args(inst).last().is_some_and(is_address)
            });
        is_described.then_some(()).ok_or_else(|| format!("`{}` is not supported", dfg.display_inst(inst)))
    }

    pub fn node(&self, inst: Inst) -> Node {
        self.function.dfg.inst_results(inst).first().map_or(Node::Void(inst), |&value| Node::Value(value))
    }

    /// `None` for a block's parameter.
    pub fn inst(&self, node: Node) -> Option<Inst> {
        match node {
            Node::Value(value) => self.function.dfg.value_def(value).inst(),
            Node::Void(inst) => Some(inst),
        }
    }

    pub fn data(&self, node: Node) -> Option<&InstructionData> {
        self.inst(node).map(|inst| &self.function.dfg.insts[inst])
    }

    pub fn number(&self, node: Node) -> usize {
        match node {
            Node::Value(value) => 2 * value.index(),
            Node::Void(inst) => 2 * inst.index() + 1,
        }
    }

    /// An instruction's arguments, those that it passes to blocks, and the offset of an access that has one.
    pub fn inputs(&self, node: Node) -> impl Iterator<Item = Node> {
        let values = self.inst(node).into_iter().flat_map(|inst| self.function.dfg.inst_values(inst));
        let offset = self.data(node).and_then(InstructionData::load_store_offset);
        let offset = offset.filter(|_| !matches!(self.op(node), Op::LOAD | Op::STORE));
        values.map(Node::Value).chain(offset.map(|offset| self.constants[&(Type::I64, offset_bits(offset))]))
    }

    pub fn users_of(&self, node: Node) -> &[Inst] {
        if let Node::Value(value) = node { &self.users[value] } else { &[] }
    }

    /// Whether it must run though nothing uses it. The rules know which divisions may trap.
    pub fn must_run(&self, node: Node) -> bool {
        let may_fault = |data: &InstructionData| data.memflags_trap_code(&self.function.dfg).is_some();
        matches!(node, Node::Void(_)) || self.data(node).is_some_and(may_fault)
    }

    pub fn replace(&mut self, old: Node, new: Node) {
        let (Node::Value(old), Node::Value(new)) = (old, new) else { return };
        for user in std::mem::take(&mut self.users[old]) {
            self.function.dfg.map_inst_values(user, |value| if value == old { new } else { value });
            self.users[new].push(user);
        }
    }

    pub fn delete(&mut self, node: Node) {
        let inst = self.inst(node).expect("a parameter is never deleted");
        self.function.dfg.inst_values(inst).for_each(|value| self.users[value].retain(|&user| user != inst));
        self.function.layout.remove_inst(inst);
    }

    fn add_uses(&mut self, inst: Inst) {
        self.function.dfg.inst_values(inst).for_each(|value| self.users[value].push(inst));
    }

    fn note_built(&mut self, inst: Inst, ty: Type) -> Node {
        self.add_uses(inst);
        if ty == Type::I1 {
            self.booleans.insert(self.function.dfg.first_result(inst));
        }
        self.node(inst)
    }
}

fn offset_bits(offset: i32) -> u128 {
    (i64::from(offset) as u64).into()
}

fn clif_type(ty: Type) -> ir::Type {
    ir::Type::int(ty.width().max(8) as u16).expect("the IR has only integers")
}

impl Ir for View<'_> {
    type Value = Node;

    fn op(&self, node: Node) -> Op {
        let Some(data) = self.data(node) else { return Op::OPAQUE };
        let ty = |index: usize| self.ty(Node::Value(data.arguments(&self.function.dfg.value_lists)[index]));
        let is_special = match data.opcode() {
            Opcode::Popcnt if ty(0) == Type::I1 => return Op::ZEXT,
            Opcode::Bmask if ty(0) == Type::I1 => return Op::SEXT,
            Opcode::Ishl | Opcode::Ushr | Opcode::Sshr => ty(0) == ty(1),
            Opcode::Icmp => self.ty(node) == Type::I1,
            Opcode::Select | Opcode::Brif => ty(0) == Type::I1,
            _ => data.load_store_offset() == Some(0),
        };
        op_of(data.opcode(), is_special)
    }

    fn ty(&self, node: Node) -> Type {
        match node {
            Node::Value(value) if self.booleans.contains(value) => Type::I1,
            Node::Value(value) => Type::int(self.function.dfg.value_type(value).bits()),
            Node::Void(_) => Type::VOID,
        }
    }

    fn operand(&self, node: Node, index: usize) -> Node {
        self.inputs(node).nth(index).expect("rules ask only for the operands in a signature")
    }

    fn constant(&self, node: Node) -> u128 {
        let Some(InstructionData::UnaryImm { imm, .. }) = self.data(node) else {
            unreachable!("it is a constant")
        };
        imm.bits() as u128 & self.ty(node).mask()
    }

    fn cond(&self, node: Node) -> Cond {
        cond_of(self.data(node).and_then(InstructionData::cond_code))
    }

    fn flags(&self, _: Node) -> Flags {
        Flags::NONE
    }

    fn has_one_use(&self, node: Node) -> bool {
        self.users_of(node).len() == 1
    }
}

impl Build for View<'_> {
    fn build_constant(&mut self, ty: Type, bits: u128) -> Node {
        if let Some(&known) = self.constants.get(&(ty, bits)) {
            return known;
        }
        let entry = self.function.layout.entry_block().expect("a function with instructions has an entry");
        let mut cursor = FuncCursor::new(self.function).at_first_insertion_point(entry);
        let inst = cursor.ins().UnaryImm(Opcode::Iconst, clif_type(ty), (bits as i64).into()).0;
        let node = self.note_built(inst, ty);
        self.constants.insert((ty, bits), node);
        node
    }

    fn build(&mut self, root: Node, operation: Operation, operands: &[Node]) -> Node {
        self.build_access(root, root, operation, operands)
    }

    /// A load or a store takes its flags from `matched`, and a branch its blocks.
    fn build_access(&mut self, root: Node, matched: Node, operation: Operation, operands: &[Node]) -> Node {
        let value = |index: usize| match operands[index] {
            Node::Value(value) => value,
            Node::Void(_) => unreachable!("an operand has a value"),
        };
        let opcode = match (operation.op, self.ty(operands[0])) {
            // No extension goes from i8 to i8, but these give the same for 0 and 1.
            (Op::ZEXT, Type::I1) if operation.ty == Type::I8 => Opcode::Popcnt,
            (Op::SEXT, Type::I1) => Opcode::Bmask,
            (op, _) => opcode_of(op),
        };
        let model = *self.data(matched).expect("a rule matches instructions");
        let (flags, offset) = (|| model.memflags().expect("only an access gives rise to one"), 0.into());
        let data = match (opcode.format(), model) {
            (Format::Unary, _) => InstructionData::Unary { opcode, arg: value(0) },
            (Format::Binary, _) => InstructionData::Binary { opcode, args: [0, 1].map(value) },
            (Format::Ternary, _) => InstructionData::Ternary { opcode, args: [0, 1, 2].map(value) },
            (Format::IntCompare, _) => {
                InstructionData::IntCompare { opcode, args: [0, 1].map(value), cond: code_of(operation.cond) }
            }
            (Format::Load, _) => InstructionData::Load { opcode, arg: value(0), flags: flags(), offset },
            (Format::Store, _) => {
                InstructionData::Store { opcode, args: [0, 1].map(value), flags: flags(), offset }
            }
            (Format::CondTrap, _) => {
                let code = model.trap_code().unwrap_or(TrapCode::INTEGER_OVERFLOW);
                InstructionData::CondTrap { opcode, arg: value(0), code }
            }
            (Format::Brif, InstructionData::Brif { blocks, .. }) => {
                InstructionData::Brif { opcode, arg: value(0), blocks }
            }
            _ => unreachable!("no rule builds {opcode}"),
        };
        let inst = self.function.dfg.make_inst(data);
        self.function.dfg.make_inst_results(inst, clif_type(operation.ty));
        let place = self.inst(root).expect("a rule matches instructions");
        self.function.layout.insert_inst(inst, place);
        self.note_built(inst, operation.ty)
    }
}
