//! From the tree to callable code, through patsel.

use crate::tree::{self, Cell, Expr, Node, Operator, Statement};
use patsel_jit::{Builder, CType, Code, Cond, Function, Jit, Linkage, Op, Signature, Type, Value, Variable};

impl crate::Compiler for Jit {
    type Code = Code;

    fn compile(&mut self, program: &[tree::Function]) -> (Code, *const u8) {
        let (mut module, signature) =
            (self.module(), Signature::new([CType::I64, CType::Pointer], CType::I64));
        let declare =
            |index| module.declare_function(&format!("f{index}"), Linkage::Local, &signature).unwrap();
        let functions = Vec::from_iter((0..program.len()).map(declare));
        for (function, tree) in functions.iter().zip(program) {
            let mut b = Builder::new(function);
            let integers = Vec::from_iter((0..tree.integers).map(|_| b.variable(Type::I64)));
            let floats = Vec::from_iter((0..tree.floats).map(|_| b.variable(Type::F64)));
            let (n, memory) = (b.parameter(0), b.parameter(1));
            b.set(integers[0], n);
            let mut translator = Translator { b, functions: &functions, integers, floats, memory };
            translator.statements(&tree.body);
            module.define_function(translator.b.finish().unwrap()).unwrap();
        }
        let code = Jit::compile(self, &module).unwrap();
        let entry = code.address(&functions[0]).unwrap();
        (code, entry)
    }
}

struct Translator<'a> {
    b: Builder,
    functions: &'a [Function],
    integers: Vec<Variable>,
    floats: Vec<Variable>,
    memory: Value,
}

impl Translator<'_> {
    fn variable(&self, variable: tree::Variable) -> Variable {
        match variable {
            tree::Variable::Integer(index) => self.integers[index],
            tree::Variable::Float(index) => self.floats[index],
        }
    }

    /// Answers whether control reaches their end.
    fn statements(&mut self, statements: &[Statement]) -> bool {
        statements.iter().for_each(|statement| self.statement(statement));
        !matches!(statements.last(), Some(Statement::Return(_)))
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Set(variable, value) => {
                let value = self.expression(value);
                self.b.set(self.variable(*variable), value);
            }
            Statement::Store(cell, value, index) => {
                let (value, address) = (self.expression(value), self.address(*cell, index));
                let value =
                    if *cell == Cell::Byte { self.b.convert(Op::TRUNC, Type::I8, value) } else { value };
                self.b.store(value, address);
            }
            Statement::If(condition, then, otherwise) => {
                let (condition, arms, after) =
                    (self.expression(condition), [self.b.block(), self.b.block()], self.b.block());
                self.b.branch(condition, arms[0], arms[1]);
                for (block, statements) in arms.into_iter().zip([then, otherwise]) {
                    self.b.switch_to(block);
                    if self.statements(statements) {
                        self.b.jump(after);
                    }
                }
                self.b.switch_to(after);
            }
            Statement::While(condition, statements) => {
                let (head, body, after) = (self.b.block(), self.b.block(), self.b.block());
                self.b.jump(head);
                self.b.switch_to(head);
                let condition = self.expression(condition);
                self.b.branch(condition, body, after);
                self.b.switch_to(body);
                self.statements(statements);
                self.b.jump(head);
                self.b.switch_to(after);
            }
            Statement::Return(value) => {
                let value = self.expression(value);
                self.b.ret(value);
            }
        }
    }

    fn address(&mut self, cell: Cell, index: &Expr) -> Value {
        let index = self.expression(index);
        self.b.element(self.memory, index, if cell == Cell::Byte { 1 } else { 8 })
    }

    fn expression(&mut self, expression: &Expr) -> Value {
        match &*expression.0 {
            &Node::Integer(number) => self.b.constant(Type::I64, number),
            &Node::Float(number) => self.b.f64(number),
            &Node::Get(variable) => self.b.get(self.variable(variable)),
            Node::Binary(operator, left, right) => {
                let (left, right) = (self.expression(left), self.expression(right));
                let op = match (operator, self.b.type_of(left).is_float()) {
                    (Operator::Less, true) => return self.b.compare(Cond::OLT, left, right),
                    (Operator::Less, false) => return self.b.compare(Cond::SLT, left, right),
                    (Operator::Differs, _) => return self.b.compare(Cond::NE, left, right),
                    (Operator::Add, true) => Op::FADD,
                    (Operator::Sub, true) => Op::FSUB,
                    (Operator::Mul, true) => Op::FMUL,
                    (Operator::Div, true) => Op::FDIV,
                    (Operator::Add, _) => Op::ADD,
                    (Operator::Sub, _) => Op::SUB,
                    (Operator::Mul, _) => Op::MUL,
                    (Operator::Div, _) => Op::UDIV,
                    (Operator::Rem, _) => Op::UREM,
                    (Operator::And, _) => Op::AND,
                    (Operator::Or, _) => Op::OR,
                    (Operator::Xor, _) => Op::XOR,
                    (Operator::Shl, _) => Op::SHL,
                    (Operator::Shr, _) => Op::LSHR,
                };
                self.b.binary(op, left, right)
            }
            Node::Select(condition, then, otherwise) => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|part| self.expression(part));
                self.b.select(condition, then, otherwise)
            }
            Node::Load(cell, index) => {
                let address = self.address(*cell, index);
                match cell {
                    Cell::Word => self.b.load(Type::I64, address),
                    Cell::Float => self.b.load(Type::F64, address),
                    Cell::Byte => {
                        let byte = self.b.load(Type::I8, address);
                        self.b.convert(Op::ZEXT, Type::I64, byte)
                    }
                }
            }
            Node::ToFloat(integer) => {
                let integer = self.expression(integer);
                self.b.convert(Op::SITOFP, Type::F64, integer)
            }
            Node::Call(callee, n) => {
                let n = self.expression(n);
                self.b.call(&self.functions[*callee], &[n, self.memory])
            }
        }
    }
}
