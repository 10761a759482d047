//! Forms packets, once registers are allocated and blocks laid out.
//!
//! Each block is cut into runs that end at a call or a jump. In each, values are renamed apart, and the engine's
//! list scheduler fills packets within the dependences that remain.

mod dependences;
mod liveness;
mod loops;
mod rename;
mod resources;
mod schedule;

use patsel::machine::{Function, Inst, Machine, Scheduler, Traits};

use crate::rules::{TABLES, opcode};
use liveness::Liveness;

pub fn form(machine: &Machine, function: &mut Function) {
    let liveness = Liveness::of(machine, function);
    let frame_is_private = dependences::frame_is_private(function);
    let ordered_accesses = function.needs.ordered_accesses;
    let mut scheduler = Scheduler::new(schedule::Packets { frame_is_private, ordered_accesses });
    for place in 0..function.layout.len() {
        let block = function.layout[place];
        let mut insts = function.insts(block).to_vec();
        let live = liveness.before_each(function, place);
        let start = function.code.insts.len();
        let mut done = 0;
        for run in insts.split_inclusive_mut(|&inst| transfers_control(inst)) {
            done += run.len();
            let body = run.len() - usize::from(run[run.len() - 1].opcode == opcode::ENDLOOP0);
            let (run, loop_end) = run.split_at_mut(body);
            if !(run.len() == 1 && schedule::join_jump(&mut function.code, start, run[0])) {
                rename::apart(&mut function.code, run, &liveness, live[done]);
                scheduler.append(&mut function.code, run);
            }
            loop_end.iter().for_each(|&end| loops::append_end(&mut function.code, start, end));
        }
        function.set_block(block, start);
    }
    if function.needs.loop_counter {
        loops::shorten_starts(function);
    }
}

fn transfers_control(inst: Inst) -> bool {
    TABLES.info(inst.opcode).is(Traits::CALL.with(Traits::BRANCH).with(Traits::RETURN))
}
