//! What the engine's list scheduler needs to know in order to fill packets.

use patsel::machine::{Bundler, Code, Inst, Opcode, Order, Traits};

use super::dependences::Effects;
use super::resources::{Resources, freedom};
use crate::registers::Units;
use crate::rules::{TABLES, field, opcode};

pub struct Packets {
    pub frame_is_private: bool,
    pub ordered_accesses: bool,
}

pub struct Packet {
    resources: Resources,
    writes: Units,
    /// What members write in their `.new` forms. They do so under a condition, and that cannot be passed on.
    writes_late: Units,
}

impl Default for Packet {
    fn default() -> Packet {
        Packet { resources: Resources::NONE, writes: 0, writes_late: 0 }
    }
}

impl Bundler for Packets {
    type Effects = Effects;
    type Bundle = Packet;

    fn effects(&self, code: &Code, mut inst: Inst, earlier: &[Effects]) -> Effects {
        inst.marks.volatile |= self.ordered_accesses;
        Effects::of(code, inst, earlier, self.frame_is_private)
    }

    fn order(&self, earlier: &Effects, later: &Effects) -> Order {
        earlier.order(later)
    }

    /// An instruction takes its `.new` form if a member writes what it would read.
    fn admit(&self, packet: &mut Packet, code: &Code, inst: Inst, effects: &Effects) -> Option<Opcode> {
        if packet.writes_late & effects.forwardable != 0 {
            return None;
        }
        let is_new = packet.writes & effects.forwardable != 0;
        let opcode = if is_new { Opcode(field::DotNew[inst.opcode.index()] as u16) } else { inst.opcode };
        packet.resources = packet.resources.with(opcode, code.operands(inst))?;
        packet.writes |= effects.writes;
        packet.writes_late |= if is_new { effects.writes } else { 0 };
        Some(opcode)
    }

    fn freedom(&self, inst: Inst) -> u32 {
        freedom(inst.opcode)
    }
}

/// Adds an unconditional jump to the last packet since `start`, if that ends in a conditional branch and has room.
pub fn join_jump(code: &mut Code, start: usize, jump: Inst) -> bool {
    let Some((&branch, earlier)) = code.insts[start..].split_last() else { return false };
    let packet = earlier.iter().rev().take_while(|inst| inst.marks.bundled).chain([&branch, &jump]);
    let resources =
        packet.copied().try_fold(Resources::NONE, |taken, inst| taken.with(inst.opcode, code.operands(inst)));
    let joins = jump.opcode == TABLES.jump
        && TABLES.info(branch.opcode).is(Traits::BRANCH)
        && branch.opcode != opcode::ENDLOOP0
        && resources.is_some();
    if joins {
        let place = start + earlier.len();
        code.insts[place].marks.bundled = true;
        code.insts.push(jump);
    }
    joins
}
