use crate::Build;

/// What the [`Combiner`](crate::Combiner) needs of an IR, beyond matching and building.
///
/// An operation that nothing uses is removed, so give each of a function's results a user, such as a
/// return whose operation is [`Op::OPAQUE`](crate::Op::OPAQUE).
pub trait Edit: Build {
    /// A small number that no other value of the function has or had, for indexing side tables.
    fn index(&self, value: Self::Value) -> usize;

    /// How many operands `value` has.
    fn operand_count(&self, value: Self::Value) -> usize;

    /// Each operation that has `value` as an operand. It may repeat one that has it twice.
    fn users(&self, value: Self::Value) -> impl Iterator<Item = Self::Value>;

    /// Makes every use of `old` a use of `new`.
    fn replace_uses(&mut self, old: Self::Value, new: Self::Value);

    /// Deletes an operation that nothing uses. It no longer counts as a user of its operands.
    fn remove(&mut self, value: Self::Value);

    /// Changes the flags of an operation, always to fewer.
    fn set_flags(&mut self, value: Self::Value, flags: crate::Flags);

    /// The number of the basic block that holds an operation.
    fn block(&self, _value: Self::Value) -> usize {
        0
    }

    /// Whether `value` is one of its operands, chosen by the path that control took.
    fn is_phi(&self, _value: Self::Value) -> bool {
        false
    }

    /// The first operation after the phis of `phi`'s block. Rules match a `phi` only in an IR that answers.
    ///
    /// All phis of a block must then list their operands in one order.
    fn after_phis(&self, _phi: Self::Value) -> Option<Self::Value> {
        None
    }

    /// A new phi in the block of the phi `beside`, with `inputs` in the order of that one's operands.
    fn build_phi(
        &mut self,
        _beside: Self::Value,
        _ty: crate::Type,
        _inputs: [Self::Value; 2],
    ) -> Option<Self::Value> {
        None
    }

    /// Whether an operation that the rules do not know to be pure may go once nothing uses it, as a plain load may.
    ///
    /// Rules may rewrite only such loads, and an operation that is neither pure nor removable is taken to write memory.
    fn is_removable(&self, value: Self::Value) -> bool {
        self.is_phi(value)
    }
}
