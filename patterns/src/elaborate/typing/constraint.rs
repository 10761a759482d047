//! What a pattern demands of its types, and what to say when no type will do.

use patsel_core::{Op, Type};
use patsel_tablegen::{Diagnostic, Span};

use crate::elaborate::fields::error;
use crate::model::{ByMode, ClassId, ModeId, Program, Relation, TypeKind};

#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub subject: usize,
    pub demand: Demand,
    /// The subject again, unless the demand relates two types.
    pub other: usize,
    pub span: Span,
}

/// An `Op` here is the one that makes the demand.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::elaborate) enum Demand {
    Is(ByMode<Type>),
    LaneIs(ByMode<Type>, Op),
    Kind(TypeKind, Option<Op>),
    Fits(i128),
    HeldBy(ClassId),
    /// Like `HeldBy`, and if nothing else decides, the type that fills the register.
    Fills(ClassId),
    SameLanes(Op),
    Related(Relation, Op),
    SharesClass,
}

impl Constraint {
    /// Whether this constraint already makes that demand, whoever asked.
    pub fn says(&self, subject: usize, demand: &Demand, other: usize) -> bool {
        self.subject == subject
            && self.other == other
            && match (&self.demand, demand) {
                (Demand::Kind(a, _), Demand::Kind(b, _)) => a == b,
                (Demand::SameLanes(_), Demand::SameLanes(_)) => true,
                (a, b) => a == b,
            }
    }

    pub fn holds(&self, subject: Type, other: Type, program: &Program, mode: ModeId) -> bool {
        match &self.demand {
            Demand::Is(ty) => subject == ty[mode],
            Demand::LaneIs(lane, _) => subject.lane() == lane[mode],
            Demand::Kind(kind, _) => match (kind, &program.target) {
                (TypeKind::Int, _) => subject.is_int(),
                (TypeKind::Float, _) => subject.is_float(),
                (TypeKind::Any, _) => subject != Type::VOID,
                (TypeKind::Pointer, Some(target)) => subject == target.pointer[mode],
                (TypeKind::Pointer, None) => subject.is_int() && !subject.is_vector(),
            },
            Demand::Fits(number) => {
                let width = subject.width();
                width > 64 || (width > 0 && (-(1 << (width - 1))..1 << width).contains(number))
            }
            Demand::HeldBy(class) | Demand::Fills(class) => {
                program.machine.classes[*class].holds(subject, mode)
            }
            Demand::SameLanes(_) => {
                subject.is_vector() == other.is_vector() && subject.lanes() == other.lanes()
            }
            Demand::Related(relation, _) => match relation {
                Relation::WiderThan => subject.width() > other.width(),
                Relation::HalfOf => other.half() == Some(subject),
                Relation::SameSizeAs => subject != other && subject.size() == other.size(),
                Relation::LaneOf => other.is_vector() && subject == other.lane(),
                Relation::FillsLaneOf => {
                    let is_wider = subject.is_int() && other.is_int() && subject.width() > other.width();
                    other.is_vector() && !subject.is_vector() && (subject == other.lane() || is_wider)
                }
            },
            Demand::SharesClass => {
                let mut classes = program.machine.classes.values().iter();
                subject == other
                    || classes.any(|class| class.holds(subject, mode) && class.holds(other, mode))
            }
        }
    }

    /// Says that it does not hold of those types.
    pub fn complaint(&self, subject: Type, other: Type, program: &Program, mode: ModeId) -> Diagnostic {
        let name = |op: &Op| &program.operation(*op).name;
        let message = match &self.demand {
            Demand::Is(ty) => format!("type clash: this is {}, but must be {subject}", ty[mode]),
            Demand::LaneIs(lane, op) => {
                format!("type clash: `{}` needs {}, not {subject}", name(op), lane[mode])
            }
            Demand::Kind(kind, op) => {
                let wanted = match kind {
                    TypeKind::Int => "an integer",
                    TypeKind::Float => "a float",
                    TypeKind::Any => "a value",
                    TypeKind::Pointer => "an address",
                };
                let asker = op.as_ref().map_or("this".to_owned(), |op| format!("`{}`", name(op)));
                format!("type clash: {asker} needs {wanted}, not {subject}")
            }
            Demand::Fits(number) => format!("{number} does not fit in {}", subject.lane()),
            Demand::HeldBy(class) | Demand::Fills(class) => {
                format!(
                    "type clash: a register of `{}` does not hold {subject}",
                    program.machine.classes[*class].name
                )
            }
            Demand::SameLanes(op) => format!("type clash: `{}` mixes {subject} and {other}", name(op)),
            Demand::Related(relation, op) => {
                let relation = match relation {
                    Relation::WiderThan => "be wider than",
                    Relation::HalfOf => "be half of",
                    Relation::SameSizeAs => "be another type of the same size as",
                    Relation::LaneOf | Relation::FillsLaneOf => "be a lane of",
                };
                format!("type clash: `{}` needs {subject} to {relation} {other}", name(op))
            }
            Demand::SharesClass => format!("type clash: no register holds both {subject} and {other}"),
        };
        error(self.span, message, "")
    }
}
