//! Linear function test replacement: when another induction variable can tell that the last iteration has come.

use super::setup::Setup;
use super::sum::{constant_of, wrap};
use crate::context::editor::Editor;
use crate::context::induction::{ExitTest, Induction, SimpleLoop};
use crate::select::facts;
use patsel_core::{Cond, Op, Type};
use patsel_ir::Value;
use patsel_rewrite::Context;

/// A latch's test from which the number of iterations follows.
pub(super) struct Exit {
    pub test: ExitTest,
    pub ty: Type,
    pub step: i64,
    /// For a test by order: the operation that gives the value which fails it, from the first that is tested and the
    /// bound; and what makes the bound a strict one.
    extreme: Option<(Op, i64)>,
    /// How far the counter goes in all, if that is a constant.
    span: Option<i64>,
    /// How many sign bits the counter's start and its bound both have.
    sign_bits: u32,
}

impl Exit {
    pub fn of(e: &Editor, simple: SimpleLoop, inductions: &[Induction]) -> Option<Exit> {
        let test = simple.exit_test(e.ir).filter(|test| e.ir.use_count(test.compare) == 1)?;
        let Induction { phi, start, step, .. } = test.induction;
        inductions.iter().find(|each| each.phi == phi)?;
        let (ty, bound) = (e.ir.ty(phi), constant_of(e.ir, test.bound));
        let step = constant_of(e.ir, step).filter(|step| (1..1 << 30).contains(&step.unsigned_abs()))?;
        let is_not = |limit: i64| bound.is_some_and(|bound| bound != wrap(limit, ty));
        let least = 1 << (ty.width() - 1);
        let extreme = match (test.cond, step) {
            (Cond::NE, _) => None,
            (Cond::SLT, 1) => Some((Op::SMAX, 0)),
            (Cond::ULT, 1) => Some((Op::UMAX, 0)),
            (Cond::SGT, -1) => Some((Op::SMIN, 0)),
            (Cond::UGT, -1) => Some((Op::UMIN, 0)),
            (Cond::SLE, 1) if is_not(!least) => Some((Op::SMAX, 1)),
            (Cond::ULE, 1) if is_not(-1) => Some((Op::UMAX, 1)),
            (Cond::SGE, -1) if is_not(least) => Some((Op::SMIN, -1)),
            (Cond::UGE, -1) if is_not(0) => Some((Op::UMIN, -1)),
            _ => return None,
        };
        let ends = bound.zip(constant_of(e.ir, start)).filter(|_| extreme.is_none());
        let last_step = if test.tests_next { 0 } else { step };
        let span = ends.map(|(bound, start)| wrap(bound.wrapping_sub(start).wrapping_add(last_step), ty));
        let sign_bits = facts(e.ir).sign_bits(start).min(facts(e.ir).sign_bits(test.bound));
        Some(Exit { test, ty, step, extreme, span, sign_bits })
    }

    /// Whether a variable of type `ty` that goes by `step` has its last value only in the last iteration.
    ///
    /// It could have it sooner only by wrapping right round. If it `walks_memory`, as the address of an access in each
    /// iteration, that cannot happen in the iterations that run. So it is enough that all are sure to run, or that the
    /// distance to the end cannot wrap either.
    pub fn follows_from(&self, ty: Type, step: i64, walks_memory: bool, runs_to_end: bool) -> bool {
        if step == 0 || step % self.step != 0 || step.unsigned_abs() >= 1 << 30 {
            return false;
        }
        if ty != self.ty {
            return ty.width() >= self.ty.width() + 32 && self.step.abs() == 1;
        }
        let (ratio, step_bits) = (step / self.step, step.unsigned_abs().ilog2() + 1);
        let is_short = |span: i64| {
            let trips = i128::from(span) / i128::from(self.step);
            i128::from(span) % i128::from(self.step) == 0 && trips > 0 && trips << step_bits < 1 << ty.width()
        };
        ratio % 2 != 0
            || self.span.is_some_and(is_short)
            || walks_memory
                && step_bits <= ty.width() / 2 - 4
                && (runs_to_end || self.sign_bits > step_bits + 3)
    }

    /// About how many instructions [`Exit::distance`] builds.
    pub fn setup_length(&self, ty: Type) -> u32 {
        match self.span {
            Some(_) => 0,
            None => 1 + 3 * u32::from(self.extreme.is_some()) + 2 * u32::from(ty != self.ty),
        }
    }

    /// How far such a variable goes in all the iterations.
    pub fn distance(&self, setup: &mut Setup, ty: Type, step: i64) -> Value {
        let ExitTest { induction: Induction { start, .. }, tests_next, bound, .. } = self.test;
        let last = match self.extreme {
            Some((extreme, strict)) => {
                let first = setup.add(start, if tests_next { self.step } else { 0 });
                let bound = setup.add(bound, strict);
                setup.binary(extreme, first, bound)
            }
            None => bound,
        };
        let travelled = setup.binary(Op::SUB, last, start);
        let span = setup.add(travelled, if tests_next { 0 } else { self.step });
        if ty == self.ty {
            return setup.scale(span, step / self.step);
        }
        // The iterations may be one more than the narrow type can count.
        let trips = setup.scale(span, self.step);
        let repeats = setup.add(trips, -1);
        let repeats = setup.resize(repeats, ty, Op::ZEXT);
        let trips = setup.add(repeats, 1);
        setup.scale(trips, step)
    }
}
