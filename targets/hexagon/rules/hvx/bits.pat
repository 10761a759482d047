// Vector shifts, counts and byte swaps. Bytes mostly have no instruction, and go through halfwords.

// A shift by a scalar reads the amount modulo the width. By a vector it reads one more bit, and as signed.
multiclass VectorShift<Op op, string name, Lane size, string sign, code shifted> {
  defvar t = "." # sign # size.Name;
  defvar each = Fn<(ops $a, $by), shifted>;
  defvar n = size.Width;
  def "" : Vector<CVI_VS, VR, "${Vd}" # t # " = " # name # "(${Vu}" # t # ",$Rt)",
                  [{ vector(8 * VLEN / n, n, |k| each(lane(Vu, n, k), Rt % n)) }]>;
  def : Pat<(op size.Vector:$a, (splat_vector $by)), (!cast<Instruction>(NAME) $a, $by)>;
  def : Pat<(op size.Vector:$a, imm:$by), (!cast<Instruction>(NAME) $a, (A2_tfrsi $by))>;

  if !ne(size, B) then {
    defvar s = "." # size.Name;
    def v : Vector<CVI_VS, VV, "${Vd}" # s # " = " # name # "(${Vu}" # s # ",${Vv}" # s # ")",
                   [{ vector(8 * VLEN / n, n, |k| each(lane(Vu, n, k), signed(lane(Vv, n, k), log2(n) + 1))) }]>;
    def : Pat<(op size.Vector:$a, $by), (!cast<Instruction>(NAME # "v") $a, $by)>;
  }
}
defvar ShiftRight = [{ shift_left(a, -by) }];
foreach size = [H, W] in {
  defm V6_vasl#size.Name : VectorShift<shl, "vasl", size, "", [{ shift_left(signed(a), by) }]>;
  defm V6_vasr#size.Name : VectorShift<ashr, "vasr", size, "", [{ shift_left(signed(a), -by) }]>;
  defm V6_vlsr#size.Name : VectorShift<lshr, "vlsr", size, "u", ShiftRight>;
}
let Predicates = [UseHVXV62] in defm V6_vlsrb : VectorShift<lshr, "vlsr", B, "u", ShiftRight>;

multiclass ByteShift<Op op, Instruction extend, Instruction by_scalar, Instruction by_vector> {
  defvar Odd = (HiVec (extend $a));
  defvar Even = (LoVec (extend $a));
  def : Pat<(op VecI8:$a, (splat_vector $by)), (V6_vshuffeb (by_scalar Odd, $by), (by_scalar Even, $by))>;
  def : Pat<(op VecI8:$a, imm:$by), (V6_vshuffeb (by_scalar Odd, (A2_tfrsi $by)), (by_scalar Even, (A2_tfrsi $by)))>;
  def : Pat<(op VecI8:$a, $by), (V6_vshuffeb (by_vector Odd, (HiVec (V6_vzb $by))), (by_vector Even, $by))>;
}
defm : ByteShift<shl, V6_vzb, V6_vaslh, V6_vaslhv>;
defm : ByteShift<lshr, V6_vzb, V6_vlsrh, V6_vlsrhv>;
defm : ByteShift<ashr, V6_vsb, V6_vasrh, V6_vasrhv>;

//===----------------------------------------------------------------------===//
// Counts and swaps
//===----------------------------------------------------------------------===//

foreach size = [H, W] in defm V6_vcl0#size.Name : EachLane<ctlz, "vcl0", size, "u", CVI_VS>;
defm V6_vpopcounth : EachLane<ctpop, "vpopcount", H, "", CVI_VS>;

def : Pat<(bswap VecI16:$Vs), (V6_vdelta $Vs, (PS_vsplatib 0x01))>;
def : Pat<(bswap VecI32:$Vs), (V6_vdelta $Vs, (PS_vsplatib 0x03))>;

def : Pat<(ctlz VecI8:$Vs),
          (V6_vsubb (V6_vshuffeb (V6_vcl0h (HiVec (V6_vzb $Vs))), (V6_vcl0h (LoVec (V6_vzb $Vs)))), (PS_vsplatib 0x08))>;
def : Pat<(ctpop VecI8:$Vs), (V6_vshuffeb (V6_vpopcounth (HiVec (V6_vzb $Vs))), (V6_vpopcounth (LoVec (V6_vzb $Vs))))>;
def : Pat<(ctpop VecI32:$Vs), (V6_vaddw (LoVec (V6_vzh (V6_vpopcounth $Vs))), (HiVec (V6_vzh (V6_vpopcounth $Vs))))>;
