//! Cranelift's names for the operations of `rules/clif.pat`.

use crate::rules::op;
use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use patsel::{Cond, Op};

/// Each opcode, with the operation that describes all its instructions.
#[rustfmt::skip]
const GENERAL: &[(Opcode, Op)] = &[
    (Opcode::Iconst, Op::CONSTANT), (Opcode::StackAddr, Op::FRAME_SLOT),
    (Opcode::Iadd, Op::ADD), (Opcode::Isub, Op::SUB), (Opcode::Ineg, op::ineg), (Opcode::Iabs, Op::ABS),
    (Opcode::Imul, Op::MUL), (Opcode::Umulhi, Op::MULHU), (Opcode::Smulhi, Op::MULHS),
    (Opcode::Udiv, Op::UDIV), (Opcode::Sdiv, Op::SDIV), (Opcode::Urem, Op::UREM), (Opcode::Srem, Op::SREM),
    (Opcode::Smin, Op::SMIN), (Opcode::Smax, Op::SMAX), (Opcode::Umin, Op::UMIN), (Opcode::Umax, Op::UMAX),
    (Opcode::Band, Op::AND), (Opcode::Bor, Op::OR), (Opcode::Bxor, Op::XOR), (Opcode::Bnot, op::bnot),
    (Opcode::Ishl, op::ishl), (Opcode::Ushr, op::ushr), (Opcode::Sshr, op::sshr),
    (Opcode::Rotl, op::rotl), (Opcode::Rotr, op::rotr), (Opcode::Bswap, Op::BSWAP), (Opcode::Bitrev, Op::BITREVERSE),
    (Opcode::Clz, Op::CTLZ), (Opcode::Cls, op::cls), (Opcode::Ctz, Op::CTTZ), (Opcode::Popcnt, Op::CTPOP),
    (Opcode::Ireduce, Op::TRUNC), (Opcode::Uextend, Op::ZEXT), (Opcode::Sextend, Op::SEXT),
    (Opcode::Icmp, op::icmp_byte), (Opcode::Select, op::select_nonzero), (Opcode::Bitselect, op::bitselect),
    (Opcode::Bmask, op::bmask), (Opcode::UaddOverflowTrap, op::uadd_overflow_trap),
    (Opcode::Load, op::load_offset), (Opcode::Store, op::store_offset),
    (Opcode::Uload8, op::uload8), (Opcode::Sload8, op::sload8), (Opcode::Istore8, op::istore8),
    (Opcode::Uload16, op::uload16), (Opcode::Sload16, op::sload16), (Opcode::Istore16, op::istore16),
    (Opcode::Uload32, op::uload32), (Opcode::Sload32, op::sload32), (Opcode::Istore32, op::istore32),
    (Opcode::Jump, Op::BR), (Opcode::Brif, op::brif), (Opcode::Return, Op::RET),
    (Opcode::Trap, Op::TRAP), (Opcode::Trapz, op::trapz), (Opcode::Trapnz, op::trapnz),
];

/// The built-in operations that are a special case of an opcode: with one type, on an i1, or with no offset.
#[rustfmt::skip]
const SPECIAL: &[(Opcode, Op)] = &[
    (Opcode::Ishl, Op::SHL), (Opcode::Ushr, Op::LSHR), (Opcode::Sshr, Op::ASHR),
    (Opcode::Icmp, Op::ICMP), (Opcode::Select, Op::SELECT), (Opcode::Brif, Op::BR_IF),
    (Opcode::Load, Op::LOAD), (Opcode::Store, Op::STORE),
];

#[rustfmt::skip]
const CONDITIONS: &[(IntCC, Cond)] = &[
    (IntCC::Equal, Cond::EQ), (IntCC::NotEqual, Cond::NE),
    (IntCC::SignedLessThan, Cond::SLT), (IntCC::SignedLessThanOrEqual, Cond::SLE),
    (IntCC::SignedGreaterThan, Cond::SGT), (IntCC::SignedGreaterThanOrEqual, Cond::SGE),
    (IntCC::UnsignedLessThan, Cond::ULT), (IntCC::UnsignedLessThanOrEqual, Cond::ULE),
    (IntCC::UnsignedGreaterThan, Cond::UGT), (IntCC::UnsignedGreaterThanOrEqual, Cond::UGE),
];

pub fn op_of(opcode: Opcode, is_special: bool) -> Op {
    let mut pairs = SPECIAL.iter().filter(|_| is_special).chain(GENERAL);
    pairs.find(|pair| pair.0 == opcode).map_or(Op::OPAQUE, |pair| pair.1)
}

pub fn opcode_of(op: Op) -> Opcode {
    SPECIAL.iter().chain(GENERAL).find(|pair| pair.1 == op).expect("rules build only what the IR has").0
}

pub fn cond_of(code: Option<IntCC>) -> Cond {
    CONDITIONS.iter().find(|pair| Some(pair.0) == code).map_or(Cond::FALSE, |pair| pair.1)
}

pub fn code_of(cond: Cond) -> IntCC {
    CONDITIONS.iter().find(|pair| pair.1 == cond).expect("the IR compares only integers").0
}
