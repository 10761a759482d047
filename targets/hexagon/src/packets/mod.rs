//! Forms packets, once registers are allocated and blocks laid out.
//!
//! Each block is cut into windows that end at a call or a jump. In each, values are renamed apart, the
//! dependences that remain are found, and a list scheduler fills packets. Within a packet instructions keep
//! their order, so the code means the same when it is read one instruction at a time.

mod dependences;
mod liveness;
mod rename;
mod resources;
mod schedule;

use patsel::machine::{Code, Function, Inst, Machine, Traits};

use crate::registers::Units;
use crate::rules::TABLES;
use dependences::Graph;
use liveness::Liveness;

/// Some of a window's instructions, a bit for each. Windows are this short to keep the time linear.
type Set = u128;
const WINDOW: usize = Set::BITS as usize;

pub fn form(machine: &Machine, function: &mut Function) {
    let liveness = Liveness::of(machine, function);
    let frame_is_private = dependences::frame_is_private(function);
    let mut packetiser = Packetiser { liveness: &liveness, frame_is_private, graph: Graph::default() };
    for place in 0..function.layout.len() {
        let block = function.layout[place];
        let mut insts = function.insts(block).to_vec();
        let live = liveness.before_each(function, place);
        let start = function.code.insts.len();
        let mut done = 0;
        for run in insts.split_inclusive_mut(|&inst| transfers_control(inst)) {
            done += run.len();
            if !(run.len() == 1 && schedule::join_jump(&mut function.code, start, run[0])) {
                packetiser.append(&mut function.code, run, live[done]);
            }
        }
        function.set_block(block, start);
    }
}

fn transfers_control(inst: Inst) -> bool {
    TABLES.info(inst.opcode).is(Traits::CALL.with(Traits::BRANCH).with(Traits::RETURN))
}

struct Packetiser<'a> {
    liveness: &'a Liveness,
    frame_is_private: bool,
    graph: Graph,
}

impl Packetiser<'_> {
    /// Appends the packets of `run`, in which only the last instruction may transfer control.
    fn append(&mut self, code: &mut Code, mut run: &mut [Inst], live_after: Units) {
        rename::apart(code, run, self.liveness, live_after);
        while !run.is_empty() {
            let length = run.len().min(WINDOW);
            // The last packets of a window would be emptier than with what follows, so they wait for that.
            let enough = if length == run.len() { length } else { length / 2 };
            self.graph.build(code, &run[..length], self.frame_is_private);
            let issued = schedule::append(code, &run[..length], &self.graph, enough);
            let mut first_left = length;
            for index in (0..length).rev().filter(|index| issued >> index & 1 == 0) {
                first_left -= 1;
                run[first_left] = run[index];
            }
            run = &mut run[first_left..];
        }
    }
}
