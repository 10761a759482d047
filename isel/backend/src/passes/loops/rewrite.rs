//! Gives a loop the induction variables of its plan.

use super::plan::{Counter, Plan, Tested, Way};
use super::setup::Setup;
use super::sum::constant_of;
use super::survey::{Site, Stream, Survey};
use crate::context::editor::Editor;
use crate::context::induction::Induction;
use patsel_core::{Cond, Flags, Op, Type};
use patsel_ir::Value;
use patsel_rewrite::Operation;

/// Adds to `unused` the values that may have lost their last reader.
pub(super) fn run<'s>(e: &'s mut Editor, survey: &'s Survey<'s>, plan: &Plan, unused: &mut Vec<Value>) {
    unused.extend(survey.nodes.iter().map(|node| node.value));
    let setup = &mut Setup::new(e, survey);
    let counter = build_counter(setup, survey, plan.counter);
    let mut stepped = vec![None; plan.ways.len()];
    for (place, (stream, &way)) in survey.streams.iter().zip(&plan.ways).enumerate() {
        match (way, counter) {
            (Way::Stepped, _) => stepped[place] = Some(step(setup, survey, stream)),
            (Way::Beside(other), _) => {
                index(setup, survey, stream, stepped[other].expect("it is earlier"), 0)
            }
            (Way::Indexed(shift), Some(counter)) => index(setup, survey, stream, counter, shift),
            _ => {}
        }
    }
    let tested = match plan.tested {
        Tested::AsBefore => None,
        Tested::Counter => counter,
        Tested::Stream(place) => stepped[place],
    };
    let (Some(exit), Some(tested)) = (&survey.exit, tested) else { return };
    let ty = setup.e.ir.ty(tested.phi);
    let end = match (plan.tested, plan.counter) {
        (Tested::Counter, Counter::New { ends_at_zero: true, .. }) => setup.e.constant(ty, 0),
        _ => {
            let step = constant_of(setup.e.ir, tested.step).expect("only a constant step is tested");
            let distance = exit.distance(setup, ty, step);
            setup.binary(Op::ADD, tested.start, distance)
        }
    };
    let cond = if exit.test.staying == 0 { Cond::NE } else { Cond::EQ };
    let (ir, branch) = (&mut *setup.e.ir, exit.test.branch);
    let compare =
        ir.insert_before(branch, Operation::new(Op::ICMP, Type::I1).with_cond(cond), &[tested.next, end]);
    ir.set_operand(branch, 0, compare);
    unused.push(exit.test.compare);
}

fn build_counter(setup: &mut Setup, survey: &Survey, counter: Counter) -> Option<Induction> {
    Some(match counter {
        Counter::None => return None,
        Counter::Old(place) => {
            let old = survey.inductions[place];
            // It may now be read in an iteration in which it has wrapped.
            setup.e.ir.set_flags(old.next, Flags::NONE);
            Induction { step: setup.sum(&survey.nodes[place].step, setup.e.ir.ty(old.phi)), ..old }
        }
        Counter::New { ty, step, ends_at_zero } => {
            let start = match survey.exit.as_ref().filter(|_| ends_at_zero) {
                Some(exit) => exit.distance(setup, ty, -step),
                None => setup.e.constant(ty, 0),
            };
            let step = setup.e.constant(ty, step);
            survey.simple.add_induction(setup.e.ir, start, step)
        }
    })
}

fn step(setup: &mut Setup, survey: &Survey, stream: &Stream) -> Induction {
    let leader = survey.leader(stream);
    let (start, step) =
        (setup.first_value(leader.value), setup.sum(&leader.step, setup.e.ir.ty(leader.value)));
    let own = survey.simple.add_induction(setup.e.ir, start, step);
    for site in &stream.sites {
        serve(setup.e, site, own.phi, survey.offset(stream, site));
    }
    own
}

fn index(setup: &mut Setup, survey: &Survey, stream: &Stream, counter: Induction, shift: u32) {
    let (start, passed) =
        (setup.first_value(survey.leader(stream).value), setup.scale(counter.start, 1 << shift));
    let shared = setup.binary(Op::SUB, start, passed);
    for site in &stream.sites {
        let offset = survey.offset(stream, site);
        let (base, offset) = if setup.e.subtarget.tuning.offset_with_index {
            (shared, offset)
        } else {
            (setup.add(shared, offset), 0)
        };
        setup.e.cursor = site.user;
        let scaled = setup.e.apply(Op::SHL, counter.phi, shift);
        let address = setup.e.binary(Op::ADD, base, scaled);
        serve(setup.e, site, address, offset);
    }
}

fn serve(e: &mut Editor, site: &Site, value: Value, offset: i64) {
    e.cursor = site.user;
    let value = e.apply(Op::ADD, value, offset);
    e.ir.set_operand(site.user, site.index, value);
}
