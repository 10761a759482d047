//! Which operations take the fast-math flags, and how rules use floats.

use patsel_core::{Flags, Op};

use patsel_tablegen::Span;

use super::{NodeKind, Program, Rule};

impl Program {
    /// They are no part of the operations' records, as `std.pat` does not have their names.
    pub fn takes_fast_math(&self, op: Op) -> bool {
        let is_arithmetic =
            matches!(op, Op::FADD | Op::FSUB | Op::FMUL | Op::FDIV | Op::FREM | Op::FMA | Op::SQRT);
        let is_on_floats = matches!(
            op,
            Op::FNEG | Op::FABS | Op::COPYSIGN | Op::MINNUM | Op::MAXNUM | Op::FCMP | Op::FPTRUNC | Op::FPEXT
        );
        (is_arithmetic || is_on_floats)
            && self.own_ir.as_ref().is_none_or(|ir| ir.has_poison && !ir.redefined.contains(&op))
    }

    /// Each flag that `op` takes.
    pub fn flags_of(&self, op: Op) -> Flags {
        let built_in = if self.takes_fast_math(op) { Flags::FAST } else { Flags::NONE };
        self.operation(op).promises.iter().fold(built_in, |all, (flag, _)| all | *flag)
    }
}

impl Rule {
    /// Literals that were more likely meant as numbers than as the bits of a subnormal or a NaN.
    pub fn integers_for_floats(&self) -> impl Iterator<Item = (Span, i128)> {
        let is_float = |id| self.instances.iter().all(|instance| self.type_of(id, instance).is_float());
        self.nodes.iter().filter_map(move |(id, node)| match node.kind {
            NodeKind::Literal(number @ (-1000..=-1 | 1..=1000)) if is_float(id) => Some((node.span, number)),
            _ => None,
        })
    }

    /// The flags that it demands and that allow another result.
    pub fn approximations(&self) -> Flags {
        let matched = self.left().filter_map(|(_, node)| node.kind.as_op());
        matched.fold(Flags::NONE, |all, node| all | node.flags) & Flags::APPROXIMATE
    }
}
