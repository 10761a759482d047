//! Constant folding, from the operations' meanings.

use patsel_core::{Op, Type};
use patsel_meaning::{Expr, Fact, I256, Input};
use patsel_patterns::model::Operation;

use crate::code::{Code, code, format_code};
use crate::expression::{Compiler, Operand};
use crate::generator::{self, Generator};
use crate::scope::largest;

/// The function `fold`, and one for each operation that it can fold.
pub fn functions(generator: &Generator) -> Code {
    let foldable = generator.program.operations.iter().filter(|(_, operation)| is_foldable(operation));
    let (arms, functions): (Vec<_>, Vec<_>) =
        foldable.map(|(op, operation)| function(generator, op, operation)).unzip();
    code! {
        #[inline]
        fn fold(operation: Operation, operands: &[(Type, u128)]) -> Option<u128> {
            let is_number = |ty: Type| ty.width() != 0 && ty != Type::F80;
            if !is_number(operation.ty) || !operands.iter().all(|operand| is_number(operand.0)) {
                return None;
            }
            let is_scalar = !operation.ty.is_vector() && !operands.iter().any(|operand| operand.0.is_vector());
            let bits = match operation.op { #(#arms,)* _ => None }?;
            Some(bits & operation.ty.mask())
        }
        #(#functions)*
    }
}

fn is_foldable(operation: &Operation) -> bool {
    operation.is_arithmetic()
        && operation.libcall.is_none()
        && [&operation.semantics, &operation.undefined, &operation.traps].into_iter().all(has_code)
}

fn has_code(expr: &Expr) -> bool {
    let is_known = |input: &Input| match input {
        Input::Fact(fact, _) => matches!(fact, Fact::IsPoison | Fact::Has(_)),
        Input::Parameter(_) => false,
        _ => true,
    };
    !expr.is_meaning_only() && expr.inputs().iter().all(is_known)
}

/// The body of `may_trap`. Each test runs until it needs more than constants and widths.
pub fn may_trap(generator: &Generator) -> Code {
    let trapping = generator.program.operations.iter().filter(|(_, operation)| operation.may_trap());
    let arms = trapping.map(|(op, operation)| {
        let op = generator.op(op);
        let is_operand = |binding: &u32| *binding < operation.result_binding();
        let is_simple = |input: &Input| matches!(input, Input::Value(of) | Input::Width(of) if is_operand(of));
        let traps = &operation.traps;
        if !operation.is_lane_wise || !has_code(traps) || !traps.inputs().iter().all(is_simple) {
            return code!(#op => true,);
        }
        let mut input = |input: Input| {
            let index = generator::number(input.binding().unwrap_or_default());
            if let Input::Width(_) = input {
                return Operand::int(code!(ir.ty(ir.operand(value, #index)).width()), I256::ONE, Type::MAX_WIDTH.into());
            }
            let bits = code!((match constant_operand(ir, value, #index) { Some(bits) => bits, None => return true }));
            Operand::int(bits, I256::ZERO, largest(Type::MAX_WIDTH))
        };
        let test = Compiler::new(&mut input, code!(return true)).condition(traps);
        code!(#op => #test,)
    });
    code!(match ir.op(value) { #(#arms)* _ => false })
}

fn function(generator: &Generator, op: Op, operation: &Operation) -> (Code, Code) {
    let mut input = |input| operand(operation, input);
    let mut compiler = Compiler::new(&mut input, code!(return None));
    let (undefined, bits) =
        (compiler.condition(&operation.undefined), compiler.bits(&operation.semantics, Type::MAX_WIDTH));
    let traps = operation.may_trap().then(|| compiler.condition(&operation.traps)).into_iter();

    let (name, op) = (format_code!("fold_{}", op.index()), generator.op(op));
    let places = 0..operation.signature.operands.len();
    let (types, constants) =
        (places.clone().map(|place| format_code!("t{place}")), places.map(|place| format_code!("c{place}")));
    let guard = (!operation.is_lane_wise).then(|| code!(if is_scalar));
    let doc = format!(" `{}`, at {}", operation.name, generator.position(operation.span));
    let function = code! {
        #[doc = #doc]
        #[inline]
        fn #name(operation: Operation, operands: &[(Type, u128)]) -> Option<u128> {
            let &[#((#types, #constants)),*] = operands else { return None };
            if #undefined #(|| #traps)* { None } else { Some(#bits) }
        }
    };
    (code!(#op #guard => #name(operation, operands)), function)
}

fn operand(operation: &Operation, input: Input) -> Operand {
    match input {
        Input::Value(binding) if binding == operation.condition_binding() => {
            Operand::int(code!(operation.cond.to_bits()), I256::ZERO, 31.into())
        }
        Input::Value(binding) => {
            let name = format_code!("c{binding}");
            Operand::int(code!(#name), I256::ZERO, largest(Type::MAX_WIDTH))
        }
        Input::Width(binding) if binding == operation.condition_binding() => {
            Operand::int(code!(8), 8.into(), 8.into())
        }
        Input::Width(binding) => {
            let name = format_code!("t{binding}");
            let ty = if binding == operation.result_binding() { code!(operation.ty) } else { code!(#name) };
            Operand::int(code!(#ty.width()), I256::ONE, Type::MAX_WIDTH.into())
        }
        Input::Fact(Fact::Has(flags), binding) if binding == operation.result_binding() => {
            let flags = generator::flags(flags);
            Operand::bool(code!(operation.flags.contains(#flags)))
        }
        // A constant is not poison and has no flags.
        Input::Fact(..) => Operand::bool(code!(false)),
        Input::Lanes(_) | Input::Parameter(_) => Operand::int(code!(1), I256::ONE, I256::ONE),
    }
}
