//! Terminators and phis. Labels are kept as names until the whole function is read.

use super::Body;
use super::locals::Local;
use crate::read::Name;
use patsel_core::{Op, Type};
use patsel_ir::{Block, Case, Error, Function, GlobalId, Result, Value, host};
use patsel_rewrite::Operation;

/// A label, and where it is written.
type Reference<'s> = (Name<'s>, u32);

struct Exit<'s> {
    from: Block,
    to: Reference<'s>,
    weight: u32,
    /// The value that leads a `switch` here.
    case: Option<u128>,
}

/// What is known of one block while the edges of another are worked on.
#[derive(Clone, Copy, Default)]
struct Mark {
    /// The terminator or phi that the mark is for.
    owner: Option<Value>,
    /// The block's place among the terminator's successors, or the phi's operands.
    index: u32,
    /// The last block that it was found to precede.
    precedes: Option<Block>,
}

#[derive(Default)]
pub(super) struct Graph<'s> {
    /// In the order written, as are the next.
    exits: Vec<Exit<'s>>,
    /// One for each operand of each phi.
    incoming: Vec<Reference<'s>>,
    phis: Vec<Value>,
    /// By block.
    marks: Vec<Mark>,
    successors: Vec<(Block, u32)>,
    cases: Vec<Case>,
}

impl<'s> Graph<'s> {
    #[inline]
    pub fn add_exit(&mut self, from: Block, to: Reference<'s>, case: Option<u128>) {
        self.exits.push(Exit { from, to, weight: 0, case });
    }

    pub fn clear(&mut self) {
        self.exits.clear();
        self.incoming.clear();
        self.phis.clear();
        self.marks.clear();
    }

    /// Gives weights to the exits of `block`, the last one read, if there is one for each.
    pub fn weigh(&mut self, block: Block, weights: &[u32]) {
        let first = self.exits.partition_point(|exit| exit.from < block);
        if self.exits.len() - first == weights.len() {
            self.exits[first..].iter_mut().zip(weights).for_each(|(exit, &weight)| exit.weight = weight);
        }
    }
}

impl<'s> Body<'_, 's> {
    #[inline]
    fn reference(&mut self) -> Result<Reference<'s>> {
        let offset = self.parser.offset();
        Ok((self.parser.name(b'%')?, offset))
    }

    /// `label %name`.
    #[inline]
    pub(super) fn exit(&mut self, case: Option<u128>) -> Result<()> {
        self.parser.expect_word("label")?;
        let to = self.reference()?;
        self.scratch.graph.add_exit(self.block, to, case);
        Ok(())
    }

    /// `, label %name`.
    #[inline]
    fn next_exit(&mut self, case: Option<u128>) -> Result<()> {
        self.parser.expect(b',')?;
        self.exit(case)
    }

    pub(super) fn branch(&mut self) -> Result<Value> {
        if self.parser.peek() == b'l' {
            self.exit(None)?;
            return Ok(self.create(Operation::new(Op::BR, Type::VOID), &[]));
        }
        let condition = self.typed_operand()?;
        self.next_exit(None)?;
        self.next_exit(None)?;
        Ok(self.create(Operation::new(Op::BR_IF, Type::VOID), &[condition]))
    }

    pub(super) fn switch(&mut self) -> Result<Value> {
        let subject = self.typed_operand()?;
        let ty = self.function.ty(subject);
        self.next_exit(None)?;
        self.parser.expect(b'[')?;
        while !self.parser.eat(b']') {
            self.parser.expect_type(ty)?;
            let case = self.parser.literal(ty)?;
            self.next_exit(Some(case))?;
        }
        Ok(self.create(Operation::new(host::SWITCH, Type::VOID), &[subject]))
    }

    pub(super) fn indirect_branch(&mut self) -> Result<Value> {
        let address = self.typed_operand()?;
        self.parser.expect(b',')?;
        self.parser.expect(b'[')?;
        let mut first = true;
        while self.parser.list_continues(b']', &mut first)? {
            self.exit(None)?;
        }
        Ok(self.create(Operation::new(Op::BR_INDIRECT, Type::VOID), &[address]))
    }

    pub(super) fn ret(&mut self) -> Result<Value> {
        let (offset, ty, wanted) =
            (self.parser.offset(), self.parser.ty()?, self.function.signature.result.ty);
        if ty != wanted {
            let ty = if ty == Type::VOID { ty } else { self.parser.check_value_type(ty, offset)? };
            return Err(self.parser.mismatch(offset, wanted, ty));
        }
        let result = if ty == Type::VOID { None } else { Some(self.operand(ty)?) };
        Ok(self.create(Operation::new(Op::RET, Type::VOID), result.as_slice()))
    }

    pub(super) fn phi(&mut self) -> Result<Value> {
        let (flags, ty) = (self.flags(), self.parser.value_type()?);
        let mut operands = std::mem::take(&mut self.scratch.operands);
        operands.clear();
        while if operands.is_empty() { self.parser.peek() == b'[' } else { self.more() } {
            self.parser.expect(b'[')?;
            operands.push(self.operand(ty)?);
            self.parser.expect(b',')?;
            let from = self.reference()?;
            self.scratch.graph.incoming.push(from);
            self.parser.expect(b']')?;
        }
        let phi = self.create(Operation::new(host::PHI, ty).with_flags(flags), &operands);
        self.scratch.operands = operands;
        self.scratch.graph.phis.push(phi);
        Ok(phi)
    }

    /// Turns the labels of the function `id` into edges.
    pub(super) fn connect_blocks(&mut self, id: GlobalId) -> Result<()> {
        let names = &self.file.names;
        for &(name, label) in names.labelled_blocks.get(&id).into_iter().flatten() {
            let block = self.scratch.locals.block(name, names.label_texts[label.0 as usize].start)?;
            self.function.set_label(block, label);
        }
        self.scratch.graph.marks.resize(self.function.block_count(), Mark::default());
        let exits = std::mem::take(&mut self.scratch.graph.exits);
        exits.chunk_by(|a, b| a.from == b.from).try_for_each(|exits| self.add_edges(exits))?;
        self.scratch.graph.exits = exits;

        let (mut first, mut marked) = (0, None);
        for index in 0..self.scratch.graph.phis.len() {
            let phi = self.scratch.graph.phis[index];
            let block = self.function.block_of(phi).expect("every phi that was read is placed");
            if marked.replace(block) != Some(block) {
                for edge in self.function.predecessors(block) {
                    self.scratch.graph.marks[edge.block.index()].precedes = Some(block);
                }
            }
            let count = self.function.operands(phi).len();
            self.order_operands(phi, block, first..first + count)?;
            first += count;
        }
        Ok(())
    }

    /// Adds the edges of one terminator.
    fn add_edges(&mut self, exits: &[Exit<'s>]) -> Result<()> {
        let (function, locals, graph) = (&mut *self.function, &self.scratch.locals, &mut self.scratch.graph);
        let from = exits[0].from;
        let terminator = function.last(from).expect("a block with exits has a terminator");
        if matches!(function.op(terminator), Op::BR | Op::BR_IF | host::INVOKE) {
            for exit in exits {
                function.add_edge(from, locals.block(exit.to.0, exit.to.1)?, exit.weight);
            }
            return Ok(());
        }
        graph.successors.clear();
        graph.cases.clear();
        for exit in exits {
            let to = locals.block(exit.to.0, exit.to.1)?;
            if let Some(transcript) = &mut self.transcript {
                transcript.table_edges.push((from, to));
            }
            let mark = &mut graph.marks[to.index()];
            if mark.owner.replace(terminator) != Some(terminator) {
                mark.index = graph.successors.len() as u32;
                graph.successors.push((to, 0));
            }
            let weight = &mut graph.successors[mark.index as usize].1;
            *weight = weight.saturating_add(exit.weight);
            graph.cases.extend(exit.case.map(|value| Case { value, successor: mark.index }));
        }
        graph.successors.iter().for_each(|&(to, weight)| function.add_edge(from, to, weight));
        if function.op(terminator) == host::SWITCH {
            graph.cases.sort_unstable_by_key(|case| case.value);
            function.set_cases(terminator, &graph.cases);
        }
        Ok(())
    }

    /// Puts the operands of `phi`, whose labels are at `written` in `incoming`, in the order of its block's predecessors.
    fn order_operands(&mut self, phi: Value, block: Block, written: std::ops::Range<usize>) -> Result<()> {
        let (function, locals, graph) = (&mut *self.function, &self.scratch.locals, &mut self.scratch.graph);
        let operands = function.operands(phi);
        for (index, &(name, offset)) in graph.incoming[written].iter().enumerate() {
            let mark = &mut graph.marks[locals.block(name, offset)?.index()];
            if mark.precedes != Some(block) {
                return Err(Error::new(offset, format!("`%{name}` does not branch to this phi's block")));
            }
            if mark.owner == Some(phi) && differ(function, operands[mark.index as usize], operands[index]) {
                return Err(Error::new(offset, format!("this phi has two values for `%{name}`")));
            }
            (mark.owner, mark.index) = (Some(phi), index as u32);
        }
        let ordered = &mut self.scratch.operands;
        ordered.clear();
        for edge in function.predecessors(block) {
            let mark = graph.marks[edge.block.index()];
            if mark.owner != Some(phi) {
                let from = locals.name_of(Local::Block(edge.block));
                return Err(function.error(phi, format!("this phi has no value for {from}")));
            }
            ordered.push(operands[mark.index as usize]);
        }
        if ordered != operands {
            function.set_operands(phi, ordered);
        }
        Ok(())
    }
}

/// Whether two operands are certainly not the same text. Constants that are not interned get a value at each mention.
fn differ(function: &Function, a: Value, b: Value) -> bool {
    let is_remade =
        |value| !function.operands(value).is_empty() && function.offset(value) == function.offset(b);
    a != b && !(is_remade(a) && is_remade(b))
}
