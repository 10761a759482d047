//! `invoke`, `landingpad` and `resume`.

use super::{Body, Read};
use crate::read::unsupported;
use patsel_core::{Op, Type};
use patsel_ir::{Aggregate, Attributes, Error, PointerType, Result, Value, host};
use patsel_rewrite::Operation;

impl Body<'_, '_> {
    pub(super) fn invoke(&mut self) -> Result<Read> {
        let call = match self.call(Attributes::empty())? {
            Read::Instruction(call) if self.function.op(call) == Op::CALL => call,
            _ => return Err(unsupported(self.start, "`invoke` of an intrinsic or of inline assembly")),
        };
        for word in ["to", "unwind"] {
            self.parser.expect_word(word)?;
            self.exit(None)?;
        }
        Ok(Read::Invoke(call))
    }

    /// Adds the terminator that follows the call of an `invoke`.
    pub(super) fn end_with_invoke(&mut self, call: Value) -> Value {
        self.function.append(self.block, Operation::new(host::INVOKE, Type::VOID), &[call], self.start)
    }

    pub(super) fn landing_pad(&mut self) -> Result<Value> {
        self.need_personality("landingpad")?;
        let (ty, mut clauses) = (self.parser.value_type()?, Vec::new());
        let cleans_up = self.parser.eat_word("cleanup");
        while let word @ (b"catch" | b"filter") = self.parser.peek_word() {
            let is_filter = word == b"filter";
            self.parser.expect_word(if is_filter { "filter" } else { "catch" })?;
            let (offset, clause) = (self.parser.offset(), self.typed_operand()?);
            let own = self.function.ty(clause);
            let listed = match self.parser.types.aggregate(own) {
                Some(&Aggregate::Array { element, .. }) if is_filter => element.is_pointer(),
                _ => !is_filter && own.is_pointer(),
            };
            if !listed {
                return Err(Error::new(offset, "`catch` takes a pointer, and `filter` an array of them"));
            }
            clauses.push(clause);
        }
        if !cleans_up && clauses.is_empty() {
            return Err(self.parser.expected("`cleanup`, `catch` or `filter`"));
        }
        let pad = self.create(Operation::new(host::LANDING_PAD, ty), &clauses);
        self.function.set_numbers(pad, &[cleans_up.into()]);
        Ok(pad)
    }

    pub(super) fn resume(&mut self) -> Result<Value> {
        self.need_personality("resume")?;
        let exception = self.typed_operand()?;
        Ok(self.create(Operation::new(host::RESUME, Type::VOID), &[exception]))
    }

    fn need_personality(&self, instruction: &str) -> Result<()> {
        let missing =
            || Error::new(self.start, format!("a function with a `{instruction}` needs a `personality`"));
        self.has_personality.then_some(()).ok_or_else(missing)
    }
}
