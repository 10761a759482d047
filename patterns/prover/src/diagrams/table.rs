//! Reduced, ordered binary decision diagrams with complemented edges. Equal functions are equal edges.

use std::ops::Not;

/// A Boolean function: the place of a node, and in the lowest bit whether it is negated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    fn negated_if(self, is_negated: bool) -> Bit {
        Bit(self.0 ^ u32::from(is_negated))
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.negated_if(true)
    }
}

/// `high` where the variable at `level` is set, else `low`, which is never negated.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Node {
    level: u32,
    low: Bit,
    high: Bit,
}

const FIRST_CAPACITY: usize = 1 << 10;
const MAX_RECENT: usize = 1 << 20;

pub struct Table {
    /// The first is the constant, below every variable.
    nodes: Vec<Node>,
    /// The places of the nodes by their hash, with open addressing; zero is a free slot.
    slots: Vec<u32>,
    /// Recent results of `choose`. A new one takes the place of whatever has its hash.
    recent: Vec<([Bit; 3], Bit)>,
    steps_left: usize,
}

fn hash([a, b, c]: [u32; 3], size: usize) -> usize {
    let mix = |so_far: u64, part: u32| (so_far ^ u64::from(part)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ([a, b, c].into_iter().fold(0, mix) >> 32) as usize & (size - 1)
}

impl Table {
    pub fn new(steps: usize) -> Table {
        Table {
            nodes: vec![Node { level: u32::MAX, low: Bit::FALSE, high: Bit::FALSE }],
            slots: vec![0; FIRST_CAPACITY],
            recent: vec![Default::default(); FIRST_CAPACITY],
            steps_left: steps,
        }
    }

    /// Once it is, every result means nothing.
    pub fn is_exhausted(&self) -> bool {
        self.steps_left == 0
    }

    /// Takes a step, if one is left.
    pub fn spend(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        !self.is_exhausted()
    }

    pub fn variable(&mut self, level: u32) -> Bit {
        self.node(level, Bit::FALSE, Bit::TRUE)
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        self.choose(a.min(b), a.max(b), Bit::FALSE)
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        self.choose(a.min(b), !a.max(b), a.max(b))
    }

    /// `then` where `test` holds, else `otherwise`. It recurses once for each variable at most.
    pub fn choose(&mut self, test: Bit, then: Bit, otherwise: Bit) -> Bit {
        let given = |bit: Bit, test: Bit| match bit {
            _ if bit == test => Bit::TRUE,
            _ if bit == !test => Bit::FALSE,
            _ => bit,
        };
        match (test, given(then, test), given(otherwise, !test)) {
            (Bit::TRUE, ..) => then,
            (Bit::FALSE, ..) => otherwise,
            (_, then, otherwise) if then == otherwise => then,
            (_, Bit::TRUE, Bit::FALSE) => test,
            (_, Bit::FALSE, Bit::TRUE) => !test,
            (_, then, otherwise) => {
                // One spelling for each question, so that `recent` knows more of them.
                let [test, then, otherwise] =
                    if test.is_negated() { [!test, otherwise, then] } else { [test, then, otherwise] };
                let flip = then.is_negated();
                self.expand([test, then.negated_if(flip), otherwise.negated_if(flip)]).negated_if(flip)
            }
        }
    }

    fn expand(&mut self, question: [Bit; 3]) -> Bit {
        let key = question.map(|bit| bit.0);
        let (asked, answer) = self.recent[hash(key, self.recent.len())];
        if asked == question || !self.spend() {
            return answer;
        }
        let nodes = question.map(|bit| self.nodes[bit.0 as usize / 2]);
        let level = nodes[0].level.min(nodes[1].level).min(nodes[2].level);
        let [test, then, otherwise] = [0, 1, 2].map(|place| match (nodes[place], question[place]) {
            (node, bit) if node.level == level => {
                [node.low, node.high].map(|side| side.negated_if(bit.is_negated()))
            }
            (_, bit) => [bit, bit],
        });
        let low = self.choose(test[0], then[0], otherwise[0]);
        let high = self.choose(test[1], then[1], otherwise[1]);
        if self.is_exhausted() {
            return Bit::FALSE;
        }
        let answer = self.node(level, low, high);
        let place = hash(key, self.recent.len());
        self.recent[place] = (question, answer);
        answer
    }

    fn node(&mut self, level: u32, low: Bit, high: Bit) -> Bit {
        if low == high {
            return low;
        }
        if self.nodes.len() * 2 > self.slots.len() {
            self.grow();
        }
        let flip = low.is_negated();
        let node = Node { level, low: low.negated_if(flip), high: high.negated_if(flip) };
        let slot = self.slot(node);
        if self.slots[slot] == 0 {
            self.slots[slot] = self.nodes.len() as u32;
            self.nodes.push(node);
        }
        Bit(self.slots[slot] * 2).negated_if(flip)
    }

    /// Where `node` is, or else where it belongs.
    fn slot(&self, node: Node) -> usize {
        let mut slot = hash([node.level, node.low.0, node.high.0], self.slots.len());
        while self.slots[slot] != 0 && self.nodes[self.slots[slot] as usize] != node {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    fn grow(&mut self) {
        self.slots = vec![0; self.slots.len() * 4];
        self.recent = vec![Default::default(); MAX_RECENT.min(self.slots.len() / 4)];
        for place in 1..self.nodes.len() {
            let slot = self.slot(self.nodes[place]);
            self.slots[slot] = place as u32;
        }
    }
}
