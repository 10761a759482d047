// Vector shifts, counts and byte swaps. Bytes mostly have no instruction, and go through halfwords.

// A shift by a scalar reads the amount modulo the width. By a vector it reads one more bit, and as signed.
multiclass VectorShift<Op op, string name, Lane size, string sign, code shifted, bits<6> by_word,
                       bits<8> by_vector = 0> {
  defvar t = "." # sign # size.Name;
  defvar each = Fn<(ops $a, $by), shifted>;
  defvar n = size.Width;
  def "" : Vector<CVI_VS, VR, "${Vd}" # t # " = " # name # "(${Vu}" # t # ",$Rt)",
                  [{ vector(8 * VLEN / n, n, |k| each(lane(Vu, n, k), Rt % n)) }]>, OfVectorAndWord<by_word>;
  def : Pat<(op size.Vector:$a, (splat_vector $by)), (!cast<Instruction>(NAME) $a, $by)>;
  def : Pat<(op size.Vector:$a, imm:$by), (!cast<Instruction>(NAME) $a, (A2_tfrsi $by))>;

  if !ne(size, B) then {
    defvar s = "." # size.Name;
    def v : Vector<CVI_VS, VV, "${Vd}" # s # " = " # name # "(${Vu}" # s # ",${Vv}" # s # ")",
                   [{ vector(8 * VLEN / n, n, |k| each(lane(Vu, n, k), signed(lane(Vv, n, k), log2(n) + 1))) }]>,
        OfTwoVectors<by_vector>;
    def : Pat<(op size.Vector:$a, $by), (!cast<Instruction>(NAME # "v") $a, $by)>;
  }
}
defvar ShiftLeft = [{ shift_left(signed(a), by) }];
defvar ShiftSigned = [{ shift_left(signed(a), -by) }];
defvar ShiftRight = [{ shift_left(a, -by) }];
defm V6_vaslh : VectorShift<shl, "vasl", H, "", ShiftLeft, 0b100000, 0b11101101>;
defm V6_vasrh : VectorShift<ashr, "vasr", H, "", ShiftSigned, 0b011110, 0b11101011>;
defm V6_vlsrh : VectorShift<lshr, "vlsr", H, "u", ShiftRight, 0b100010, 0b11101010>;
defm V6_vaslw : VectorShift<shl, "vasl", W, "", ShiftLeft, 0b011111, 0b11101100>;
defm V6_vasrw : VectorShift<ashr, "vasr", W, "", ShiftSigned, 0b011101, 0b11101000>;
defm V6_vlsrw : VectorShift<lshr, "vlsr", W, "u", ShiftRight, 0b100001, 0b11101001>;
let Predicates = [UseHVXV62] in defm V6_vlsrb : VectorShift<lshr, "vlsr", B, "u", ShiftRight, 0b100011>;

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

defm V6_vcl0h : EachLane<ctlz, "vcl0", H, 0b10111, "u", CVI_VS>;
defm V6_vcl0w : EachLane<ctlz, "vcl0", W, 0b10101, "u", CVI_VS>;
defm V6_vpopcounth : EachLane<ctpop, "vpopcount", H, 0b10110, "", CVI_VS>;

def : Pat<(bswap VecI16:$Vs), (V6_vdelta $Vs, (PS_vsplatib 0x01))>;
def : Pat<(bswap VecI32:$Vs), (V6_vdelta $Vs, (PS_vsplatib 0x03))>;

def : Pat<(ctlz VecI8:$Vs),
          (V6_vsubb (V6_vshuffeb (V6_vcl0h (HiVec (V6_vzb $Vs))), (V6_vcl0h (LoVec (V6_vzb $Vs)))), (PS_vsplatib 0x08))>;
def : Pat<(ctpop VecI8:$Vs), (V6_vshuffeb (V6_vpopcounth (HiVec (V6_vzb $Vs))), (V6_vpopcounth (LoVec (V6_vzb $Vs))))>;
def : Pat<(ctpop VecI32:$Vs), (V6_vaddw (LoVec (V6_vzh (V6_vpopcounth $Vs))), (HiVec (V6_vzh (V6_vpopcounth $Vs))))>;
