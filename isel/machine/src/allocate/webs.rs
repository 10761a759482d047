//! Coalescing. Values that phis and tied operands join form a web, as long as no two are live at
//! once. A web shares one spill slot, and one register unless it is split.

use super::Input;
use super::lives::{Affinity, Lives, Segment};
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
    joined: Vec<Vec<Segment>>,
    /// By place in `joined`.
    members: Lists<u32>,
    partition: Partition,
}

impl Webs {
    pub fn coalesce(&mut self, input: Input, lives: &Lives) {
        let count = lives.values.len();
        self.classes.clone_from(&input.function.classes);
        self.partition.reset(count);
        self.joined.clear();
        refill(&mut self.joined_at, count, NONE);
        // After a second return, a slot must still hold a value that seemed dead.
        if !input.function.needs.returns_twice {
            let mut moves = lives.moves.clone();
            moves.retain(|step| step.point != lives.values[step.value as usize].born);
            moves.sort_unstable_by_key(|step| {
                [!step.weight.to_bits(), step.point, step.value, step.other]
                    .into_iter()
                    .fold(0, |key, part| key << 32 | u128::from(part))
            });
            for Affinity { value, other, .. } in moves {
                self.join(input, lives, value, other);
            }
        }
        self.web_of.clear();
        self.web_of.extend(0..count as u32);
        // Only a value in a move can have been joined.
        let mut members: Vec<(u32, u32)> = Vec::new();
        let mut is_moved = vec![false; count];
        for step in &lives.moves {
            (is_moved[step.value as usize], is_moved[step.other as usize]) = (true, true);
        }
        for (value, _) in (0..).zip(is_moved).filter(|&(_, is_moved)| is_moved) {
            let web = self.partition.find(value);
            self.web_of[value as usize] = web;
            members.extend(self.is_joined(web as usize).then(|| (self.joined_at[web as usize], value)));
        }
        self.members.group(self.joined.len(), &members);
    }

    /// The values of a web that is joined.
    pub fn members(&self, web: usize) -> &[u32] {
        &self.members[self.joined_at[web] as usize]
    }

    #[inline]
    pub fn is_joined(&self, web: usize) -> bool {
        self.joined_at[web] != NONE
    }

    #[inline]
    pub fn segments<'a>(&'a self, lives: &'a Lives, web: usize) -> &'a [Segment] {
        self.joined.get(self.joined_at[web] as usize).map_or(&lives.segments[web], Vec::as_slice)
    }

    fn join(&mut self, Input { machine, .. }: Input, lives: &Lives, a: u32, b: u32) {
        let mut webs = [a, b].map(|value| self.partition.find(value) as usize);
        webs.sort_by_key(|&web| self.segments(lives, web).len());
        let [small, large] = webs;
        let Some(class) = machine.narrower(self.classes[small], self.classes[large]) else { return };
        if small == large {
            return;
        }
        let (few, many) = (self.segments(lives, small), self.segments(lives, large));
        let place = |segment: &Segment| many.partition_point(|other| other.end <= segment.start);
        if few.first().is_none_or(|first| many.len() - place(first) > MOST_SHIFTED.max(4 * few.len()))
            || few
                .iter()
                .any(|segment| many.get(place(segment)).is_some_and(|other| other.start < segment.end))
        {
            return;
        }

        let few = self.joined.get_mut(self.joined_at[small] as usize).map(std::mem::take);
        let few = few.as_deref().unwrap_or(&lives.segments[small]);
        if !self.is_joined(large) {
            self.joined_at[large] = self.joined.len() as u32;
            self.joined.push(lives.segments[large].to_vec());
        }
        let all = &mut self.joined[self.joined_at[large] as usize];
        let mut unmoved = all.len();
        all.extend_from_slice(few);
        for (earlier, segment) in few.iter().enumerate().rev() {
            let place = all[..unmoved].partition_point(|other| other.start < segment.start);
            all.copy_within(place..unmoved, place + earlier + 1);
            all[place + earlier] = *segment;
            unmoved = place;
        }
        self.partition.join(large as u32, small as u32);
        self.classes[large] = class;
    }
}
