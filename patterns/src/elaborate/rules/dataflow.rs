//! What a rule with `both` or `phi` may say. Its proof has every value at hand at once, and a function does not.

use patsel_meaning::{Fact, Input};
use patsel_tablegen::{Diagnostic, Span};

use super::draft::Draft;
use crate::elaborate::Result;
use crate::elaborate::fields::error;
use crate::model::{Construct, NodeId, NodeKind, Outcome, Program, Rule, RuleKind, Table};
use patsel_core::Op;

impl Draft<'_> {
    /// A rule has a form for each order of its two results, or of its block's two edges.
    pub fn order_operands(&mut self, op: Op, operands: &mut [NodeId]) {
        if self.cx.program.operation(op).construct.is_some()
            && *self.is_mirrored.get_or_insert_with(|| self.choices.choose(2) == 1)
        {
            operands.reverse();
        }
    }

    /// Gives each result of a `both` on the right the type of the one that it replaces.
    pub fn pair_results(&mut self, root: NodeId, replacement: NodeId) {
        let results = |node: NodeId| {
            let node = self.nodes[node].kind.as_op()?;
            (self.cx.program.operation(node.op).construct == Some(Construct::Both))
                .then(|| node.operands.clone())
        };
        for (old, new) in results(root).into_iter().flatten().zip(results(replacement).into_iter().flatten())
        {
            self.typing.unify(self.ty(old), self.ty(new));
        }
    }
}

/// Gives the reason why this form of the rule cannot apply, though another may.
pub(super) fn check(program: &Program, rule: &Rule) -> Result<Option<Diagnostic>> {
    let mut constructs = rule.nodes.ids().filter_map(|id| Some((id, rule.construct(program, id)?)));
    let Some((first, construct)) = constructs.next() else { return Ok(None) };
    if rule.kind != RuleKind::Combine {
        return Err(error(rule.nodes[first].span, "only a `Combine` may have `both` or `phi`", ""));
    }
    if let Some((other, _)) = constructs.find(|(_, other)| *other != construct) {
        return Err(error(rule.nodes[other].span, "a rule may have `both` or `phi`, but not the two", ""));
    }
    match construct {
        Construct::Both => check_both(program, rule),
        Construct::Phi => check_phis(program, rule).map(|()| None),
    }
}

fn is_constant(kind: &NodeKind) -> bool {
    matches!(kind, NodeKind::Constant | NodeKind::Literal(_) | NodeKind::Computed(_)) || kind.is_condition()
}

/// The values, constants aside, that an analysis is asked about.
fn analysed(rule: &Rule) -> impl Iterator<Item = NodeId> {
    rule.expressions().flat_map(|expr| expr.inputs()).filter_map(|input| match input {
        Input::Fact(Fact::Has(_), _) => None,
        Input::Fact(_, node) => Some(NodeId(node)).filter(|&node| !is_constant(&rule.nodes[node].kind)),
        _ => None,
    })
}

fn check_both(program: &Program, rule: &Rule) -> Result<Option<Diagnostic>> {
    let span = |node: NodeId| rule.nodes[node].span;
    let is_side = |id| id == rule.root || matches!(rule.outcome, Outcome::Replace(result) if result == id);
    if let Some(id) = rule.nodes.ids().find(|&id| is_side(id) != rule.construct(program, id).is_some()) {
        return Err(error(span(id), "`both` is the root of each side, or is on neither", ""));
    }
    let Some([(first, new_first), (second, new_second)]) = rule.two_results(program) else { return Ok(None) };
    let [earlier, later] = [first, second].map(|root| rule.nodes[root].kind.operands());
    if first == second || !earlier.iter().any(|id| later.contains(id) && !is_constant(&rule.nodes[*id].kind))
    {
        let message = "`both` matches two operations that share an operand which is no constant";
        return Err(error(span(rule.root), message, ""));
    }
    for (id, node) in rule.nodes.iter().filter(|(id, _)| !is_side(*id)) {
        let Some(operation) = node.kind.as_op().map(|node| program.operation(node.op)) else { continue };
        if !operation.is_arithmetic()
            || operation.may_trap() && rule.is_left(id) && id != first && id != second
        {
            return Err(error(
                node.span,
                "a rule with `both` touches no memory, and matches traps only as its roots",
                "",
            ));
        }
    }

    // Operands are numbered before their users, and all of the first's before the rest of the second's.
    let is_late = |id: &NodeId| *id > first && rule.is_left(*id) && !is_constant(&rule.nodes[*id].kind);
    let built_first =
        rule.right().filter(|(id, _)| *id <= new_first).flat_map(|(_, node)| node.kind.operands());
    let needed = built_first.copied().chain([new_first]).chain(analysed(rule)).find(is_late);
    let uses_itself = rule.right().any(|(id, node)| id <= new_first && node.kind.operands().contains(&first));
    let uses_second = new_second == second
        || rule.right().any(|(id, node)| !is_side(id) && node.kind.operands().contains(&second));
    let reason = match needed {
        Some(late) => Some((late, "this is not known yet where the first result is replaced")),
        None if second < first => Some((second, "this runs before its user")),
        None if uses_itself => Some((first, "this would be part of its own replacement")),
        None if uses_second => Some((second, "the later of the two must be replaced")),
        None => None,
    };
    Ok(reason.map(|(node, reason)| error(span(node), "this rule can be applied in neither order", reason)))
}

/// Where a node is named: a set of [`OUTSIDE`] any phi, and of [`ARMS`].
type Places = u8;
const OUTSIDE: Places = 1;
const ARMS: [Places; 2] = [2, 4];
/// What both edges bring was computed before the block, so it is the same value everywhere.
const BOTH_ARMS: Places = ARMS[0] | ARMS[1];

fn check_phis(program: &Program, rule: &Rule) -> Result<()> {
    let Outcome::Replace(result) = rule.outcome else { return Ok(()) };
    let refuse = |span: Span, message: &str| Err(error(span, message, ""));
    if rule.phis(program).all(|phi| !rule.is_left(phi)) {
        return refuse(rule.nodes[result].span, "a new `phi` goes beside one that the left side matched");
    }
    if let Some(access) = rule.accesses(program).next() {
        return refuse(rule.nodes[access].span, "a rule with `phi` touches no memory");
    }
    let (matched, built) = (places(program, rule, rule.root), places(program, rule, result));
    for (id, node) in rule.nodes.iter().filter(|(_, node)| !is_constant(&node.kind)) {
        let (is_left, all) = (rule.is_left(id), matched[id] | built[id]);
        if all == OUTSIDE {
            continue;
        }
        if !is_left {
            return refuse(node.span, "an arm of a new `phi` is a matched value or a constant");
        }
        let operation = node.kind.as_op().map(|node| program.operation(node.op));
        if operation
            .is_some_and(|operation| !operation.is_pure() || operation.undefined.as_bool() != Some(false))
        {
            return refuse(
                node.span,
                "an arm may not have run, so its operations are pure and always defined",
            );
        }
        let is_private = all.is_power_of_two() && analysed(rule).all(|asked| asked != id);
        if matched[id] & BOTH_ARMS != BOTH_ARMS && !is_private {
            let error = error(node.span, "this is in one arm of a `phi`, and is named elsewhere too", "");
            return Err(error.note("it has its value only on that edge; in a loop it may have another later"));
        }
    }
    Ok(())
}

/// The places of the nodes of the side whose root is `top`. The right side does not look into what it reuses.
fn places(program: &Program, rule: &Rule, top: NodeId) -> Table<NodeId, Places> {
    let mut places: Table<NodeId, Places> =
        rule.nodes.ids().map(|id| if id == top { OUTSIDE } else { 0 }).collect();
    for (id, node) in rule.nodes.iter().rev().filter(|(id, _)| rule.is_left(*id) == (top == rule.root)) {
        let is_phi = rule.construct(program, id).is_some();
        for (index, &operand) in node.kind.operands().iter().enumerate() {
            places[operand] |= if is_phi { ARMS[index] } else { places[id] };
        }
    }
    places
}
