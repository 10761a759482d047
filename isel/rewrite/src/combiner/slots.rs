//! What the combiner remembers of each value.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum State {
    /// Never visited: an argument, a constant, or an operation that was removed or not listed.
    #[default]
    Outside,
    /// The sweep or the worklist will come to it.
    Queued,
    Idle,
}

#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub state: State,
    /// Of two operations, one that dominates the other has no greater place.
    pub place: u64,
    /// The 2^`room` places from `place` on are this operation's, to share among what replaces it.
    pub room: u8,
    /// How many levels of operands may have fewer bits demanded than when they were visited.
    pub ripple: u8,
    pub has_facts: bool,
    /// Bits above these 64 count as unknown.
    pub zeros: u64,
    pub ones: u64,
    /// 0 until it is asked for.
    pub sign_bits: u8,
}

impl Slot {
    /// Fills in a blank slot.
    #[inline]
    pub fn list(&mut self, position: usize, state: State) {
        (self.state, self.place, self.room) = (state, (position as u64) << 32, 32);
    }

    /// Where the operation was listed, or the one that it was built for.
    pub fn position(&self) -> usize {
        (self.place >> 32) as usize
    }

    /// The slot of operation `number` of the `count` that replace this one. Once room runs out, places are equal.
    pub fn part(&self, number: usize, count: usize) -> Slot {
        let (place, room) = match self.room.checked_sub(count.next_power_of_two().ilog2() as u8) {
            Some(room) => (self.place + ((number as u64) << room), room),
            None => (self.place, 0),
        };
        Slot { state: State::Idle, place, room, ..Slot::default() }
    }
}

/// A table that has a slot at every index.
#[derive(Default)]
pub struct Slots {
    slots: Vec<Slot>,
    blank: Slot,
}

impl Slots {
    /// Makes every slot blank, and room for a few more than `count`.
    pub fn reset(&mut self, count: usize) {
        self.slots.clear();
        self.slots.reserve(count + count / 4);
        self.slots.resize(count, Slot::default());
    }

    #[cold]
    fn grow_to(&mut self, index: usize) {
        self.slots.resize(index + 64, Slot::default());
    }
}

impl Index<usize> for Slots {
    type Output = Slot;

    #[inline]
    fn index(&self, index: usize) -> &Slot {
        self.slots.get(index).unwrap_or_else(|| {
            std::hint::cold_path();
            &self.blank
        })
    }
}

impl IndexMut<usize> for Slots {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut Slot {
        if index >= self.slots.len() {
            self.grow_to(index);
        }
        &mut self.slots[index]
    }
}
