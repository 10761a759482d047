//! What LLVM's intrinsics are read as.

use patsel_core::{Flags, Op};
use patsel_ir::Intrinsic;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    /// An operation on the call's arguments.
    Op(Op),
    /// An operation on all but the last argument, which says whether it has the flag.
    Flagged(Op, Flags),
    Trap,
    Intrinsic(Intrinsic),
    DebugRecord,
}

/// The meaning of an intrinsic, given its whole name.
pub(super) fn meaning(name: &str) -> Option<Meaning> {
    let mut stem = name.strip_prefix("llvm.")?;
    while let Some((before, suffix)) = stem.rsplit_once('.')
        && matches!(suffix.as_bytes(), [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..])
    {
        stem = before;
    }
    Some(match stem {
        "abs" => Meaning::Flagged(Op::ABS, Flags::MIN_POISON),
        "ctlz" => Meaning::Flagged(Op::CTLZ, Flags::ZERO_POISON),
        "cttz" => Meaning::Flagged(Op::CTTZ, Flags::ZERO_POISON),
        "trap" | "ubsantrap" => Meaning::Trap,
        "dbg.value" | "dbg.declare" | "dbg.assign" | "dbg.label" | "dbg.addr" => Meaning::DebugRecord,
        _ => return intrinsic(stem).map(Meaning::Intrinsic).or_else(|| generic(stem).map(Meaning::Op)),
    })
}

fn generic(stem: &str) -> Option<Op> {
    crate::intrinsics::GENERIC.iter().find(|(_, name)| *name == stem).map(|(op, _)| *op)
}

fn intrinsic(stem: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match stem {
        "lifetime.start" => LifetimeStart,
        "lifetime.end" => LifetimeEnd,
        "memcpy" | "memcpy.inline" => Memcpy { inline: stem.ends_with(".inline") },
        "memset" | "memset.inline" => Memset { inline: stem.ends_with(".inline") },
        "memmove" => Memmove,
        "masked.load" | "masked.gather" => MaskedLoad,
        "masked.store" | "masked.scatter" => MaskedStore,
        "get.active.lane.mask" => ActiveLanes,
        "va_start" => VaStart,
        "va_end" => VaEnd,
        "va_copy" => VaCopy,
        "stacksave" => StackSave,
        "stackrestore" => StackRestore,
        "assume"
        | "prefetch"
        | "donothing"
        | "sideeffect"
        | "fake.use"
        | "var.annotation"
        | "codeview.annotation"
        | "pseudoprobe"
        | "invariant.start"
        | "invariant.end"
        | "experimental.noalias.scope.decl" => Hint,
        "expect"
        | "expect.with.probability"
        | "annotation"
        | "ptr.annotation"
        | "launder.invariant.group"
        | "strip.invariant.group"
        | "ssa.copy"
        | "arithmetic.fence" => Identity,
        "uadd.with.overflow" => WithOverflow { result: Op::ADD, overflow: Op::UADD_OVERFLOW },
        "sadd.with.overflow" => WithOverflow { result: Op::ADD, overflow: Op::SADD_OVERFLOW },
        "usub.with.overflow" => WithOverflow { result: Op::SUB, overflow: Op::USUB_OVERFLOW },
        "ssub.with.overflow" => WithOverflow { result: Op::SUB, overflow: Op::SSUB_OVERFLOW },
        "umul.with.overflow" => WithOverflow { result: Op::MUL, overflow: Op::UMUL_OVERFLOW },
        "smul.with.overflow" => WithOverflow { result: Op::MUL, overflow: Op::SMUL_OVERFLOW },
        "fmuladd" => FMulAdd,
        "powi" => Powi,
        "frexp" => Frexp,
        "modf" => Modf,
        "sincos" => SinCos,
        "minimum" => Minimum,
        "maximum" => Maximum,
        "minimumnum" => Math("fminimum_num"),
        "maximumnum" => Math("fmaximum_num"),
        "canonicalize" => Canonicalize,
        "is.fpclass" => IsFpClass,
        "fptosi.sat" | "fptoui.sat" => FloatToIntSat { signed: stem == "fptosi.sat" },
        "is.constant" => IsConstant,
        "objectsize" => ObjectSize,
        "ptrmask" => PtrMask,
        "threadlocal.address" => ThreadLocalAddress,
        "thread.pointer" => ThreadPointer,
        "load.relative" => LoadRelative,
        "frameaddress" => FrameAddress,
        "returnaddress" => ReturnAddress,
        "eh.dwarf.cfa" => CanonicalFrameAddress,
        "eh.unwind.init" => UnwindInit,
        "eh.typeid.for" => TypeId,
        "debugtrap" => DebugTrap,
        _ if let Some(coordinate) = crate::intrinsics::coordinate(stem) => Coordinate(coordinate),
        _ if let Some(joined) = stem.strip_prefix("vector.reduce.") => Reduce(match joined {
            "add" | "mul" | "and" | "or" | "xor" | "smin" | "smax" | "umin" | "umax" | "fadd" | "fmul" => {
                Op::named(joined)?
            }
            "fmin" => Op::MINNUM,
            "fmax" => Op::MAXNUM,
            _ => return None,
        }),
        _ => Math(crate::intrinsics::MATH.iter().find(|name| **name == stem)?),
    })
}
