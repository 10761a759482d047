//! Coalescing. Values that phis and tied operands join form a web, as long as no two are live at
//! once. A web shares one spill slot, and one register unless it is split.

use super::Input;
use super::lives::{Lives, Segment};
use crate::ClassId;
use crate::lists::{Lists, NONE, Partition, refill};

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
    /// By place in `joined`.
    members: Lists<u32>,
    /// Each value that has been joined: after its first point, and in the end after its web's place.
    found_members: Vec<(u32, u32)>,
    partition: Partition,
    /// Each move as one number, which sorts without branches and with the hottest last. It ends in the two values.
    moves: Vec<u128>,
}

impl Webs {
    pub fn coalesce(&mut self, input: Input, lives: &Lives) {
        let count = lives.values.len();
        self.classes.clone_from(&input.function.classes);
        self.partition.reset(count);
        self.spare.extend(self.joined.drain(..).filter(|list| list.capacity() != 0));
        self.found_members.clear();
        refill(&mut self.joined_at, count, NONE);
        // After a second return, a slot must still hold a value that seemed dead.
        if !input.function.needs.returns_twice {
            let moves =
                lives.moves.iter().filter(|step| step.point != lives.values[step.value as usize].born);
            self.moves.extend(moves.map(|step| {
                let parts = [step.weight.to_bits(), !step.point, step.value, step.other];
                parts.into_iter().fold(0, |key, part| key << 32 | u128::from(part))
            }));
            self.moves.sort_unstable();
            while let Some(key) = self.moves.pop() {
                self.join(input, lives, [(key >> 32) as u32, key as u32]);
            }
        }
        self.web_of.clear();
        self.web_of.extend(0..count as u32);
        self.found_members.sort_unstable_by_key(|member| member.0);
        for (key, value) in &mut self.found_members {
            let web = self.partition.find(*value);
            (self.web_of[*value as usize], *key) = (web, self.joined_at[web as usize]);
        }
        self.members.group(self.joined.len(), &self.found_members);
    }

    /// The values of a web that is joined, in the order in which they are made.
    pub fn members(&self, web: usize) -> &[u32] {
        &self.members[self.joined_at[web] as usize]
    }

    #[inline]
    pub fn is_joined(&self, web: usize) -> bool {
        self.joined_at[web] != NONE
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
            self.found_members.push((lives.values[large].born, large as u32));
        }
        let few = self.joined.get_mut(self.joined_at[small] as usize).map(std::mem::take);
        let all = &mut self.joined[self.joined_at[large] as usize];
        few.as_deref().unwrap_or(&lives.segments[small]).iter().for_each(|&segment| insert(all, segment));
        match few {
            Some(list) => self.spare.push(list),
            None => self.found_members.push((lives.values[small].born, small as u32)),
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
