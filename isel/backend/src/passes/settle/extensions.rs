//! Extends a narrow value once, where it is made, if that is free: in its load, or before its phi or its select.
//!
//! A rule cannot, since it takes a load only from its one reader, and changes no other.

use crate::boundary::OPAQUE_COPY;
use crate::context::editor::{Editor, Values};
use patsel_core::{Op, Type};
use patsel_ir::analysis::Flow;
use patsel_ir::{Extension, Value, host};
use patsel_rewrite::Operation;
use rustc_hash::FxHashMap;

/// A value with more uses, or a phi with more inputs, is not looked into.
const MOST_USES: u32 = 32;

/// `pending` are the function's extensions.
pub(super) fn run(e: &mut Editor, mut pending: Vec<Value>) {
    let (flow, mut wide) = (e.ir.flow(), Widened::default());
    while let Some(extension) = pending.pop() {
        let &[narrow] = e.ir.operands(extension) else { continue };
        let extend = e.ir.op(extension);
        if !is_candidate(e, extension, narrow) {
            continue;
        }
        match e.ir.op(narrow) {
            Op::LOAD if e.ir.use_count(narrow) > 1 || !e.ir.may_move_load(narrow, extension) => {
                let folded = e.ir.insert_after(narrow, Operation::new(extend, register_type(e)), &[narrow]);
                // No rule may do the extension again, which would repeat the load.
                let whole =
                    e.ir.insert_after(folded, Operation::new(OPAQUE_COPY, register_type(e)), &[folded]);
                e.cursor = e.ir.next(whole).expect("a block ends in a terminator");
                wide.replace(e, narrow, extend, whole);
                e.ir.set_operand(folded, 0, narrow);
            }
            host::PHI | Op::SELECT if wide.pays(e, &flow, narrow, extension) => {
                wide.choice(e, narrow, extend, &mut pending)
            }
            _ => {}
        }
    }
}

fn is_candidate(e: &Editor, extension: Value, narrow: Value) -> bool {
    let is_narrow = match e.ir.ty(narrow) {
        Type::I8 | Type::I16 => true,
        Type::I32 => {
            register_type(e) == Type::I64 && e.ir.op(extension) == Op::SEXT && e.ir.op(narrow) == Op::LOAD
        }
        _ => false,
    };
    is_narrow
        && e.ir.use_count(narrow) <= MOST_USES
        && !(e.ir.op(narrow) == Op::LOAD && e.ir.has_effect(narrow))
}

/// The type from which every other is had for nothing.
fn register_type(e: &Editor) -> Type {
    if e.subtarget.promise(Type::I32) == Extension::Sign { Type::I32 } else { e.pointer }
}

/// For each narrow value that is now cut from a wide one, and the extension that gives that back: the wide one.
#[derive(Default)]
struct Widened(FxHashMap<(Value, Op), Value>);

impl Widened {
    /// Has all readers of `narrow` read `whole`, through a cut that goes at the cursor.
    fn replace(&mut self, e: &mut Editor, narrow: Value, extend: Op, whole: Value) {
        let cut = e.resize(whole, e.ir.ty(narrow), extend);
        e.ir.replace_uses(narrow, cut);
        self.0.insert((cut, extend), whole);
        let is_repeated = |&user: &Value| e.ir.op(user) == extend && e.ir.operands(whole) != [user];
        for extension in e.ir.users(cut).filter(is_repeated).collect::<Values>() {
            e.cursor = extension;
            // A value that was extended with zeros is not negative.
            let further =
                if e.subtarget.promise(e.ir.ty(whole)) == Extension::Sign { Op::SEXT } else { extend };
            let resized = e.resize(whole, e.ir.ty(extension), further);
            e.ir.replace(extension, resized);
        }
    }

    fn is_free(&self, e: &Editor, input: Value, extend: Op) -> bool {
        matches!(e.ir.op(input), Op::CONSTANT | Op::LOAD)
            || self.0.contains_key(&(input, extend))
            || is_extended_nearby(e, input, extend)
    }

    /// Whether extending the inputs of a phi or a select runs less often than `extension` does.
    fn pays(&self, e: &Editor, flow: &Flow, choice: Value, extension: Value) -> bool {
        let (inputs, extend) = (inputs_of(e, choice), e.ir.op(extension));
        let is_free = |&input: &Value| self.is_free(e, input, extend);
        if e.ir.op(choice) == Op::SELECT || inputs.len() > MOST_USES as usize {
            return inputs.len() == 2 && inputs.iter().all(is_free);
        }
        let depth = |value| e.ir.block_of(value).map_or(0, |block| flow.loops.depth(block));
        let is_cheap = |input: &Value| {
            is_free(input) || depth(*input) < depth(extension) + u32::from(e.ir.op(*input) == host::PHI)
        };
        inputs.iter().all(is_cheap)
            || e.ir.block_of(choice) == e.ir.block_of(extension) && inputs.iter().any(is_free)
    }

    fn choice(&mut self, e: &mut Editor, narrow: Value, extend: Op, pending: &mut Vec<Value>) {
        let (op, operands) = (e.ir.op(narrow), e.operands(narrow));
        let first = operands.len() - inputs_of(e, narrow).len();
        let whole = e.ir.insert_before(narrow, Operation::new(op, register_type(e)), &operands);
        e.cursor = if op == host::PHI { e.start_of(e.block_of(narrow)) } else { narrow };
        self.replace(e, narrow, extend, whole);
        e.ir.remove(narrow);
        for index in first..operands.len() {
            e.cursor = e.place_of_use(whole, index);
            let input = self.extended(e, e.ir.operand(whole, index), extend, pending);
            e.ir.set_operand(whole, index, input);
        }
    }

    /// The wide form of an input. If it is new, it may be free in its turn.
    fn extended(&self, e: &mut Editor, input: Value, extend: Op, pending: &mut Vec<Value>) -> Value {
        let ty = register_type(e);
        match (e.ir.constant_bits(input), e.signed(input), self.0.get(&(input, extend))) {
            (_, _, Some(&whole)) => whole,
            (_, Some(number), _) if extend == Op::SEXT => e.constant(ty, number),
            (Some(bits), ..) => e.ir.intern_constant(ty, bits),
            _ => {
                // Equal instructions are shared after selection.
                if is_extended_nearby(e, input, extend) {
                    let after = following(e, input).find(|&later| e.ir.op(later) != host::PHI);
                    e.cursor = after.unwrap_or(e.cursor);
                }
                let extension = e.build(extend, ty, &[input]);
                pending.push(extension);
                extension
            }
        }
    }
}

fn inputs_of<'a>(e: &'a Editor, choice: Value) -> &'a [Value] {
    &e.ir.operands(choice)[usize::from(e.ir.op(choice) == Op::SELECT)..]
}

fn following(e: &Editor, value: Value) -> impl Iterator<Item = Value> {
    std::iter::successors(e.ir.next(value), |&later| e.ir.next(later)).take(8)
}

/// Whether an extension of `value` runs as often as that does.
fn is_extended_nearby(e: &Editor, value: Value, extend: Op) -> bool {
    following(e, value).any(|later| e.ir.op(later) == extend && e.ir.operand(later, 0) == value)
}
