//! A list scheduler: it fills one packet after another with the most urgent instructions that are ready.

use std::cmp::Reverse;

use patsel::machine::{Code, Inst, Opcode, Traits};

use super::Set;
use super::dependences::Graph;
use super::resources::{Resources, freedom};
use crate::registers::members;
use crate::rules::TABLES;

/// Appends packets until at least `enough` of the window's instructions are issued, and gives those.
pub fn append(code: &mut Code, window: &[Inst], graph: &Graph, enough: usize) -> Set {
    let mut waiting: Vec<usize> = (0..window.len()).collect();
    waiting.sort_by_key(|&index| (Reverse(graph.nodes[index].height), freedom(window[index].opcode)));
    let mut issued: Set = 0;
    while (issued.count_ones() as usize) < enough {
        let mut packet = Packet { members: 0, reading_new: 0, resources: Resources::NONE };
        while let Some(place) =
            waiting.iter().position(|&index| packet.add(code, window[index], index, graph, issued))
        {
            waiting.remove(place);
        }
        assert!(packet.members != 0, "the first instruction that waits fits in an empty packet");
        for index in members(packet.members) {
            let mut inst = window[index];
            inst.opcode = new_form(graph, index, packet.members).unwrap_or(inst.opcode);
            inst.marks.bundled = packet.members >> index > 1;
            code.insts.push(inst);
        }
        issued |= packet.members;
    }
    issued
}

/// Adds an unconditional jump to the last packet since `start`, if that ends in a conditional branch and has room.
pub fn join_jump(code: &mut Code, start: usize, jump: Inst) -> bool {
    let Some((&branch, earlier)) = code.insts[start..].split_last() else { return false };
    let packet = earlier.iter().rev().take_while(|inst| inst.marks.bundled).chain([&branch, &jump]);
    let resources =
        packet.copied().try_fold(Resources::NONE, |taken, inst| taken.with(inst.opcode, code.operands(inst)));
    let joins =
        jump.opcode == TABLES.jump && TABLES.info(branch.opcode).is(Traits::BRANCH) && resources.is_some();
    if joins {
        let place = start + earlier.len();
        code.insts[place].marks.bundled = true;
        code.insts.push(jump);
    }
    joins
}

struct Packet {
    members: Set,
    /// The members that are in their `.new` forms.
    reading_new: Set,
    resources: Resources,
}

impl Packet {
    /// Takes the instruction at `index` if it is ready and there is room.
    fn add(&mut self, code: &Code, inst: Inst, index: usize, graph: &Graph, issued: Set) -> bool {
        let node = &graph.nodes[index];
        // What a `.new` form writes, it writes under a condition, and that cannot be passed on.
        let is_ready = node.after & !issued == 0
            && node.not_before & !(issued | self.members) == 0
            && new_form(graph, index, self.reading_new).is_none();
        if !is_ready {
            return false;
        }
        let new = new_form(graph, index, self.members);
        let Some(resources) = self.resources.with(new.unwrap_or(inst.opcode), code.operands(inst)) else {
            return false;
        };
        self.resources = resources;
        self.members |= 1 << index;
        self.reading_new |= Set::from(new.is_some()) << index;
        true
    }
}

/// The `.new` form of the instruction at `index`, if one of `producers` writes what it would read.
fn new_form(graph: &Graph, index: usize, producers: Set) -> Option<Opcode> {
    graph.nodes[index].new_from.filter(|(producer, _)| producers >> producer & 1 == 1).map(|(_, form)| form)
}
