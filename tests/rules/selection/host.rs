//! A host that wraps an IR, so that the tests can be written as LLVM text.

use super::{Rules, reg};
use patsel::select::{Block, Buffer, FixedOperand, Host, PhysReg, Selector, Slot, Symbol, explain};
use patsel::{Build, Context, Op, Operation, RuleInfo, Type};
use patsel_ir::{Function, Source, Value, host};
use patsel_llvm::{BodyReader, File, Options};

pub struct Client {
    function: Function,
    /// The rules that fired.
    pub trace: Vec<&'static str>,
    /// A rule to explain at each `add`, and what was said of it.
    pub asked: Option<&'static str>,
    pub verdicts: String,
}

impl Client {
    pub fn read(text: &str) -> Client {
        let source = Source::new("test.ll", text);
        let file = File::read(&source, &Options::default()).unwrap();
        let mut function = Function::default();
        BodyReader::new(&file).read(file.module.bodies().next().unwrap(), &mut function).unwrap();
        function.retype_pointers_as_integers();
        for alloca in function.instructions_of([host::ALLOCA]) {
            let slot = function.add_frame_slot(Type::I32, function.slot(alloca));
            function.replace(alloca, slot);
        }
        for cast in function.instructions_of([host::INT_TO_PTR]) {
            function.replace(cast, function.operand(cast, 0));
        }
        Client { function, trace: Vec::new(), asked: None, verdicts: String::new() }
    }
}

fn outer(block: patsel_ir::Block) -> Block {
    Block(block.index() as u32)
}

fn inner(block: Block) -> patsel_ir::Block {
    patsel_ir::Block::from_index(block.index())
}

impl Context<Function> for Client {
    fn ir(&self) -> &Function {
        &self.function
    }

    fn build_constant(&mut self, ty: Type, bits: u128) -> Value {
        self.function.build_constant(ty, bits)
    }

    fn build(&mut self, root: Value, operation: Operation, operands: &[Value]) -> Value {
        self.function.build(root, operation, operands)
    }
}

impl Host<Function> for Client {
    fn value_index(&self, value: Value) -> usize {
        value.index()
    }

    fn operands(&self, value: Value) -> impl Iterator<Item = Value> {
        self.function.operands(value).iter().copied()
    }

    fn blocks(&self) -> impl Iterator<Item = Block> {
        self.function.blocks().map(outer)
    }

    fn terminator(&self, block: Block) -> Value {
        self.function.last(inner(block)).unwrap()
    }

    fn previous(&self, instruction: Value) -> Option<Value> {
        self.function.previous(instruction).filter(|&value| self.function.op(value) != host::PHI)
    }

    fn block_of(&self, instruction: Value) -> Option<Block> {
        self.function.block_of(instruction).map(outer)
    }

    fn has_effect(&self, instruction: Value) -> bool {
        self.function.has_effect(instruction)
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.function.successors(inner(block)).iter().map(|edge| outer(edge.block))
    }

    fn parameters(&self, block: Block) -> impl Iterator<Item = Value> {
        self.function.phis(inner(block))
    }

    fn arguments(&self, block: Block, successor: usize) -> impl Iterator<Item = Value> {
        let edge = self.function.successors(inner(block))[successor];
        self.function.phis(edge.block).map(move |phi| self.function.operand(phi, edge.index as usize))
    }

    fn incoming(&self) -> impl Iterator<Item = (Value, PhysReg)> {
        self.function.arguments().iter().copied().zip([reg::R0, reg::R1])
    }

    /// A call has one argument and one result.
    fn fixed_operands(&self, transfer: Value) -> impl Iterator<Item = FixedOperand<Value>> {
        let argument = (self.function.op(transfer) == Op::CALL).then(|| self.function.operand(transfer, 1));
        let operands =
            |argument| [FixedOperand::Use(argument, reg::R0), FixedOperand::Def(transfer, reg::R0)];
        argument.map(operands).into_iter().flatten()
    }

    fn loop_header(&self, block: Block) -> Option<Block> {
        self.function.flow().loops.header(inner(block)).map(outer)
    }

    fn symbol(&mut self, _: Value, _: &mut Buffer) -> Option<(Symbol, i64)> {
        Some((Symbol::Global(0), 0))
    }

    fn frame_slot(&mut self, value: Value, _: &mut Buffer) -> Option<Slot> {
        Some(Slot(value.index() as u32))
    }

    fn trying(selector: &mut Selector<'_, Self, Function>, value: Value) {
        if let Some(name) = selector.host.asked.filter(|_| selector.host.function.op(value) == Op::ADD) {
            let verdict = explain(Rules, selector, value, name);
            selector.host.verdicts += &verdict;
        }
    }

    fn fired(&mut self, rule: &RuleInfo, _: Option<Value>) {
        self.trace.push(rule.name);
    }
}
