//! Cuts a `shufflevector` into the shuffles of whole registers that `shuffles.pat` declares.

use crate::context::editor::{Editor, Values};
use crate::context::target_op::TargetOp;
use patsel_core::{Op, Type};
use patsel_ir::Value;

/// A lane of a mask that picks nothing.
const POISON: u8 = 0xff;

/// `None` if the target has no shuffle for these lanes. A negative number in `mask` is a poison lane.
pub(super) fn in_registers(e: &mut Editor, ty: Type, sources: [Value; 2], mask: &[i64]) -> Option<Value> {
    let source = e.ir.ty(sources[0]);
    let [for_result, for_source] = [ty, source].map(|ty| e.subtarget.held_fraction(ty));
    let least = std::cmp::max_by_key(for_result?, for_source?, |piece| piece.lanes());
    let mut sizes = [Some(least), least.double()].into_iter().flatten();
    let (piece, op) = sizes.find_map(|piece| Some((piece, e.target_op(TargetOp::Shuffle, piece, piece)?)))?;
    if !ty.lanes().is_power_of_two() || !source.lanes().is_power_of_two() {
        return None;
    }

    let mut pieces = Values::from_slice(&sources);
    while e.ir.ty(pieces[0]).lanes() < piece.lanes() {
        pieces = Values::from_slice(&[e.pair([pieces[0], pieces[pieces.len() - 1]])]);
    }
    while e.ir.ty(pieces[0]).lanes() > piece.lanes() {
        pieces = pieces.iter().flat_map(|&whole| e.halves(whole)).collect();
    }
    let gather = |mask| gather(e, op, &pieces, mask);
    let mut results: Values = mask.chunks(piece.lanes() as usize).map(gather).collect();
    while results.len() > 1 {
        results = results.chunks(2).map(|halves| e.pair([halves[0], halves[1]])).collect();
    }
    let mut result = results[0];
    while let Some(half) = e.ir.ty(result).half().filter(|half| half.lanes() >= ty.lanes()) {
        result = e.build(Op::LOW_HALF, half, &[result]);
    }
    Some(result)
}

/// One register of the result. Each piece that it draws on, after the first, takes one shuffle.
fn gather(e: &mut Editor, op: Op, pieces: &[Value], mask: &[i64]) -> Value {
    let ty = e.ir.ty(pieces[0]);
    let count = ty.lanes() as usize;
    let place =
        |lane: i64| usize::try_from(lane).ok().map(|lane| (pieces[lane / count], (lane % count) as u8));
    let picks: Vec<Option<(Value, u8)>> = mask.iter().map(|&lane| place(lane)).collect();
    let mut used = Values::new();
    for &(piece, _) in picks.iter().flatten() {
        used.extend((!used.contains(&piece)).then_some(piece));
    }
    let Some(&first) = used.first() else { return e.constant(ty, 0) };
    if (0..).zip(&picks).all(|(at, pick)| pick.is_none_or(|pick| pick == (first, at))) {
        return first;
    }
    let (mut result, mut bytes) = (first, [POISON; 16]);
    for &next in &used[usize::from(used.len() > 1)..] {
        for ((at, byte), pick) in (0..).zip(&mut bytes).zip(&picks) {
            *byte = match *pick {
                Some((piece, lane)) if piece == result => lane,
                Some((piece, lane)) if piece == next => count as u8 + lane,
                _ if *byte != POISON => at,
                _ => POISON,
            };
        }
        let mask = e.ir.intern_constant(Type::I128, u128::from_le_bytes(bytes));
        result = e.build(op, ty, &[result, next, mask]);
    }
    result
}
