//! Facts that no analysis is asked for. They are written into the rule, so the proof and the code cannot differ on them.

use patsel_meaning::{Binary, Expr, Fact, Input};

use crate::model::{Node, NodeId, NodeKind, Outcome, Rule};

pub(super) fn settle(rule: &mut Rule) {
    let is_constant = |(_, node): (_, &Node)| matches!(node.kind, NodeKind::Constant | NodeKind::Literal(_));
    let constants: Vec<NodeId> = rule.left().filter(|node| is_constant(*node)).map(|(id, _)| id).collect();
    let is_of_constant = |input: &Input| matches!(input, Input::Fact(Fact::KnownZeros | Fact::KnownOnes, node) if constants.contains(&NodeId(*node)));
    for expr in rule.expressions_mut() {
        if expr.inputs().iter().any(is_of_constant) {
            *expr = expr.substitute(|input| is_of_constant(&input).then(|| known_bits(input))?);
        }
    }
    // The code computes 64 bits of the count, and those of a large negative number could look like any count.
    if let Outcome::SignBits(count) = &mut rule.outcome {
        *count = count.combined(Binary::Max, &Expr::int(1));
    }
}

/// Every bit of a constant is known.
fn known_bits(fact: Input) -> Option<Expr> {
    let Input::Fact(fact, constant) = fact else { return None };
    let [bits, width] = [Input::Value(constant), Input::Width(constant)].map(Expr::input);
    let clear = Expr::int(-1).combined(Binary::Wrap, &width).combined(Binary::Xor, &bits);
    Some(if fact == Fact::KnownOnes { bits } else { clear })
}
