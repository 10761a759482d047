//! A compiler with an IR of its own, which takes only selection from patsel.

use patsel::select::{Block, FixedOperand, Host, Operand, PhysReg, Selected, Selection, Subtarget};
use patsel::{Cond, Context, FeatureSet, Flags, Ir, Op, Operation, RuleInfo, Type};

patsel::rules!("src/kite.pat");

/// A value is a place in `nodes`.
#[derive(Default)]
struct Function {
    nodes: Vec<Node>,
    blocks: Vec<BasicBlock>,
}

#[derive(PartialEq)]
enum Node {
    Parameter,
    Constant(u32),
    Instruction { operation: Operation, operands: Vec<usize>, block: Block },
}

#[derive(Default)]
struct BasicBlock {
    parameters: Vec<usize>,
    instructions: Vec<usize>,
    /// Each successor, with what is passed to it.
    edges: Vec<(Block, Vec<usize>)>,
}

impl Function {
    fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn insert(&mut self, block: Block, place: usize, operation: Operation, operands: &[usize]) -> usize {
        let value = self.add(Node::Instruction { operation, operands: operands.to_vec(), block });
        self.blocks[block.index()].instructions.insert(place, value);
        value
    }

    fn place(&self, instruction: usize) -> (Block, usize) {
        let block = self.block_of(instruction).unwrap();
        (block, self.blocks[block.index()].instructions.iter().position(|&at| at == instruction).unwrap())
    }

    fn parts(&self, value: usize) -> (Operation, &[usize]) {
        match &self.nodes[value] {
            Node::Parameter => (Operation::new(Op::OPAQUE, Type::I32), &[]),
            Node::Constant(_) => (Operation::new(Op::CONSTANT, Type::I32), &[]),
            Node::Instruction { operation, operands, .. } => (*operation, operands),
        }
    }
}

impl Ir for Function {
    type Value = usize;

    fn op(&self, value: usize) -> Op {
        self.parts(value).0.op
    }

    fn ty(&self, value: usize) -> Type {
        self.parts(value).0.ty
    }

    fn cond(&self, value: usize) -> Cond {
        self.parts(value).0.cond
    }

    fn flags(&self, _: usize) -> Flags {
        Flags::NONE
    }

    fn operand(&self, value: usize, index: usize) -> usize {
        self.parts(value).1[index]
    }

    fn constant(&self, value: usize) -> u128 {
        if let Node::Constant(bits) = self.nodes[value] { bits.into() } else { 0 }
    }

    /// A larger IR would keep a count.
    fn has_one_use(&self, value: usize) -> bool {
        let read = (0..self.nodes.len()).flat_map(|user| self.parts(user).1);
        let passed = self.blocks.iter().flat_map(|block| &block.edges).flat_map(|edge| &edge.1);
        read.chain(passed).filter(|&&used| used == value).count() == 1
    }
}

impl Context<Function> for Function {
    fn ir(&self) -> &Function {
        self
    }

    /// Equal constants must be one value.
    fn build_constant(&mut self, _: Type, bits: u128) -> usize {
        let constant = Node::Constant(bits as u32);
        self.nodes.iter().position(|node| *node == constant).unwrap_or_else(|| self.add(constant))
    }

    fn build(&mut self, root: usize, operation: Operation, operands: &[usize]) -> usize {
        let (block, place) = self.place(root);
        self.insert(block, place, operation, operands)
    }
}

impl Host for Function {
    fn value_index(&self, value: usize) -> usize {
        value
    }

    fn operands(&self, value: usize) -> impl Iterator<Item = usize> {
        self.parts(value).1.iter().copied()
    }

    fn blocks(&self) -> impl Iterator<Item = Block> {
        (0..self.blocks.len() as u32).map(Block)
    }

    fn terminator(&self, block: Block) -> usize {
        *self.blocks[block.index()].instructions.last().unwrap()
    }

    fn previous(&self, instruction: usize) -> Option<usize> {
        let (block, place) = self.place(instruction);
        Some(self.blocks[block.index()].instructions[place.checked_sub(1)?])
    }

    fn block_of(&self, value: usize) -> Option<Block> {
        if let Node::Instruction { block, .. } = self.nodes[value] { Some(block) } else { None }
    }

    fn has_effect(&self, instruction: usize) -> bool {
        self.ty(instruction) == Type::VOID
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.blocks[block.index()].edges.iter().map(|edge| edge.0)
    }

    fn parameters(&self, block: Block) -> impl Iterator<Item = usize> {
        self.blocks[block.index()].parameters.iter().copied()
    }

    fn arguments(&self, block: Block, successor: usize) -> impl Iterator<Item = usize> {
        self.blocks[block.index()].edges[successor].1.iter().copied()
    }

    // The calling convention: arguments come in r1 and r2, and the result goes in r0.
    fn incoming(&self) -> impl Iterator<Item = (usize, PhysReg)> {
        self.parameters(Block(0)).zip([reg::R1, reg::R2])
    }

    fn fixed_operands(&self, ret: usize) -> impl Iterator<Item = FixedOperand<usize>> {
        self.operands(ret).map(|result| FixedOperand::Use(result, reg::R0))
    }

    // This one is optional. It traces the rules.
    fn fired(&mut self, rule: &RuleInfo, _: Option<usize>) {
        eprintln!("{rule}");
    }
}

/// Sums the words from one address up to another, and gives four times that, less the first address.
fn sample() -> Function {
    let mut f = Function::default();
    f.blocks.resize_with(3, BasicBlock::default);
    let [start, end, at, sum] = [(); 4].map(|()| f.add(Node::Parameter));
    let [zero, four] = [0, 4].map(|bits| f.build_constant(Type::I32, bits));
    let mut append = |block: u32, operation, operands: &[usize]| {
        f.insert(Block(block), f.blocks[block as usize].instructions.len(), operation, operands)
    };
    let (word, void) = (|op| Operation::new(op, Type::I32), |op| Operation::new(op, Type::VOID));

    append(0, void(Op::BR), &[]);
    let loaded = append(1, word(Op::LOAD), &[at]);
    let total = append(1, word(Op::ADD), &[loaded, sum]);
    let next = append(1, word(Op::ADD), &[at, four]);
    let goes_on = append(1, Operation::new(Op::ICMP, Type::I1).with_cond(Cond::UGT), &[end, next]);
    append(1, void(Op::BR_IF), &[goes_on]);
    let scaled = append(2, word(Op::MUL), &[total, four]);
    let result = append(2, word(Op::SUB), &[scaled, start]);
    append(2, void(Op::RET), &[result]);

    f.blocks[0].parameters = vec![start, end];
    f.blocks[1].parameters = vec![at, sum];
    f.blocks[0].edges = vec![(Block(1), vec![start, zero])];
    f.blocks[1].edges = vec![(Block(1), vec![next, total]), (Block(2), vec![])];
    f
}

fn main() {
    let is_large = std::env::args().any(|word| word == "large");
    let features = if is_large { feature::HasShifter } else { FeatureSet::EMPTY };
    let subtarget = Subtarget::new(&TARGET, features).unwrap();
    let selected: Selected<Inst> = Selection::default().select(Rules, &subtarget, &mut sample()).unwrap();

    let label = |operand| if let Operand::Block(to) = operand { format!("b{}", to.0) } else { String::new() };
    let numbers = |list: &[patsel::select::Reg]| list.iter().map(|reg| reg.index()).collect::<Vec<_>>();
    for (number, block) in selected.blocks.iter().enumerate() {
        println!("b{number}: receives {:?}", numbers(&block.parameters));
        for inst in &block.insts {
            let mut line = format!("  {:18};", subtarget.assembly(inst.opcode(), &inst.operands(), label));
            inst.clone().visit_registers(|reg, access, _| line += &format!(" {access:?} %{}", reg.index()));
            println!("{}", line.trim_end_matches([' ', ';']));
        }
        for edge in &block.successors {
            println!("  to b{} with {:?}", edge.to.0, numbers(&edge.arguments));
        }
    }
}
