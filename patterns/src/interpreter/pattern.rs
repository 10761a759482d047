//! Binds a rule's left side to a graph, in each order of operands that the rule allows.

use super::graph::{Bound, Graph, Head};
use super::mismatch::{Cause, Mismatch};
use crate::model::{Id, NodeId, NodeKind, OpNode, Rule};

/// Bounds the search on a left side with very many commutative operations.
const MAX_STEPS: u32 = 20_000;

/// One way in which a left side matches. Types and guards are yet to be tested.
#[derive(Clone)]
pub struct Bindings<V> {
    /// By node of the left side. A block is no value, and binds nothing.
    pub bound: Vec<Option<Bound<V>>>,
    /// How many tests have passed.
    pub(super) progress: usize,
    /// Those of [`Rule::commuted`] that matched with their operands exchanged.
    exchanged: Vec<NodeId>,
    /// What is left to do, the next last.
    goals: Vec<Goal<V>>,
}

#[derive(Clone, Copy)]
enum Goal<V> {
    /// The node must match this operand, which the graph may lack.
    Match(NodeId, Option<V>),
    /// The operation's flags and uses. They come after its operands: they are worth mending only if the shape is right.
    Finish(NodeId, V),
}

type Tested<V> = Result<(), (NodeId, Cause<V>)>;

/// Every way in which `rule` matches at `root`, in the order in which the generated code tries them.
pub fn bindings<G: Graph>(
    rule: &Rule,
    graph: &G,
    root: G::Value,
) -> Result<Vec<Bindings<G::Value>>, Mismatch<G::Value>> {
    let start = Bindings {
        bound: vec![None; rule.root.index() + 1],
        progress: 0,
        exchanged: Vec::new(),
        goals: vec![Goal::Match(rule.root, Some(root))],
    };
    let mut search = Search { rule, graph, root, waiting: vec![start], steps: 0 };
    let (mut found, mut nearest) = (Vec::new(), None::<Mismatch<_>>);
    while let Some(mut state) = search.waiting.pop() {
        let Err((node, cause)) = search.pursue(&mut state) else {
            found.push(state);
            continue;
        };
        let is_last = matches!(cause, Cause::Undecided);
        if is_last || nearest.as_ref().is_none_or(|nearest| nearest.progress < state.progress) {
            let Bindings { progress, bound, .. } = state;
            nearest = Some(Mismatch { progress, span: rule.nodes[node].span, cause, bound });
        }
        if is_last {
            break;
        }
    }
    if let Some(nearest) = nearest.filter(|_| found.is_empty()) {
        return Err(nearest);
    }
    if found.len() > 1 {
        let (unrolled, looped) = rule.commuted.split_at(rule.commuted.len().min(Rule::UNROLLED_ORDERS));
        found.sort_by_cached_key(|found| {
            unrolled.iter().rev().chain(looped).map(|node| found.exchanged.contains(node)).collect::<Vec<_>>()
        });
    }
    Ok(found)
}

/// Whether one node matches, whatever its operands are.
pub(super) fn fits<G: Graph>(wanted: &NodeKind, graph: &G, value: G::Value) -> bool {
    match (wanted, Head::of(wanted)) {
        (NodeKind::Literal(number), _) => {
            graph.constant(value) == Some(*number as u128 & graph.ty(value).mask())
        }
        (_, Head::OPAQUE) => true,
        (_, head) => head == graph.head(value),
    }
}

struct Search<'a, G: Graph> {
    rule: &'a Rule,
    graph: &'a G,
    root: G::Value,
    /// The other orders of the operations met so far.
    waiting: Vec<Bindings<G::Value>>,
    steps: u32,
}

impl<G: Graph> Search<'_, G> {
    fn pursue(&mut self, state: &mut Bindings<G::Value>) -> Tested<G::Value> {
        while let Some(goal) = state.goals.pop() {
            self.steps += 1;
            match goal {
                _ if self.steps > MAX_STEPS => return Err((self.rule.root, Cause::Undecided)),
                Goal::Match(node, None) => return Err((node, Cause::NoOperand)),
                Goal::Match(node, Some(value)) => self.bind(state, node, value)?,
                Goal::Finish(node, value) => self.finish(state, node, value)?,
            }
        }
        Ok(())
    }

    fn bind(&mut self, state: &mut Bindings<G::Value>, node: NodeId, value: G::Value) -> Tested<G::Value> {
        let wanted = &self.rule.nodes[node].kind;
        if let Some(Bound::Value(earlier)) = state.bound[node.index()] {
            return state.test(earlier == value, node, Cause::TwoValues(earlier, value));
        }
        state.bound[node.index()] = Some(Bound::Value(value));
        if Head::of(wanted) == Head::OPAQUE {
            return Ok(());
        }
        state.test(fits(wanted, self.graph, value), node, Cause::Unlike(node, value))?;
        if self.rule.commuted.contains(&node) {
            let mut other = state.clone();
            other.exchanged.push(node);
            if self.descend(&mut other, node, value, true).is_ok() {
                self.waiting.push(other);
            }
        }
        self.descend(state, node, value, false)
    }

    fn descend(
        &self,
        state: &mut Bindings<G::Value>,
        node: NodeId,
        value: G::Value,
        is_exchanged: bool,
    ) -> Tested<G::Value> {
        let wanted = &self.rule.nodes[node].kind;
        if let NodeKind::Op(OpNode { cond, .. }) = wanted {
            state.goals.push(Goal::Finish(node, value));
            if let Some(cond) = cond {
                let own = self.graph.cond(value);
                self.bind_cond(state, *cond, if is_exchanged { own.swapped() } else { own })?;
            }
        }
        for (index, &operand) in wanted.operands().iter().enumerate().rev() {
            if self.rule.nodes[operand].kind != NodeKind::Block {
                let index = if is_exchanged && index < 2 { 1 - index } else { index };
                state.goals.push(Goal::Match(operand, self.graph.operand(value, index)));
            }
        }
        Ok(())
    }

    fn bind_cond(
        &self,
        state: &mut Bindings<G::Value>,
        node: NodeId,
        found: Bound<G::Value>,
    ) -> Tested<G::Value> {
        let earlier = state.bound[node.index()].replace(found);
        let wanted = match self.rule.nodes[node].kind {
            NodeKind::Cond(cond) => Bound::Cond(cond),
            _ => earlier.unwrap_or(found),
        };
        let cause = match (wanted, found) {
            (Bound::Cond(wanted), Bound::Cond(found)) => Cause::Cond { wanted, found },
            _ => Cause::Unlike(node, self.root),
        };
        state.test(wanted == found, node, cause)
    }

    fn finish(&self, state: &mut Bindings<G::Value>, node: NodeId, value: G::Value) -> Tested<G::Value> {
        let Some(wanted) = self.rule.nodes[node].kind.as_op() else { return Ok(()) };
        let (graph, root) = (self.graph, self.root);
        for (flag, _) in wanted.flags.iter() {
            state.test(graph.flags(value).contains(flag), node, Cause::LacksFlags(value, flag))?;
        }
        state.test(!wanted.one_use || graph.has_one_use(value, root), node, Cause::OtherUses(value))?;
        state.test(graph.may_fold(value, root), node, Cause::Unfoldable(value))
    }
}

impl<V> Bindings<V> {
    fn test(&mut self, passes: bool, node: NodeId, cause: Cause<V>) -> Tested<V> {
        self.progress += usize::from(passes);
        if passes { Ok(()) } else { Err((node, cause)) }
    }
}
