//! Values that operands take: all, where there are few, and otherwise ones that set and clear each bit.

use patsel_meaning::{Expr, I256, Input};

use crate::model::encoding::{Encodings, Form, ones};
use crate::model::{
    ByMode, ClassId, Immediate, ImmediateId, ModeId, OperandKind, ParameterId, Program, Table,
};

/// Every value of an immediate is tried up to this width.
const NARROW: u32 = 8;

pub(super) struct Samples<'a> {
    program: &'a Program,
    classes: Table<ClassId, Vec<i64>>,
    immediates: Table<ImmediateId, ByMode<Vec<i64>>>,
}

impl<'a> Samples<'a> {
    pub fn of(program: &'a Program, encodings: &Encodings) -> Samples<'a> {
        let classes = program.machine.classes.values().iter();
        let classes =
            classes.map(|class| class.members.iter().map(|&member| encodings.value_of(member)).collect());
        let immediates = program.machine.immediates.values().iter();
        let immediates = immediates.map(|immediate| {
            program.subtargets.modes.ids().map(|mode| numbers(program, immediate, mode)).collect()
        });
        Samples { program, classes: classes.collect(), immediates: immediates.collect() }
    }

    /// Flags and labels have none.
    pub fn values(&self, kind: OperandKind, mode: ModeId) -> &[i64] {
        match kind {
            OperandKind::Register(class) => &self.classes[class],
            OperandKind::Immediate(id) => &self.immediates[id][mode],
            _ => &[],
        }
    }

    pub fn are_all(&self, kind: OperandKind) -> bool {
        match kind {
            OperandKind::Immediate(id) => self.program.machine.immediates[id].width <= NARROW,
            _ => kind.class().is_some(),
        }
    }
}

/// Whether the form's tests let an operand be `value`.
pub(super) fn admits(form: &Form, operand: usize, value: i64) -> bool {
    form.tests.iter().all(|test| test.operand() != operand || test.admits(value))
}

/// `binding` gives the value and the width of each.
pub(super) fn evaluate(
    program: &Program,
    expr: &Expr,
    mode: ModeId,
    binding: impl Fn(usize) -> (i64, u32),
) -> Option<I256> {
    let input = |input| match input {
        Input::Value(at) => {
            Some(binding(at as usize)).map(|(value, width)| (value as u64 & ones(width)).into())
        }
        Input::Width(at) => Some(binding(at as usize).1.into()),
        Input::Parameter(id) => Some(program.subtargets.parameters[ParameterId(id)].values[mode].into()),
        _ => Some(I256::ONE),
    };
    expr.evaluate(input).ok()
}

fn numbers(program: &Program, immediate: &Immediate, mode: ModeId) -> Vec<i64> {
    let range = immediate.range();
    let edges = (0..=immediate.width).flat_map(|bit| [1 << bit, (1 << bit) - 1, -1 << bit, !(1 << bit)]);
    let all: Vec<i128> = match immediate.width <= NARROW {
        true => range.collect(),
        false => edges.filter(|number| range.contains(number)).collect(),
    };
    let is_valid = |&number: &i64| {
        let holds =
            |valid| evaluate(program, valid, mode, |_| (number, immediate.width)).is_some_and(|it| it != 0);
        immediate.valid.as_ref().is_none_or(holds)
    };
    let mut numbers: Vec<i64> = all.into_iter().map(|number| number as i64).collect();
    numbers.sort_unstable_by_key(|number| (*number < 0, number.unsigned_abs()));
    numbers.dedup();
    numbers.retain(is_valid);
    numbers
}
