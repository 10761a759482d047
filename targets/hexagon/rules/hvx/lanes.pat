// Moving lanes: widening, narrowing, rotating, and single lanes.

// Which narrow lane becomes wide lane `k`, when a vector has `count` wide ones.
def dealt : Fn<(ops $k, $count), [{ 2 * (k % count) + k / count }]>;

// From lanes of `narrow` to lanes of `wide` and back. `unpack` and `pack` keep the lanes in order. `zxt`, `sxt` and
// `shuffe` keep the even lanes in the low vector and the odd ones in the high, which is cheaper.
foreach i = [0, 1] in {
  defvar narrow = [B, H][i];
  defvar wide = [H, W][i];
  defvar Pair = [VecPI16, VecPI32][i];
  defvar n = narrow.Width;
  defvar from = narrow.Name;
  defvar to = wide.Name;

  def V6_vunpacku#from : VectorPair<CVI_VP_VS, V, "${Vd}.u" # to # " = vunpack(${Vu}.u" # from # ")",
                                    [{ vector(8 * VLEN / n, 2 * n, |k| lane(Vu, n, k)) }]>,
      OfOneVector<!add(0b01000, i)>;
  def V6_vunpack#from : VectorPair<CVI_VP_VS, V, "${Vd}." # to # " = vunpack(${Vu}." # from # ")",
                                   [{ vector(8 * VLEN / n, 2 * n, |k| signed(lane(Vu, n, k))) }]>,
      OfOneVector<!add(0b01010, i)>;
  def V6_vpacke#from : Vector<CVI_VP, VV, "${Vd}." # from # " = vpacke(${Vu}." # to # ",${Vv}." # to # ")", [{
    let half = 4 * VLEN / n;
    vector(2 * half, n, |k| if k < half { lane(Vv, n, 2 * k) } else { lane(Vu, n, 2 * (k % half)) })
  }]>, OfTwoVectors<!add(0b11110010, i)>;

  def V6_vz#from : VectorPair<CVI_VA_DV, V, "${Vd}.u" # to # " = vzxt(${Vu}.u" # from # ")",
                              [{ vector(8 * VLEN / n, 2 * n, |k| lane(Vu, n, dealt(k, 4 * VLEN / n))) }]>,
      OfOneVector<!add(0b10001, i)>;
  def V6_vs#from : VectorPair<CVI_VA_DV, V, "${Vd}." # to # " = vsxt(${Vu}." # from # ")",
                              [{ vector(8 * VLEN / n, 2 * n, |k| signed(lane(Vu, n, dealt(k, 4 * VLEN / n)))) }]>,
      OfOneVector<!add(0b10011, i)>;

  def : Pat<(Pair (zext narrow.Vector:$a)), (!cast<Instruction>("V6_vunpacku" # from) $a)>;
  def : Pat<(Pair (sext narrow.Vector:$a)), (!cast<Instruction>("V6_vunpack" # from) $a)>;
  def : Pat<(narrow.Vector (trunc Pair:$a)), (!cast<Instruction>("V6_vpacke" # from) (HiVec $a), (LoVec $a))>;
}

// Bytes and words are two steps apart.
foreach Extend = [zext, sext] in def : Lower<(VecQuadI32 (Extend VecI8:$a)), (Extend (VecPI16 (Extend $a)))>;
def : Lower<(VecI8 (trunc VecQuadI32:$a)), (trunc (VecPI16 (trunc $a)))>;

def V6_vshuffeb : Vector<CVI_VA, VV, "${Vd}.b = vshuffe(${Vu}.b,${Vv}.b)",
                         [{ vector(VLEN, 8, |k| if k % 2 == 0 { lane(Vv, 8, k) } else { lane(Vu, 8, k & -2) }) }]>,
    OfTwoVectors<0b11010001>;

def V6_vror : Vector<CVI_VP, VR, "$Vd = vror($Vu,$Rt)", [{ vector(VLEN, 8, |k| lane(Vu, 8, (k + Rt) % VLEN)) }]>,
    OfVectorAndWord<0b011001>;

// At each stage, a byte takes the one at that distance if its control byte has that bit.
def V6_vdelta : Vector<CVI_VP, VV, "$Vd = vdelta($Vu,$Vv)", [{
  fold(log2(VLEN), Vu, |bytes, stage| {
    let distance = VLEN >> stage + 1;
    vector(VLEN, 8, |k| if lane(Vv, 8, k) & distance != 0 { lane(bytes, 8, k ^ distance) } else { lane(bytes, 8, k) })
  })
}]>, OfTwoVectors<0b11001001>;

def V6_extractw : Word<Solo, VR, "vextract($Vu,$Rt)", [{ lane(Vu, 32, Rt % VLEN / 4) }]>,
    Encoded<[{ 1001 0010 000 Rt 11 0 Vu 001 Rd }]>;

// A narrow lane is shifted down from its word.
def : Pat<(extractelement VecI32:$v, $i), (V6_extractw $v, (S2_asl_i_r $i, 2))>;
def : Pat<(extractelement VecI16:$v, $i), (S2_lsr_r_r (V6_extractw $v, (A2_add $i, $i)), (A2_andir (S2_asl_i_r $i, 4), 16))>;
def : Pat<(extractelement VecI8:$v, $i), (S2_lsr_r_r (V6_extractw $v, $i), (A2_andir (S2_asl_i_r $i, 3), 24))>;
