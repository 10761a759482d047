//! From the tree to callable code, through Cranelift. It keeps its buffers between compiles.

use crate::tree::{self, Cell, Expr, Node, Operator, Statement};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Value};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, default_libcall_names};

pub struct Cranelift {
    isa: OwnedTargetIsa,
    context: cranelift_codegen::Context,
    builder_context: FunctionBuilderContext,
}

pub struct Code(Option<JITModule>);

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: nothing calls the code once its owner is gone.
        self.0.take().into_iter().for_each(|module| unsafe { module.free_memory() });
    }
}

impl Cranelift {
    /// At `opt_level=speed`, with `changes` to the other settings' defaults.
    pub fn new(changes: &[(&str, &str)]) -> Cranelift {
        let mut flags = settings::builder();
        flags.set("opt_level", "speed").unwrap();
        changes.iter().for_each(|(name, value)| flags.set(name, value).unwrap());
        let isa = cranelift_native::builder().unwrap().finish(settings::Flags::new(flags)).unwrap();
        Cranelift {
            isa,
            context: cranelift_codegen::Context::new(),
            builder_context: FunctionBuilderContext::new(),
        }
    }
}

impl crate::Compiler for Cranelift {
    type Code = Code;

    fn compile(&mut self, program: &[tree::Function]) -> (Code, *const u8) {
        let mut module = JITModule::new(JITBuilder::with_isa(self.isa.clone(), default_libcall_names()));
        let mut signature = module.make_signature();
        signature.params.extend([AbiParam::new(I64); 2]);
        signature.returns.push(AbiParam::new(I64));
        let declare =
            |index| module.declare_function(&format!("f{index}"), Linkage::Local, &signature).unwrap();
        let functions = Vec::from_iter((0..program.len()).map(declare));
        for (&function, tree) in functions.iter().zip(program) {
            self.context.func.signature.clone_from(&signature);
            let mut b = FunctionBuilder::new(&mut self.context.func, &mut self.builder_context);
            let entry = b.create_block();
            b.append_block_params_for_function_params(entry);
            b.switch_to_block(entry);
            b.seal_block(entry);
            let integers = Vec::from_iter((0..tree.integers).map(|_| b.declare_var(I64)));
            let floats = Vec::from_iter((0..tree.floats).map(|_| b.declare_var(F64)));
            let (n, memory) = (b.block_params(entry)[0], b.block_params(entry)[1]);
            b.def_var(integers[0], n);
            let mut translator =
                Translator { b, module: &mut module, functions: &functions, integers, floats, memory };
            translator.statements(&tree.body);
            translator.b.finalize(self.isa.frontend_config());
            module.define_function(function, &mut self.context).unwrap();
            module.clear_context(&mut self.context);
        }
        module.finalize_definitions().unwrap();
        let entry = module.get_finalized_function(functions[0]);
        (Code(Some(module)), entry)
    }
}

struct Translator<'a> {
    b: FunctionBuilder<'a>,
    module: &'a mut JITModule,
    functions: &'a [FuncId],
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
                self.b.def_var(self.variable(*variable), value);
            }
            Statement::Store(cell, value, index) => {
                let (value, address) = (self.expression(value), self.address(*cell, index));
                match cell {
                    Cell::Byte => self.b.ins().istore8(MemFlagsData::trusted(), value, address, 0),
                    _ => self.b.ins().store(MemFlagsData::trusted(), value, address, 0),
                };
            }
            Statement::If(condition, then, otherwise) => {
                let condition = self.expression(condition);
                let (arms, after) = ([self.b.create_block(), self.b.create_block()], self.b.create_block());
                self.b.ins().brif(condition, arms[0], &[], arms[1], &[]);
                for (block, statements) in arms.into_iter().zip([then, otherwise]) {
                    self.b.switch_to_block(block);
                    self.b.seal_block(block);
                    if self.statements(statements) {
                        self.b.ins().jump(after, &[]);
                    }
                }
                self.b.switch_to_block(after);
                self.b.seal_block(after);
            }
            Statement::While(condition, statements) => {
                let (head, body, after) =
                    (self.b.create_block(), self.b.create_block(), self.b.create_block());
                self.b.ins().jump(head, &[]);
                self.b.switch_to_block(head);
                let condition = self.expression(condition);
                self.b.ins().brif(condition, body, &[], after, &[]);
                self.b.switch_to_block(body);
                self.b.seal_block(body);
                self.statements(statements);
                self.b.ins().jump(head, &[]);
                self.b.seal_block(head);
                self.b.switch_to_block(after);
                self.b.seal_block(after);
            }
            Statement::Return(value) => {
                let value = self.expression(value);
                self.b.ins().return_(&[value]);
            }
        }
    }

    fn address(&mut self, cell: Cell, index: &Expr) -> Value {
        let mut offset = self.expression(index);
        if cell != Cell::Byte {
            let three = self.b.ins().iconst(I64, 3);
            offset = self.b.ins().ishl(offset, three);
        }
        self.b.ins().iadd(self.memory, offset)
    }

    fn expression(&mut self, expression: &Expr) -> Value {
        match &*expression.0 {
            &Node::Integer(number) => self.b.ins().iconst(I64, number),
            &Node::Float(number) => self.b.ins().f64const(number),
            &Node::Get(variable) => self.b.use_var(self.variable(variable)),
            Node::Binary(operator, left, right) => {
                let (left, right) = (self.expression(left), self.expression(right));
                let is_float = self.b.func.dfg.value_type(left).is_float();
                let ins = self.b.ins();
                match (operator, is_float) {
                    (Operator::Less, true) => ins.fcmp(FloatCC::LessThan, left, right),
                    (Operator::Less, false) => ins.icmp(IntCC::SignedLessThan, left, right),
                    (Operator::Differs, _) => ins.icmp(IntCC::NotEqual, left, right),
                    (Operator::Add, true) => ins.fadd(left, right),
                    (Operator::Sub, true) => ins.fsub(left, right),
                    (Operator::Mul, true) => ins.fmul(left, right),
                    (Operator::Div, true) => ins.fdiv(left, right),
                    (Operator::Add, _) => ins.iadd(left, right),
                    (Operator::Sub, _) => ins.isub(left, right),
                    (Operator::Mul, _) => ins.imul(left, right),
                    (Operator::Div, _) => ins.udiv(left, right),
                    (Operator::Rem, _) => ins.urem(left, right),
                    (Operator::And, _) => ins.band(left, right),
                    (Operator::Or, _) => ins.bor(left, right),
                    (Operator::Xor, _) => ins.bxor(left, right),
                    (Operator::Shl, _) => ins.ishl(left, right),
                    (Operator::Shr, _) => ins.ushr(left, right),
                }
            }
            Node::Select(condition, then, otherwise) => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|part| self.expression(part));
                self.b.ins().select(condition, then, otherwise)
            }
            Node::Load(cell, index) => {
                let address = self.address(*cell, index);
                match cell {
                    Cell::Word => self.b.ins().load(I64, MemFlagsData::trusted(), address, 0),
                    Cell::Float => self.b.ins().load(F64, MemFlagsData::trusted(), address, 0),
                    Cell::Byte => self.b.ins().uload8(I64, MemFlagsData::trusted(), address, 0),
                }
            }
            Node::ToFloat(integer) => {
                let integer = self.expression(integer);
                self.b.ins().fcvt_from_sint(F64, integer)
            }
            Node::Call(callee, n) => {
                let n = self.expression(n);
                let callee = self.module.declare_func_in_func(self.functions[*callee], self.b.func);
                let call = self.b.ins().call(callee, &[n, self.memory]);
                self.b.inst_results(call)[0]
            }
        }
    }
}
