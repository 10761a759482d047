//! Random reducible flow graphs, whose branches are uniform or divergent as chance has it.

use crate::kernels::assert_loads_are_awaited;
use crate::{PROCESSORS, compile, with_gpu};
use fastrand::Rng;
use std::fmt::Write;

/// Values are numbered: these three arguments, and then [`PER_BLOCK`] for each block.
const ARGUMENTS: [&str; 3] = ["%lane", "%seed", "3"];
/// A count of trips, a phi, two results of arithmetic, and a load.
const PER_BLOCK: usize = 5;
type Operation = fn(u32, u32) -> u32;
const OPERATIONS: [(&str, Operation); 4] = [
    ("add", u32::wrapping_add),
    ("sub", u32::wrapping_sub),
    ("xor", |a, b| a ^ b),
    ("mul", u32::wrapping_mul),
];

/// Each block adds a value to the lane's word of memory, and with no successor returns it.
#[derive(Clone, Default)]
struct Block {
    /// An earlier one is a loop's header, and is taken while its count is less than the low bits of `tested`.
    successors: Vec<usize>,
    /// For each predecessor, the value that the phi takes.
    incoming: Vec<(usize, usize)>,
    steps: [(usize, usize, usize); 2],
    tested: usize,
    added: usize,
}

pub struct Graph(Vec<Block>);

fn value(block: usize, place: usize) -> usize {
    ARGUMENTS.len() + block * PER_BLOCK + place
}

fn name(value: usize) -> String {
    ARGUMENTS.get(value).map_or(format!("%v{value}"), |&name| name.into())
}

impl Graph {
    pub fn new(seed: u64) -> Graph {
        let mut noise = Rng::with_seed(seed);
        let mut below = |bound: usize| noise.u64(..) as usize % bound;
        let count = 3 + below(10);
        let mut blocks = vec![Block::default(); count];
        let mut dominators: Vec<Vec<usize>> = Vec::new();
        for at in 0..count {
            let sources: Vec<usize> = (0..at).filter(|&from| blocks[from].successors.contains(&at)).collect();
            let above = (0..at).filter(|above| sources.iter().all(|&from| dominators[from].contains(above)));
            let above: Vec<usize> = above.collect();
            // Loaded values are divergent, and are left out so that some others stay uniform.
            let visible = |own: usize| -> Vec<usize> {
                let earlier = above.iter().flat_map(|&block| (0..4).map(move |place| value(block, place)));
                (0..ARGUMENTS.len()).chain(earlier).chain((0..own).map(|place| value(at, place))).collect()
            };
            let mut pick = |own: usize| visible(own)[below(visible(own).len())];
            let steps = [2, 3].map(|own| (pick(own) % OPERATIONS.len(), pick(own), pick(own)));
            let (tested, added, brought) = (pick(4), pick(4), [pick(4), pick(4)]);
            dominators.push([above, vec![at]].concat());

            let is_awaited = (0..at).any(|from| blocks[from].successors.contains(&(at + 1)));
            let ahead = count - at - 1;
            let mut successors =
                match if ahead == 0 || is_awaited && below(8) == 0 { 0 } else { 1 + below(5) } {
                    0 => Vec::new(),
                    1 => vec![at + 1 + below(ahead) * usize::from(is_awaited)],
                    2 | 3 if at > 0 => vec![dominators[at][1 + below(dominators[at].len() - 1)], at + 1],
                    _ => vec![at + 1 + below(ahead), at + 1],
                };
            successors.dedup();
            successors.iter().zip(brought).for_each(|(&to, brought)| blocks[to].incoming.push((at, brought)));
            let incoming = std::mem::take(&mut blocks[at].incoming);
            blocks[at] = Block { successors, incoming, steps, tested, added };
        }
        Graph(blocks)
    }

    pub fn text(&self, function: usize) -> String {
        let mut text =
            format!("define i32 @f{function}(i32 %lane, i32 inreg %seed, ptr addrspace(1) %word) {{\n");
        for (at, block) in self.0.iter().enumerate() {
            let [count, phi, first, second, loaded] = [0, 1, 2, 3, 4].map(|place| name(value(at, place)));
            let join = |each: &dyn Fn(usize, usize) -> String| {
                let inputs = block
                    .incoming
                    .iter()
                    .map(|&(from, brought)| format!("[{}, %b{from}]", each(from, brought)));
                if at == 0 {
                    "add i32 0, 0".into()
                } else {
                    format!("phi i32 {}", inputs.collect::<Vec<_>>().join(", "))
                }
            };
            let trips = join(&|from, _| if from < at { "0".into() } else { format!("%more{at}") });
            writeln!(text, "b{at}:\n{count} = {trips}\n{phi} = {}", join(&|_, brought| name(brought)))
                .unwrap();
            for (result, (operation, a, b)) in [first, second].into_iter().zip(block.steps) {
                writeln!(text, "{result} = {} i32 {}, {}", OPERATIONS[operation].0, name(a), name(b))
                    .unwrap();
            }
            let (added, tested) = (name(block.added), name(block.tested));
            writeln!(text, "%more{at} = add i32 {count}, 1\n{loaded} = load i32, ptr addrspace(1) %word")
                .unwrap();
            writeln!(text, "%old{at} = mul i32 {loaded}, 31\n%new{at} = add i32 %old{at}, {added}").unwrap();
            writeln!(text, "store i32 %new{at}, ptr addrspace(1) %word\n%low{at} = and i32 {tested}, 3")
                .unwrap();
            match block.successors[..] {
                [] => writeln!(text, "ret i32 {added}"),
                [only] => writeln!(text, "br label %b{only}"),
                [taken, other, ..] => {
                    let least = if taken <= at { name(value(taken, 0)) } else { "1".into() };
                    writeln!(text, "%c{at} = icmp ult i32 {least}, %low{at}\nbr i1 %c{at}, label %b{taken}, label %b{other}")
                }
            }
            .unwrap();
        }
        text + "}\n"
    }

    /// One lane's result, and its word of memory.
    fn run(&self, lane: u32, seed: u32) -> (u64, u32) {
        let mut values = vec![0; value(self.0.len(), 0)];
        values[..3].copy_from_slice(&[lane, seed, 3]);
        let (mut at, mut word) = (0, 0u32);
        loop {
            let block = &self.0[at];
            for (place, (operation, a, b)) in (2..).zip(block.steps) {
                values[value(at, place)] = OPERATIONS[operation].1(values[a], values[b]);
            }
            word = word.wrapping_mul(31).wrapping_add(values[block.added]);
            let least = |taken: usize| if taken <= at { values[value(taken, 0)] } else { 1 };
            let next = match block.successors[..] {
                [] => return (values[block.added].into(), word),
                [taken, other] if least(taken) >= values[block.tested] & 3 => other,
                [taken, ..] => taken,
            };
            let brought = self.0[next].incoming.iter().find(|(from, _)| *from == at).unwrap().1;
            values[value(next, 1)] = values[brought];
            values[value(next, 0)] = if next <= at { values[value(next, 0)] + 1 } else { 0 };
            at = next;
        }
    }
}

/// `GRAPHS` in the environment asks for more.
#[test]
fn each_lane_goes_its_own_way() {
    const LANES: u32 = 6;
    let count = std::env::var("GRAPHS").map_or(45, |count| count.parse().unwrap());
    for (seed, cpu) in (0..count).zip(PROCESSORS.into_iter().cycle()) {
        let graph = Graph::new(seed);
        let text = graph.text(0);
        with_gpu(&text, cpu, |gpu| {
            for uniform in [1, 6] {
                let words = gpu.buffer(&[0; LANES as usize]);
                let row = |lane: u32| vec![lane.into(), uniform.into(), words + 4 * u64::from(lane)];
                let results = gpu.wave("f0", 0, &(0..LANES).map(row).collect::<Vec<_>>());
                let wanted: (Vec<u64>, Vec<u32>) = (0..LANES).map(|lane| graph.run(lane, uniform)).unzip();
                assert_eq!(
                    (results, gpu.words(words, LANES as usize)),
                    wanted,
                    "seed {seed} on {cpu}:\n{text}"
                );
            }
        });
        assert_loads_are_awaited(&compile(&text, cpu).unwrap());
    }
}
