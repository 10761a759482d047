//! What a function's unwind tables are to say, in the order of its final code.

use crate::{CallSite, FrameRule, LocalLabel};

/// A function's frame and its calls, as an unwinder sees them. Registers go by their DWARF numbers.
#[derive(Clone, Debug, Default)]
pub struct Unwinding {
    /// As [`Frame::size`](crate::Frame::size).
    pub size: u64,
    /// As [`Frame::saved`](crate::Frame::saved).
    pub saved: Vec<(u16, i32)>,
    /// The frame pointer, and its offset from the incoming stack pointer.
    pub frame_pointer: Option<(u16, i32)>,
    /// Whether the return address is signed while the frame is in place.
    pub(crate) is_signed: bool,
    /// Each has the number of instructions that come before it in the layout. These rise.
    pub events: Vec<(u32, UnwindEvent)>,
    pub call_sites: Vec<CallSite>,
    /// Indexed by [`Operand::FrameState`](crate::Operand).
    pub(crate) states: Vec<State>,
}

#[derive(Clone, Copy, Debug)]
pub enum UnwindEvent {
    Rule(FrameRule),
    /// The call site with this number ends.
    CallSite(u32),
}

/// How much of the frame is in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct State {
    /// How far the stack pointer has gone down since the entry. `None` while the frame pointer is set.
    pub lowered: Option<i64>,
    /// A bit for each saved register that is to be read from its slot.
    pub saved: u64,
    pub is_signed: bool,
}

impl State {
    pub const ENTRY: State = State { lowered: Some(0), saved: 0, is_signed: false };

    pub fn whole(size: u64, saved: usize, has_frame_pointer: bool, is_signed: bool) -> State {
        State { lowered: (!has_frame_pointer).then_some(size as i64), saved: (1 << saved) - 1, is_signed }
    }
}

impl UnwindEvent {
    /// Appends its directive or its label, in the function with this number.
    pub(crate) fn write(self, function: u32, out: &mut Vec<u8>) {
        match self {
            UnwindEvent::Rule(rule) => rule.write(out),
            UnwindEvent::CallSite(number) => {
                LocalLabel::CallSite(function, number).write(out);
                out.extend_from_slice(b":\n");
            }
        }
    }
}

/// Hands out a function's events to one who goes through its instructions.
pub(crate) struct Events<'a> {
    ahead: &'a [(u32, UnwindEvent)],
    passed: u32,
}

impl Events<'_> {
    /// Visits the events that come before the next `count` instructions. At the end, `count` is 0.
    #[inline]
    pub fn pass(&mut self, count: usize, mut visit: impl FnMut(UnwindEvent)) {
        while let [(before, event), rest @ ..] = self.ahead
            && *before <= self.passed
        {
            visit(*event);
            self.ahead = rest;
        }
        self.passed += count as u32;
    }
}

impl Unwinding {
    pub(crate) fn clear(&mut self) {
        (self.size, self.frame_pointer, self.is_signed) = (0, None, false);
        self.saved.clear();
        self.events.clear();
        self.call_sites.clear();
        self.states.clear();
    }

    pub(crate) fn in_order(&self) -> Events<'_> {
        Events { ahead: &self.events, passed: 0 }
    }

    /// Adds the rules that lead from one state to another. `on_entry` is the stack pointer and its distance from the CFA.
    pub(crate) fn change(&mut self, count: u32, from: State, to: State, on_entry: (u16, i64)) {
        let mut add = |rule| self.events.push((count, UnwindEvent::Rule(rule)));
        match (from.lowered, to.lowered, self.frame_pointer) {
            (before, after, _) if before == after => {}
            (Some(_), Some(lowered), _) => add(FrameRule::Offset(on_entry.1 + lowered)),
            (None, Some(lowered), _) => add(FrameRule::Base(on_entry.0, on_entry.1 + lowered)),
            (_, None, Some((register, offset))) => add(FrameRule::Base(register, -i64::from(offset))),
            (_, None, None) => unreachable!("only a frame pointer takes the stack pointer's place"),
        }
        if from.is_signed != to.is_signed {
            add(FrameRule::SigningToggled);
        }
        let mut changed = from.saved ^ to.saved;
        while changed != 0 {
            let index = changed.trailing_zeros();
            let (register, offset) = self.saved[index as usize];
            let is_saved = to.saved >> index & 1 != 0;
            add(if is_saved { FrameRule::Saved(register, offset) } else { FrameRule::Restored(register) });
            changed &= changed - 1;
        }
    }
}
