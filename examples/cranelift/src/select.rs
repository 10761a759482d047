//! What the selector asks of a Cranelift function: its blocks, its frame and its calling convention.

use crate::rules::{Inst, Rules, reg};
use crate::view::{Node, View};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{self, BlockCall, InstructionData, StackSlot};
use patsel::select::{Block, Buffer, FixedOperand, Host, PhysReg, Selected, Selection, Slot, Subtarget};
use patsel::{Build, Context, Operation, Type};

const ARGUMENTS: [PhysReg; 6] = [reg::R7, reg::R6, reg::R2, reg::R1, reg::R8, reg::R9];
const RESULTS: [PhysReg; 2] = [reg::R0, reg::R2];
const MAX_FRAME: u64 = 1 << 30;

/// The instructions, and the bytes that stack slots take.
pub fn select(view: View, subtarget: &Subtarget) -> Result<(Selected<Inst>, i32), String> {
    let signature = &view.function.signature;
    let is_plain =
        |param: &ir::AbiParam| *param == ir::AbiParam::new(param.value_type) && param.value_type.is_int();
    let fits = |params: &[ir::AbiParam], room| params.len() <= room && params.iter().all(is_plain);
    if !fits(&signature.params, ARGUMENTS.len()) || !fits(&signature.returns, RESULTS.len()) {
        return Err(format!("the signature {signature} is not supported"));
    }
    let order: Vec<ir::Block> = view.dominators.cfg_rpo().copied().collect();
    let (mut numbers, mut slots, mut frame) = (SecondaryMap::new(), SecondaryMap::new(), 0);
    order.iter().zip(0..).for_each(|(&block, number)| numbers[block] = Block(number));
    for (slot, data) in view.function.sized_stack_slots.iter() {
        (slots[slot], frame) = (frame as u32, frame + u64::from(data.size).next_multiple_of(8));
        if data.align_shift > 3 || frame > MAX_FRAME {
            return Err(format!("{slot} is too large, or aligned to more than 8 bytes"));
        }
    }
    let selected =
        Selection::default().select(Rules, subtarget, &mut Selecting { view, order, numbers, slots });
    Ok((selected.map_err(|error| error.message)?, frame as i32))
}

struct Selecting<'a> {
    view: View<'a>,
    /// The blocks that can be reached, and the place of each among them.
    order: Vec<ir::Block>,
    numbers: SecondaryMap<ir::Block, Block>,
    /// Where each starts in the frame.
    slots: SecondaryMap<StackSlot, u32>,
}

impl Selecting<'_> {
    fn edges(&self, block: Block) -> &[BlockCall] {
        let (dfg, last) = (&self.view.function.dfg, self.view.data(self.terminator(block)));
        last.map_or(&[], |branch| branch.branch_destination(&dfg.jump_tables, &dfg.exception_tables))
    }
}

impl<'a> Context<View<'a>> for Selecting<'a> {
    fn ir(&self) -> &View<'a> {
        &self.view
    }

    fn build_constant(&mut self, ty: Type, bits: u128) -> Node {
        self.view.build_constant(ty, bits)
    }

    fn build(&mut self, root: Node, operation: Operation, operands: &[Node]) -> Node {
        self.view.build(root, operation, operands)
    }

    fn build_access(&mut self, root: Node, matched: Node, operation: Operation, operands: &[Node]) -> Node {
        self.view.build_access(root, matched, operation, operands)
    }
}

impl<'a> Host<View<'a>> for Selecting<'a> {
    fn value_index(&self, node: Node) -> usize {
        self.view.number(node)
    }

    fn operands(&self, node: Node) -> impl Iterator<Item = Node> {
        self.view.inputs(node)
    }

    fn blocks(&self) -> impl Iterator<Item = Block> {
        (0..self.order.len() as u32).map(Block)
    }

    fn terminator(&self, block: Block) -> Node {
        self.view
            .node(self.view.function.layout.last_inst(self.order[block.index()]).expect("a block has an end"))
    }

    fn previous(&self, node: Node) -> Option<Node> {
        Some(self.view.node(self.view.function.layout.prev_inst(self.view.inst(node)?)?))
    }

    fn block_of(&self, node: Node) -> Option<Block> {
        Some(self.numbers[self.view.function.layout.inst_block(self.view.inst(node)?)?])
    }

    fn has_effect(&self, node: Node) -> bool {
        self.view.must_run(node)
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.edges(block).iter().map(|edge| self.numbers[edge.block(&self.view.function.dfg.value_lists)])
    }

    fn parameters(&self, block: Block) -> impl Iterator<Item = Node> {
        self.view.function.dfg.block_params(self.order[block.index()]).iter().map(|&value| Node::Value(value))
    }

    fn arguments(&self, block: Block, successor: usize) -> impl Iterator<Item = Node> {
        let arguments = self.edges(block)[successor].args(&self.view.function.dfg.value_lists);
        arguments.filter_map(|argument| argument.as_value().map(Node::Value))
    }

    fn incoming(&self) -> impl Iterator<Item = (Node, PhysReg)> {
        self.parameters(Block(0)).zip(ARGUMENTS)
    }

    fn fixed_operands(&self, ret: Node) -> impl Iterator<Item = FixedOperand<Node>> {
        self.view.inputs(ret).zip(RESULTS).map(|(value, register)| FixedOperand::Use(value, register))
    }

    /// The number of a slot is its distance from the stack pointer.
    fn frame_slot(&mut self, node: Node, _: &mut Buffer) -> Option<Slot> {
        let &InstructionData::StackAddr { stack_slot, offset, .. } = self.view.data(node)? else {
            return None;
        };
        self.slots[stack_slot].checked_add_signed(offset.into()).map(Slot)
    }

    fn lowered(&mut self, old: Node, new: Node) {
        self.view.replace(old, new);
        self.view.delete(old);
    }
}
