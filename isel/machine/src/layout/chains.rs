//! Orders blocks so that the fewest jumps run, by Pettis and Hansen's greedy chaining.
//! Loops come out rotated, since a latch's jump to its header is among the first to be removed.

use crate::flow::Graph;
use crate::lists::{NONE, Partition};
use crate::{Function, Machine, Opcode};

/// What a taken branch is thought to cost against a jump.
const TAKEN: f32 = 0.125;
/// A chain that runs less often than this goes to the end of the function.
const COLD: f32 = 1.0 / 256.0;

pub(super) fn order(machine: &Machine, function: &mut Function, graph: &Graph) {
    // A turn is a saving and the place of its edge in one number, which sorts without branches.
    let count = graph.successors.items().len();
    let (mut edges, mut turns) = (Vec::with_capacity(count), Vec::with_capacity(count));
    for (source, &block) in graph.order.iter().enumerate() {
        let (data, targets) = (&function.blocks[block.index()], &graph.successors[source]);
        let Some(next) = data.next else { continue };
        let can_invert = targets.len() == 2
            && matches!(*function.split_terminators(machine.tables, block).1, [only] if only.opcode != Opcode::UNWIND && !function.counts(machine, only));
        let frequency =
            |target: u32| function.edge_frequency(block, targets.len(), graph.order[target as usize]);
        let goes_forward = targets.iter().any(|&target| target as usize > source);
        for &target in targets {
            let saving = if can_invert {
                // With neither successor next, the rarer one takes the jump.
                frequency(targets[0]).min(frequency(targets[1])) + TAKEN * frequency(target)
            } else {
                frequency(target) * (1.0 + TAKEN)
            };
            // A loop that is tested at its bottom is best as it is.
            let is_bottom_test = targets.len() > 1 && goes_forward && target as usize <= source;
            if !is_bottom_test && (can_invert || graph.order[target as usize] == next) {
                turns.push(u64::from(!saving.to_bits()) << 32 | edges.len() as u64);
                edges.push((source as u32, target));
            }
        }
    }
    turns.sort_unstable();

    let (mut after, mut is_head) = (vec![NONE; graph.len()], vec![true; graph.len()]);
    let mut chains = Partition::default();
    chains.reset(graph.len());
    for (source, target) in turns.into_iter().map(|turn| edges[turn as u32 as usize]) {
        if after[source as usize] == NONE
            && is_head[target as usize]
            && chains.find(source) != chains.find(target)
        {
            (after[source as usize], is_head[target as usize]) = (target, false);
            chains.join(source, target);
        }
    }

    let chain = |head: u32| {
        std::iter::successors(Some(head), |&rank| Some(after[rank as usize]).filter(|&next| next != NONE))
    };
    let is_cold =
        |head| chain(head).all(|rank| function.blocks[graph.order[rank as usize].index()].frequency < COLD);
    let mut heads: Vec<u32> = (0..graph.len() as u32).filter(|&rank| is_head[rank as usize]).collect();
    heads[1..].sort_by_cached_key(|&head| (is_cold(head), chain(head).min()));
    function.layout.reserve(graph.len());
    function.layout.extend(heads.into_iter().flat_map(chain).map(|rank| graph.order[rank as usize]));
}
