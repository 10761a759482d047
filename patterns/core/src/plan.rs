//! Finds the cheapest way to compile each operation on one subtarget.
//!
//! The build runs this to find holes and the legaliser runs it to choose rules, so the two agree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{Cond, Op, Type};

/// What decides whether an operation can be selected, whatever its operands are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    pub op: Op,
    /// [`Cond::FALSE`] unless it is a compare.
    pub cond: Cond,
    pub result: Type,
    /// The type of the first operand; void if there is none, or if it is a block.
    pub operand: Type,
}

impl Hash for Shape {
    /// One number, since the legaliser looks up each instruction's.
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [op, cond, result, operand] = self.to_numbers().map(u64::from);
        state.write_u64((result << 32 | operand) ^ op << 12 ^ cond << 44);
    }
}

impl Shape {
    /// The shape of a constant, a symbol or a frame slot.
    pub const fn leaf(op: Op, result: Type) -> Shape {
        Shape { op, cond: Cond::FALSE, result, operand: Type::VOID }
    }

    /// As it is [packed](crate::packed).
    #[inline]
    pub fn to_numbers(self) -> [u32; 4] {
        [self.op.index() as u32, self.cond.to_bits().into(), self.result.to_bits(), self.operand.to_bits()]
    }

    #[inline]
    pub fn from_numbers([op, cond, result, operand]: [u32; 4]) -> Shape {
        let (op, cond) = (Op::from_index(op as usize), Cond::from_bits(cond as u8));
        Shape { op, cond, result: Type::from_bits(result), operand: Type::from_bits(operand) }
    }

    /// Words for a message, such as `icmp slt of i64` or `zext from i8 to i32`.
    pub fn describe(self, name: &str) -> impl fmt::Display {
        fmt::from_fn(move |f| match (self.operand, self.result) {
            (operand, _) if matches!(self.op, Op::ICMP | Op::FCMP) => {
                write!(f, "{name} {} of {operand}", self.cond.name())
            }
            (Type::VOID, Type::VOID) => f.write_str(name),
            (ty, Type::VOID) | (Type::VOID, ty) => write!(f, "{name} of {ty}"),
            (operand, result) if operand == result || matches!(self.op, Op::LOAD | Op::SELECT) => {
                write!(f, "{name} of {result}")
            }
            (operand, result) => write!(f, "{name} from {operand} to {result}"),
        })
    }
}

/// What compiles a shape. `R` identifies a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LegalizeAction<R> {
    /// A `Pat`.
    Select(R),
    /// A `Lower` rule at one of its instances, whose types are given the shape's lanes if it is lane-wise.
    Lower { rule: R, instance: u32 },
    /// The operation is a `Libcall`.
    Call,
    /// The engine's own handling of a type that no register holds: its halves, or its bits as an integer.
    Structure,
    /// The same operation on each half of its vectors.
    Halves,
}

impl<R> LegalizeAction<R> {
    pub fn rule(self) -> Option<R> {
        match self {
            LegalizeAction::Select(rule) | LegalizeAction::Lower { rule, .. } => Some(rule),
            LegalizeAction::Call | LegalizeAction::Structure | LegalizeAction::Halves => None,
        }
    }

    /// As it is [packed](crate::packed).
    pub fn to_numbers(self, number: impl Fn(R) -> u32) -> [u32; 3] {
        match self {
            LegalizeAction::Select(rule) => [0, number(rule), 0],
            LegalizeAction::Lower { rule, instance } => [1, number(rule), instance],
            LegalizeAction::Call => [2, 0, 0],
            LegalizeAction::Structure => [3, 0, 0],
            LegalizeAction::Halves => [4, 0, 0],
        }
    }

    pub fn from_numbers([kind, number, instance]: [u32; 3], rule: impl Fn(u32) -> R) -> Self {
        match kind {
            0 => LegalizeAction::Select(rule(number)),
            1 => LegalizeAction::Lower { rule: rule(number), instance },
            2 => LegalizeAction::Call,
            3 => LegalizeAction::Structure,
            _ => LegalizeAction::Halves,
        }
    }
}

/// One way to compile a shape. Shapes are known by their places in the caller's table.
#[derive(Clone, Copy, Debug)]
pub struct Alternative<'a> {
    pub shape: u32,
    /// What it costs beyond its needs.
    pub cost: u32,
    /// The shapes that it builds, once for each time that it builds them.
    pub needs: &'a [u32],
}

/// The best way to compile a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// Its place among the alternatives given.
    pub alternative: u32,
    /// With all that it needs.
    pub cost: u32,
    /// When it was settled. All that it needs has a lower rank, so lowering towards lower ranks ends.
    pub rank: u32,
}

/// The best of `alternatives` for each of `shape_count` shapes, or `None` for a hole.
///
/// An alternative without needs is an instruction or a call. It is taken even where a chain of rules would cost
/// less, since the selector would take it. Of equally cheap alternatives, the first wins.
pub fn cheapest(shape_count: usize, alternatives: &[Alternative<'_>]) -> Vec<Option<Choice>> {
    let mut is_direct = vec![false; shape_count];
    let mut waiting_on = vec![Vec::new(); shape_count];
    let mut ready = BinaryHeap::new();
    for (index, alternative) in (0u32..).zip(alternatives) {
        if alternative.needs.is_empty() {
            is_direct[alternative.shape as usize] = true;
            ready.push(Reverse((alternative.cost, index)));
        }
        for &need in alternative.needs {
            waiting_on[need as usize].push(index);
        }
    }

    // Dijkstra's algorithm, where an edge opens once all that it needs is settled.
    let mut progress: Vec<(usize, u32)> =
        alternatives.iter().map(|alternative| (alternative.needs.len(), alternative.cost)).collect();
    let mut choices = vec![None; shape_count];
    let mut rank = 0;
    while let Some(Reverse((cost, alternative))) = ready.pop() {
        let shape = alternatives[alternative as usize].shape as usize;
        if choices[shape].is_some() {
            continue;
        }
        choices[shape] = Some(Choice { alternative, cost, rank });
        rank += 1;
        for &waiter in &waiting_on[shape] {
            let (missing, total) = &mut progress[waiter as usize];
            *missing -= 1;
            *total = total.saturating_add(cost);
            if *missing == 0 && !is_direct[alternatives[waiter as usize].shape as usize] {
                ready.push(Reverse((*total, waiter)));
            }
        }
    }
    choices
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(shape_count: usize, alternatives: &[(u32, u32, &[u32])]) -> Vec<Option<(u32, u32)>> {
        let alternatives: Vec<Alternative> =
            alternatives.iter().map(|&(shape, cost, needs)| Alternative { shape, cost, needs }).collect();
        cheapest(shape_count, &alternatives)
            .iter()
            .map(|choice| choice.map(|choice| (choice.alternative, choice.cost)))
            .collect()
    }

    #[test]
    fn takes_the_cheapest_chain() {
        let alternatives: &[(u32, u32, &[u32])] =
            &[(0, 1, &[]), (1, 5, &[]), (2, 0, &[1]), (2, 0, &[0, 0, 0])];
        assert_eq!(chosen(3, alternatives), [Some((0, 1)), Some((1, 5)), Some((3, 3))]);
    }

    #[test]
    fn shapes_that_only_need_each_other_are_holes() {
        assert_eq!(chosen(2, &[(0, 0, &[1]), (1, 0, &[0])]), [None, None]);
    }

    #[test]
    fn an_instruction_outranks_a_cheaper_chain() {
        assert_eq!(chosen(2, &[(0, 1, &[]), (1, 0, &[0]), (1, 4, &[])]), [Some((0, 1)), Some((2, 4))]);
    }
}
