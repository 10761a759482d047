//! Which ALU instructions can issue together.
//!
//! A group has a slot for each channel of a result, and the transcendental slot. It reads its registers in three cycles,
//! one word of each channel in each. An instruction's *bank swizzle* says in which cycle it reads which source.

use patsel::machine::{Code, Inst};

use crate::operands::{CHANNELS, Source, Unit, words};

const TRANS: usize = CHANNELS;
pub const SLOTS: usize = CHANNELS + 1;

const MOST_LITERALS: usize = 4;
/// Constants are read by the halves of their vectors: XY or ZW.
const MOST_CONSTANT_HALVES: usize = 2;

/// For each bank swizzle, the cycle of each source.
const VECTOR_CYCLES: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0]];
const TRANS_CYCLES: [[usize; 3]; 4] = [[2, 1, 0], [1, 2, 2], [2, 1, 2], [2, 2, 1]];

/// By cycle and channel, the word that is read.
type Ports = [[Option<usize>; CHANNELS]; 3];

pub struct Member {
    pub inst: Inst,
    pub result: usize,
    pub sources: Vec<Source>,
}

impl Member {
    fn of(code: &Code, inst: Inst) -> Member {
        let operands = code.operands(inst);
        let sources = operands[1..].iter().copied().map(Source::of).collect();
        Member { inst, result: words(operands[0].defined()).start, sources }
    }
}

#[derive(Default)]
pub struct Group {
    pub slots: [Option<Member>; SLOTS],
}

impl Group {
    /// The group of these instructions, in whatever order they come, if the limits allow it.
    pub fn of(code: &Code, insts: &[Inst]) -> Option<Group> {
        let mut group = Group::default();
        // The processor takes an instruction for the transcendental slot if it can run nowhere else, or if the slot
        // of its channel is taken.
        for unit in [Unit::TransSlot, Unit::VectorSlot, Unit::AnySlot] {
            let mut members: Vec<Member> = insts
                .iter()
                .filter(|&&inst| Unit::of(inst) == unit)
                .map(|&inst| Member::of(code, inst))
                .collect();
            members.sort_by_key(|member| member.result);
            for member in members {
                let own = member.result % CHANNELS;
                let is_displaced = unit == Unit::AnySlot && group.slots[own].is_some();
                let slot = if unit == Unit::TransSlot || is_displaced { TRANS } else { own };
                if group.slots[slot].replace(member).is_some() {
                    return None;
                }
            }
        }
        let halves =
            group.distinct(|source| if let Source::Constant(word) = source { Some(word / 2) } else { None });
        let fits = halves.len() <= MOST_CONSTANT_HALVES && group.literals().len() <= MOST_LITERALS;
        (fits && group.swizzles(&[]).is_some()).then_some(group)
    }

    /// The numbers that follow the group.
    pub fn literals(&self) -> Vec<i32> {
        self.distinct(|source| if let Source::Literal(number) = source { Some(number) } else { None })
    }

    pub fn sources(&self) -> impl Iterator<Item = Source> {
        self.slots.iter().flatten().flat_map(|member| member.sources.iter().copied())
    }

    fn distinct<T: PartialEq>(&self, pick: impl Fn(Source) -> Option<T>) -> Vec<T> {
        let mut all = Vec::new();
        for picked in self.sources().filter_map(pick) {
            if !all.contains(&picked) {
                all.push(picked);
            }
        }
        all
    }

    /// A bank swizzle for each slot. The words in `forwarded` come from the group before, and take no port.
    pub fn swizzles(&self, forwarded: &[Option<usize>]) -> Option<[usize; SLOTS]> {
        self.search(0, Ports::default(), forwarded)
    }

    fn search(&self, slot: usize, ports: Ports, forwarded: &[Option<usize>]) -> Option<[usize; SLOTS]> {
        let member = match self.slots.get(slot) {
            None => return Some([0; SLOTS]),
            Some(None) => return self.search(slot + 1, ports, forwarded),
            Some(Some(member)) => member,
        };
        // The transcendental slot spends its first cycles on whatever is no register, and has two for that.
        let others = member.sources.iter().filter(|source| !matches!(source, Source::Register(_))).count();
        let (choices, first) =
            if slot == TRANS { (&TRANS_CYCLES[..], others) } else { (&VECTOR_CYCLES[..], 0) };
        choices.iter().enumerate().filter(|_| first <= 2).find_map(|(swizzle, cycles)| {
            let mut ports = ports;
            for (index, (&source, &cycle)) in member.sources.iter().zip(cycles).enumerate() {
                let Source::Register(word) = source else { continue };
                // In a vector slot, a second source that is the first again is not read.
                let is_free = forwarded.contains(&Some(word))
                    || slot != TRANS && index == 1 && source == member.sources[0];
                if cycle < first || !is_free && *ports[cycle][word % CHANNELS].get_or_insert(word) != word {
                    return None;
                }
            }
            let mut swizzles = self.search(slot + 1, ports, forwarded)?;
            swizzles[slot] = swizzle;
            Some(swizzles)
        })
    }
}
