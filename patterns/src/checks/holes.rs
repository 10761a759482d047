//! What a target claims, or needs for its registers, and has no rule for on some processor.

use std::collections::BTreeMap;
use std::fmt;

use patsel_core::plan::{Choice, Shape};
use patsel_core::{FeatureSet, Op};
use patsel_tablegen::Diagnostic;

use super::listed;
use crate::coverage::Coverage;
use crate::model::{ClassId, Condition, FeatureId, Id, Processor, Program, RegisterId, RuleKind, Target};

const MAX_NAMED: usize = 6;
const MAX_NEAR_MISSES: usize = 3;

pub fn find(program: &Program) -> Vec<Diagnostic> {
    let Some(target) = &program.target else { return Vec::new() };
    // An allocator of the user's own may bring its moves along.
    let unmoved = if target.is_standalone { Vec::new() } else { unmoved(program) };
    [modeless(program), unselected(program, target), unmoved].concat()
}

/// The declared subtargets that share a fault.
#[derive(Default)]
pub struct Processors(Vec<(String, String)>);

impl Processors {
    pub fn add(&mut self, program: &Program, processor: &Processor, features: FeatureSet) {
        let options = outermost(program, features - processor.features).map(|name| format!("+{name}"));
        let entry = (processor.name.clone(), options.collect::<Vec<_>>().join(","));
        let is_said = |known: &(String, String)| *known == entry || known.0 == entry.0 && known.1.is_empty();
        if !self.0.iter().any(is_said) {
            self.0.push(entry);
        }
    }
}

impl fmt::Display for Processors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |(name, options): &(String, String)| match options.is_empty() {
            true => format!("`{name}`"),
            false => format!("`{name}` with `{options}`"),
        };
        f.write_str(&some_of(self.0.iter().map(name).collect()))
    }
}

fn some_of(mut items: Vec<String>) -> String {
    if items.len() > MAX_NAMED {
        let more = items.drain(MAX_NAMED - 1..).count();
        items.push(format!("{more} more"));
    }
    listed(items)
}

/// The attributes of those features that no other in the set implies.
fn outermost(program: &Program, features: FeatureSet) -> impl Iterator<Item = &str> {
    let feature = |index| &program.subtargets.features[FeatureId::new(index)];
    let implies = move |other: usize, index: usize| {
        other != index && feature(other).implied.contains(FeatureSet::single(index))
    };
    let indices =
        features.indices().filter(move |index| !features.indices().any(|other| implies(other, *index)));
    indices.map(move |index| feature(index).attribute.as_str())
}

/// Why a rule's condition fails on a subtarget, if it does.
pub fn why_not(program: &Program, condition: &Condition, features: FeatureSet) -> Option<String> {
    let case = condition.cases().first().filter(|_| !condition.holds(features))?;
    let names = |features| listed(outermost(program, features).map(|name| format!("`{name}`")));
    Some(match case.present - features {
        FeatureSet::EMPTY => format!("this is not used with {}", names(case.absent & features)),
        missing => format!("this needs {}", names(missing)),
    })
}

fn modeless(program: &Program) -> Vec<Diagnostic> {
    let faulty = program.subtargets.declared().filter_map(|(processor, features)| {
        let count =
            program.subtargets.modes.values().iter().filter(|mode| mode.condition.holds(features)).count();
        let mut processors = Processors::default();
        processors.add(program, processor, features);
        let error = || {
            Diagnostic::error(format!("{count} modes hold on {processors}"))
                .at(processor.span, "exactly one must")
        };
        (count != 1).then(error)
    });
    faulty.collect()
}

/// The shapes of one operation, in one claim, that are holes on the same subtargets.
struct Hole {
    shapes: Vec<Shape>,
    processors: Processors,
    /// The first subtarget, as a place among those declared.
    first: usize,
}

fn unselected(program: &Program, target: &Target) -> Vec<Diagnostic> {
    if target.claims.is_empty() {
        return Vec::new();
    }
    let coverage = Coverage::of(program);
    let subtargets: Vec<(&Processor, FeatureSet)> = program.subtargets.declared().collect();
    let plans: Vec<_> = subtargets.iter().map(|(_, features)| coverage.plan(program, *features)).collect();
    let modes: Vec<_> =
        subtargets.iter().map(|(_, features)| program.subtargets.mode_of(*features)).collect();
    let mut errors = Vec::new();
    for claim in &target.claims {
        let mut holes: BTreeMap<(Op, Vec<usize>), Hole> = BTreeMap::new();
        for &(shape, claimed) in &claim.shapes {
            let place = coverage.index_of(shape).expect("claimed shapes are in the table") as usize;
            let is_hole = |at: &usize| {
                plans[*at][place].is_none()
                    && modes[*at].is_some_and(|mode| claimed.contains(mode))
                    && claim.condition.holds(subtargets[*at].1)
            };
            let lacking: Vec<usize> = (0..subtargets.len()).filter(is_hole).collect();
            let Some(&first) = lacking.first() else { continue };
            let hole = holes.entry((shape.op, lacking)).or_insert_with_key(|(_, lacking)| {
                let mut processors = Processors::default();
                lacking.iter().for_each(|at| processors.add(program, subtargets[*at].0, subtargets[*at].1));
                Hole { shapes: Vec::new(), processors, first }
            });
            hole.shapes.push(shape);
        }
        for Hole { shapes, processors, first } in holes.into_values() {
            let what = some_of(shapes.iter().map(|shape| describe(program, *shape)).collect());
            let error = Diagnostic::error(format!("nothing selects or lowers {what} on {processors}"))
                .at(claim.span, "claimed here");
            let error = near_misses(program, &coverage, &plans[first], shapes[0], subtargets[first].1, error);
            errors.push(error.help("add a `Pat` or a `Lower` rule with no guard, or narrow the claim"));
        }
    }
    errors
}

fn describe(program: &Program, shape: Shape) -> String {
    let name = program.operations.get(shape.op).map(|operation| operation.name.as_str());
    format!("`{}`", shape.describe(name.or(shape.op.name()).unwrap_or_default()))
}

/// Points at the rules that would have filled a hole, and says why each does not.
fn near_misses(
    program: &Program,
    coverage: &Coverage,
    plan: &[Option<Choice>],
    shape: Shape,
    features: FeatureSet,
    error: Diagnostic,
) -> Diagnostic {
    let (place, mode) = (coverage.index_of(shape), program.subtargets.mode_of(features));
    let alternatives = coverage.alternatives.iter().filter(|alternative| {
        Some(alternative.shape) == place && mode.is_some_and(|mode| alternative.modes.contains(mode))
    });
    let mut alternatives: Vec<_> = alternatives.collect();
    alternatives.sort_by_key(|alternative| alternative.is_partial);
    let misses = alternatives.into_iter().filter_map(|alternative| {
        let rule = alternative.action.rule()?;
        let unmet = alternative.needs.iter().find(|need| plan[**need as usize].is_none());
        let reason = match (why_not(program, &alternative.condition, features), unmet) {
            _ if alternative.is_partial => "this takes only some cases".to_owned(),
            (Some(reason), _) => reason,
            (None, unmet) => format!(
                "this needs {}, which is a hole too",
                describe(program, coverage.shapes[*unmet? as usize])
            ),
        };
        Some((program.rules[rule].origin.span, reason))
    });
    misses.take(MAX_NEAR_MISSES).fold(error, |error, (span, reason)| error.label(span, reason))
}

/// Which rules the register allocator can use on one subtarget.
struct Moves<'a> {
    program: &'a Program,
    features: FeatureSet,
}

impl Moves<'_> {
    /// A rule for a class is used for every class within it, if that has the size that `fits` asks for.
    fn has(
        &self,
        kind: RuleKind,
        class: ClassId,
        source: Option<ClassId>,
        fits: fn(&u32, &u32) -> bool,
    ) -> bool {
        let machine = &self.program.machine;
        let Some(mode) = self.program.subtargets.mode_of(self.features) else { return false };
        let size = |class: ClassId| machine.classes[class].full_type(mode).size();
        let serves = |written: Option<ClassId>, class| {
            written.is_some_and(|written| {
                // No value is ever allocated to a hard-wired register.
                let is_served = |member: &RegisterId| {
                    machine.classes[written].members.contains(member)
                        || machine.registers[*member].constant.is_some()
                };
                fits(&size(written), &size(class))
                    && (class == written
                        || machine.overlap(class, written)
                            && machine.classes[class].members.iter().all(is_served))
            })
        };
        self.program.rules_of(kind).any(|(_, rule)| {
            serves(rule.class, class)
                && source.is_none_or(|source| serves(rule.nodes[rule.root].class, source))
                && rule.condition.holds(self.features)
                && rule.instances.iter().any(|instance| instance.modes.contains(mode))
        })
    }

    /// Whether there is a rule for the class, or for its halves. A copy is from the same class.
    fn has_own(&self, kind: RuleKind, class: ClassId) -> bool {
        let halves = self.program.machine.classes[class].halves.filter(|halves| *halves < class);
        let by_halves = || halves.is_some_and(|halves| self.has_own(kind, halves));
        if kind != RuleKind::Copy {
            return self.has(kind, class, None, u32::eq) || by_halves();
        }
        self.has(kind, class, Some(class), u32::ge) || !self.copies_too_little(class) && by_halves()
    }

    /// The allocator takes any copy of the whole register before it goes by halves, even one that is too narrow.
    fn copies_too_little(&self, class: ClassId) -> bool {
        let has = |fits| self.has(RuleKind::Copy, class, Some(class), fits);
        has(u32::lt) && !has(u32::ge)
    }

    /// The rules that a class lacks, as they would be written.
    fn missing(&self, id: ClassId, spills: bool) -> Vec<String> {
        let classes = &self.program.machine.classes;
        let (class, mut missing) = (&classes[id], Vec::new());
        if !self.has_own(RuleKind::Copy, id) {
            missing.push(format!("Copy<{0}, {0}>", class.name));
        }
        let lacking = |class| {
            [RuleKind::Spill, RuleKind::Reload].into_iter().filter(move |kind| !self.has_own(*kind, class))
        };
        let is_a_way_there = |other| {
            self.has(RuleKind::Copy, other, Some(id), u32::ge)
                && self.has(RuleKind::Copy, id, Some(other), u32::ge)
                && lacking(other).count() == 0
        };
        if spills && !classes.ids().any(is_a_way_there) {
            missing.extend(lacking(id).map(|kind| format!("{kind:?}<{}>", class.name)));
        }
        missing
    }
}

fn unmoved(program: &Program) -> Vec<Diagnostic> {
    // A target with no such rule at all has no stack, and refuses what it cannot keep in registers.
    let spills =
        program.rules.values().iter().any(|rule| matches!(rule.kind, RuleKind::Spill | RuleKind::Reload));
    let mut errors = Vec::new();
    for (id, class) in program
        .machine
        .classes
        .iter()
        .filter(|(_, class)| class.members.len() > 1 && class.sharing != crate::model::Sharing::Either)
    {
        let mut lacks: BTreeMap<String, Processors> = BTreeMap::new();
        for (processor, features) in
            program.subtargets.declared().filter(|(_, features)| class.condition.holds(*features))
        {
            for rule in (Moves { program, features }).missing(id, spills) {
                lacks.entry(rule).or_default().add(program, processor, features);
            }
        }
        // `--mattr` can bring a class to a processor that does not declare it. A hole there is refused when it is
        // met, unless a narrow copy fills it.
        for (processor, declared) in program.subtargets.declared() {
            let added = class.condition.cases().iter().map(|case| declared | case.present);
            for features in added.filter(|features| class.condition.holds(*features)) {
                if (Moves { program, features }).copies_too_little(id) {
                    lacks
                        .entry(format!("Copy<{0}, {0}>", class.name))
                        .or_default()
                        .add(program, processor, features);
                }
            }
        }
        errors.extend(lacks.iter().map(|(rule, processors)| {
            Diagnostic::error(format!("there is no `{rule}` rule on {processors}"))
                .at(class.span, "the register allocator needs one for this class")
        }));
    }
    errors
}
