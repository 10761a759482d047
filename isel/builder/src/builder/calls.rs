//! Calls, returns and parameters.

use super::{Builder, Value, Values, valid};
use crate::error::Checked;
use crate::prototype::{Passing, Prototype, Side};
use crate::{Function, Signature};
use patsel_core::{Op, Type};
use patsel_ir::{self as ir, Abi, Align, Attributes, Call, Extension, Intrinsic, host};
use smallvec::SmallVec;

/// Enough for any `va_list` that the back end knows.
const VA_LIST_SIZE: u64 = 32;

/// C compilers know these by their names, after any underscores.
const RETURN_TWICE: [&str; 5] = ["setjmp", "sigsetjmp", "savectx", "vfork", "getcontext"];

/// # Calls
///
/// An argument that is a struct or a union is the address of its bytes, aligned as its type is, and the callee gets a
/// copy. Such a result is the address of a slot in the frame, which the same call overwrites when it next runs.
/// After the parameters of a variadic function come any number of i32, i64 and f64 values.
impl Builder {
    /// Calls a function of the same module. If its result is void, it is a mistake to use the value.
    #[track_caller]
    pub fn call(&mut self, function: &Function, arguments: &[Value]) -> Value {
        let result = self.attempt("call", |b| {
            let callee = b.symbol(function.into())?;
            let mut attributes = Attributes::empty();
            attributes.set(
                Attributes::RETURNS_TWICE,
                RETURN_TWICE.contains(&function.0.name.trim_start_matches('_')),
            );
            b.call_with(callee, &function.0.prototype, arguments, attributes)
        });
        Value(self.owner, result.flatten())
    }

    /// Calls the function at an address.
    #[track_caller]
    pub fn call_indirect(&mut self, address: Value, signature: &Signature, arguments: &[Value]) -> Value {
        let result = self.attempt("call_indirect", |b| {
            let prototype = Prototype::new(signature, &b.function.0.backend)?;
            b.call_with(b.address(address)?, &prototype, arguments, Attributes::empty())
        });
        Value(self.owner, result.flatten())
    }

    /// Ends the block, and jumps to a function that returns in this one's place. This one's frame is gone by then.
    ///
    /// The two have the same result, and no struct or union is passed or returned. Compiling fails if the callee
    /// takes more arguments on the stack than this function does.
    #[track_caller]
    pub fn tail_call(&mut self, function: &Function, arguments: &[Value]) {
        self.effect("tail_call", |b| {
            let callee = b.symbol(function.into())?;
            b.jump_to(callee, &function.0.prototype, arguments)
        })
    }

    /// As [`Builder::tail_call`], to an address.
    #[track_caller]
    pub fn tail_call_indirect(&mut self, address: Value, signature: &Signature, arguments: &[Value]) {
        self.effect("tail_call_indirect", |b| {
            b.jump_to(b.address(address)?, &Prototype::new(signature, &b.function.0.backend)?, arguments)
        })
    }

    /// Ends the block, and returns a value, or `None` from a void function. A struct or a union is given by its address.
    #[track_caller]
    pub fn ret(&mut self, result: impl Into<Option<Value>>) {
        self.effect("ret", |b| {
            let (function, mut operands) = (b.function.clone(), Values::new());
            match (&function.0.prototype.result, result.into()) {
                (Passing::Number(Type::VOID, _), None) => {}
                (Passing::Number(Type::VOID, _), Some(_)) => return Err("the function is void".into()),
                (_, None) => return Err("the function must give a result".into()),
                (&Passing::Number(ty, _), Some(result)) => {
                    operands.push(b.typed(result, ty, "the result")?)
                }
                (Passing::Reference(object), Some(result)) => {
                    b.copy(b.ir.arguments()[0], b.address(result)?, object.size, object.align)?;
                }
                (passing, Some(result)) => b.give(passing, b.address(result)?, &mut operands)?,
            }
            b.append(Op::RET, Type::VOID, &operands).map(drop)
        })
    }

    /// In a variadic function, the address of a new `va_list` that is at the first unnamed argument.
    #[track_caller]
    pub fn va_start(&mut self) -> Value {
        self.value("va_start", |b| {
            if !b.ir.signature.is_variadic {
                return Err("the function is not variadic".into());
            }
            let list = b.slot(VA_LIST_SIZE, Align::covering(8));
            b.intrinsic(Intrinsic::VaStart, Type::VOID, &[list]).map(|_| list)
        })
    }

    /// Takes the next unnamed argument, an i32, an i64 or an f64, from the `va_list` at `list`.
    #[track_caller]
    pub fn va_arg(&mut self, ty: Type, list: Value) -> Value {
        self.value("va_arg", |b| b.append(host::VA_ARG, unnamed(valid(ty)?)?, &[b.address(list)?]))
    }

    pub(super) fn receive_parameters(&mut self) -> Checked<()> {
        let function = self.function.clone();
        let arguments: Values = (0..self.ir.signature.parameters.len())
            .map(|index| self.ir.add_argument(self.ir.signature.parameters[index].ty, 0))
            .collect();
        let is_result_first = matches!(function.0.prototype.result, Passing::Reference(_));
        let mut rest = &arguments[usize::from(is_result_first)..];
        for passing in &function.0.prototype.parameters {
            let parameter = self.take(passing, &mut rest)?;
            self.parameters.push(parameter);
        }
        Ok(())
    }

    fn call_with(
        &mut self,
        callee: ir::Value,
        prototype: &Prototype,
        arguments: &[Value],
        attributes: Attributes,
    ) -> Checked<Option<ir::Value>> {
        let named = prototype.parameters.len();
        if arguments.len() < named || arguments.len() > named && !prototype.is_variadic {
            let least = if prototype.is_variadic { "at least " } else { "" };
            return Err(format!("the callee takes {least}{named} arguments, not {}", arguments.len()));
        }
        let room = match prototype.result {
            Passing::Reference(object) => Some(self.slot(object.size, object.align)),
            _ => None,
        };
        let mut operands: Values = [callee].into_iter().chain(room).collect();
        for (index, (passing, &argument)) in prototype.parameters.iter().zip(arguments).enumerate() {
            let ty = if let Passing::Number(ty, _) = *passing { ty } else { self.pointer };
            self.give(passing, self.typed(argument, ty, format_args!("argument {index}"))?, &mut operands)?;
        }
        let signature = prototype.lower(Side::Caller, &mut self.ir.types, self.pointer);
        let mut abis: SmallVec<[Abi; 8]> =
            signature.parameters.iter().map(|parameter| parameter.abi).collect();
        let fixed_arguments = prototype.is_variadic.then_some(abis.len() as u32);
        for &argument in &arguments[named..] {
            operands.push(self.own(argument)?);
            let is_int = unnamed(self.type_of(argument))? == Type::I32;
            abis.push(Abi::extended(if is_int { Extension::Sign } else { Extension::None }));
        }
        // The result of a tail call is this function's own, and is extended as far as any caller relies on.
        let result =
            if attributes.contains(Attributes::TAIL) { self.ir.signature.result } else { signature.result };
        let call = self.append(Op::CALL, result.ty, &operands)?;
        self.ir.set_call(
            call,
            Call { attributes, result: result.abi, fixed_arguments, ..Call::default() },
            &abis,
        );
        if !attributes.contains(Attributes::TAIL) {
            self.follow_call(call)?;
        }
        match result.ty {
            Type::VOID => Ok(room),
            _ => self.take(&prototype.result, &mut &[call][..]).map(Some),
        }
    }

    fn jump_to(&mut self, callee: ir::Value, prototype: &Prototype, arguments: &[Value]) -> Checked<()> {
        if !prototype
            .parameters
            .iter()
            .chain([&prototype.result])
            .all(|passing| matches!(passing, Passing::Number(..)))
        {
            return Err("a tail call passes and returns no struct or union".into());
        }
        if prototype.result != self.function.0.prototype.result {
            return Err("the callee's result is not this function's".into());
        }
        let result =
            self.call_with(callee, prototype, arguments, Attributes::TAIL | Attributes::MUST_TAIL)?;
        self.append(Op::RET, Type::VOID, result.as_slice()).map(drop)
    }
}

/// `ty`, if it is what C's promotions leave of a number.
fn unnamed(ty: Type) -> Checked<Type> {
    match ty {
        Type::I32 | Type::I64 | Type::F64 => Ok(ty),
        _ => Err(format!("an unnamed argument is an i32, an i64 or an f64, not {ty}")),
    }
}
