//! How many times a loop reaches its latch, unless it leaves by another way.
//!
//! The count must be exact, and from 1 to 2^32 - 1. So a loop is refused if its variable might step over its bound
//! and wrap, or if it might make 2^32 trips, as `do ... while (--n)` does from 0.

use super::COUNTER;
use super::guards::{Comparison, extremes, is_signed, number};
use crate::context::editor::Editor;
use crate::context::induction::{ExitTest, SimpleLoop};
use patsel_core::{Cond, Flags, Op};
use patsel_ir::analysis::Flow;
use patsel_ir::{Function, Value};
use patsel_library::Rules;
use patsel_rewrite::{Context, Facts, arithmetic};

/// Fewer trips do not repay the instruction that sets the counter.
const FEWEST: i128 = 3;

/// `(distance + bias) / |step| + 1`, where the distance is from `start + lead` to `bound` in the step's direction.
pub(super) struct TripCount {
    start: Value,
    lead: i128,
    bound: Value,
    step: i128,
    bias: i128,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// The step divides the distance, modulo 2^32.
    Exact,
    /// The same, and the distance is not 0.
    ExactAndAhead,
    /// The bound is ahead.
    Ahead,
    /// The bound may be behind, and this minimum or maximum makes the distance 0 then.
    Clamped(Op),
}

/// What is known of one loop.
struct Question<'a> {
    ir: &'a Function,
    flow: &'a Flow,
    simple: &'a SimpleLoop<'a>,
    test: &'a ExitTest,
    step: i128,
    /// If so, a loop whose variable would wrap gets as far as that, where a flag may make it undefined.
    has_one_exit: bool,
}

impl TripCount {
    pub fn of(
        ir: &Function,
        flow: &Flow,
        simple: &SimpleLoop,
        test: &ExitTest,
        has_one_exit: bool,
    ) -> Option<TripCount> {
        let bits = ir.constant_bits(test.induction.step).filter(|_| ir.ty(test.bound) == COUNTER)?;
        let step = Some(arithmetic::signed(bits, COUNTER.width())).filter(|&step| step != 0)?;
        let question = Question { ir, flow, simple, test, step, has_one_exit };
        let (lead, bias, form) = match (test.cond, step > 0) {
            (Cond::NE, _) => question.until_equal()?,
            (Cond::ULT | Cond::SLT, true) | (Cond::UGT | Cond::SGT, false) => question.until_reached()?,
            (Cond::ULE | Cond::SLE, true) | (Cond::UGE | Cond::SGE, false) => question.until_passed()?,
            _ => return None,
        };
        let (start, bound) = (test.induction.start, test.bound);
        let ends = number(ir, start, test.cond).zip(number(ir, bound, test.cond));
        let is_worthwhile = match ends {
            Some((start, bound)) => (bound - start).abs() >= FEWEST * step.abs(),
            // Any other step would take a division.
            None => test.cond == Cond::NE || step.unsigned_abs().is_power_of_two(),
        };
        is_worthwhile.then_some(TripCount { start, lead, bound, step, bias, form })
    }

    /// The count, if the function has it already.
    pub fn as_value(&self, ir: &Function) -> Option<Value> {
        let (low, high) = if self.step > 0 { (self.start, self.bound) } else { (self.bound, self.start) };
        let is_distance = self.step.abs() == 1 && matches!(self.form, Form::ExactAndAhead | Form::Ahead);
        (is_distance && ir.constant_bits(low) == Some(0)).then_some(high)
    }

    /// Computes it at the cursor.
    pub fn build(&self, e: &mut Editor) -> Value {
        if let Some(count) = self.as_value(e.ir) {
            return count;
        }
        let from = e.apply(Op::ADD, self.start, self.lead);
        let to = if let Form::Clamped(op) = self.form { e.binary(op, self.bound, from) } else { self.bound };
        let distance = if self.step > 0 { e.binary(Op::SUB, to, from) } else { e.binary(Op::SUB, from, to) };
        let stride = self.step.abs();
        if stride == 1 {
            return e.apply(Op::ADD, distance, self.bias + 1);
        }
        let (bias, last) = if self.form == Form::ExactAndAhead { (0, 0) } else { (self.bias, 1) };
        let distance = e.apply(Op::ADD, distance, bias);
        let (shift, odd) = (stride.trailing_zeros(), (stride >> stride.trailing_zeros()) as u32);
        let quotient = match self.form {
            _ if odd == 1 => e.apply(Op::LSHR, distance, shift),
            Form::Exact | Form::ExactAndAhead => {
                let product = e.apply(Op::MUL, distance, inverse(odd));
                e.apply(Op::LSHR, product, shift)
            }
            Form::Ahead | Form::Clamped(_) => e.apply(Op::UDIV, distance, stride),
        };
        e.apply(Op::ADD, quotient, last)
    }
}

/// The inverse of an odd number modulo 2^32, by Newton's method. The number itself is right in three bits.
fn inverse(odd: u32) -> u32 {
    (0..4).fold(odd, |guess, _| guess.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(guess))))
}

/// The lead, the bias and the form of a [`TripCount`].
type Answer = Option<(i128, i128, Form)>;

impl Question<'_> {
    /// For `!=`.
    fn until_equal(&self) -> Answer {
        let (stride, start, bound) = (self.step.abs(), self.test.induction.start, self.test.bound);
        let meets_bound = |cond| self.has_one_exit && self.is_flagged(cond);
        let is_finite = meets_bound(Cond::ULT) || meets_bound(Cond::SLT);
        if !is_finite && !self.agree_in_low_bits(start, bound, stride.trailing_zeros()) {
            return None;
        }
        // With an even step the variable comes round again in 2^31 trips at most.
        let is_even = stride % 2 == 0;
        if self.test.tests_next {
            let is_ahead = is_finite || self.holds_on_entry(Cond::NE);
            return (is_ahead || is_even).then_some((
                0,
                -stride,
                if is_ahead { Form::ExactAndAhead } else { Form::Exact },
            ));
        }
        let ends = self.ir.constant_bits(start).zip(self.ir.constant_bits(bound));
        let fits = is_even
            || ends.is_some_and(|(start, bound)| (bound as i128 + self.step) as u32 != start as u32)
            || [Cond::ULT, Cond::SLT]
                .into_iter()
                .any(|cond| meets_bound(cond) && self.spans_less_than_all(cond));
        fits.then_some((0, 0, Form::Exact))
    }

    /// For `<` on the way up, and `>` on the way down.
    fn until_reached(&self) -> Answer {
        let ExitTest { cond, tests_next, bound, .. } = *self.test;
        let (stride, is_flagged) = (self.step.abs(), tests_next && self.is_flagged(cond));
        // No step from before the bound wraps.
        let has_room = stride == 1
            || number(self.ir, bound, cond)
                .is_some_and(|bound| (self.ends(cond).1 - bound).abs() >= stride - 1);
        if tests_next && (has_room || is_flagged) && self.holds_on_entry(cond) {
            Some((0, -1, Form::Ahead))
        } else if is_flagged {
            Some((self.step.signum(), 0, self.clamped()))
        } else {
            let fits = stride > 1 || self.stops_short(cond) || !tests_next && self.starts_late(cond);
            (has_room && fits).then(|| (if tests_next { self.step } else { 0 }, stride - 1, self.clamped()))
        }
    }

    /// For `<=` on the way up, and `>=` on the way down. The bound may be the last number of all.
    fn until_passed(&self) -> Answer {
        let ExitTest { cond, tests_next, .. } = *self.test;
        let fits = self.step.abs() > 1 || self.has_one_exit || self.spans_less_than_all(cond);
        (tests_next && self.is_flagged(cond) && fits).then(|| (0, 0, self.clamped()))
    }

    /// Whether a step that wraps, in the order of `cond`, is poison.
    fn is_flagged(&self, cond: Cond) -> bool {
        let flags = self.ir.flags(self.test.induction.next);
        if is_signed(cond) { flags.contains(Flags::NSW) } else { self.step > 0 && flags.contains(Flags::NUW) }
    }

    fn holds_on_entry(&self, cond: Cond) -> bool {
        let comparison = Comparison { left: self.test.induction.start, cond, right: self.test.bound };
        comparison.holds_on_entry(self.ir, self.flow, self.simple)
    }

    fn clamped(&self) -> Form {
        Form::Clamped(match (is_signed(self.test.cond), self.step > 0) {
            (true, true) => Op::SMAX,
            (true, false) => Op::SMIN,
            (false, true) => Op::UMAX,
            (false, false) => Op::UMIN,
        })
    }

    /// The first and the last number, in the step's direction and the order of `cond`.
    fn ends(&self, cond: Cond) -> (i128, i128) {
        let (least, greatest) = extremes(COUNTER, cond);
        if self.step > 0 { (least, greatest) } else { (greatest, least) }
    }

    fn starts_late(&self, cond: Cond) -> bool {
        number(self.ir, self.test.induction.start, cond).is_some_and(|start| start != self.ends(cond).0)
    }

    fn stops_short(&self, cond: Cond) -> bool {
        number(self.ir, self.test.bound, cond).is_some_and(|bound| bound != self.ends(cond).1)
    }

    fn spans_less_than_all(&self, cond: Cond) -> bool {
        self.starts_late(cond) || self.stops_short(cond)
    }

    /// Whether two values are known to be equal modulo 2 to the power of `count`.
    fn agree_in_low_bits(&self, first: Value, second: Value, count: u32) -> bool {
        let (ir, mask) = (self.ir, (1u128 << count) - 1);
        let low_bits = |value| {
            let known = Facts::new(Rules, ir).known_bits(value);
            ((known.zeros | known.ones) & mask == mask).then_some(known.ones & mask)
        };
        // What is left of a sum without the terms that do not reach those bits.
        let core = |value: Value| match (ir.op(value), ir.operands(value)) {
            (Op::ADD | Op::SUB, &[core, term]) if low_bits(term) == Some(0) => Some(core),
            (Op::ADD, &[term, core]) if low_bits(term) == Some(0) => Some(core),
            _ => None,
        };
        let peeled = |value| std::iter::successors(Some(value), |&value| core(value)).take(4);
        count == 0
            || peeled(first).any(|own| peeled(second).any(|other| own == other))
            || low_bits(first).is_some_and(|own| low_bits(second) == Some(own))
    }
}
