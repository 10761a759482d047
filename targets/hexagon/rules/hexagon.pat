// Hexagon V60 and later, with the HVX vector unit.

include "target.pat"
include "encoding.pat"
include "loops.pat"
include "lowerings.pat"
include "lowerings/half.pat"
include "lowerings/intrinsics.pat"
include "lowerings/table_base.pat"

include "subtargets.pat"
include "operands.pat"
include "packets.pat"
include "extenders.pat"

include "constants.pat"
include "alu.pat"
include "shifts.pat"
include "multiply.pat"
include "predicates.pat"
include "float.pat"
include "memory.pat"
include "control.pat"
include "hardware_loops.pat"
include "linkage.pat"
include "stack.pat"
include "atomic.pat"
include "duplexes.pat"

include "hvx/registers.pat"
include "hvx/splats.pat"
include "hvx/memory.pat"
include "hvx/lanes.pat"
include "hvx/arithmetic.pat"
include "hvx/bits.pat"
include "hvx/masks.pat"
include "hvx/conversions.pat"

def Hexagon : Target<"hexagon", i32> { let InstructionFields = PacketFields; }

def : Supports<IntegerOps, [i1, i8, i16, i32, i64, i128]>;
def : Supports<FloatOps, [f32, f64, i1, i8, i16, i32, i64]>;
def : Supports<ControlOps, [i1]>;
def : Supports<(ops imm), [i1, i8, i16, i32, i64, f16, f32, f64]>;
def : Supports<(ops load, store), [i8, i16, i32, i64, f16, f32, f64]>;

let Predicates = [UseHVX] in {
  def : Supports<(ops add, sub, mul, and, or, xor, shl, lshr, ashr, fshl, fshr, smin, smax, umin, umax, abs,
                      sadd_sat, uadd_sat, ssub_sat, usub_sat, ctlz, cttz, ctpop, bswap, bitreverse, icmp, select),
                 !listconcat(HvxIntegers, HvxIntegerPairs)>;
  def : Supports<(ops zext, sext, trunc), !listconcat(HvxIntegers, HvxIntegerPairs)>;
  def : Supports<(ops sitofp, uitofp, fptosi, fptoui), !listconcat(HvxIntegers, HvxIntegerPairs, [VecF16, VecF32, VecPF16, VecPF32, VecQuadF32])>;
  def : Supports<(ops imm, load, store, select_whole), !listconcat(HvxVectors, HvxIntegerPairs)>;
  def : Supports<(ops imm, and, or, xor, select), HvxMasks>;
}
