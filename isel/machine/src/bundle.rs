//! A list scheduler for processors that issue several instructions at once.

use crate::{Code, Inst, Opcode};
use std::cmp::Reverse;

/// Where an instruction may go, given one that comes before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Anywhere.
    Free,
    /// In the same bundle or a later one, as when it overwrites what the other reads.
    NotBefore,
    /// In a later bundle.
    After,
}

/// What a target's late pass says of its instructions, so that [`Scheduler`] can form bundles of them.
pub trait Bundler {
    /// What an instruction reads and writes, as far as the other methods need to know.
    type Effects;
    /// What the members of a bundle have taken. The default is an empty one.
    type Bundle: Default;

    /// Describes an instruction. `earlier` describes some that come just before it, and any that it is compared with.
    fn effects(&self, code: &Code, inst: Inst, earlier: &[Self::Effects]) -> Self::Effects;

    /// The order that two instructions must keep.
    fn order(&self, earlier: &Self::Effects, later: &Self::Effects) -> Order;

    /// Adds an instruction to a bundle if there is room, and answers with the opcode that it has there.
    /// An empty bundle must take any instruction.
    fn admit(
        &self,
        bundle: &mut Self::Bundle,
        code: &Code,
        inst: Inst,
        effects: &Self::Effects,
    ) -> Option<Opcode>;

    /// In how many ways an instruction can have a place. Of equally urgent ones, that with the fewest goes first.
    fn freedom(&self, _inst: Inst) -> u32 {
        0
    }

    /// Whether a bundle that starts with `next` is cheap after `last`. Another starts one only if none of those can.
    fn follows_well(&self, _last: Inst, _next: Inst) -> bool {
        true
    }
}

/// Some of a window's instructions, a bit for each. Windows are this short to keep the time linear.
type Set = u128;
const WINDOW: usize = Set::BITS as usize;

/// Fills one bundle after another with the instructions that are ready, longest chain first.
pub struct Scheduler<B: Bundler> {
    bundler: B,
    nodes: Vec<Node>,
    effects: Vec<B::Effects>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// What must be in an earlier bundle.
    after: Set,
    /// What must be in an earlier bundle or in the same.
    not_before: Set,
    /// The fewest bundles that must follow its own.
    height: u32,
}

impl<B: Bundler> Scheduler<B> {
    /// One that asks `bundler`.
    pub fn new(bundler: B) -> Self {
        Scheduler { bundler, nodes: Vec::new(), effects: Vec::new() }
    }

    /// Appends `run` to `code` as bundles, and leaves it in disorder. Within a bundle instructions keep their order,
    /// so the code means the same when it is read one instruction at a time.
    pub fn append(&mut self, code: &mut Code, mut run: &mut [Inst]) {
        while !run.is_empty() {
            let length = run.len().min(WINDOW);
            // The last bundles of a window would be emptier than with what follows, so they wait for that.
            let enough = if length == run.len() { length } else { length / 2 };
            self.find_dependences(code, &run[..length]);
            let issued = self.issue(code, &mut run[..length], enough);
            let mut first_left = length;
            for index in (0..length).rev().filter(|index| issued >> index & 1 == 0) {
                first_left -= 1;
                run[first_left] = run[index];
            }
            run = &mut run[first_left..];
        }
    }

    fn find_dependences(&mut self, code: &Code, window: &[Inst]) {
        self.nodes.clear();
        self.effects.clear();
        for &inst in window {
            let (later, mut node) = (self.bundler.effects(code, inst, &self.effects), Node::default());
            for (from, earlier) in self.effects.iter().enumerate() {
                match self.bundler.order(earlier, &later) {
                    Order::Free => {}
                    Order::NotBefore => node.not_before |= 1 << from,
                    Order::After => node.after |= 1 << from,
                }
            }
            self.nodes.push(node);
            self.effects.push(later);
        }
        for index in (0..self.nodes.len()).rev() {
            let Node { after, not_before, height } = self.nodes[index];
            for earlier in members(after | not_before) {
                let needed = height + (after >> earlier & 1) as u32;
                self.nodes[earlier].height = self.nodes[earlier].height.max(needed);
            }
        }
    }

    /// Appends bundles until at least `enough` of the window's instructions are issued, and gives those.
    fn issue(&self, code: &mut Code, window: &mut [Inst], enough: usize) -> Set {
        let mut waiting: Vec<usize> = (0..window.len()).collect();
        waiting
            .sort_by_key(|&index| (Reverse(self.nodes[index].height), self.bundler.freedom(window[index])));
        let mut issued: Set = 0;
        while (issued.count_ones() as usize) < enough {
            let (mut bundle, mut taken) = (B::Bundle::default(), 0);
            let mut last = code.insts.last().copied();
            loop {
                let admit = |(place, &index): (usize, &usize)| {
                    let (node, inst) = (&self.nodes[index], window[index]);
                    let is_ready = node.after & !issued == 0 && node.not_before & !(issued | taken) == 0;
                    if !is_ready || last.is_some_and(|last| !self.bundler.follows_well(last, inst)) {
                        return None;
                    }
                    Some((place, self.bundler.admit(&mut bundle, code, inst, &self.effects[index])?))
                };
                let found = waiting.iter().enumerate().find_map(admit);
                let was_choosy = last.take().is_some();
                if let Some((place, opcode)) = found {
                    let index = waiting.remove(place);
                    window[index].opcode = opcode;
                    taken |= 1 << index;
                } else if !was_choosy {
                    break;
                }
            }
            assert!(taken != 0, "the first instruction that waits fits in an empty bundle");
            for index in members(taken) {
                window[index].marks.bundled = taken >> index > 1;
                code.insts.push(window[index]);
            }
            issued |= taken;
        }
        issued
    }
}

fn members(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}
