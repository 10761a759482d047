//! Changes to the function, and what each makes worth another visit.

use super::Settings;
use super::pass::Pass;
use super::slots::State;
use crate::{Edit, RuleSet};

/// How far from a change another visit can pay: about the depth of a pattern.
pub const REACH: u8 = 3;

impl<I: Edit, R: RuleSet<I>, S: Settings<I>> Pass<'_, I, R, S> {
    pub fn enqueue(&mut self, value: I::Value) {
        let slot = self.slot_mut(value);
        if slot.state == State::Idle {
            slot.state = State::Queued;
            self.tables.worklist.push(value);
        }
    }

    /// Puts `new`, with all that was built for it, in the place of `old`.
    pub fn replace(&mut self, old: I::Value, new: I::Value) {
        // What is built for a phi shares the room of the operation that it was put before.
        let (next, built) = (self.after_phis.take(), self.tables.built.len());
        let (divided, count) = (*self.slot(next.unwrap_or(old)), built + usize::from(next.is_some()));
        for number in 0..built {
            *self.slot_mut(self.tables.built[number]) = divided.part(number, count);
        }
        if let Some(next) = next {
            let (last, slot) = (divided.part(built, count), self.slot_mut(next));
            (slot.place, slot.room) = (last.place, last.room);
        }
        self.disturb_users(old);
        self.ir.replace_uses(old, new);
        self.erase(old);
        while let Some(built) = self.tables.built.pop() {
            self.enqueue(built);
        }
    }

    #[inline]
    pub fn is_dead(&self, value: I::Value) -> bool {
        self.ir.users(value).next().is_none() && (self.is_pure(value) || self.ir.is_removable(value))
    }

    /// Removes `value` and all that only it used, at once, so that no rule sees a use that is gone.
    pub fn erase(&mut self, value: I::Value) {
        self.remove(value);
        while let Some(operand) = self.tables.dying.pop() {
            if self.slot(operand).state == State::Outside {
                continue;
            }
            if self.is_dead(operand) {
                self.remove(operand);
            } else if self.is_arithmetic(operand) {
                self.revisit_after_lost_use(operand);
            }
        }
    }

    fn remove(&mut self, value: I::Value) {
        let count = self.ir.operand_count(value);
        self.tables.dying.extend((0..count).map(|index| self.ir.operand(value, index)));
        self.slot_mut(value).state = State::Outside;
        self.ir.remove(value);
    }

    /// Fewer of its bits may be demanded now, and a pattern that wants it to have one use may match.
    fn revisit_after_lost_use(&mut self, value: I::Value) {
        let mut inner = value;
        for _ in 0..REACH {
            let Some(user) = self.ir.users(inner).next() else { break };
            if !self.ir.has_one_use(inner) || !self.is_arithmetic(user) {
                break;
            }
            self.enqueue(user);
            inner = user;
        }
        self.slot_mut(value).ripple = REACH;
        self.enqueue(value);
    }

    /// Tells the operands of `value`, not all of which is demanded, that the same may hold of them.
    pub fn pass_ripple_on(&mut self, value: I::Value, ripple: u8) {
        let Some(rest) = ripple.checked_sub(1) else { return };
        for index in 0..self.ir.operand_count(value) {
            let operand = self.ir.operand(value, index);
            if self.is_arithmetic(operand) {
                let slot = self.slot_mut(operand);
                slot.ripple = slot.ripple.max(rest);
                self.enqueue(operand);
            }
        }
    }

    /// Forgets all facts that follow from `value`, and queues its nearer users.
    ///
    /// Facts hold only where a value is not poison, so even a replacement that refines it may break them.
    /// The walk stops where there is nothing to forget, so it costs no more than finding the facts did.
    pub fn disturb_users(&mut self, value: I::Value) {
        self.tables.stale.extend(self.ir.users(value).map(|user| (user, 1)));
        while let Some((user, distance)) = self.tables.stale.pop() {
            if distance <= REACH.into() {
                self.enqueue(user);
            }
            if std::mem::take(&mut self.slot_mut(user).has_facts) {
                self.tables.stale.extend(self.ir.users(user).map(|next| (next, distance + 1)));
            }
        }
    }

    /// Leaves `value` only those of its flags that are in `keeps`.
    pub fn weaken(&mut self, value: I::Value, keeps: crate::Flags) {
        let flags = self.ir.flags(value);
        if !keeps.contains(flags) {
            self.ir.set_flags(value, flags & keeps);
            self.slot_mut(value).has_facts = false;
            self.disturb_users(value);
        }
    }
}
