//! Puts a draft's nodes in their final order, and makes equal nodes of the right side one.

use patsel_meaning::Expr;
use patsel_tablegen::Diagnostic;

use super::draft::Draft;
use crate::elaborate::Result;
use crate::elaborate::fields::error;
use crate::elaborate::typing::Solver;
use crate::model::{Id, Instance, Node, NodeId, NodeKind, OperandKind, Outcome, Table, TypeVar};

pub(super) struct Numbering<'d> {
    draft: &'d Draft<'d>,
    /// The final id of each draft node that is part of the rule.
    ids: Table<NodeId, Option<NodeId>>,
    /// Their operands have final ids; their expressions still have the draft's.
    nodes: Table<NodeId, Node>,
    /// Where the right side starts in `nodes`.
    right: usize,
}

impl<'d> Numbering<'d> {
    pub fn of(
        draft: &'d Draft<'d>,
        root: NodeId,
        replacement: Option<NodeId>,
        solver: &Solver,
        instances: &[Instance],
    ) -> Result<Self> {
        let ids = vec![None; draft.nodes.len()].into();
        let mut numbering = Numbering { draft, ids, nodes: Table::default(), right: usize::MAX };
        numbering.walk(root, solver, instances)?;
        numbering.right = numbering.nodes.len();
        if let Some(replacement) = replacement {
            numbering.walk(replacement, solver, instances)?;
        }
        Ok(numbering)
    }

    /// Numbers all that `top` uses, operands first.
    fn walk(&mut self, top: NodeId, solver: &Solver, instances: &[Instance]) -> Result<()> {
        let mut stack = vec![(top, false)];
        while let Some((old, is_ready)) = stack.pop() {
            let old = self.draft.resolve(old);
            if self.ids[old].is_some() {
                continue;
            }
            if self.draft.is_left(old) && self.right != usize::MAX {
                return Err(self.unmatched(old));
            }
            if is_ready {
                self.ids[old] = Some(self.add(old, solver, instances)?);
            } else {
                stack.push((old, true));
                stack.extend(self.parts(old).into_iter().rev().map(|part| (part, false)));
            }
        }
        Ok(())
    }

    /// What a node uses, in the order of building. Flags come last, so that nothing runs after their producer.
    fn parts(&self, old: NodeId) -> Vec<NodeId> {
        match &self.draft.nodes[old].kind {
            NodeKind::Op(node) => node.cond.iter().chain(&node.operands).copied().collect(),
            NodeKind::Instruction { instruction, inputs } if !self.draft.is_left(old) => {
                let operands = self.draft.cx.program.machine.instructions[*instruction].inputs();
                let mut parts: Vec<_> = operands.iter().zip(inputs).collect();
                parts.sort_by_key(|(operand, _)| matches!(operand.kind, OperandKind::Flags(_)));
                parts.into_iter().map(|(_, input)| *input).collect()
            }
            kind => kind.operands().to_vec(),
        }
    }

    fn add(&mut self, old: NodeId, solver: &Solver, instances: &[Instance]) -> Result<NodeId> {
        let draft = &self.draft.nodes[old];
        let mut kind = draft.kind.clone();
        for part in kind.parts_mut() {
            *part = self.id(*part)?;
        }
        let ty = TypeVar::new(solver.place(draft.ty));
        let is_twin = |other: &Node| {
            other.kind == kind
                && other.class == draft.class
                && (other.ty == ty
                    || instances.iter().all(|instance| instance.types[other.ty] == instance.types[ty]))
        };
        if let Some((twin, _)) = self.nodes.iter().skip(self.right).find(|(_, other)| is_twin(other)) {
            return Ok(twin);
        }
        Ok(self.nodes.push(Node {
            kind,
            ty,
            class: draft.class,
            name: draft.name.map(str::to_owned),
            span: draft.span,
        }))
    }

    pub fn id(&self, old: NodeId) -> Result<NodeId> {
        self.ids[self.draft.resolve(old)].ok_or_else(|| self.unmatched(old))
    }

    fn unmatched(&self, old: NodeId) -> Diagnostic {
        error(self.draft.nodes[old].span, "this is used, but never matched", "the fragment leaves it out")
    }

    pub fn expression(&self, expr: &Expr) -> Result<Expr> {
        let mut failure = None;
        let expr = expr
            .renumber(|old| self.id(NodeId(old)).map_err(|error| failure = Some(error)).map_or(0, |id| id.0));
        failure.map_or(Ok(expr), Err)
    }

    pub fn outcome(&self, outcome: Outcome) -> Result<Outcome> {
        Ok(match outcome {
            Outcome::Replace(node) => Outcome::Replace(self.id(node)?),
            Outcome::KnownBits { zeros, ones } => {
                Outcome::KnownBits { zeros: self.expression(&zeros)?, ones: self.expression(&ones)? }
            }
            Outcome::SignBits(count) => Outcome::SignBits(self.expression(&count)?),
            Outcome::DemandedBits { masks, keeps } => {
                let masks = masks.iter().map(|(node, mask)| Ok((self.id(*node)?, self.expression(mask)?)));
                Outcome::DemandedBits { masks: masks.collect::<Result<_>>()?, keeps }
            }
        })
    }

    pub fn into_nodes(mut self) -> Result<Table<NodeId, Node>> {
        let mut nodes = std::mem::take(&mut self.nodes);
        for id in nodes.ids() {
            for expr in nodes[id].kind.expressions_mut() {
                *expr = self.expression(expr)?;
            }
        }
        Ok(nodes)
    }
}
