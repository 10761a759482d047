// Vector compares, the predicate registers that they write, and selects.

class Mask<IType type, dag inputs, string text, code semantics> : HInst<type, (outs HvxQR:$Qd), inputs, "$Qd = " # text, semantics>;

multiclass VectorCompare<CondCode p, string name, Lane size, string sign, bits<2> opcode, code holds> {
  defvar t = "." # sign # size.Name;
  defvar n = size.Width;
  defvar log = !logtwo(!div(n, 8));
  defvar test = Fn<(ops $a, $b), holds>;
  def "" : Mask<CVI_VA, VV, name # "(${Vu}" # t # ",${Vv}" # t # ")",
                [{ vector(8 * VLEN / n, n / 8, |k| -int(test(lane(Vu, n, k), lane(Vv, n, k)))) }]>,
      Encoded<[{ 0001 1111 100 Vv 11 0 Vu 00 opcode log[1:0] Qd }]>;
  def : Pat<(icmp p, size.Vector:$a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
foreach size = [B, H, W] in {
  defm V6_veq#size.Name : VectorCompare<eq, "vcmp.eq", size, "", 0b00, [{ a == b }]>;
  defm V6_vgt#size.Name : VectorCompare<sgt, "vcmp.gt", size, "", 0b01, [{ signed(a) > signed(b) }]>;
  defm V6_vgtu#size.Name : VectorCompare<ugt, "vcmp.gt", size, "u", 0b10, [{ a > b }]>;
}

def V6_vmux : Vector<CVI_VA, !con((ins HvxQR:$Qt), VV), "$Vd = vmux($Qt,$Vu,$Vv)",
                     [{ vector(VLEN, 8, |k| if lane(Qt, 1, k) == 1 { lane(Vu, 8, k) } else { lane(Vv, 8, k) }) }]>,
    Encoded<[{ 0001 1110 111 Vv 11 1 Vu 0 Qt Vd }]>;
foreach size = [B, H, W] in {
  def : Pat<(select $c, size.Vector:$a, $b), (V6_vmux $c, $a, $b)>;
}

//===----------------------------------------------------------------------===//
// Logic
//===----------------------------------------------------------------------===//

defvar QQ = (ins HvxQR:$Qs, HvxQR:$Qt);
def V6_pred_and : Mask<CVI_VA_DV, QQ, "and($Qs,$Qt)", [{ Qs & Qt }]>,
    Encoded<[{ 0001 1110 Qt 0 00011 11 0 000 Qs 000 000 Qd }]>;
def V6_pred_or : Mask<CVI_VA_DV, QQ, "or($Qs,$Qt)", [{ Qs | Qt }]>,
    Encoded<[{ 0001 1110 Qt 0 00011 11 0 000 Qs 000 001 Qd }]>;
def V6_pred_xor : Mask<CVI_VA_DV, QQ, "xor($Qs,$Qt)", [{ Qs ^ Qt }]>,
    Encoded<[{ 0001 1110 Qt 0 00011 11 0 000 Qs 000 011 Qd }]>;
def V6_pred_and_n : Mask<CVI_VA_DV, QQ, "and($Qs,!$Qt)", [{ Qs & !Qt }]>,
    Encoded<[{ 0001 1110 Qt 0 00011 11 0 000 Qs 000 101 Qd }]>;
def V6_pred_not : Mask<CVI_VA, (ins HvxQR:$Qs), "not($Qs)", [{ !Qs }]>,
    Encoded<[{ 0001 1110 000 00011 11 0 000 Qs 000 010 Qd }]>;

let Types = HvxMasks in {
  def : Pat<(and $a, $b), (V6_pred_and $a, $b)>;
  def : Pat<(or $a, $b), (V6_pred_or $a, $b)>;
  def : Pat<(xor $a, $b), (V6_pred_xor $a, $b)>;
  def : Pat<(not $a), (V6_pred_not $a)>;
  def : Pat<(select $c, $a, $b), (V6_pred_or (V6_pred_and $a, $c), (V6_pred_and_n $b, $c))>;
}

//===----------------------------------------------------------------------===//
// To vectors and back
//===----------------------------------------------------------------------===//

def to_bytes : Fn<(ops $q, $r), [{ vector(VLEN, 8, |k| if lane(q, 1, k) == 1 { lane(r, 8, k % 4) } else { 0 }) }]>;
def to_bits : Fn<(ops $v, $r), [{ vector(VLEN, 1, |k| int(lane(v, 8, k) & lane(r, 8, k % 4) != 0)) }]>;
def V6_vandqrt : Vector<CVI_VX, (ins HvxQR:$Qu, IntRegs:$Rt), "$Vd = vand($Qu,$Rt)", [{ to_bytes(Qu, Rt) }]>,
    Encoded<[{ 0001 1001 101 Rt 11 0 000 Qu 101 Vd }]>;
def V6_vandvrt : Mask<CVI_VX, VR, "vand($Vu,$Rt)", [{ to_bits(Vu, Rt) }]>,
    Encoded<[{ 0001 1001 101 Rt 11 0 Vu 010 010 Qd }]>;

def Q2V : OutPatFrag<(ops $q), (V6_vandqrt $q, (A2_tfrsi -1))>;
def V2Q : OutPatFrag<(ops $v), (V6_vandvrt $v, (A2_tfrsi -1))>;

// The allocator's copies have no register to spare for that -1, so they borrow r28 and park its value in m0.
class Borrowing<dag outputs, dag inputs, string text, code word, code semantics>
    : HInst<Solo, outputs, inputs, "{ m0 = r28; r28 = #-1 }\n\t{ " # text # "; r28 = m0 }", semantics>,
      Encoded<[{ 0x623c4006, 0x78dffffc, 0x6a06401c, 0001 1001 101 11100 11 0 word }]> {
  let Size = 16;
  let isAlias = true;
}
def PS_q2v : Borrowing<(outs HvxVR:$Vd), (ins HvxQR:$Qu), "$Vd = vand($Qu,r28)", [{ 000 Qu 101 Vd }],
                       [{ to_bytes(Qu, 0xffffffff) }]>;
def PS_v2q : Borrowing<(outs HvxQR:$Qd), V, "$Qd = vand($Vu,r28)", [{ Vu 010 010 Qd }], [{ to_bits(Vu, 0xffffffff) }]>;

def : Copy<HvxQR, HvxQR, (V6_pred_or $source, $source)>;
def : Copy<HvxVR, HvxQR, (PS_q2v $source)>;
def : Copy<HvxQR, HvxVR, (PS_v2q $source)>;

foreach size = [B, H, W] in {
  def : Pat<(size.Vector (sext size.Mask:$q)), (Q2V $q)>;
  def : Pat<(size.Mask imm:$c), (V2Q (PS_vsplatiw [{ -c }]))>;
  def : Pat<(size.Mask (splat_vector $c)), (V2Q (PS_vsplatrw (C2_muxii $c, -1, 0)))>;
  def : Pat<(select_whole $c, size.Mask:$a, $b), (V2Q (V6_vcmov $c, (Q2V $a), (Q2V $b)))>;
}

// The mask of a pair has the type of the mask of one vector with narrower lanes.
multiclass MaskHalves<TypeSpec whole, Instruction pack, Instruction unpack> {
  def : Pat<(whole (pair $low, $high)), (V2Q (pack (Q2V $high), (Q2V $low)))>;
  def : Pat<(low_half whole:$q), (V2Q (LoVec (unpack (Q2V $q))))>;
  def : Pat<(high_half whole:$q), (V2Q (HiVec (unpack (Q2V $q))))>;
}
defm : MaskHalves<VecQ8, V6_vpackeb, V6_vunpackb>;
defm : MaskHalves<VecQ16, V6_vpackeh, V6_vunpackh>;

//===----------------------------------------------------------------------===//
// Inserting a lane
//===----------------------------------------------------------------------===//

def V6_pred_scalar2 : Mask<CVI_VP, R, "vsetq($Rs)", [{ vector(VLEN, 1, |k| int(k < Rs % VLEN)) }]>,
    Encoded<[{ 0001 1001 101 Rs 11 0 00000 010 001 Qd }]>;

// The mask of the first lane is rotated into place.
class InsertLane<Lane size, Instruction splat_of> : Pat<
    (insertelement size.Vector:$v, $a, $i),
    (V6_vmux (V2Q (V6_vror (Q2V (V6_pred_scalar2 (A2_tfrsi !div(size.Width, 8)))),
                           (A2_subri 0, (S2_asl_i_r $i, !logtwo(!div(size.Width, 8)))))),
             (splat_of $a), $v)>;
def : InsertLane<B, PS_vsplatrb>;
def : InsertLane<H, PS_vsplatrh>;
def : InsertLane<W, PS_vsplatrw>;
