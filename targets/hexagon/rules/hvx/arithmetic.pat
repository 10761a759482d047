// Vector arithmetic and logic. Where a version lacks an instruction, a shared lowering builds the operation from
// those that it has; and a pair is done half by half.

// An instruction that does `op` to each lane. `sign` is "u" where the assembly calls the lanes unsigned.
multiclass LaneWise<Op op, string name, Lane size, bits<8> opcode, string sign = "", string suffix = "",
                    IType type = CVI_VA> {
  defvar t = "." # sign # size.Name;
  def "" : Vector<type, VV, "${Vd}" # t # " = " # name # "(${Vu}" # t # ",${Vv}" # t # ")" # suffix,
                  [{ vector(8 * VLEN / n, n, |k| each(lane(Vu, n, k), lane(Vv, n, k))) }]>, OfTwoVectors<opcode> {
    int n = size.Width;
    Fn each = Fn<(ops $a, $b), op.Semantics>;
  }
  def : Pat<(op size.Vector:$a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}

defm V6_vaddb : LaneWise<add, "vadd", B, 0b11101110>;
defm V6_vaddh : LaneWise<add, "vadd", H, 0b11101111>;
defm V6_vaddw : LaneWise<add, "vadd", W, 0b00010000>;
defm V6_vsubb : LaneWise<sub, "vsub", B, 0b00010101>;
defm V6_vsubh : LaneWise<sub, "vsub", H, 0b00010110>;
defm V6_vsubw : LaneWise<sub, "vsub", W, 0b00010111>;

multiclass Extremes<Lane size, Op least, Op most, bits<8> of_least, bits<8> of_most, string sign = ""> {
  defm min#sign#size.Name : LaneWise<least, "vmin", size, of_least, sign>;
  defm max#sign#size.Name : LaneWise<most, "vmax", size, of_most, sign>;
}
defm V6_v : Extremes<H, smin, smax, 0b11000011, 0b11000111>;
defm V6_v : Extremes<W, smin, smax, 0b11000100, 0b11001000>;
defm V6_v : Extremes<B, umin, umax, 0b11000001, 0b11000101, "u">;
defm V6_v : Extremes<H, umin, umax, 0b11000010, 0b11000110, "u">;
let Predicates = [UseHVXV62] in defm V6_v : Extremes<B, smin, smax, 0b11001100, 0b11001101>;

multiclass Saturating<Lane size, Op plus, Op minus, bits<8> of_plus, bits<8> of_minus, string sign = ""> {
  defm add#sign#size.Name#sat : LaneWise<plus, "vadd", size, of_plus, sign, ":sat">;
  defm sub#sign#size.Name#sat : LaneWise<minus, "vsub", size, of_minus, sign, ":sat">;
}
defm V6_v : Saturating<H, sadd_sat, ssub_sat, 0b00010011, 0b00011010>;
defm V6_v : Saturating<W, sadd_sat, ssub_sat, 0b00010100, 0b00011011>;
defm V6_v : Saturating<B, uadd_sat, usub_sat, 0b00010001, 0b00011000, "u">;
defm V6_v : Saturating<H, uadd_sat, usub_sat, 0b00010010, 0b00011001, "u">;
let Predicates = [UseHVXV62] in {
  defm V6_v : Saturating<B, sadd_sat, ssub_sat, 0b11000000, 0b11001010>;
  defm V6_v : Saturating<W, uadd_sat, usub_sat, 0b11011001, 0b11110100, "u">;
}

multiclass EachLane<Op op, string name, Lane size, bits<5> opcode, string sign = "", IType type = CVI_VA> {
  defvar t = "." # sign # size.Name;
  def "" : Vector<type, V, "${Vd}" # t # " = " # name # "(${Vu}" # t # ")", [{ vector(8 * VLEN / n, n, |k| each(lane(Vu, n, k))) }]>,
      OfOneVector<opcode> {
    int n = size.Width;
    Fn each = Fn<(ops $a), op.Semantics>;
  }
  def : Pat<(op size.Vector:$a), (!cast<Instruction>(NAME) $a)>;
}
defm V6_vabsh : EachLane<abs, "vabs", H, 0b00000>;
defm V6_vabsw : EachLane<abs, "vabs", W, 0b00010>;
let Predicates = [UseHVXV65] in defm V6_vabsb : EachLane<abs, "vabs", B, 0b01100>;

//===----------------------------------------------------------------------===//
// Logic
//===----------------------------------------------------------------------===//

def V6_vand : Vector<CVI_VA, VV, "$Vd = vand($Vu,$Vv)", [{ Vu & Vv }]>, OfTwoVectors<0b00001101>;
def V6_vor : Vector<CVI_VA, VV, "$Vd = vor($Vu,$Vv)", [{ Vu | Vv }]>, OfTwoVectors<0b00001110>;
def V6_vxor : Vector<CVI_VA, VV, "$Vd = vxor($Vu,$Vv)", [{ Vu ^ Vv }]>, OfTwoVectors<0b00001111>;
def V6_vnot : Vector<CVI_VA, V, "$Vd = vnot($Vu)", [{ !Vu }]>, OfOneVector<0b00100>;

let Types = HvxIntegers in {
  def : Pat<(and $a, $b), (V6_vand $a, $b)>;
  def : Pat<(or $a, $b), (V6_vor $a, $b)>;
  def : Pat<(xor $a, $b), (V6_vxor $a, $b)>;
  def : Pat<(not $a), (V6_vnot $a)>;
}

//===----------------------------------------------------------------------===//
// Multiplication
//===----------------------------------------------------------------------===//

defm V6_vmpyih : LaneWise<mul, "vmpyi", H, 0b00001100, type = CVI_VX_DV>;
let Cost = 2 in {
  def V6_vmpybv : VectorPair<CVI_VX_DV, VV, "${Vd}.h = vmpy(${Vu}.b,${Vv}.b)", [{
    vector(VLEN, 16, |k| signed(lane(Vu, 8, dealt(k, VLEN / 2))) * signed(lane(Vv, 8, dealt(k, VLEN / 2))))
  }]>, OfTwoVectors<0b00000100>;
  def V6_vmpyieoh : Vector<CVI_VX, VV, "${Vd}.w = vmpyieo(${Vu}.h,${Vv}.h)",
                           [{ vector(VLEN / 4, 32, |k| lane(Vu, 16, 2 * k) * lane(Vv, 16, 2 * k + 1) << 16) }]>,
      OfTwoVectors<0b11011000>;
  let Constraints = "$Vd = $Vx" in
  def V6_vmpyiewuh_acc : Vector<CVI_VX_DV, !con((ins HvxVR:$Vx), VV), "${Vd}.w += vmpyie(${Vu}.w,${Vv}.uh)",
                                [{ vector(VLEN / 4, 32, |k| lane(Vx, 32, k) + lane(Vu, 32, k) * lane(Vv, 16, 2 * k)) }]>,
      Encoded<[{ 0001 1100 001 Vv 11 1 Vu 101 Vd }]>;
}

def : Pat<(mul VecI8:$a, $b), (V6_vshuffeb (HiVec (V6_vmpybv $a, $b)), (LoVec (V6_vmpybv $a, $b)))>;
def : Pat<(mul VecI32:$a, $b), (V6_vmpyiewuh_acc (V6_vmpyieoh $a, $b), $a, $b)>;
