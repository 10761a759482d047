//! Inline assembly.

/// The callee of an [`Intrinsic::Assembly`](crate::Intrinsic).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InlineAssembly {
    /// With `$0` or `${0:w}` for an operand.
    pub template: String,
    /// One for each operand, as the template numbers them.
    pub constraints: Vec<Constraint>,
    /// The names of what else it overwrites, without their braces.
    pub clobbers: Vec<String>,
    pub is_intel: bool,
    /// Whether it may push and call.
    pub aligns_stack: bool,
}

/// Where an operand of inline assembly may be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Constraint {
    pub is_output: bool,
    /// Whether the call passes the operand's address.
    pub is_indirect: bool,
    /// Whether it is written before all inputs are read.
    pub is_early: bool,
    /// At least one list of codes, such as `r`, `{eax}` or `0`. All operands take theirs from the same place.
    pub alternatives: Vec<Vec<String>>,
}

impl Constraint {
    /// Whether the operand is among the call's results. If not, it is among its arguments.
    pub fn is_result(&self) -> bool {
        self.is_output && !self.is_indirect
    }
}
