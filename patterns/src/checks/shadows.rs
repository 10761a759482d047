//! Rules that can never fire, because earlier ones take all that they match.

use patsel_meaning::{Binary, Expr, I256, Input, Kind, Node, Unary};
use patsel_tablegen::Diagnostic;
use rustc_hash::FxHashSet;

use super::{Options, listed, quoted};
use crate::interpreter::{Bindings, Bound, RuleIndex, bindings};
use crate::model::{Condition, Instance, ModeId, NodeId, NodeKind, ParameterId, Program, Rule, RuleKind};

pub fn find(program: &Program, options: &Options) -> Vec<Diagnostic> {
    let index = RuleIndex::new(program);
    let (mut alive, mut dead) = (FxHashSet::default(), Vec::new());
    for (id, rule) in program.rules.iter().filter(|(_, rule)| options.covers(rule)) {
        if alive.contains(&rule.name) {
            continue;
        }
        let rivals = index.at(rule.kind, rule, rule.root);
        let earlier = rivals.into_iter().take_while(|(rival, _)| *rival < id);
        match shadows_of(program, rule, earlier.map(|(_, rival)| rival)) {
            Some(shadows) => dead.push((rule, shadows)),
            None => drop(alive.insert(&rule.name)),
        }
    }
    // A record is alive if any of its forms is. Marking it so also keeps it to one error.
    dead.retain(|(rule, _)| alive.insert(&rule.name));
    dead.iter().map(|(rule, shadows)| explain(program, rule, shadows)).collect()
}

/// The rules that between them take all that `rule` matches, at each of its types and on each subtarget.
fn shadows_of<'a>(
    program: &Program,
    rule: &Rule,
    earlier: impl Iterator<Item = &'a Rule>,
) -> Option<Vec<&'a Rule>> {
    let covers: Vec<Cover> = earlier
        .filter(|rival| competes(rival, rule))
        .flat_map(|rival| Cover::all(rival, rule, rule.root))
        .collect();
    if covers.is_empty() {
        return None;
    }
    let mut shadows: Vec<&Rule> = Vec::new();
    for instance in &rule.instances {
        for mode in instance.modes.iter() {
            let needed = rule.condition.and(&program.subtargets.modes[mode].condition);
            let mut taken = Condition::never();
            let mut covers = covers.iter().filter(|cover| cover.holds_at(program, rule, instance, [mode; 2]));
            while !needed.implies(&taken, &program.subtargets.features) {
                let rival = covers.next()?.rival;
                taken = taken.or(&rival.condition);
                let is_new = !shadows.iter().any(|known| known.name == rival.name);
                if is_new && !needed.and(&rival.condition).is_never() {
                    shadows.push(rival);
                }
            }
        }
    }
    Some(shadows).filter(|shadows| !shadows.is_empty())
}

/// Whether `rival`, where it matches, keeps `rule` from being tried.
fn competes(rival: &Rule, rule: &Rule) -> bool {
    let kinds = |rule: &'_ Rule| rule.right().map(|(_, node)| node.kind.clone()).collect::<Vec<_>>();
    // The planner chooses among `Lower` rules by what each costs on a subtarget, not by their order.
    (rule.kind != RuleKind::Lower
        || rival.cost == rule.cost && kinds(rival) == kinds(rule) && rival.instances == rule.instances)
        // Every `Retie` of an instruction is weighed, and a `Fuse` that matches may yet be turned down.
        && !matches!(rule.kind, RuleKind::Retie | RuleKind::Fuse)
        && (rival.group.is_none() || rival.group == rule.group)
        && (rival.rust_guard.is_none() || rival.rust_guard == rule.rust_guard)
        && (rival.is_lane_wise || !rule.is_lane_wise)
        && rival.class == rule.class
        && rival.address_mode() == rule.address_mode()
        && (rule.kind != RuleKind::Copy || rival.nodes[rival.root].class == rule.nodes[rule.root].class)
}

/// One way in which a rival's left side matches a rule's.
pub struct Cover<'a> {
    rival: &'a Rule,
    /// By node of the rival: the rule's node that is the same value or condition, if there is one.
    bound: Vec<Option<NodeId>>,
    /// What the rival tests and the rule does not, over the rule's bindings. Each must turn out constant.
    guards: Vec<Expr>,
    /// Likewise what it computes, and may find to have no value.
    pub computations: Vec<Expr>,
}

impl<'a> Cover<'a> {
    /// Those at the node `at` of `rule`.
    pub fn all(rival: &'a Rule, rule: &Rule, at: NodeId) -> Vec<Cover<'a>> {
        let node_of = |bound: Option<Bound<NodeId>>| match bound? {
            Bound::Cond(cond) => {
                rule.left().find(|(_, node)| node.kind == NodeKind::Cond(cond)).map(|(id, _)| id)
            }
            bound => bound.value(),
        };
        let cover = |found: Bindings<NodeId>| {
            let bound: Vec<Option<NodeId>> = found.bound.into_iter().map(node_of).collect();
            let renamed = |expr: &Expr| {
                let own = |node: u32| Some((*bound.get(node as usize)?)?.0);
                let is_usable = expr.bindings().iter().all(|node| own(*node).is_some());
                is_usable.then(|| expr.renumber(|node| own(node).unwrap_or(node)))
            };
            let mut guards: Vec<Expr> = rival.guards.iter().map(renamed).collect::<Option<_>>()?;
            guards.retain(|guard| !rule.guards.contains(guard));
            let risky =
                rival.expressions().skip(rival.guards.len()).filter(|expr| may_have_no_value(expr.root()));
            let mut computations: Vec<Expr> = risky.map(renamed).collect::<Option<_>>()?;
            computations.retain(|expr| !rule.expressions().any(|own| own == expr));
            Some(Cover { rival, bound, guards, computations })
        };
        bindings(rival, rule, at).into_iter().flatten().filter_map(cover).collect()
    }

    /// The rival may be of another program, which numbers its modes otherwise.
    pub fn holds_at(
        &self,
        program: &Program,
        rule: &Rule,
        instance: &Instance,
        [mode, rival_mode]: [ModeId; 2],
    ) -> bool {
        let rival = self.rival;
        let has_types = |own: &Instance| {
            rival.left().zip(&self.bound).all(|((id, _), bound)| {
                let Some(ty) = bound.map(|node| rule.type_of(node, instance)) else { return true };
                rival.type_of(id, own) == if rival.is_lane_wise { ty.lane() } else { ty }
            })
        };
        let known = |input: Input| -> Option<I256> {
            let ty = |node| rule.type_of(NodeId(node), instance);
            match input {
                Input::Width(node) => Some(ty(node).width().into()),
                Input::Parameter(id) => {
                    Some(program.subtargets.parameters[ParameterId(id)].values[mode].into())
                }
                Input::Value(node) => match rule.nodes[NodeId(node)].kind {
                    NodeKind::Literal(value) => Some((value as u128 & ty(node).mask()).into()),
                    NodeKind::Cond(cond) => Some(cond.to_bits().into()),
                    _ => None,
                },
                _ => None,
            }
        };
        rival.instances.iter().any(|own| own.modes.contains(rival_mode) && has_types(own))
            && self.guards.iter().all(|guard| guard.evaluate(known).is_ok_and(|holds| holds != 0))
            && self.computations.iter().all(|expr| expr.evaluate(known).is_ok())
    }
}

fn may_have_no_value(node: &Node) -> bool {
    let is_partial = match node.kind {
        Kind::Unary(op) => matches!(op, Unary::Log2 | Unary::Popcount),
        Kind::Binary(
            Binary::Div | Binary::Rem | Binary::Shl | Binary::Shr | Binary::Wrap | Binary::Signed,
        ) => !matches!(node.operands[1].kind, Kind::Int(_) | Kind::Input(Input::Width(_))),
        _ => false,
    };
    is_partial || node.operands.iter().any(may_have_no_value)
}

fn explain(program: &Program, rule: &Rule, shadows: &[&Rule]) -> Diagnostic {
    if let [rival] = shadows
        && (rival.cost, rival.specificity, &rival.condition) == (rule.cost, rule.specificity, &rule.condition)
        && shadows_of(program, rival, [rule].into_iter()).is_some()
    {
        return rule
            .error(format!("rules `{}` and `{}` tie", rival.name, rule.name), "this one would never fire")
            .label(rival.origin.span, "this one has the same left side, guard, features and cost")
            .help("remove one; commutative operations and compares already match both ways");
    }
    let names = listed(shadows.iter().map(|rival| quoted(rival)));
    let error = rule.error(format!("rule `{}` never fires: it is shadowed by {names}", rule.name), "");
    let error = shadows.iter().fold(error, |error, rival| {
        let reason = match rival.specificity > rule.specificity {
            true => "ranks higher",
            false if rival.cost < rule.cost => "is cheaper",
            false => "comes first",
        };
        error.label(rival.origin.span, format!("`{}` matches the same, and {reason}", rival.name))
    });
    error.help("remove the rule, or move it ahead with `AddedComplexity`")
}
