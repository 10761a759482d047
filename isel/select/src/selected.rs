//! A selected function, as typed instructions.

use crate::buffer::Buffer;
use crate::expand::expand_pseudos;
use crate::instruction::Instruction;
use crate::selector::{Error, Host, Patterns, Selection};
use crate::subtarget::Subtarget;
use patsel_code::{Block, ClassId, Opcode, Reg};
use patsel_rewrite::Ir;

/// A function of instructions of type `T`, in SSA form: each virtual register is written once.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selected<T> {
    /// The class of each virtual register, by [`Reg::index`]. An operand may ask for a narrower one.
    pub classes: Vec<ClassId>,
    /// By the host's numbers. One that cannot be reached is empty.
    pub blocks: Vec<SelectedBlock<T>>,
}

/// A basic block of instructions of type `T`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SelectedBlock<T> {
    /// What its predecessors pass to it.
    pub parameters: Vec<Reg>,
    /// A conditional branch is followed by a jump. Flags stay within the instructions of one rule.
    pub insts: Vec<T>,
    /// In the host's order.
    pub successors: Vec<Edge>,
}

/// Where a block may go.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edge {
    /// The successor.
    pub to: Block,
    /// One for each of its parameters.
    pub arguments: Vec<Reg>,
}

impl Selection {
    /// Selects the host's function by `rules`, and expands its pseudos.
    ///
    /// # Panics
    /// If `subtarget` is not of the target of `rules`.
    pub fn select<T: Instruction, R: Patterns<I>, H: Host<I>, I: Ir>(
        &mut self,
        rules: R,
        subtarget: &Subtarget,
        host: &mut H,
    ) -> Result<Selected<T>, Error<I::Value>> {
        let error = |message| Error { instruction: None, message, is_unsupported: false };
        let mut buffer = Buffer::default();
        if self.run(rules, subtarget, host, &mut buffer)? {
            expand_pseudos(R::expand, subtarget, &mut buffer, &mut |rule| host.fired(rule, None))
                .map_err(|pseudo| error(format!("no rule expands {pseudo} on this subtarget")))?;
        }
        let empty = |_| SelectedBlock { parameters: Vec::new(), insts: Vec::new(), successors: Vec::new() };
        let mut blocks: Vec<_> = buffer.blocks.iter().map(empty).collect();
        for &block in &self.order {
            blocks[block.index()] = SelectedBlock {
                parameters: self.parameters(block).to_vec(),
                insts: typed(&buffer, block, subtarget).map_err(error)?,
                successors: self.edges(block, host.successors(block)).map_err(error)?,
            };
        }
        Ok(Selected { classes: buffer.classes, blocks })
    }

    fn edges(&self, block: Block, successors: impl Iterator<Item = Block>) -> Result<Vec<Edge>, String> {
        let mut rest = self.arguments(block);
        let edge = |to| Some(Edge { to, arguments: rest.split_off(..self.parameters(to).len())?.to_vec() });
        let edges: Option<Vec<Edge>> = successors.map(edge).collect();
        let mismatch = || format!("the arguments that block {} passes do not fit the parameters", block.0);
        edges.filter(|_| rest.is_empty()).ok_or_else(mismatch)
    }
}

fn typed<T: Instruction>(buffer: &Buffer, block: Block, subtarget: &Subtarget) -> Result<Vec<T>, String> {
    let (places, tables) = (&buffer.blocks[block.index()], subtarget.target.tables);
    let insts = buffer.code.insts[places.start as usize..places.end as usize].iter().map(|&inst| {
        let opcode = if inst.opcode == Opcode::JUMP { tables.jump } else { inst.opcode };
        let operands = buffer.code.operands(inst);
        T::from_operands(opcode, operands).ok_or_else(|| {
            format!("the instruction type has no {} of {operands:?}", tables.info(opcode).name)
        })
    });
    insts.collect()
}
