//! Runs the target's rules on single values of the function.

use crate::context::editor::Editor;
use crate::select::RuleContext;
use crate::trace::Tracer;
use patsel_ir::{Error, Value};
use patsel_machine as machine;
use patsel_select::{Lowering, Selection};

impl Editor<'_> {
    /// What rules run on, and the machine code beside it.
    pub fn rule_context<'a>(
        &'a mut self,
        tracer: &'a mut dyn Tracer,
    ) -> (RuleContext<'a>, &'a mut machine::Function) {
        (RuleContext::new(self.module, &self.subtarget.rules, self.ir, self.boundary, tracer), self.code)
    }

    /// Whether some `Pat` takes `value` as it stands.
    pub fn is_selectable(&mut self, tracer: &mut dyn Tracer, value: Value) -> bool {
        let matches = self.subtarget.description.matches;
        let (mut context, code) = self.rule_context(tracer);
        matches(&mut Selection::default(), &mut context, code, value)
    }

    /// Builds, at the cursor, what one instance of a `Lower` rule gives for `value`, if it matches.
    pub fn apply_lowering(
        &mut self,
        tracer: &mut dyn Tracer,
        value: Value,
        (rule, instance): Lowering,
    ) -> Option<Value> {
        let (description, place) = (self.subtarget.description, self.cursor);
        let context = &mut RuleContext { place: Some(place), ..self.rule_context(tracer).0 };
        let lowered = (description.lower)(context, value, rule, instance)?;
        tracer.fired(&description.rules[rule.index()], Some(value), self.ir.offset(place));
        Some(lowered)
    }

    /// Says that nothing compiles the instruction `value`.
    #[cold]
    pub fn refuse(&mut self, value: Value) -> Error {
        self.cursor = value;
        let shape = self.shape(value);
        if shape.op == patsel_core::Op::BR_IF {
            return self.unsupported("a conditional branch");
        }
        self.unsupported(shape.describe(self.subtarget.operation_name(shape.op)))
    }
}
