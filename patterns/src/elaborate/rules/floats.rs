//! `[{ 0.5 }]` in a float's place.

use patsel_meaning::{Expr, Input};

use super::draft::{Draft, Piece};
use crate::elaborate::typing::Demand;
use crate::model::{NodeId, NodeKind, TypeKind};

impl Draft<'_> {
    /// If `piece` is a float, a node for it: on the left a constant that must equal it.
    pub fn float_literal(&mut self, Piece { value, span, .. }: Piece) -> Option<NodeId> {
        let bits = Expr::float(value.as_code()?.text.trim(), self.nodes.len() as u32)?;
        let node = self.add(NodeKind::Constant, span);
        self.typing.demand(self.ty(node), Demand::Kind(TypeKind::Float, None), span);
        if self.is_left(node) {
            self.guards.push((Expr::input(Input::Value(node.0)).equals(&bits), span));
        } else {
            self.nodes[node].kind = NodeKind::Computed(bits);
        }
        Some(node)
    }
}
