//! Rules for constants that need other constants in registers, without end.

use patsel_core::FeatureSet;
use patsel_tablegen::Diagnostic;
use rustc_hash::FxHashSet;

use super::refutation::Firing;
use super::workbench::{Decided, Undecided, Workbench};
use super::{Options, listed, quoted};
use crate::interpreter::{Graph, RuleIndex};
use crate::model::{NodeId, NodeKind, Outcome, Program, Rule, RuleKind};

const FIRINGS_PER_RULE: usize = 16;
/// No constant takes a longer chain: each link settles at least one bit.
const MAX_CHAIN: usize = 256;
const MAX_STEPS: usize = 2000;
const STEPS_SHOWN: usize = 6;

fn is_constant(kind: &NodeKind) -> bool {
    matches!(kind, NodeKind::Constant | NodeKind::Literal(_) | NodeKind::Computed(_))
}

fn selects_constants(rule: &Rule) -> bool {
    rule.kind == RuleKind::Pat && is_constant(&rule.nodes[rule.root].kind)
}

/// The constants that a rule wants in registers. Immediates are nodes of another kind.
fn needs(rule: &Rule) -> Vec<NodeId> {
    let result = if let Outcome::Replace(result) = &rule.outcome { Some(result) } else { None };
    let used = rule.right().flat_map(|(_, node)| node.kind.operands()).chain(result);
    used.copied().filter(|node| is_constant(&rule.nodes[*node].kind)).collect()
}

pub fn starts_wanted_of(rule: &Rule) -> usize {
    if selects_constants(rule) && !needs(rule).is_empty() { FIRINGS_PER_RULE } else { 0 }
}

pub fn find(program: &Program, options: &Options, firings: &[Firing]) -> Vec<Diagnostic> {
    let index = RuleIndex::new(program);
    let (mut errors, mut accused, mut seen) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    let declared = program.subtargets.declared().map(|(_, features)| features);
    for features in declared.chain(program.subtargets.processors.is_empty().then_some(FeatureSet::EMPTY)) {
        let Some(mode) = program.subtargets.mode_of(features) else { continue };
        let rules = program.rules.values().iter().filter(|rule| selects_constants(rule));
        if !seen.insert((mode, rules.map(|rule| rule.condition.holds(features)).collect::<Vec<_>>())) {
            continue;
        }
        let mut search = Search {
            bench: Workbench::new(program, &index, features, mode),
            chain: Vec::new(),
            ends: FxHashSet::default(),
        };
        for firing in firings.iter().filter(|firing| selects_constants(firing.subject.rule)) {
            let Some(chain) = search.endless_chain(firing) else { continue };
            let mut rules: Vec<&Rule> = chain.iter().map(|(_, rule)| *rule).collect();
            rules.sort_by_key(|rule| &rule.name);
            rules.dedup_by_key(|rule| &rule.name);
            if rules.iter().any(|rule| options.covers(rule)) && accused.insert(&rules[0].name) {
                errors.push(explain(&search.bench, &chain, &rules));
            }
        }
    }
    errors
}

struct Search<'a> {
    bench: Workbench<'a>,
    /// Each constant being selected, with its rule. Each needs the next.
    chain: Vec<(NodeId, &'a Rule)>,
    /// Constants that are known to be selected in the end.
    ends: FxHashSet<NodeId>,
}

impl<'a> Search<'a> {
    fn endless_chain(&mut self, firing: &Firing<'a>) -> Option<Vec<(NodeId, &'a Rule)>> {
        let start = self.bench.left_side(firing).ok()?;
        self.chain.clear();
        let first = self.select(start, self.ends.len() + MAX_STEPS).ok()??;
        Some(self.chain.split_off(first))
    }

    /// Where in the chain the endless part starts, if there is one.
    fn select(&mut self, constant: NodeId, limit: usize) -> Decided<Option<usize>> {
        if let Some(first) = self.chain.iter().position(|(earlier, _)| *earlier == constant) {
            return Ok(Some(first));
        }
        if self.chain.len() > MAX_CHAIN {
            return Ok(Some(0));
        }
        if self.ends.len() > limit {
            return Err(Undecided);
        }
        if self.ends.contains(&constant) || !is_constant(self.bench.kind(constant)) {
            return Ok(None);
        }
        if let Some(found) = self.bench.first_match(RuleKind::Pat, constant)? {
            self.chain.push((constant, found.rule));
            for need in needs(found.rule) {
                let need = found.build(&mut self.bench, need).ok_or(Undecided)?;
                if let Some(first) = self.select(need, limit)? {
                    return Ok(Some(first));
                }
            }
            self.chain.pop();
        }
        self.ends.insert(constant);
        Ok(None)
    }
}

fn explain(bench: &Workbench, chain: &[(NodeId, &Rule)], rules: &[&Rule]) -> Diagnostic {
    let names = listed(rules.iter().map(|rule| quoted(rule)));
    let (start, ty) = (bench.text(chain[0].0, 0), bench.ty(chain[0].0));
    let error =
        rules[0].error(format!("selecting the {ty} constant {start} never ends, through {names}"), "");
    let error = rules[1..].iter().fold(error, |error, rule| error.label(rule.origin.span, "with this"));
    let links = chain.iter().zip(chain.iter().cycle().skip(1)).take(STEPS_SHOWN);
    let lines = links.map(|((constant, rule), (next, _))| {
        format!("`{}` builds {} from {}", rule.name, bench.text(*constant, 0), bench.text(*next, 0))
    });
    error
        .note(lines.collect::<Vec<_>>().join("\n"))
        .help("a rule may put only simpler constants in registers")
}
