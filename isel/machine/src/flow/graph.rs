//! The edges between blocks.

use crate::lists::{Lists, NONE, refill};
use crate::{Block, Function, Inst, Opcode, Operand, Reg, Symbol, Tables, Traits};

/// The reachable blocks and their edges, without repeats.
#[derive(Default)]
pub(crate) struct Graph {
    /// Reverse postorder, but for the [dead ends](Graph::search).
    pub order: Vec<Block>,
    /// Each block's place in `order`, or [`NONE`].
    pub rank: Vec<u32>,
    /// By rank, as ranks.
    pub successors: Lists<u32>,
    /// By rank, as rising ranks.
    pub predecessors: Lists<u32>,
    pairs: Vec<(u32, u32)>,
    by_number: Lists<u32>,
    ends: Vec<Block>,
}

impl Graph {
    pub fn build(&mut self, tables: &Tables, function: &Function) {
        self.build_forwards(tables, function);
        for rank in 0..self.len() {
            self.successors[rank].iter().for_each(|&target| self.pairs.push((target, rank as u32)));
        }
        self.predecessors.group(self.order.len(), &self.pairs);
    }

    /// Finds all but the predecessors.
    pub fn build_forwards(&mut self, tables: &Tables, function: &Function) {
        let count = function.blocks.len();
        let (last_source, targets) = (&mut self.rank, &mut self.by_number);
        refill(last_source, count, NONE);
        targets.start(count);
        for source in 0..count as u32 {
            function.for_each_successor(tables, Block(source), |target| {
                if std::mem::replace(&mut last_source[target.index()], source) != source {
                    targets.push(target.0);
                }
            });
            match targets.close() {
                [] | [_] => {}
                [first, second] => (*first, *second) = ((*first).min(*second), (*first).max(*second)),
                many => many.sort_unstable(),
            }
        }
        self.search(count);

        self.successors.start(count);
        for block in &self.order {
            for &target in &self.by_number[block.index()] {
                self.successors.push(self.rank[target as usize]);
            }
            self.successors.close();
        }
    }

    /// Visits later blocks first, so that the order stays close to that of the source. Blocks without successors go
    /// last, where they do not cut holes in the lives of the values around them.
    fn search(&mut self, count: usize) {
        refill(&mut self.rank, count, NONE);
        self.order.clear();
        self.order.reserve(count);
        let stack = &mut self.pairs;
        stack.clear();
        stack.reserve(2 * count);
        stack.push((0, self.by_number[0].len() as u32));
        self.rank[0] = 0;
        while let Some((block, left)) = stack.last_mut() {
            if *left == 0 {
                self.order.push(Block(*block));
                stack.pop();
                continue;
            }
            *left -= 1;
            let target = self.by_number[*block as usize][*left as usize];
            if std::mem::replace(&mut self.rank[target as usize], 0) == NONE {
                match self.by_number[target as usize].len() {
                    0 => self.ends.push(Block(target)),
                    count => stack.push((target, count as u32)),
                }
            }
        }
        self.ends.sort_unstable();
        self.order.reverse();
        self.order.append(&mut self.ends);
        for (rank, block) in (0..).zip(&self.order) {
            self.rank[block.index()] = rank;
        }
    }

    /// The marked blocks, and all that `edges` lead to from them.
    pub fn closure(edges: &Lists<u32>, marked: &[bool]) -> Vec<bool> {
        let mut reached = marked.to_vec();
        let mut work: Vec<usize> = (0..marked.len()).filter(|&rank| marked[rank]).collect();
        while let Some(rank) = work.pop() {
            let others = edges[rank].iter().map(|&other| other as usize);
            work.extend(others.filter(|&other| !std::mem::replace(&mut reached[other], true)));
        }
        reached
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// The rank of `source`, if it has an edge to the block of rank `target`. Phis may name blocks that have none.
    #[inline]
    pub fn predecessor(&self, source: Block, target: usize) -> Option<usize> {
        let rank = self.rank[source.index()];
        self.predecessors[target].binary_search(&rank).is_ok().then_some(rank as usize)
    }
}

/// By rank.
impl patsel_flow::Graph for Graph {
    type Block = usize;

    fn block_count(&self) -> usize {
        self.len()
    }

    fn successors(&self, rank: usize) -> impl DoubleEndedIterator<Item = usize> {
        self.successors[rank].iter().map(|&target| target as usize)
    }

    fn predecessors(&self, rank: usize) -> impl Iterator<Item = usize> {
        self.predecessors[rank].iter().map(|&source| source as usize)
    }
}

impl Function {
    /// A block's instructions before its terminators, and those.
    #[inline]
    pub(crate) fn split_terminators(&self, tables: &Tables, block: Block) -> (&[Inst], &[Inst]) {
        let insts = self.insts(block);
        let ends = |inst: &&Inst| tables.info(inst.opcode).is(Traits::BRANCH.with(Traits::RETURN));
        insts.split_at(insts.len() - insts.iter().rev().take_while(ends).count())
    }

    /// Whether a block's last instruction has any of `traits`.
    #[inline]
    pub(crate) fn ends_with(&self, tables: &Tables, block: Block, traits: Traits) -> bool {
        self.insts(block).last().is_some_and(|inst| tables.info(inst.opcode).is(traits))
    }

    /// Whether a block ends by jumping to the address of a block, so that its edges cannot be redirected.
    #[inline]
    pub(crate) fn jumps_to_address(&self, tables: &Tables, block: Block) -> bool {
        self.jumps_to_addresses && self.lists_targets(tables, block)
    }

    /// The same, before [`Function::jumps_to_addresses`] is known.
    pub(crate) fn lists_targets(&self, tables: &Tables, block: Block) -> bool {
        self.insts(block).last().is_some_and(|&inst| {
            let info = tables.info(inst.opcode);
            let unprinted = self.code.operands(inst).iter().skip(info.operands.len());
            info.is(Traits::BRANCH)
                && unprinted.into_iter().any(|operand| matches!(operand, Operand::Block(_)))
        })
    }

    /// The block that a direct branch goes to.
    pub(crate) fn branch_target(&self, branch: Inst) -> Option<Block> {
        self.code.operands(branch).iter().find_map(|operand| match operand {
            Operand::Block(target) => Some(*target),
            _ => None,
        })
    }

    #[inline]
    pub(crate) fn for_each_successor(&self, tables: &Tables, block: Block, mut visit: impl FnMut(Block)) {
        let ends = |inst: &&Inst| tables.info(inst.opcode).is(Traits::BRANCH.with(Traits::RETURN));
        for &inst in self.insts(block).iter().rev().take_while(ends) {
            for operand in self.code.operands(inst) {
                match *operand {
                    Operand::Block(target) => visit(target),
                    Operand::Symbol { symbol: Symbol::JumpTable(table), .. } => {
                        self.jump_tables[table as usize].iter().copied().for_each(&mut visit);
                        // A branch that names its table has it twice.
                        break;
                    }
                    _ => {}
                }
            }
        }
        self.blocks[block.index()].next.into_iter().for_each(visit);
    }

    /// Sends each edge of a block where `map` says, unless it [jumps to an address](Function::jumps_to_address).
    pub(crate) fn redirect(&mut self, tables: &Tables, block: Block, mut map: impl FnMut(Block) -> Block) {
        if self.jumps_to_address(tables, block) {
            return;
        }
        let body = self.split_terminators(tables, block).0.len();
        for place in self.places(block).skip(body) {
            for operand in self.code.operands_mut(self.code.insts[place]) {
                match operand {
                    Operand::Block(target) => *target = map(*target),
                    Operand::Symbol { symbol: Symbol::JumpTable(table), .. } => {
                        self.jump_tables[*table as usize]
                            .iter_mut()
                            .for_each(|target| *target = map(*target));
                        break;
                    }
                    _ => {}
                }
            }
        }
        let next = &mut self.blocks[block.index()].next;
        *next = next.map(map);
    }

    /// A new block that holds the instructions from place `start` on, and then goes to `next`.
    pub(crate) fn new_block_before(&mut self, next: Block, start: usize, frequency: f32) -> Block {
        let block = self.new_block();
        self.set_block(block, start);
        self.blocks[block.index()].next = Some(next);
        self.blocks[block.index()].frequency = frequency;
        block
    }

    /// How often control goes from `source`, which has so many successors, to `target`.
    pub(crate) fn edge_frequency(&self, source: Block, successors: usize, target: Block) -> f32 {
        let data = &self.blocks[source.index()];
        match (data.taken_probability, data.next) {
            (Some(taken), Some(next)) if successors == 2 => {
                data.frequency * if next == target { 1.0 - taken } else { taken }
            }
            _ => data.frequency / successors as f32,
        }
    }

    /// The inputs of a phi, each with the block that it comes from.
    pub(crate) fn phi_inputs(&self, phi: Inst) -> impl Iterator<Item = (Block, Reg)> {
        self.code.operands(phi)[1..].chunks_exact(2).filter_map(|pair| match *pair {
            [Operand::Block(source), Operand::Use(value)] => Some((source, value)),
            _ => None,
        })
    }

    /// The phis of a block, each with its result.
    pub(crate) fn phis(&self, block: Block) -> impl Iterator<Item = (Inst, Reg)> {
        let phis = self.insts(block).iter().take_while(|inst| inst.opcode == Opcode::PHI);
        phis.filter_map(|&phi| Some((phi, self.code.operands(phi)[0].defined()?)))
    }
}
