//! Patterns for the operations that a target claims and cannot compile.
//!
//! `goal` runs an operation on samples, and `programs` looks for instructions that give the same results.

mod goal;
mod programs;

use patsel_core::FeatureSet;
use patsel_core::plan::Shape;
use patsel_patterns::coverage::Coverage;
use patsel_patterns::model::Program;
use patsel_tablegen::Span;

use crate::{Adviser, Edit, Suggestion};
use goal::Goal;
use programs::Search;

const MAX_INSTRUCTIONS: usize = 3;
const MAX_PATTERNS: usize = 12;
/// How many meanings may be evaluated in all.
const EFFORT: usize = 30_000_000;
/// How many programs that pass the samples may then fail their proofs, for one shape and length.
const MAX_TRIES: usize = 3;

struct Hole {
    shape: Shape,
    claim: Span,
    /// The first declared subtarget that has it.
    features: FeatureSet,
}

/// Widest first: lowerings promote narrower operations to those.
fn holes(program: &Program) -> Vec<Hole> {
    let Some(target) = &program.target else { return Vec::new() };
    let (coverage, mut holes) = (Coverage::of(program), Vec::<Hole>::new());
    for (_, features) in program.subtargets.declared() {
        let (plan, mode) = (coverage.plan(program, features), program.subtargets.mode_of(features));
        for claim in target.claims.iter().filter(|claim| claim.condition.holds(features)) {
            for &(shape, modes) in &claim.shapes {
                let is_open = coverage.index_of(shape).is_some_and(|place| plan[place as usize].is_none());
                if is_open
                    && mode.is_some_and(|mode| modes.contains(mode))
                    && holes.iter().all(|hole| hole.shape != shape)
                {
                    holes.push(Hole { shape, claim: claim.span, features });
                }
            }
        }
    }
    holes.sort_by_key(|hole| {
        (std::cmp::Reverse(hole.shape.result.size().max(hole.shape.operand.size())), hole.shape)
    });
    holes
}

/// Fills the hole with the shortest program first, since lowerings may then fill many others.
pub fn fill(adviser: &Adviser) -> Option<Suggestion> {
    let mut open = holes(adviser.program);
    let (subject, mut effort) = (open.first()?.claim, EFFORT);
    let (mut patterns, mut hopeless) = (Vec::<String>::new(), Vec::new());
    let mut latest: Option<Program> = None;
    while patterns.len() < MAX_PATTERNS {
        let program = latest.as_ref().unwrap_or(adviser.program);
        let mut attempts =
            (0..=MAX_INSTRUCTIONS).flat_map(|length| open.iter().map(move |hole| (hole, length)));
        let filled = attempts.find_map(|(hole, length)| {
            if hopeless.contains(&(hole.shape, length)) {
                return None;
            }
            hopeless.push((hole.shape, length));
            let goal = Goal::of(program, hole.shape, hole.features)?;
            let sides = Search::new(program, &goal, &mut effort).programs(length, MAX_TRIES);
            sides.into_iter().find_map(|side| {
                let pattern = format!("def : Pat<{}, {side}>;", goal.left_side);
                let edited = adviser.edited(&appended(adviser, patterns.iter().chain([&pattern])))?;
                adviser.proves_changes(program, &edited).then_some((pattern, edited))
            })
        });
        let Some((pattern, edited)) = filled else { break };
        open = holes(&edited);
        patterns.push(pattern);
        latest = Some(edited);
    }
    let goal = if open.is_empty() { "to fill every hole" } else { "to fill some of the holes" };
    let title = format!("{goal}, add\n{}", patterns.join("\n"));
    latest.map(|_| Suggestion { title, subject, edit: appended(adviser, patterns.iter()) })
}

/// At the end of the root file, where every instruction is declared.
fn appended<'a>(adviser: &Adviser, patterns: impl Iterator<Item = &'a String>) -> Edit {
    let text = adviser.sources.text(adviser.sources.whole(adviser.root));
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let lines: String = patterns.flat_map(|pattern| [pattern, ending]).collect();
    Edit { file: adviser.root, pieces: vec![(text.len()..text.len(), format!("{ending}{lines}"))] }
}
