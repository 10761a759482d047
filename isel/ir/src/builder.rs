//! Makes the body of a function, an instruction at a time.

use crate::{Access, Base, Block, Call, Error, Function, GlobalId, Module, PointerType, Result};
use crate::{Signature, Slot, Value, Verifier, host};
use patsel_core::{Cond, Op, Type};
use patsel_rewrite::Operation;

/// Appends instructions to one block after another. Nothing is checked until [`Builder::finish`].
///
/// ```
/// use patsel_core::{Op, Type};
/// use patsel_ir::{Abi, Builder, Module, Parameter, Signature};
///
/// let (mut signature, word) = (Signature::default(), Parameter { ty: Type::I32, abi: Abi::default() });
/// (signature.result, signature.parameters) = (word, vec![word]);
///
/// let mut builder = Builder::new(&Module::default(), &signature);
/// let x = builder.arguments()[0];
/// let square = builder.binary(Op::MUL, x, x);
/// builder.ret(Some(square));
/// assert!(builder.finish().is_ok());
/// ```
pub struct Builder {
    function: Function,
    block: Block,
    offset: u32,
    /// The first mistake that the verifier would not see.
    error: Option<Error>,
}

/// A block, and a value for each of its [parameters](Builder::add_parameter).
type Destination<'a> = (Block, &'a [Value]);

impl Builder {
    /// Starts a function of `module`, in its entry block.
    pub fn new(module: &Module, signature: &Signature) -> Builder {
        let mut function = Function::default();
        function.reset(&module.types);
        function.signature.clone_from(signature);
        for parameter in &signature.parameters {
            function.add_argument(parameter.ty, 0);
        }
        Builder { block: function.add_block(), function, offset: 0, error: None }
    }

    /// The function, if it is well formed.
    pub fn finish(self) -> Result<Function> {
        self.error.map_or_else(|| Verifier::default().check(&self.function), Err).map(|()| self.function)
    }

    pub fn arguments(&self) -> &[Value] {
        self.function.arguments()
    }

    /// Sets the [offset](Error::offset) that errors in the next instructions give.
    pub fn set_offset(&mut self, offset: u32) {
        self.offset = offset;
    }

    pub fn add_block(&mut self) -> Block {
        self.function.add_block()
    }

    /// A value that each branch to `block` passes: a phi. Add it before the block's instructions and those branches.
    pub fn add_parameter(&mut self, block: Block, ty: Type) -> Value {
        self.function.append(block, Operation::new(host::PHI, ty), &[], self.offset)
    }

    /// Makes the next instructions go to the end of `block`.
    pub fn switch_to(&mut self, block: Block) {
        self.block = block;
    }

    /// The constant, or the splat, of `bits` cut to the type's width.
    pub fn constant(&mut self, ty: Type, bits: u128) -> Value {
        self.function.intern_constant(ty, bits)
    }

    pub fn address_of(&mut self, global: GlobalId) -> Value {
        self.function.intern_symbol(Type::POINTER, Base::Global(global).into())
    }

    /// The address of new room in the frame.
    pub fn stack_slot(&mut self, slot: Slot) -> Value {
        self.function.add_frame_slot(Type::POINTER, slot)
    }

    /// Any operation whose result follows from its operands: arithmetic, a cast, a select.
    pub fn operation(&mut self, operation: Operation, operands: &[Value]) -> Value {
        if host::is_arithmetic(operation.op) || matches!(operation.op, host::PTR_TO_INT | host::INT_TO_PTR) {
            return self.append(operation, operands);
        }
        self.fail(format!("`{}` is not arithmetic", host::name(operation.op).unwrap_or("this operation")));
        self.constant(operation.ty, 0)
    }

    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.operation(Operation::new(op, self.function.ty(left)), &[left, right])
    }

    /// Compares integers, pointers or floats.
    pub fn compare(&mut self, cond: Cond, left: Value, right: Value) -> Value {
        let ty = self.function.ty(left);
        let op = if ty.is_float() { Op::FCMP } else { Op::ICMP };
        let truth = ty.vector_length().map_or(Type::I1, |lanes| Type::I1.with_lanes(lanes));
        self.operation(Operation::new(op, truth).with_cond(cond), &[left, right])
    }

    /// The address of element `index` of an array whose elements are `stride` bytes apart.
    pub fn element(&mut self, base: Value, index: Value, stride: i64) -> Value {
        let address = self.append(Operation::new(host::GEP, self.function.ty(base)), &[base, index]);
        self.function.set_numbers(address, &[0, stride]);
        address
    }

    /// Loads from an address that has the type's alignment.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        let load = self.append(Operation::new(Op::LOAD, ty), &[address]);
        self.function.set_access(load, Access::plain(self.function.types.align(ty)));
        load
    }

    /// Stores at an address that has the type's alignment.
    pub fn store(&mut self, value: Value, address: Value) {
        let store = self.append(Operation::new(Op::STORE, Type::VOID), &[value, address]);
        self.function.set_access(store, Access::plain(self.function.types.align(self.function.ty(value))));
    }

    /// Calls the function at `callee`, and gives its result if it has one.
    pub fn call(&mut self, callee: Value, signature: &Signature, arguments: &[Value]) -> Option<Value> {
        let Signature { convention, result, parameters, is_variadic } = signature;
        let named = if *is_variadic { parameters.len() } else { arguments.len() };
        let types = arguments.iter().take(named).map(|&argument| self.function.ty(argument));
        if !types.eq(parameters.iter().map(|parameter| parameter.ty)) {
            self.fail("the arguments of a call do not fit its signature".to_owned());
        }
        let value = self.append(Operation::new(Op::CALL, result.ty), &[&[callee], arguments].concat());
        let mut abis: Vec<_> = parameters.iter().map(|parameter| parameter.abi).collect();
        abis.resize(arguments.len(), Default::default());
        let fixed_arguments = is_variadic.then_some(named as u32);
        let call = Call { convention: *convention, result: result.abi, fixed_arguments, ..Call::default() };
        self.function.set_call(value, call, &abis);
        (result.ty != Type::VOID).then_some(value)
    }

    pub fn jump(&mut self, to: Destination) {
        self.terminate(Op::BR, &[], &[to]);
    }

    pub fn branch(&mut self, condition: Value, then: Destination, otherwise: Destination) {
        self.terminate(Op::BR_IF, &[condition], &[then, otherwise]);
    }

    pub fn ret(&mut self, result: Option<Value>) {
        self.terminate(Op::RET, result.as_slice(), &[]);
    }

    pub fn unreachable(&mut self) {
        self.terminate(host::UNREACHABLE, &[], &[]);
    }

    fn terminate(&mut self, op: Op, operands: &[Value], destinations: &[Destination]) {
        self.append(Operation::new(op, Type::VOID), operands);
        for &(block, values) in destinations {
            let phis: Vec<Value> = self.function.phis(block).collect();
            if phis.len() != values.len() {
                self.fail(format!("{block:?} takes {} values, not {}", phis.len(), values.len()));
            }
            self.function.add_edge(self.block, block, 0);
            phis.into_iter().zip(values).for_each(|(phi, &value)| self.function.push_operand(phi, value));
        }
    }

    fn append(&mut self, operation: Operation, operands: &[Value]) -> Value {
        self.function.append(self.block, operation, operands, self.offset)
    }

    fn fail(&mut self, message: String) {
        self.error.get_or_insert(Error::new(self.offset, message));
    }
}
