//! Type inference: a pattern gives constraints, and a search finds every choice of types that meets them.

mod constraint;
mod search;

use patsel_core::{Op, Type};
use patsel_meaning::Input;
use patsel_tablegen::Span;

pub(super) use constraint::Demand;
pub(super) use search::{Open, Solver};

use super::Result;
use crate::model::{ModeId, Program, Slot, TypeKind};
use constraint::Constraint;

/// The type of one node, not yet known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variable(usize);

pub(super) struct Typing<'a> {
    program: &'a Program,
    /// A union-find forest.
    parents: Vec<usize>,
    constraints: Vec<Constraint>,
}

impl<'a> Typing<'a> {
    pub fn new(program: &'a Program) -> Self {
        Typing { program, parents: Vec::new(), constraints: Vec::new() }
    }

    pub fn variable(&mut self) -> Variable {
        self.parents.push(self.parents.len());
        Variable(self.parents.len() - 1)
    }

    fn find(&self, Variable(mut at): Variable) -> usize {
        while self.parents[at] != at {
            at = self.parents[at];
        }
        at
    }

    pub fn unify(&mut self, a: Variable, b: Variable) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
    }

    pub fn demand(&mut self, variable: Variable, demand: Demand, span: Span) {
        self.constraints.push(Constraint { subject: variable.0, other: variable.0, demand, span });
    }

    /// A demand that relates two types.
    pub fn relate(&mut self, subject: Variable, demand: Demand, other: Variable, span: Span) {
        self.constraints.push(Constraint { subject: subject.0, other: other.0, demand, span });
    }

    pub fn fix(&mut self, variable: Variable, ty: Type, span: Span) {
        self.demand(variable, Demand::Is(vec![ty; self.program.subtargets.modes.len()].into()), span);
    }

    /// Holds a result and its operands to an operation's signature.
    pub fn apply(&mut self, op: Op, result: Variable, operands: &[Variable], span: Span) {
        let operation = self.program.operation(op);
        let signature = &operation.signature;
        let mut open: Vec<Option<Variable>> = vec![None; signature.variables.len()];
        let slots = signature.operands.iter().map(|(_, slot)| slot).zip(operands.iter().copied());
        for (slot, variable) in [(&signature.result, result)].into_iter().chain(slots) {
            match slot {
                Slot::Variable(at) => match open[*at] {
                    Some(first) => self.unify(first, variable),
                    None => {
                        open[*at] = Some(variable);
                        self.demand(variable, Demand::Kind(signature.variables[*at], Some(op)), span);
                    }
                },
                Slot::Fixed(ty) if operation.is_lane_wise && !ty.values()[0].is_vector() => {
                    self.demand(variable, Demand::LaneIs(ty.clone(), op), span);
                }
                Slot::Fixed(ty) => self.demand(variable, Demand::Is(ty.clone()), span),
                Slot::Block => self.demand(variable, Demand::Kind(TypeKind::Pointer, Some(op)), span),
            }
            if operation.is_lane_wise && self.find(variable) != self.find(result) {
                self.relate(variable, Demand::SameLanes(op), result, span);
            }
        }
        for &(relation, first, second) in &signature.relations {
            if let (Some(first), Some(second)) = (open[first], open[second]) {
                self.relate(first, Demand::Related(relation, op), second, span);
            }
        }
    }

    /// `order` lists every variable, in the order in which open ones are to be chosen. Its first `left` belong
    /// to the left side.
    pub fn solver(&self, order: &[Variable], left: usize) -> Solver<'a> {
        let mut places = vec![usize::MAX; self.parents.len()];
        let (mut count, mut left_count) = (0, 0);
        for (at, variable) in order.iter().enumerate() {
            let root = self.find(*variable);
            if places[root] == usize::MAX {
                places[root] = count;
                count += 1;
            }
            if at < left {
                left_count = count;
            }
        }
        let places: Vec<usize> = (0..places.len()).map(|at| places[self.find(Variable(at))]).collect();
        let mut constraints: Vec<Constraint> = Vec::new();
        for constraint in &self.constraints {
            let (subject, other) = (places[constraint.subject], places[constraint.other]);
            let is_known = |known: &Constraint| known.says(subject, &constraint.demand, other);
            if subject != usize::MAX && other != usize::MAX && !constraints.iter().any(is_known) {
                constraints.push(Constraint { subject, other, ..constraint.clone() });
            }
        }
        Solver::new(self.program, places, count, left_count, constraints)
    }
}

/// Each way to type an operation on its own: the types of its operands, then that of its result.
pub(super) fn typings(
    program: &Program,
    op: Op,
    open: Open,
    mode: ModeId,
    span: Span,
) -> Result<Vec<Vec<Type>>> {
    let operation = program.operation(op);
    let mut typing = Typing::new(program);
    let mut variables: Vec<_> = operation.signature.operands.iter().map(|_| typing.variable()).collect();
    let result = typing.variable();
    typing.apply(op, result, &variables, span);
    variables.push(result);

    let mut solver = typing.solver(&variables, variables.len());
    let choices = solver.solve(open, mode, span)?.into_iter();
    let types =
        choices.map(|choice| variables.iter().map(|variable| choice[solver.place(*variable)]).collect());
    let is_accepted = |types: &Vec<Type>| {
        let verdict = operation.accepts.evaluate(|input| match input {
            Input::Width(binding) => Some(types.get(binding as usize)?.width().into()),
            Input::Lanes(binding) => Some(types.get(binding as usize)?.lanes().into()),
            _ => None,
        });
        verdict.is_ok_and(|verdict| verdict != 0)
    };
    Ok(types.filter(is_accepted).collect())
}
