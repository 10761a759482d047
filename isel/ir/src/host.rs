//! The operations and flags that this IR has beyond the generic ones. No rule matches them.
//!
//! Generic operations that have no signature in LLVM's terms take these operands:
//!
//! | operation | operands | more |
//! |---|---|---|
//! | `LOAD`, `STORE` | (address), (value, address) | `Function::access` |
//! | `CALL` | (callee, arguments...) | `Function::call` |
//! | `BR`, `BR_IF`, `BR_INDIRECT` | (), (condition), (address) | `Function::successors`; the true edge is first |
//! | `RET` | (values...) | |
//! | `TRAP` | () | it does not end its block |
//! | `CONSTANT` | | `Function::constant_bits`; of a pointer type too; of an aggregate type it is all zeros |
//! | `SYMBOL` | | `Function::address`; of a pointer type, or an integer as wide |
//! | `FRAME_SLOT` | | `Function::slot` |

use patsel_core::{Op, Type};
use patsel_rewrite::arithmetic;

/// Declares operations that no rule matches, numbered from the end of another such list, with a function `own_name`.
#[macro_export]
macro_rules! declare_ops {
    (after $start:expr; $($(#[$doc:meta])* $constant:ident $name:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($constant,)* End }

        $($(#[$doc])* pub const $constant: patsel_core::Op = patsel_core::Op::host($start + Number::$constant as u8);)*

        /// The first number that these operations leave free.
        pub const END: u8 = $start + Number::End as u8;

        /// The name of one of these operations.
        pub fn own_name(op: patsel_core::Op) -> Option<&'static str> {
            match op {
                $($constant => Some($name),)*
                _ => None,
            }
        }
    };
}

/// [`Op::OPAQUE`] is the first operation of any host.
const OPAQUE_END: u8 = 1;

declare_ops! {
    after OPAQUE_END;

    /// A parameter of the function, outside any block. See `Function::argument_index`.
    ARGUMENT "argument"
    /// A constant vector that is no splat, outside any block. Its operands are its lanes.
    VECTOR "vector"
    /// A constant struct or array, outside any block. Its operands are its members.
    AGGREGATE "aggregate"
    /// One operand for each of its block's predecessors, in their order.
    PHI "phi"
    /// (base, indices...), without the constant indices. See `Function::offset_and_strides`.
    GEP "getelementptr"
    /// (count) elements of the size and alignment of `Function::slot`.
    ALLOCA "alloca"
    /// (pointer), cut or zero-extended to the result's width.
    PTR_TO_INT "ptrtoint"
    /// (integer), cut or zero-extended to a pointer's width.
    INT_TO_PTR "inttoptr"
    /// (pointer).
    ADDRESS_SPACE_CAST "addrspacecast"
    /// (aggregate), with the path in `Function::numbers`.
    EXTRACT_VALUE "extractvalue"
    /// (aggregate, member), with the path in `Function::numbers`.
    INSERT_VALUE "insertvalue"
    /// (left, right), with the mask in `Function::numbers`; -1 is any lane.
    SHUFFLE "shufflevector"
    /// (arguments...). See `Function::intrinsic`; `Function::argument_abis` has the alignments.
    INTRINSIC "intrinsic"
    /// (arguments...): a declared intrinsic that may do anything.
    FOREIGN_CALL "foreign_call"
    /// (list).
    VA_ARG "va_arg"
    /// (address), with `Function::access`.
    ATOMIC_LOAD "atomic_load"
    /// (value, address), with `Function::access`.
    ATOMIC_STORE "atomic_store"
    /// (address, value), with `Function::access` and `Function::atomic_op`.
    ATOMIC_RMW "atomicrmw"
    /// (address, expected, new), giving `{old, succeeded}`. Its `Function::access` covers both outcomes.
    CMPXCHG "cmpxchg"
    /// (), with the ordering of `Function::access`.
    FENCE "fence"
    /// (value), with `Function::cases`. Its successors are distinct, and the first is the default.
    SWITCH "switch"
    /// ().
    UNREACHABLE "unreachable"
    /// (call), a call of the same block. It goes to its second successor if the call has unwound, and else to its
    /// first. What lies between the two runs either way, so to a pass this is a conditional branch like any other.
    INVOKE "invoke"
    /// (clauses...), giving the exception, or a struct of that and the selector. A clause is the address of a type to
    /// catch, null for any, or a filter's array of them. `Function::numbers` has a 1 if it cleans up, and else a 0.
    LANDING_PAD "landingpad"
    /// (what a landing pad gave): goes on unwinding.
    RESUME "resume"
}

/// The name of a generic operation, or of one of this IR's.
pub fn name(op: Op) -> Option<&'static str> {
    own_name(op).or_else(|| op.name())
}

/// An integer constant as LLVM writes it: signed, but for `i1`.
pub fn signed(bits: u128, ty: Type) -> i128 {
    if ty.width() == 1 { bits as i128 } else { arithmetic::signed(bits, ty.width()) }
}

/// Whether `op` ends a block.
#[inline]
pub fn is_terminator(op: Op) -> bool {
    matches!(op, Op::BR | Op::BR_IF | Op::BR_INDIRECT | Op::RET | SWITCH | UNREACHABLE | INVOKE | RESUME)
}

/// Whether `op` is a generic operation whose result follows from its operands, flags and condition alone.
#[inline]
pub fn is_arithmetic(op: Op) -> bool {
    op < Op::OPAQUE
        && !is_terminator(op)
        && !matches!(
            op,
            Op::LOAD | Op::STORE | Op::CALL | Op::TRAP | Op::CONSTANT | Op::SYMBOL | Op::FRAME_SLOT
        )
}

/// Whether a value of `op` is outside any block, and so is defined everywhere.
#[inline]
pub fn is_leaf(op: Op) -> bool {
    matches!(op, Op::CONSTANT | Op::SYMBOL | Op::FRAME_SLOT | ARGUMENT | VECTOR | AGGREGATE)
}
