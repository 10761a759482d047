//! Finds every choice of types: derives what the constraints decide, and tries each candidate for the rest.

use patsel_core::Type;
use patsel_tablegen::{Diagnostic, Span};

use super::Variable;
use super::constraint::{Constraint, Demand};
use crate::elaborate::Result;
use crate::elaborate::fields::error;
use crate::model::{ModeId, Program, Relation, TypeKind};

const INTEGERS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
const FLOATS: [Type; 2] = [Type::F32, Type::F64];
/// The lane counts of an open type that must be a vector.
const LANE_COUNTS: [u32; 4] = [2, 4, 8, 16];

const MAX_CHOICES: usize = 4096;
const MAX_STEPS: usize = 100_000;
const MAX_OPEN: usize = 64;

/// What open types range over.
#[derive(Clone, Copy)]
pub(in crate::elaborate) enum Open<'a> {
    /// These, or where none of them is of the right kind, the default ones.
    Listed(&'a [Type]),
    /// These and no others.
    Only(&'a [Type]),
    /// For the narrowest type the odd widths; for the others, the width that holds it.
    OddWidths,
}

type Partial = Vec<Option<Type>>;

pub(in crate::elaborate) struct Solver<'a> {
    program: &'a Program,
    places: Vec<usize>,
    count: usize,
    left_count: usize,
    constraints: Vec<Constraint>,
    /// The failure that came nearest to a whole choice, and how many types were known then.
    nearest: Option<(usize, Failure)>,
    has_found: bool,
}

#[derive(Clone, Copy)]
struct Failure {
    constraint: usize,
    subject: Type,
    other: Type,
    mode: ModeId,
}

struct Search<'a> {
    open: Open<'a>,
    mode: ModeId,
    span: Span,
    steps: usize,
    found: Vec<Vec<Type>>,
}

impl<'a> Solver<'a> {
    pub(super) fn new(
        program: &'a Program,
        places: Vec<usize>,
        count: usize,
        left_count: usize,
        constraints: Vec<Constraint>,
    ) -> Self {
        Solver { program, places, count, left_count, constraints, nearest: None, has_found: false }
    }

    /// Where a choice has the type of `variable`.
    pub fn place(&self, variable: Variable) -> usize {
        self.places[variable.0]
    }

    /// How many of a choice's first types belong to the left side.
    pub fn left_count(&self) -> usize {
        self.left_count
    }

    pub fn solve(&mut self, open: Open, mode: ModeId, span: Span) -> Result<Vec<Vec<Type>>> {
        let mut search = Search { open, mode, span, steps: 0, found: Vec::new() };
        self.extend(vec![None; self.count], 0, &mut search)?;
        self.has_found |= !search.found.is_empty();
        Ok(search.found)
    }

    /// Why no choice was found, if none was.
    pub fn complaint(&self) -> Option<Diagnostic> {
        let (_, Failure { constraint, subject, other, mode }) = self.nearest.filter(|_| !self.has_found)?;
        let constraint = &self.constraints[constraint];
        let complaint = constraint.complaint(subject, other, self.program, mode);
        let is_cause = |cause: &&Constraint| {
            cause.subject == constraint.subject
                && matches!(&cause.demand, Demand::Is(ty) if ty[mode] == subject)
        };
        Some(match self.constraints.iter().find(is_cause) {
            Some(cause) if cause.span != constraint.span => {
                complaint.label(cause.span, format!("this is {subject}"))
            }
            _ => complaint,
        })
    }

    fn extend(&mut self, mut types: Partial, depth: usize, search: &mut Search) -> Result<()> {
        search.steps += 1;
        if search.steps > MAX_STEPS || search.found.len() > MAX_CHOICES || depth > MAX_OPEN {
            let message = format!("this leaves too many types open: the limit is {MAX_CHOICES} choices");
            return Err(error(search.span, message, "").help("write some of them, as in `i32:$x`"));
        }
        if !self.propagate(&mut types, search.mode) {
            return Ok(());
        }
        let Some((place, candidates)) = self.next_choice(&types, search) else {
            search.found.push(types.into_iter().flatten().collect());
            return Ok(());
        };
        for (at, candidate) in candidates.iter().enumerate() {
            if !candidates[..at].contains(candidate) {
                types[place] = Some(*candidate);
                self.extend(types.clone(), depth + 1, search)?;
            }
        }
        Ok(())
    }

    /// Fills in what the constraints decide. False if one fails.
    fn propagate(&mut self, types: &mut Partial, mode: ModeId) -> bool {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for constraint in &self.constraints {
                if let Some((place, ty)) = self.derive(constraint, types, mode) {
                    types[place] = Some(ty);
                    changed = true;
                }
            }
        }
        for (index, constraint) in self.constraints.iter().enumerate() {
            let (Some(subject), Some(other)) = (types[constraint.subject], types[constraint.other]) else {
                continue;
            };
            if !constraint.holds(subject, other, self.program, mode) {
                let progress = types.iter().flatten().count() * self.constraints.len() + index;
                if self.nearest.is_none_or(|(best, _)| progress >= best) {
                    self.nearest = Some((progress, Failure { constraint: index, subject, other, mode }));
                }
                return false;
            }
        }
        true
    }

    /// A type that the constraint decides. Where none can meet it, one that fails, so that it is reported.
    fn derive(&self, constraint: &Constraint, types: &Partial, mode: ModeId) -> Option<(usize, Type)> {
        let Constraint { subject, other, .. } = *constraint;
        match (&constraint.demand, types[subject], types[other]) {
            (Demand::Related(Relation::HalfOf, _), Some(half), None) => {
                Some((other, half.double().unwrap_or(half)))
            }
            (_, Some(_), _) => None,
            (Demand::Is(ty), ..) => Some((subject, ty[mode])),
            (Demand::Kind(TypeKind::Pointer, _), ..) => {
                Some((subject, self.program.target.as_ref()?.pointer[mode]))
            }
            (Demand::LaneIs(lane, _), ..) => {
                Some((subject, self.lanes_like(subject, types)?.with_lane(lane[mode])))
            }
            (Demand::Related(Relation::HalfOf, _), _, Some(whole)) => {
                Some((subject, whole.half().unwrap_or(whole)))
            }
            (Demand::Related(Relation::LaneOf, _), _, Some(vector)) => Some((subject, vector.lane())),
            _ => None,
        }
    }

    /// A known type whose lane count the type at `place` must share.
    fn lanes_like(&self, place: usize, types: &Partial) -> Option<Type> {
        self.constraints.iter().find_map(|constraint| match constraint.demand {
            Demand::SameLanes(_) if constraint.subject == place => types[constraint.other],
            Demand::SameLanes(_) if constraint.other == place => types[constraint.subject],
            _ => None,
        })
    }

    fn demands(&self, place: usize) -> impl Iterator<Item = &Demand> + Clone {
        self.constraints
            .iter()
            .filter(move |constraint| constraint.subject == place)
            .map(|found| &found.demand)
    }

    /// The next type to choose, and what it may be.
    fn next_choice(&self, types: &Partial, search: &Search) -> Option<(usize, Vec<Type>)> {
        let unknown = (0..self.count).filter(|place| types[*place].is_none());
        if let Some(choice) =
            unknown.clone().find_map(|place| Some((place, self.preferred(place, types, search)?)))
        {
            return Some((choice.0, vec![choice.1]));
        }
        let follows_another = |place: &usize| {
            self.demands(*place).any(|demand| {
                use Relation::{FillsLaneOf, LaneOf, WiderThan};
                matches!(demand, Demand::LaneIs(..) | Demand::Related(LaneOf | FillsLaneOf, _))
                    || matches!((demand, search.open), (Demand::Related(WiderThan, _), Open::OddWidths))
            })
        };
        let place = unknown.clone().find(|place| !follows_another(place)).or(unknown.clone().next())?;
        Some((place, self.candidates(place, types, search)))
    }

    /// The type that is meant where none is written, though others would meet the constraints.
    fn preferred(&self, place: usize, types: &Partial, search: &Search) -> Option<Type> {
        self.constraints.iter().find_map(|constraint| {
            let partner =
                types[if constraint.subject == place { constraint.other } else { constraint.subject }];
            match constraint.demand {
                Demand::Fills(class) if constraint.subject == place => {
                    Some(self.program.machine.classes[class].full_type(search.mode))
                }
                Demand::Related(Relation::FillsLaneOf, _) if constraint.subject == place => {
                    Some(partner?.lane())
                }
                Demand::Related(Relation::SameSizeAs, _)
                    if constraint.subject == place || constraint.other == place =>
                {
                    let partner =
                        partner.filter(|ty| !ty.is_vector() && !matches!(search.open, Open::Only(_)))?;
                    let is_int =
                        self.demands(place).any(|demand| matches!(demand, Demand::Kind(TypeKind::Int, _)));
                    (partner.is_float() && (is_int || place >= self.left_count))
                        .then(|| Type::int(partner.width()))
                }
                _ => None,
            }
        })
    }

    fn candidates(&self, place: usize, types: &Partial, search: &Search) -> Vec<Type> {
        let demands = self.demands(place);
        let has_kind =
            |kind| demands.clone().any(|demand| matches!(demand, Demand::Kind(has, _) if *has == kind));
        let (is_int, is_float) = (has_kind(TypeKind::Int), has_kind(TypeKind::Float));
        let of_kind = |all: &[Type]| -> Vec<Type> {
            all.iter()
                .copied()
                .filter(|ty| (!is_int || ty.is_int()) && (!is_float || ty.is_float()))
                .collect()
        };
        let decided = demands.clone().find_map(|demand| match demand {
            Demand::LaneIs(lane, _) => Some(vec![lane[search.mode]]),
            Demand::Kind(TypeKind::Pointer, _) => Some(vec![Type::I32, Type::I64]),
            _ => None,
        });
        let held = demands.clone().find_map(|demand| {
            let Demand::HeldBy(class) = demand else { return None };
            let held = &self.program.machine.classes[*class].types[search.mode];
            Some(of_kind(&held.iter().map(|(ty, _)| *ty).collect::<Vec<_>>()))
        });
        let listed = match (decided, search.open) {
            (Some(decided), _) => decided,
            (_, Open::Only(listed)) => return of_kind(listed),
            (_, Open::Listed(listed)) => of_kind(listed),
            (_, Open::OddWidths) if is_float => Vec::new(),
            (_, Open::OddWidths) => match types.iter().flatten().find(|ty| ty.is_int() && is_odd(ty.width()))
            {
                Some(odd) => vec![Type::int(odd.width().next_power_of_two().max(8))],
                None => (1..Type::MAX_WIDTH).filter(|width| is_odd(*width)).map(Type::int).collect(),
            },
        };
        let candidates = [Some(listed), held].into_iter().flatten().find(|types| !types.is_empty());
        let candidates =
            candidates.unwrap_or_else(|| if is_float { FLOATS.to_vec() } else { INTEGERS.to_vec() });

        let must_be_vector = self.constraints.iter().any(|constraint| {
            constraint.other == place
                && matches!(constraint.demand, Demand::Related(Relation::LaneOf | Relation::FillsLaneOf, _))
        });
        match self.lanes_like(place, types) {
            _ if candidates.iter().any(|ty| ty.is_vector()) => candidates,
            Some(like) => candidates.into_iter().map(|lane| like.with_lane(lane)).collect(),
            None if must_be_vector => {
                candidates.iter().flat_map(|lane| LANE_COUNTS.map(|count| lane.with_lanes(count))).collect()
            }
            None => candidates,
        }
    }
}

fn is_odd(width: u32) -> bool {
    width != 1 && (width < 8 || !width.is_power_of_two())
}
