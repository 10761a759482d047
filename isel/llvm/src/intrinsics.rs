//! LLVM's names for operations that it has as intrinsics.

use patsel_core::Op;
use patsel_ir::Coordinate;

/// The generic operations that LLVM has as intrinsics, with their names.
pub(crate) const GENERIC: [(Op, &str); 26] = [
    (Op::SMIN, "smin"),
    (Op::SMAX, "smax"),
    (Op::UMIN, "umin"),
    (Op::UMAX, "umax"),
    (Op::FSHL, "fshl"),
    (Op::FSHR, "fshr"),
    (Op::ABS, "abs"),
    (Op::UCMP, "ucmp"),
    (Op::SCMP, "scmp"),
    (Op::UADD_SAT, "uadd.sat"),
    (Op::SADD_SAT, "sadd.sat"),
    (Op::USUB_SAT, "usub.sat"),
    (Op::SSUB_SAT, "ssub.sat"),
    (Op::USHL_SAT, "ushl.sat"),
    (Op::SSHL_SAT, "sshl.sat"),
    (Op::CTLZ, "ctlz"),
    (Op::CTTZ, "cttz"),
    (Op::CTPOP, "ctpop"),
    (Op::BSWAP, "bswap"),
    (Op::BITREVERSE, "bitreverse"),
    (Op::FABS, "fabs"),
    (Op::COPYSIGN, "copysign"),
    (Op::SQRT, "sqrt"),
    (Op::FMA, "fma"),
    (Op::MINNUM, "minnum"),
    (Op::MAXNUM, "maxnum"),
];

/// The intrinsics that have the name of the C library's function.
pub(crate) const MATH: [&str; 29] = [
    "floor",
    "ceil",
    "trunc",
    "round",
    "roundeven",
    "rint",
    "nearbyint",
    "lround",
    "llround",
    "lrint",
    "llrint",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "sinh",
    "cosh",
    "tanh",
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
    "pow",
    "ldexp",
];

/// The coordinate whose name, less `llvm.`, is `stem`.
pub(crate) fn coordinate(stem: &str) -> Option<Coordinate> {
    let name = stem.split_once('.')?.1;
    match name {
        "implicitarg.ptr" => return Some(Coordinate::HiddenArguments),
        "dispatch.ptr" => return Some(Coordinate::DispatchPacket),
        _ => {}
    }
    let (kind, axis) = name.rsplit_once('.')?;
    let axis = ["x", "y", "z"].iter().position(|name| *name == axis)? as u8;
    match kind {
        "workitem.id" | "read.tidig" => Some(Coordinate::WorkItem(axis)),
        "workgroup.id" | "read.tgid" => Some(Coordinate::WorkGroup(axis)),
        "read.local.size" => Some(Coordinate::GroupSize(axis)),
        "read.ngroups" => Some(Coordinate::GroupCount(axis)),
        "read.global.size" => Some(Coordinate::GlobalSize(axis)),
        _ => None,
    }
}
