// Every shared lowering but those that call the run-time library or need an operating system.

#ifndef PATSEL_LOWERINGS_INLINE
#define PATSEL_LOWERINGS_INLINE

include "lowerings/arithmetic.pat"
include "lowerings/bits.pat"
include "lowerings/compares.pat"
include "lowerings/floats.pat"
include "lowerings/promote.pat"
include "lowerings/split.pat"

// For patterns to which the upper bits do not matter.
def extended : PatFrags<(ops $x), [(zext $x), (sext $x)]>;

// What a target can claim once it selects the basic operations at one width.
defvar IntegerOps = (ops add, sub, mul, udiv, sdiv, urem, srem, and, or, xor, shl, lshr, ashr, fshl, fshr,
                         smin, smax, umin, umax, abs, mulhu, mulhs, icmp, ucmp, scmp, select, trunc, zext, sext,
                         uadd_sat, sadd_sat, usub_sat, ssub_sat, ushl_sat, sshl_sat,
                         uadd_overflow, sadd_overflow, usub_overflow, ssub_overflow, umul_overflow, smul_overflow,
                         ctlz, cttz, ctpop, bswap, bitreverse);
defvar FloatOps = (ops fadd, fsub, fmul, fdiv, frem, fma, sqrt, fneg, fabs, copysign, minnum, maxnum, fcmp,
                       fptrunc, fpext, fptosi, fptoui, sitofp, uitofp);
defvar ControlOps = (ops br, br_if, br_indirect, call, ret, trap, symbol, frame_slot);

#endif
