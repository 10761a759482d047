//! The intrinsics that are no generic operation.

use patsel_core::Op;

/// What a [`host::INTRINSIC`](crate::host::INTRINSIC) does. Its operands are LLVM's, less any metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// (to, from, length, volatile). `inline` forbids a call.
    Memcpy {
        inline: bool,
    },
    /// (to, from, length, volatile).
    Memmove,
    /// (to, byte, length, volatile). `inline` forbids a call.
    Memset {
        inline: bool,
    },
    /// (address, mask, others): the lanes that the mask chooses, from a vector or from a vector of addresses.
    /// Older IR has an alignment after the address.
    MaskedLoad,
    /// (vector, address, mask), likewise.
    MaskedStore,
    /// (start, end): the mask of the lanes whose number, added to `start` without wrapping, is below `end`.
    ActiveLanes,
    /// (list).
    VaStart,
    /// (list).
    VaEnd,
    /// (to, from).
    VaCopy,
    StackSave,
    /// (pointer).
    StackRestore,
    /// (pointer), or (size, pointer) in older IR.
    LifetimeStart,
    /// As [`Intrinsic::LifetimeStart`].
    LifetimeEnd,
    /// Advice that needs no code: `assume`, `prefetch`, `noalias.scope.decl` and the like.
    Hint,
    /// Gives its first operand: `expect`, `launder.invariant.group`, annotations.
    Identity,
    /// (a, b), giving `{result(a, b), overflow(a, b)}`.
    WithOverflow {
        result: Op,
        overflow: Op,
    },
    /// (a, b, c): `a * b + c`, fused or not.
    FMulAdd,
    /// The C library's function of this name for `double`, such as `floor`, `pow` or `lrint`.
    Math(&'static str),
    /// (float, i32).
    Powi,
    /// (float), giving `{fraction, exponent}`.
    Frexp,
    /// (float), giving `{fraction, whole part}`.
    Modf,
    /// (float), giving `{sine, cosine}`.
    SinCos,
    /// (a, b): IEEE 754-2019's minimum, in which a NaN wins.
    Minimum,
    /// As [`Intrinsic::Minimum`].
    Maximum,
    /// (float).
    Canonicalize,
    /// (float, mask).
    IsFpClass,
    /// (float): a conversion to an integer that saturates.
    FloatToIntSat {
        signed: bool,
    },
    /// (vector), or (start, vector) for `FADD` and `FMUL`: the lanes joined by the operation.
    Reduce(Op),
    /// (value). It may always give false.
    IsConstant,
    /// (pointer, minimum, null is unknown, dynamic). It may always give 0 if `minimum`, else -1.
    ObjectSize,
    /// (pointer, mask).
    PtrMask,
    /// (global).
    ThreadLocalAddress,
    ThreadPointer,
    /// (table, offset): `table` plus the signed 32 bits at `table + offset`.
    LoadRelative,
    /// (depth).
    FrameAddress,
    /// (depth).
    ReturnAddress,
    /// (offset): the stack pointer as it was before the call of this function, plus the offset.
    CanonicalFrameAddress,
    /// (): makes the function save every callee-saved register.
    UnwindInit,
    /// (type): the selector with which this function's landing pads catch it.
    TypeId,
    DebugTrap,
    /// (), giving an i32.
    Coordinate(Coordinate),
    /// (inputs...), giving its one output or a struct of them. See [`Function::assembly`](crate::Function::assembly).
    Assembly(u32),
}

impl Intrinsic {
    /// Whether it does nothing but give a result.
    pub fn is_pure(self) -> bool {
        use Intrinsic::*;
        matches!(
            self,
            WithOverflow { .. }
                | FMulAdd
                | Math(_)
                | Powi
                | Frexp
                | Modf
                | SinCos
                | Minimum
                | Maximum
                | Canonicalize
                | IsFpClass
                | FloatToIntSat { .. }
                | Reduce(_)
                | IsConstant
                | ObjectSize
                | PtrMask
                | Coordinate(_)
                | ThreadLocalAddress
                | ThreadPointer
                | LoadRelative
                | FrameAddress
                | ReturnAddress
                | CanonicalFrameAddress
                | TypeId
        )
    }
}

/// What a launch tells a thread: where it is along one of three axes, or where to read more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Coordinate {
    /// `llvm.ARCH.workitem.id.x`: within its group.
    WorkItem(u8),
    /// `llvm.ARCH.workgroup.id.x`: of its group.
    WorkGroup(u8),
    /// `llvm.ARCH.implicitarg.ptr`: the address of the arguments that a run time adds, such as the size of a group.
    HiddenArguments,
    /// `llvm.ARCH.dispatch.ptr`: the address of the packet that asked for the launch.
    DispatchPacket,
    /// `llvm.r600.read.local.size.x`: how many threads a group has.
    GroupSize(u8),
    /// `llvm.r600.read.ngroups.x`: how many groups there are.
    GroupCount(u8),
    /// `llvm.r600.read.global.size.x`: how many threads there are in all.
    GlobalSize(u8),
}
