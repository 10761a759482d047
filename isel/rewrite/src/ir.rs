use patsel_core::{Cond, Flags, Op, Type};

/// What a matcher reads of an SSA function. Matching allocates nothing and changes nothing.
pub trait Ir {
    /// A handle to a value. Equal handles are the same value, and equal constants have equal handles.
    type Value: Copy + Eq;

    /// The operation that defines `value`: [`Op::CONSTANT`] for a number or a constant splat, and
    /// [`Op::OPAQUE`] for anything that rules should not look into.
    fn op(&self, value: Self::Value) -> Op;

    /// The type of `value`.
    fn ty(&self, value: Self::Value) -> Type;

    /// An operand of `value`, in the order of the operation's signature. A condition is not counted.
    fn operand(&self, value: Self::Value, index: usize) -> Self::Value;

    /// The bits of an [`Op::CONSTANT`], or of each of its lanes, with zeros above the type's width.
    fn constant(&self, value: Self::Value) -> u128;

    /// The condition of a compare.
    fn cond(&self, value: Self::Value) -> Cond;

    /// The flags of the operation that defines `value`.
    fn flags(&self, value: Self::Value) -> Flags;

    /// Whether exactly one operand in the function is `value`.
    fn has_one_use(&self, value: Self::Value) -> bool;
}

/// What the right side of a rule needs of an IR.
pub trait Build: Ir {
    /// A constant, or a splat if `ty` is a vector. `bits` has zeros above the type's width.
    fn build_constant(&mut self, ty: Type, bits: u128) -> Self::Value;

    /// A new operation, placed just before `root`, the value that the rule matched.
    fn build(&mut self, root: Self::Value, operation: Operation, operands: &[Self::Value]) -> Self::Value;

    /// As [`build`](Build::build), for a load or store of some of the bytes that the rule found `matched` to touch.
    ///
    /// Implement it to carry over what your IR knows of an access, such as its address space.
    fn build_access(
        &mut self,
        root: Self::Value,
        _matched: Self::Value,
        operation: Operation,
        operands: &[Self::Value],
    ) -> Self::Value {
        self.build(root, operation, operands)
    }
}

/// An operation to build, less its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Operation {
    /// Which operation it is.
    pub op: Op,
    /// The type of its result.
    pub ty: Type,
    /// Its flags.
    pub flags: Flags,
    /// Its condition, if it is a compare.
    pub cond: Cond,
}

impl Operation {
    /// An operation without flags or condition.
    #[inline]
    pub const fn new(op: Op, ty: Type) -> Operation {
        Operation { op, ty, flags: Flags::NONE, cond: Cond::FALSE }
    }

    /// The same operation with `flags`.
    #[inline]
    pub const fn with_flags(self, flags: Flags) -> Operation {
        Operation { flags, ..self }
    }

    /// The same compare with `cond`.
    #[inline]
    pub const fn with_cond(self, cond: Cond) -> Operation {
        Operation { cond, ..self }
    }
}
