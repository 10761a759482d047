//! The order that instructions must keep.

use std::ops::Range;

use patsel::machine::{Code, Function, Inst, Operand, Order, Traits};

use super::transfers_control;
use crate::convention::{FRAME_POINTER, STACK_POINTER};
use crate::registers::{Units, named, own_operands, read_by, units, units_of, written_by};
use crate::rules::{TABLES, field};

pub struct Effects {
    /// The input that a `.new` form reads early, and the others.
    pub forwardable: Units,
    reads: Units,
    pub writes: Units,
    memory: Option<Access>,
    transfers_control: bool,
}

struct Access {
    writes: bool,
    is_volatile: bool,
    /// Whether it is certainly in the function's own frame, or certainly not.
    is_in_frame: Option<bool>,
    /// The base register, how often the window has written that so far, and the offsets from it.
    place: Option<((Units, usize), Range<i64>)>,
}

impl Effects {
    /// The order that a `later` instruction must keep with this one.
    pub fn order(&self, later: &Effects) -> Order {
        let memory = self.memory.as_ref().zip(later.memory.as_ref()).filter(|(a, b)| a.conflicts_with(b));
        let forwards = self.writes & later.forwardable != 0;
        if self.writes & (later.reads | later.writes) != 0
            || forwards && self.writes != later.forwardable
            || memory.is_some_and(|(first, second)| !first.may_share_packet_with(second))
        {
            Order::After
        } else if forwards
            || memory.is_some()
            || (self.reads | self.forwardable) & later.writes != 0
            || later.transfers_control
        {
            Order::NotBefore
        } else {
            Order::Free
        }
    }

    /// A call or return happens once the rest of its packet is done, so its arguments and results do not count.
    pub fn of(code: &Code, inst: Inst, earlier: &[Effects], frame_is_private: bool) -> Effects {
        let (info, operands) = (TABLES.info(inst.opcode), own_operands(code, inst));
        let inputs = &operands[operands.iter().take_while(|operand| operand.defined().is_some()).count()..];
        let (first, others) = inputs.split_at(usize::from(field::DotNew[inst.opcode.index()] != 0));
        let writes = written_by(operands) | units_of(info.implicit_defs);

        // Moving the stack pointer makes and destroys objects.
        let moves_stack = writes & units(STACK_POINTER) != 0;
        let is_barrier = moves_stack || info.is(Traits::SIDE_EFFECTS);
        let memory = (is_barrier || info.is(Traits::LOAD.with(Traits::STORE))).then(|| {
            let address = info
                .address
                .map(|(base, offset)| (operands[usize::from(base)], operands[usize::from(offset)]));
            let place = match (address, field::AccessSize[inst.opcode.index()]) {
                (Some((base, Operand::Imm(offset))), size @ 1..) => {
                    let base = named(base.used());
                    let version = earlier.iter().filter(|earlier| earlier.writes & base != 0).count();
                    Some(((base, version), offset..offset + size))
                }
                _ => None,
            };
            let is_in_frame = address.is_some_and(|(base, _)| named(base.used()) & frame_registers() != 0);
            Access {
                writes: is_barrier || info.is(Traits::STORE),
                is_volatile: inst.marks.volatile,
                is_in_frame: (frame_is_private && !is_barrier).then_some(is_in_frame),
                place,
            }
        });
        Effects {
            forwardable: read_by(first),
            reads: read_by(others) | units_of(info.implicit_uses),
            writes,
            memory,
            transfers_control: transfers_control(inst),
        }
    }
}

impl Access {
    fn conflicts_with(&self, other: &Access) -> bool {
        let are_apart = match (&self.place, &other.place) {
            (Some((base, own)), Some((other_base, others))) if base == other_base => {
                own.end <= others.start || others.end <= own.start
            }
            _ => self.is_in_frame.zip(other.is_in_frame).is_some_and(|(own, others)| own != others),
        };
        self.is_volatile || other.is_volatile || (self.writes || other.writes) && !are_apart
    }

    /// Loads see memory as it was before the packet, and its stores happen in order.
    fn may_share_packet_with(&self, later: &Access) -> bool {
        later.writes && !self.is_volatile && !later.is_volatile
    }
}

fn frame_registers() -> Units {
    units_of(&[STACK_POINTER, FRAME_POINTER])
}

/// Whether the frame is reached only by loads and stores that name the stack or frame pointer as their base.
pub fn frame_is_private(function: &Function) -> bool {
    let frame = frame_registers();
    function.layout.iter().flat_map(|&block| function.insts(block)).all(|&inst| {
        let (info, operands) = (TABLES.info(inst.opcode), function.code.operands(inst));
        let base = info
            .address
            .filter(|_| info.is(Traits::LOAD.with(Traits::STORE)))
            .map(|(base, _)| usize::from(base));
        let leaks =
            |(place, operand): (usize, &Operand)| named(operand.used()) & frame != 0 && Some(place) != base;
        !function.needs.dynamic_stack
            && (written_by(operands) & frame != 0 || !operands.iter().enumerate().any(leaks))
    })
}
