//! Builds values by the rules of `isel/library/rules/expansions.pat`.

use crate::context::editor::Editor;
use patsel_core::{Op, Type};
use patsel_ir::{Function, Value};
use patsel_library::Firing;
use patsel_library::expansions::Rules;
use patsel_rewrite::{Context, Operation, RuleSet};

pub(crate) use patsel_library::expansions::op;

/// Builds an operation of that file which no rule takes apart, given its type and operands.
type Primitive<'a> = &'a mut dyn FnMut(&mut Editor, Type, &[Value]) -> Value;

/// The value of one of that file's operations, from generic ones.
pub(crate) fn expand(e: &mut Editor, op: Op, ty: Type, operands: &[Value]) -> Value {
    expand_with(e, op, ty, operands, &mut |_, _, _| unreachable!("the rules take this operation apart"))
}

/// The same, for an operation that comes down to a primitive too.
pub(crate) fn expand_with(
    e: &mut Editor,
    op: Op,
    ty: Type,
    operands: &[Value],
    primitive: Primitive,
) -> Value {
    let root = e.cursor;
    Expander { e, primitive }.build(root, Operation::new(op, ty), operands)
}

struct Expander<'a, 'e> {
    e: &'a mut Editor<'e>,
    primitive: Primitive<'a>,
}

impl Context<Function> for Expander<'_, '_> {
    fn ir(&self) -> &Function {
        self.e.ir
    }

    fn build_constant(&mut self, ty: Type, bits: u128) -> Value {
        self.e.ir.intern_constant(ty, bits)
    }

    /// The file's own operations never enter a block, where their numbers would mean the target's.
    fn build(&mut self, _: Value, operation: Operation, operands: &[Value]) -> Value {
        if operation.op < Op::declared(0) {
            return self.e.insert(operation, operands);
        }
        let offset = self.e.ir.offset(self.e.cursor);
        let subject = self.e.ir.create(operation, operands, offset);
        let rewrite = <Rules as RuleSet<Function>>::combine(self, subject);
        self.e.ir.remove(subject);
        let Some(rewrite) = rewrite else { return (self.primitive)(self.e, operation.ty, operands) };
        self.e
            .expansions
            .push(Firing { rule: <Rules as RuleSet<Function>>::RULES[rewrite.rule.index()], offset });
        rewrite.value
    }
}
