//! Switches: cases gather into ranges, jump tables and bit tests, and a balanced tree of compares finds the right one.

use crate::context::editor::{Editor, container};
use crate::context::flow;
use crate::context::target_op::TargetOp;
use patsel_core::plan::Shape;
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Block, Value, host};
use patsel_machine::{self as machine, JumpTableEntry};

/// A table may have this many entries for each range of cases in it.
const SPARSENESS: u128 = 10;
/// The most clusters that are tested one after another.
const CHAIN: usize = 3;
/// The ranges that make bit tests worth while, by the number of places they go to.
const BIT_TEST_RANGES: [usize; 3] = [3, 5, 6];
/// The most entries of a table that goes in the code, where each may need a jump within its reach.
const MOST_INLINE: usize = 4096;
const DEFAULT: u32 = 0;

/// Neighbouring cases that go to one successor. Keys are read as signed.
#[derive(Clone, Copy)]
struct Range {
    low: i128,
    high: i128,
    successor: u32,
    weight: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Compare,
    BitTests,
    Table,
}

struct Cluster<'a> {
    kind: Kind,
    ranges: &'a [Range],
    weight: u64,
}

/// The lowest and the highest key.
fn bounds(ranges: &[Range]) -> (i128, i128) {
    (ranges[0].low, ranges[ranges.len() - 1].high)
}

fn span(ranges: &[Range]) -> u128 {
    let (low, high) = bounds(ranges);
    high.abs_diff(low)
}

/// Where an edge goes: to a successor of the switch, or to a new block.
#[derive(Clone, Copy)]
enum Exit {
    Successor(u32),
    Block(Block),
}

pub(super) fn lower(e: &mut Editor, switch: Value) {
    let block = e.block_of(switch);
    e.cursor = switch;
    let original = e.ir.operand(switch, 0);
    let ty = Type::int(container(e.ir.ty(original)).width().max(e.pointer.width().min(32)));
    let key = e.resize(original, ty, Op::ZEXT);
    let ranges = ranges(e, switch, ty);
    let default = e.ir.successors(block)[0];
    let has_default = e.ir.op(e.start_of(default.block)) != host::UNREACHABLE;
    let is_default_cold = e.code.blocks[default.block.index()].is_cold;

    // The old edges stay on a block of their own, as models for the new ones.
    let model = e.ir.add_block();
    e.ir.move_successors(block, model);
    flow::make_jump(e.ir, switch);
    let limits = match e.ir.ty(original).mask() as i128 {
        highest if key != original => (0, highest),
        _ => (!((ty.mask() >> 1) as i128), (ty.mask() >> 1) as i128),
    };
    let default_weight = if is_default_cold { 0 } else { u64::from(default.weight.max(1)) };
    let tree = Tree { key, model, has_default, default_weight, offset: e.ir.offset(switch) };
    let clusters = clusters(e, &ranges);
    tree.search(e, block, &clusters, limits);
    e.ir.remove_successors(model);
}

fn ranges(e: &Editor, switch: Value, ty: Type) -> Vec<Range> {
    let edges = e.ir.successors(e.block_of(switch));
    let mut shares = vec![0u64; edges.len()];
    e.ir.cases(switch).iter().for_each(|case| shares[case.successor as usize] += 1);
    let spare = 128 - ty.width();
    let cases = e.ir.cases(switch).iter().filter(|case| case.successor != DEFAULT).map(|case| {
        let (key, place) = ((case.value << spare) as i128 >> spare, case.successor as usize);
        let weight = (u64::from(edges[place].weight) / shares[place]).max(1);
        Range { low: key, high: key, successor: case.successor, weight }
    });
    let mut ranges: Vec<Range> = cases.collect();
    ranges.sort_unstable_by_key(|range| range.low);
    ranges.dedup_by(|next, range| {
        let is_joined = next.successor == range.successor && next.low - 1 == range.high;
        if is_joined {
            (range.high, range.weight) = (next.high, range.weight + next.weight);
        }
        is_joined
    });
    ranges
}

fn clusters<'a>(e: &Editor, mut ranges: &'a [Range]) -> Vec<Cluster<'a>> {
    let jump = Shape { op: Op::BR_INDIRECT, cond: Cond::FALSE, result: Type::VOID, operand: e.pointer };
    let fewest = if e.subtarget.rules.plan.has_rule_for(jump) && !e.has(patsel_ir::Attributes::NO_JUMP_TABLES)
    {
        e.subtarget.tuning.jump_table_cases.max(2)
    } else {
        u32::MAX
    };
    let cases = |ranges: &[Range]| ranges.len() as u128;
    let is_dense = |ranges: &[Range]| span(ranges) < SPARSENESS * cases(ranges);
    let mut clusters = Vec::new();
    while !ranges.is_empty() {
        let dense = match is_dense(ranges) {
            true => ranges.len(),
            false => (2..=ranges.len()).take_while(|&count| is_dense(&ranges[..count])).last().unwrap_or(1),
        };
        let dense = if dense >= fewest as usize { dense } else { 0 };
        let (kind, count) = match bit_testable(ranges, e.pointer.width()) {
            Some(count) if count >= dense => (Kind::BitTests, count),
            _ if dense > 0 => (Kind::Table, dense),
            _ => (Kind::Compare, 1),
        };
        let (taken, rest) = ranges.split_at(count);
        clusters.push(Cluster { kind, ranges: taken, weight: taken.iter().map(|range| range.weight).sum() });
        ranges = rest;
    }
    clusters
}

/// How many of the first ranges are worth telling apart by the bits of a word.
fn bit_testable(ranges: &[Range], word: u32) -> Option<usize> {
    let (mut successors, mut best) = (Vec::new(), None);
    for count in (1..=ranges.len()).take_while(|&count| span(&ranges[..count]) < u128::from(word)) {
        if !successors.contains(&ranges[count - 1].successor) {
            successors.push(ranges[count - 1].successor);
        }
        match BIT_TEST_RANGES.get(successors.len() - 1) {
            Some(&fewest) if count >= fewest => best = Some(count),
            Some(_) => {}
            None => break,
        }
    }
    best
}

struct Tree {
    key: Value,
    model: Block,
    has_default: bool,
    default_weight: u64,
    offset: u32,
}

impl Tree {
    /// Ends `block` with a search for the key, which lies within `limits`.
    fn search(&self, e: &mut Editor, mut block: Block, clusters: &[Cluster], limits: (i128, i128)) {
        let total: u64 = clusters.iter().map(|cluster| cluster.weight).sum();
        if clusters.len() > CHAIN {
            let running =
                clusters.iter().scan(0, |sum, cluster| Some(std::mem::replace(sum, *sum + cluster.weight)));
            // Each side gets a fair share of the clusters, whatever the weights, so that the tree stays shallow.
            let margin = clusters.len().div_ceil(8);
            let middle = running
                .take_while(|&before| 2 * before < total)
                .count()
                .clamp(margin, clusters.len() - margin);
            let (below, above) = clusters.split_at(middle);
            let pivot = above[0].ranges[0].low;
            let sides = [(); 2].map(|()| flow::add_block(e.ir, self.offset));
            let weight = below.iter().map(|cluster| cluster.weight).sum();
            e.cursor = e.terminator(block);
            let is_below = e.compare(Cond::SLT, self.key, pivot);
            self.branch(
                e,
                block,
                is_below,
                [(Exit::Block(sides[0]), weight), (Exit::Block(sides[1]), total - weight)],
            );
            self.search(e, sides[0], below, (limits.0, pivot - 1));
            return self.search(e, sides[1], above, (pivot, limits.1));
        }
        let mut chain: Vec<&Cluster> = clusters.iter().collect();
        chain.sort_by_key(|cluster| std::cmp::Reverse(cluster.weight));
        let mut rest = total + self.default_weight;
        for (place, cluster) in chain.iter().enumerate() {
            let (low, high) = bounds(cluster.ranges);
            let is_last = place + 1 == chain.len();
            let miss = if is_last {
                Exit::Successor(DEFAULT)
            } else {
                Exit::Block(flow::add_block(e.ir, self.offset))
            };
            rest -= cluster.weight;
            let is_certain = is_last && (!self.has_default || (low, high) == limits);
            self.test(e, block, cluster, limits, (!is_certain).then_some((miss, rest)));
            if let Exit::Block(next) = miss {
                block = next;
            }
        }
        if chain.is_empty() {
            self.add_edge(e, block, Exit::Successor(DEFAULT), 0);
        }
    }

    /// Ends `block` with the code for one cluster. Without `miss`, the key is known to lie in it.
    fn test(
        &self,
        e: &mut Editor,
        mut block: Block,
        cluster: &Cluster,
        limits: (i128, i128),
        miss: Option<(Exit, u64)>,
    ) {
        let (mut low, high) = bounds(cluster.ranges);
        let starts_near_zero = match cluster.kind {
            Kind::Compare => false,
            Kind::BitTests => low > 0 && high < i128::from(e.pointer.width()),
            Kind::Table => (1..=4).contains(&low),
        };
        // Starting from 0 saves a subtraction, but only where no other cluster has the keys between.
        if starts_near_zero && matches!(miss, None | Some((Exit::Successor(_), _))) {
            low = 0;
        }
        e.cursor = e.terminator(block);
        let index = e.apply(Op::ADD, self.key, low.wrapping_neg());
        let hit = match cluster.kind {
            Kind::Compare => Exit::Successor(cluster.ranges[0].successor),
            _ => Exit::Block(if miss.is_some() { flow::add_block(e.ir, self.offset) } else { block }),
        };
        if let Some(miss) = miss {
            let is_inside = match () {
                () if low == high => e.compare(Cond::EQ, self.key, low),
                () if low <= limits.0 => e.compare(Cond::SLE, self.key, high),
                () if high >= limits.1 => e.compare(Cond::SGE, self.key, low),
                () => e.compare(Cond::ULE, index, high.wrapping_sub(low)),
            };
            self.branch(e, block, is_inside, [(hit, cluster.weight), miss]);
        }
        match hit {
            Exit::Successor(_) if miss.is_none() => return self.add_edge(e, block, hit, 0),
            Exit::Successor(_) => return,
            Exit::Block(inside) => block = inside,
        }
        e.cursor = e.terminator(block);
        // The index is small and not negative, so either extension will do.
        let extend = if e.subtarget.promise(e.ir.ty(index)) == patsel_ir::Extension::Sign {
            Op::SEXT
        } else {
            Op::ZEXT
        };
        let index = e.resize(index, e.pointer, extend);
        if cluster.kind == Kind::Table {
            self.jump_through_table(e, block, cluster.ranges, index, low);
        } else {
            self.test_bits(e, block, cluster.ranges, index, low);
        }
    }

    fn test_bits(&self, e: &mut Editor, mut block: Block, ranges: &[Range], index: Value, low: i128) {
        let mut groups: Vec<(u32, u64, u64)> = Vec::new();
        for range in ranges {
            let mask = (range.low..=range.high).map(|key| 1u64 << (key - low)).sum();
            match groups.iter_mut().find(|group| group.0 == range.successor) {
                Some(group) => (group.1, group.2) = (group.1 | mask, group.2 + range.weight),
                None => groups.push((range.successor, mask, range.weight)),
            }
        }
        groups.sort_by_key(|&(.., weight)| std::cmp::Reverse(weight));
        let mut rest = groups.iter().map(|group| group.2).sum::<u64>() + self.default_weight;
        for (place, &(successor, mask, weight)) in groups.iter().enumerate() {
            e.cursor = e.terminator(block);
            let mask = e.constant(e.pointer, mask);
            let shifted = e.binary(Op::LSHR, mask, index);
            let bit = e.apply(Op::AND, shifted, 1);
            let is_set = e.compare(Cond::NE, bit, 0);
            let next = (place + 1 < groups.len()).then(|| flow::add_block(e.ir, self.offset));
            rest -= weight;
            let miss = next.map_or(Exit::Successor(DEFAULT), Exit::Block);
            self.branch(e, block, is_set, [(Exit::Successor(successor), weight), (miss, rest)]);
            block = next.unwrap_or(block);
        }
    }

    fn jump_through_table(&self, e: &mut Editor, block: Block, ranges: &[Range], index: Value, low: i128) {
        let filler = if self.has_default { DEFAULT } else { ranges[0].successor };
        let mut entries = vec![filler; (bounds(ranges).1 - low) as usize + 1];
        for range in ranges {
            entries[(range.low - low) as usize..=(range.high - low) as usize].fill(range.successor);
        }
        let edges = e.ir.successors(self.model);
        let blocks = entries.iter().map(|&entry| machine::Block(edges[entry as usize].block.index() as u32));
        let symbol = e.code.jump_table(blocks.collect());
        let table = e.boundary.local_address(e.ir, e.pointer, symbol);

        let kind = e.subtarget.machine.roles.jump_table_entry;
        let ty = if kind == JumpTableEntry::Absolute64 { Type::I64 } else { Type::I32 };
        let holds_addresses = kind != JumpTableEntry::Relative32 && ty == e.pointer;
        let is_inline =
            e.subtarget.tuning.inline_jump_tables && holds_addresses && entries.len() <= MOST_INLINE;
        let inline = is_inline.then(|| e.try_target_op(TargetOp::TableEntry, ty, &[table, index])).flatten();
        let address = inline.unwrap_or_else(|| {
            let offset = e.apply(Op::SHL, index, (ty.width() / 8).ilog2());
            e.binary(Op::ADD, table, offset)
        });
        let entry = e.load(ty, address, 0, e.natural(ty));
        let entry = e.resize(entry, e.pointer, Op::SEXT);
        let target = if kind == JumpTableEntry::Relative32 { e.binary(Op::ADD, table, entry) } else { entry };
        flow::make_branch(e.ir, e.cursor, Op::BR_INDIRECT, target);
        e.boundary.set_jump_table(e.cursor, symbol);

        entries.sort_unstable();
        entries.dedup();
        entries.into_iter().for_each(|successor| self.add_edge(e, block, Exit::Successor(successor), 0));
    }

    fn branch(&self, e: &mut Editor, block: Block, condition: Value, exits: [(Exit, u64); 2]) {
        flow::make_branch(e.ir, e.terminator(block), Op::BR_IF, condition);
        exits.into_iter().for_each(|(exit, weight)| self.add_edge(e, block, exit, weight));
    }

    fn add_edge(&self, e: &mut Editor, from: Block, exit: Exit, weight: u64) {
        let weight = u32::try_from(weight).unwrap_or(u32::MAX);
        match exit {
            Exit::Successor(successor) => e.ir.copy_edge(from, self.model, successor as usize, weight),
            Exit::Block(block) => e.ir.add_edge(from, block, weight),
        }
    }
}
