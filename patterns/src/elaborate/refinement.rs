//! Any rule may put a value where there was poison. So an operation that asks `is_poison` must then give no less.

use std::collections::BTreeSet;

use patsel_meaning::{Fact, Input};

use super::Context;
use super::restatement::{Change, keep_what_can_be_stated, operations, restate, used, usual};
use crate::model::{NodeKind, Operation, Rule};

pub(super) fn claim(cx: &mut Context) {
    for (op, record) in operations(cx) {
        let operation = cx.program.operation(op);
        let asked = asked_operands(operation);
        // A call to the library has the meaning of another operation.
        if asked.is_empty() || operation.libcall.is_some() || cx.sources.is_built_in(record.span()) {
            continue;
        }
        let mut types = usual(&cx.program, op);
        types.extend(used(&cx.program, op));
        let cond = (!operation.conditions().is_empty()).then_some((NodeKind::AnyCond, None));
        for (form, at) in (0..).zip(asked) {
            let rule = restate(cx, op, record, "refines", cond.clone(), Change::Freeze(at), &types);
            let mut claim = Rule { form, ..rule };
            keep_what_can_be_stated(&mut claim, &cx.program);
            cx.program.claims.extend((!claim.instances.is_empty()).then_some(claim));
        }
    }
}

fn asked_operands(operation: &Operation) -> BTreeSet<usize> {
    let asked = |input| match input {
        Input::Fact(Fact::IsPoison, at) if at < operation.result_binding() => Some(at as usize),
        _ => None,
    };
    operation.expressions().flat_map(|expr| expr.inputs()).filter_map(asked).collect()
}
