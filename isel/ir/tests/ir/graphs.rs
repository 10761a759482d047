//! The analyses, against their definitions.

use patsel_ir::analysis::Flow;
use patsel_ir::{Block, Function};

fn graph(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Function {
    let mut function = Function::default();
    (0..count).for_each(|_| _ = function.add_block());
    edges.for_each(|(from, to)| function.add_edge(Block::from_index(from), Block::from_index(to), 0));
    function
}

/// Whether a path leads from `from` to `to` without entering `avoided`.
fn reaches(function: &Function, from: Block, to: Block, avoided: Option<Block>) -> bool {
    let (mut seen, mut pending) = (Vec::new(), vec![from]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !seen.contains(&block) {
            seen.push(block);
            pending.extend(function.successors(block).iter().map(|edge| edge.block));
        }
    }
    seen.contains(&to)
}

#[test]
fn random_graphs() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..400 {
        let count = 2 + random.usize(..11);
        let edges =
            (0..count + random.usize(..count)).map(|index| (index % count, 1 + random.usize(..count - 1)));
        let function = graph(count, edges);
        let Flow { order, dominators, loops } = &*function.flow();
        for block in function.blocks() {
            assert_eq!(order.is_reachable(block), reaches(&function, Block::ENTRY, block, None));
        }
        for &block in order.blocks() {
            let dominates = |above, below| !reaches(&function, Block::ENTRY, below, Some(above));
            for above in function.blocks() {
                assert_eq!(dominators.dominates(above, block), dominates(above, block));
            }
            let nearest =
                order.blocks().iter().copied().rfind(|&above| above != block && dominates(above, block));
            assert_eq!(dominators.parent(block), nearest);
            let is_around = |&&header: &&Block| {
                let mut latches = function.predecessors(header).iter().map(|edge| edge.block);
                latches.any(|latch| {
                    let is_inside = block == header || reaches(&function, block, latch, Some(header));
                    order.is_reachable(latch) && dominates(header, latch) && is_inside
                })
            };
            let headers: Vec<Block> = order.blocks().iter().filter(is_around).copied().collect();
            assert_eq!(
                (loops.depth(block) as usize, loops.header(block)),
                (headers.len(), headers.last().copied())
            );
        }
    }
}

#[test]
fn a_cycle_with_two_entries_is_irreducible() {
    let loops = &graph(3, [(0, 1), (0, 2), (1, 2), (2, 1)].into_iter()).flow().loops;
    assert!(!loops.is_reducible());
}

#[test]
fn a_very_deep_nest_needs_no_stack() {
    const DEPTH: usize = 50_000;
    let edges = (0..2 * DEPTH)
        .map(|from| (from, from + 1))
        .chain((1..=DEPTH).map(|header| (2 * DEPTH + 1 - header, header)));
    let loops = &graph(2 * DEPTH + 1, edges).flow().loops;
    assert!(loops.is_reducible());
    assert_eq!(loops.depth(Block::from_index(DEPTH)) as usize, DEPTH);
}
