//! What must be true of a rule, as bit-vector terms. The sampler and the solver read the same statement.
//!
//! A rule is right at one instance if no choice of the [`Unknown`]s makes any [`Failure`] happen.

mod builder;
mod choices;
mod dataflow;
mod duties;
mod effects;
mod facts;
mod floats;
mod instructions;
mod moves;
mod operations;
mod registers;
mod surroundings;
mod traps;

use patsel_core::{Cond, Flags, Type};
use patsel_meaning::{Fact, Term, Terms, U256, Unsupported};

use crate::model::{Instance, NodeId, Program, Rule};
use builder::Builder;

/// One rule at one of its instances.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub program: &'a Program,
    pub rule: &'a Rule,
    pub instance: &'a Instance,
}

impl<'a> Subject<'a> {
    /// The instances of `rule`, narrowest first.
    pub fn all(program: &'a Program, rule: &'a Rule) -> Vec<Subject<'a>> {
        let mut subjects: Vec<_> =
            rule.instances.iter().map(|instance| Subject { program, rule, instance }).collect();
        subjects.sort_by_cached_key(|subject| {
            (subject.width(), subject.instance.types.values().iter().map(|ty| ty.size()).sum::<u32>())
        });
        subjects
    }

    pub fn type_of(&self, node: NodeId) -> Type {
        self.rule.type_of(node, self.instance)
    }

    /// The widest scalar or lane on the left side.
    pub fn width(&self) -> u32 {
        self.rule.left().map(|(id, _)| self.type_of(id).width()).max().unwrap_or(0)
    }

    /// What tells this instance from the rule's others, such as `i8, i32` or `i64 in RV64`.
    pub fn describe(&self) -> String {
        let values = self.rule.left().filter(|(_, node)| !node.kind.is_condition());
        let mut types: Vec<Type> = Vec::new();
        for ty in values.map(|(id, _)| self.type_of(id)) {
            if ty != Type::VOID && !types.contains(&ty) {
                types.push(ty);
            }
        }
        let mut text = types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
        if text.is_empty() {
            text = Type::VOID.to_string();
        }
        let modes = &self.program.subtargets.modes;
        if self.instance.modes.iter().count() < modes.len() {
            text = format!("{text} in {}", modes[self.instance.modes.first()].name);
        }
        text
    }
}

/// Which lanes of a vector result an obligation speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    All,
    /// Both ends, the middle and a few between: enough to sample.
    Few,
}

pub struct Obligation {
    pub terms: Terms,
    pub unknowns: Vec<Unknown>,
    /// The rule fires: its guards hold, and all that it computes has a value.
    pub fires: Term,
    /// The parts of `fires`.
    pub guards: Vec<Term>,
    /// The left side is neither undefined nor poison. Few mistakes show where it is.
    pub matters: Term,
    pub failures: Vec<Failure>,
    /// Some failure happens.
    pub fails: Term,
    /// Where either side reads memory, and how many bytes.
    pub loads: Vec<(Term, u32)>,
}

impl Obligation {
    /// `pins` gives some leaves a value, in place of an unknown.
    pub fn of(
        subject: Subject<'_>,
        lanes: Lanes,
        pins: &[(NodeId, U256)],
    ) -> Result<Obligation, Unsupported> {
        let mut builder = Builder::new(subject, lanes, pins);
        builder.state_duties()?;
        Ok(builder.finish())
    }
}

/// Something that the rule must be right for, whatever it is.
#[derive(Clone, Copy, Debug)]
pub struct Unknown {
    pub term: Term,
    pub role: Role,
    pub node: NodeId,
    pub lane: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// A leaf's bits.
    Value,
    /// One of these conditions.
    Condition(&'static [Cond]),
    /// Whether a leaf is poison.
    Poison,
    /// Whether an operation has a flag that the rule does not demand.
    Flag(Flags),
    /// How much an analysis has found out; all ones is everything. The term is what it then reports.
    Fact(Fact, Term),
    /// The bits of a register above a narrow value. The term is the register's low bits.
    Above(Term),
    /// Other values for the bits of an operand that are not demanded. The term is the changed operand.
    Changed(Term),
    /// Any other choice that is not the rule's: what poison turns into, which byte to look at.
    Choice,
}

/// One way in which the rule could be wrong.
pub struct Failure {
    /// Completes "the rule is wrong: ...".
    pub fault: String,
    pub help: Option<&'static str>,
    /// The node to point at, if not the whole rule.
    pub node: Option<NodeId>,
    /// Includes that the rule fires and that its left side is defined.
    pub when: Term,
    pub shown: Vec<Shown>,
}

/// A line of a counterexample.
pub struct Shown {
    pub label: String,
    pub value: Term,
    pub poison: Option<Term>,
    pub notation: Notation,
}

#[derive(Clone, Copy, Debug)]
pub enum Notation {
    Value(Type),
    /// A mask, an address or a register.
    Hex,
    Signed,
    Count,
    /// The words for false and for true.
    Words(&'static str, &'static str),
    Condition,
}

impl Shown {
    pub(crate) fn new(label: impl Into<String>, value: Term, notation: Notation) -> Shown {
        Shown { label: label.into(), value, poison: None, notation }
    }
}
