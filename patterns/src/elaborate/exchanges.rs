//! Matchers and the combiner exchange the operands of some operations. That they may is stated here as rules,
//! which are checked and proved like any other.

use patsel_core::Op;
use patsel_tablegen::Record;

use super::Context;
use super::restatement::{Change, Typings, keep_what_can_be_stated, operations, restate, used, usual};
use crate::model::{NodeKind, Rule};
use crate::obligations::{Lanes, Obligation, Subject};

/// No record says that it is a compare. One is taken for it only where both orders come to the very same term.
pub(super) fn find_swaps(cx: &mut Context) {
    for (op, record) in operations(cx) {
        let operation = cx.program.operation(op);
        let are_alike =
            matches!(&operation.signature.operands[..], [(_, first), (_, second), ..] if first == second);
        let is_evident = |claim: &Rule| {
            !claim.instances.is_empty()
                && Subject::all(&cx.program, claim).into_iter().all(|subject| {
                    Obligation::of(subject, Lanes::All, &[])
                        .is_ok_and(|obligation| obligation.failures.is_empty())
                })
        };
        let swaps = are_alike
            && !operation.conditions().is_empty()
            && (matches!(op, Op::ICMP | Op::FCMP)
                || swaps(cx, op, record, &usual(&cx.program, op)).iter().all(is_evident));
        cx.program.operations.0.entry(op).and_modify(|operation| operation.swaps_condition = swaps);
    }
}

pub(super) fn claim(cx: &mut Context) {
    for (op, record) in operations(cx) {
        let operation = cx.program.operation(op);
        if !operation.is_commutable && !operation.swaps_condition {
            continue;
        }
        let is_own = !cx.sources.is_built_in(record.span());
        let mut types = usual(&cx.program, op);
        if is_own {
            types.extend(used(&cx.program, op));
        }
        let mut claims = Vec::new();
        if operation.is_commutable {
            let cond = (!operation.conditions().is_empty()).then_some((NodeKind::AnyCond, None));
            claims.push(restate(cx, op, record, "commutes", cond, Change::Exchange, &types));
        }
        if operation.swaps_condition {
            claims.extend(swaps(cx, op, record, &types));
        }
        claims.iter_mut().filter(|_| is_own).for_each(|claim| keep_what_can_be_stated(claim, &cx.program));
        cx.program.claims.extend(claims.into_iter().filter(|claim| !claim.instances.is_empty()));
    }
}

/// A form for each condition.
fn swaps(cx: &Context, op: Op, record: &Record, types: &Typings) -> Vec<Rule> {
    let forms = (0..).zip(cx.program.operation(op).conditions()).map(|(form, cond)| {
        let cond = (NodeKind::Cond(*cond), Some(NodeKind::Cond(cond.swapped())));
        Rule { form, ..restate(cx, op, record, "swaps", Some(cond), Change::Exchange, types) }
    });
    forms.collect()
}
