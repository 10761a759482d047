// What Armv8.1-M adds: low-overhead loops, and with MVE, long shifts and vectors of 128 bits.

include "faults.pat"
include "loops.pat"

include "mve/low_overhead_loops.pat"
include "mve/long_shifts.pat"
include "mve/registers.pat"
include "mve/arithmetic.pat"
include "mve/masks.pat"

let Predicates = [UsesMVE] in {
  def : Supports<(ops add, sub, mul, mulhs, mulhu, and, or, xor, shl, lshr, ashr, fshl, fshr, smin, smax, umin, umax, abs,
                      sadd_sat, uadd_sat, ssub_sat, usub_sat, ctlz, cttz, ctpop, bswap, bitreverse, icmp, select,
                      select_whole, load, store), MveVectors>;
  def : Supports<(ops imm, and, or, xor, select, select_whole), MveMasks>;
}
