//! Runs a function of one block by the operations' meanings, poison included.

use patsel_ir::{Block, Function, Value};
use patsel_meaning::{Expr, Fact, Failure, I256, Input};
use patsel_patterns::model::Program;
use patsel_rewrite::Op;

/// `None` is poison.
pub type Outcome = Option<u128>;

/// What `function` returns, unless its behaviour is undefined or a meaning cannot be evaluated directly.
pub fn call(program: &Program, function: &Function, arguments: &[u128]) -> Option<Vec<Outcome>> {
    let mut values: Vec<Option<Outcome>> =
        function.values().map(|value| function.constant_bits(value).map(Some)).collect();
    for (&argument, &bits) in function.arguments().iter().zip(arguments) {
        values[argument.index()] = Some(Some(bits));
    }
    for value in function.instructions(Block::ENTRY) {
        let read = |operand: &Value| values[operand.index()].expect("an operand comes before its user");
        let operands: Vec<Outcome> = function.operands(value).iter().map(read).collect();
        if function.op(value) == Op::RET {
            return Some(operands);
        }
        values[value.index()] = Some(apply(program, function, value, &operands)?);
    }
    panic!("the function has lost its `ret`")
}

fn apply(program: &Program, function: &Function, value: Value, operands: &[Outcome]) -> Option<Outcome> {
    let operation = program.operation(function.op(value));
    let ty = |binding: u32| function.ty(*function.operands(value).get(binding as usize).unwrap_or(&value));
    let evaluate = |expr: &Expr| -> Result<I256, Failure> {
        expr.evaluate(|input| match input {
            Input::Value(binding) if binding == operation.condition_binding() => {
                Some(function.cond(value).to_bits().into())
            }
            Input::Value(binding) => Some(operands[binding as usize].unwrap_or(0).into()),
            Input::Width(binding) => Some(ty(binding).width().into()),
            Input::Lanes(_) => Some(I256::ONE),
            Input::Fact(Fact::IsPoison, binding) => Some(operands[binding as usize].is_none().into()),
            _ => None,
        })
    };
    if evaluate(&operation.undefined).ok()? != 0 {
        return None;
    }
    let mut promises = operation.promises.iter().filter(|(flag, _)| function.flags(value).contains(*flag));
    let is_poison = operation.propagates_poison && operands.contains(&None)
        || evaluate(&operation.poison).ok()? != 0
        || promises.any(|(_, holds)| evaluate(holds) == Ok(I256::ZERO));
    let bits = evaluate(&operation.semantics).ok()?.as_u128() & function.ty(value).mask();
    Some((!is_poison).then_some(bits))
}
