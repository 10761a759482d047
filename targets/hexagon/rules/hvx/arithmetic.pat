// Vector arithmetic and logic. Where a version lacks an instruction, a shared lowering builds the operation from
// those that it has; and a pair is done half by half.

// An instruction that does `op` to each lane. `sign` is "u" where the assembly calls the lanes unsigned.
multiclass LaneWise<Op op, string name, Lane size, string sign = "", string suffix = "", IType type = CVI_VA> {
  defvar t = "." # sign # size.Name;
  def "" : Vector<type, VV, "${Vd}" # t # " = " # name # "(${Vu}" # t # ",${Vv}" # t # ")" # suffix,
                  [{ vector(8 * VLEN / n, n, |k| each(lane(Vu, n, k), lane(Vv, n, k))) }]> {
    int n = size.Width;
    Fn each = Fn<(ops $a, $b), op.Semantics>;
  }
  def : Pat<(op size.Vector:$a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}

foreach size = [B, H, W] in {
  defm V6_vadd#size.Name : LaneWise<add, "vadd", size>;
  defm V6_vsub#size.Name : LaneWise<sub, "vsub", size>;
}

multiclass Extremes<Lane size, Op least, Op most, string sign = ""> {
  defm min#sign#size.Name : LaneWise<least, "vmin", size, sign>;
  defm max#sign#size.Name : LaneWise<most, "vmax", size, sign>;
}
foreach size = [H, W] in defm V6_v : Extremes<size, smin, smax>;
foreach size = [B, H] in defm V6_v : Extremes<size, umin, umax, "u">;
let Predicates = [UseHVXV62] in defm V6_v : Extremes<B, smin, smax>;

multiclass Saturating<Lane size, Op plus, Op minus, string sign = ""> {
  defm add#sign#size.Name#sat : LaneWise<plus, "vadd", size, sign, ":sat">;
  defm sub#sign#size.Name#sat : LaneWise<minus, "vsub", size, sign, ":sat">;
}
foreach size = [H, W] in defm V6_v : Saturating<size, sadd_sat, ssub_sat>;
foreach size = [B, H] in defm V6_v : Saturating<size, uadd_sat, usub_sat, "u">;
let Predicates = [UseHVXV62] in {
  defm V6_v : Saturating<B, sadd_sat, ssub_sat>;
  defm V6_v : Saturating<W, uadd_sat, usub_sat, "u">;
}

multiclass EachLane<Op op, string name, Lane size, string sign = "", IType type = CVI_VA> {
  defvar t = "." # sign # size.Name;
  def "" : Vector<type, V, "${Vd}" # t # " = " # name # "(${Vu}" # t # ")", [{ vector(8 * VLEN / n, n, |k| each(lane(Vu, n, k))) }]> {
    int n = size.Width;
    Fn each = Fn<(ops $a), op.Semantics>;
  }
  def : Pat<(op size.Vector:$a), (!cast<Instruction>(NAME) $a)>;
}
foreach size = [H, W] in defm V6_vabs#size.Name : EachLane<abs, "vabs", size>;
let Predicates = [UseHVXV65] in defm V6_vabsb : EachLane<abs, "vabs", B>;

//===----------------------------------------------------------------------===//
// Logic
//===----------------------------------------------------------------------===//

def V6_vand : Vector<CVI_VA, VV, "$Vd = vand($Vu,$Vv)", [{ Vu & Vv }]>;
def V6_vor : Vector<CVI_VA, VV, "$Vd = vor($Vu,$Vv)", [{ Vu | Vv }]>;
def V6_vxor : Vector<CVI_VA, VV, "$Vd = vxor($Vu,$Vv)", [{ Vu ^ Vv }]>;
def V6_vnot : Vector<CVI_VA, V, "$Vd = vnot($Vu)", [{ !Vu }]>;

let Types = HvxIntegers in {
  def : Pat<(and $a, $b), (V6_vand $a, $b)>;
  def : Pat<(or $a, $b), (V6_vor $a, $b)>;
  def : Pat<(xor $a, $b), (V6_vxor $a, $b)>;
  def : Pat<(not $a), (V6_vnot $a)>;
}

//===----------------------------------------------------------------------===//
// Multiplication
//===----------------------------------------------------------------------===//

defm V6_vmpyih : LaneWise<mul, "vmpyi", H, type = CVI_VX_DV>;
let Cost = 2 in {
  def V6_vmpybv : VectorPair<CVI_VX_DV, VV, "${Vd}.h = vmpy(${Vu}.b,${Vv}.b)", [{
    vector(VLEN, 16, |k| signed(lane(Vu, 8, dealt(k, VLEN / 2))) * signed(lane(Vv, 8, dealt(k, VLEN / 2))))
  }]>;
  def V6_vmpyieoh : Vector<CVI_VX, VV, "${Vd}.w = vmpyieo(${Vu}.h,${Vv}.h)",
                           [{ vector(VLEN / 4, 32, |k| lane(Vu, 16, 2 * k) * lane(Vv, 16, 2 * k + 1) << 16) }]>;
  let Constraints = "$Vd = $Vx" in
  def V6_vmpyiewuh_acc : Vector<CVI_VX_DV, !con((ins HvxVR:$Vx), VV), "${Vd}.w += vmpyie(${Vu}.w,${Vv}.uh)",
                                [{ vector(VLEN / 4, 32, |k| lane(Vx, 32, k) + lane(Vu, 32, k) * lane(Vv, 16, 2 * k)) }]>;
}

def : Pat<(mul VecI8:$a, $b), (V6_vshuffeb (HiVec (V6_vmpybv $a, $b)), (LoVec (V6_vmpybv $a, $b)))>;
def : Pat<(mul VecI32:$a, $b), (V6_vmpyiewuh_acc (V6_vmpyieoh $a, $b), $a, $b)>;
