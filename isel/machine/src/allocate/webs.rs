//! Coalescing. Values that phis and tied operands join form a web, as long as no two are live at
//! once. A web shares one spill slot, and one register unless it is split.

use super::Input;
use super::lives::{Hint, Lives, Segment};
use crate::ClassId;
use crate::lists::{NONE, Partition, refill};

/// The most segments that joining two webs may shift, which keeps huge phis from taking quadratic time.
const MOST_SHIFTED: usize = 4096;

#[derive(Default)]
pub(super) struct Webs {
    /// For each value, the one that names its web.
    pub web_of: Vec<u32>,
    /// By web.
    pub classes: Vec<ClassId>,
    /// For a web of several values, its place in `joined`.
    joined_at: Vec<u32>,
    /// The segments of such webs. Where one value's life ends and the next begins, they are one segment.
    joined: Vec<Vec<Segment>>,
    /// Lists that have served there, for their memory.
    spare: Vec<Vec<Segment>>,
    /// Each value that has been joined.
    members: Vec<u32>,
    partition: Partition,
    /// Each move as one number, which sorts without branches and with the hottest first. It ends in the move's place.
    turns: Vec<u64>,
}

impl Webs {
    pub fn coalesce(&mut self, input: Input, lives: &Lives) {
        let count = lives.values.len();
        self.classes.clone_from(&input.function.classes);
        self.partition.reset(count);
        self.spare.extend(self.joined.drain(..).filter(|list| list.capacity() != 0));
        self.members.clear();
        refill(&mut self.joined_at, count, NONE);
        // After a second return, a slot must still hold a value that seemed dead.
        if !input.function.needs.returns_twice {
            let mut turns = std::mem::take(&mut self.turns);
            turns.extend(
                (0..).zip(&lives.moves).map(|(place, step)| u64::from(!step.weight.to_bits()) << 32 | place),
            );
            turns.sort_unstable();
            for step in turns.drain(..).map(|turn| lives.moves[turn as u32 as usize]) {
                self.join(input, lives, [step.value, step.other]);
            }
            self.turns = turns;
        }
        self.web_of.clear();
        self.web_of.extend(0..count as u32);
        for &value in &self.members {
            self.web_of[value as usize] = self.partition.find(value);
        }
    }

    #[inline]
    pub fn is_joined(&self, web: usize) -> bool {
        self.joined_at[web] != NONE
    }

    /// Whether a hint leads to a value of `web`.
    #[inline]
    pub fn is_inner(&self, web: usize, hint: Hint) -> bool {
        matches!(hint, Hint::Same(other) if self.web_of[other as usize] as usize == web)
    }

    #[inline]
    pub fn segments<'a>(&'a self, lives: &'a Lives, web: usize) -> &'a [Segment] {
        self.joined.get(self.joined_at[web] as usize).map_or_else(|| &lives.segments[web], Vec::as_slice)
    }

    fn join(&mut self, Input { machine, .. }: Input, lives: &Lives, values: [u32; 2]) {
        let [mut small, mut large] = values.map(|value| self.partition.find(value) as usize);
        if small == large {
            return;
        }
        let (mut few, mut many) = (self.segments(lives, small), self.segments(lives, large));
        if (few.len(), self.is_joined(small)) > (many.len(), self.is_joined(large)) {
            (small, large, few, many) = (large, small, many, few);
        }
        let Some(class) = machine.narrower(self.classes[small], self.classes[large]) else { return };
        let fits = |segment: &Segment| {
            let later = &many[many.partition_point(|other| other.end <= segment.start)..];
            later.len() <= MOST_SHIFTED && later.first().is_none_or(|other| other.start >= segment.end)
        };
        if few.is_empty() || !few.iter().all(fits) {
            return;
        }

        if !self.is_joined(large) {
            let mut all = self.spare.pop().unwrap_or_default();
            all.clear();
            all.extend_from_slice(&lives.segments[large]);
            self.joined_at[large] = self.joined.len() as u32;
            self.joined.push(all);
            self.members.push(large as u32);
        }
        let few = self.joined.get_mut(self.joined_at[small] as usize).map(std::mem::take);
        let all = &mut self.joined[self.joined_at[large] as usize];
        few.as_deref().unwrap_or(&lives.segments[small]).iter().for_each(|&segment| insert(all, segment));
        match few {
            Some(list) => self.spare.push(list),
            None => self.members.push(small as u32),
        }
        self.partition.join(large as u32, small as u32);
        self.classes[large] = class;
    }
}

/// Adds a segment that overlaps none of `all`, and fuses it with those that it touches.
#[inline]
fn insert(all: &mut Vec<Segment>, new: Segment) {
    let place = all.partition_point(|other| other.end <= new.start);
    let touches_earlier = place > 0 && all[place - 1].end == new.start;
    match (touches_earlier, all.get(place).is_some_and(|later| later.start == new.end)) {
        (true, true) => all[place - 1].end = all.remove(place).end,
        (true, false) => all[place - 1].end = new.end,
        (false, true) => all[place].start = new.start,
        (false, false) => all.insert(place, new),
    }
}
