// Vector loads and stores.

// The assembly and the encoding count an offset in vectors.
def vector_offset : SImm<11>, Decoded<4, [{ signed(field, 4) * VLEN }]> {
  let Valid = [{ imm % VLEN == 0 && fits_signed(signed(imm), 4 + log2(VLEN)) }];
  let Printed = [{ signed(imm) / VLEN }];
}

let BaseOffset = (ops $Rt, $imm) in {
  class VectorLoad<IType type, string name, code address>
      : Vector<type, (ins IntRegs:$Rt, vector_offset:$imm), "$Vd = " # name # "($Rt+#$imm)", [{ load(address, 8 * VLEN) }]>;
  class VectorStore<IType type, string name, code address>
      : HInst<type, (outs), (ins HvxVR:$Vs, IntRegs:$Rt, vector_offset:$imm), name # "($Rt+#$imm) = $Vs",
              [{ store(address, 8 * VLEN, Vs) }]>;
}
def V6_vL32b_ai : VectorLoad<CVI_LD, "vmem", [{ Rt + signed(imm) & -VLEN }]>,
    Encoded<[{ 0010 1000 000 Rt 11 imm[3] 00 imm[2:0] 000 Vd }]>;
def V6_vS32b_ai : VectorStore<CVI_ST, "vmem", [{ Rt + signed(imm) & -VLEN }]>,
    Encoded<[{ 0010 1000 001 Rt 11 imm[3] 00 imm[2:0] 000 Vs }]>;
def V6_vL32Ub_ai : VectorLoad<CVI_UNALIGNED, "vmemu", [{ Rt + signed(imm) }]>,
    Encoded<[{ 0010 1000 000 Rt 11 imm[3] 00 imm[2:0] 111 Vd }]>;
def V6_vS32Ub_ai : VectorStore<CVI_UNALIGNED, "vmemu", [{ Rt + signed(imm) }]>,
    Encoded<[{ 0010 1000 001 Rt 11 imm[3] 00 imm[2:0] 111 Vs }]>;

def VectorAddress : ComplexPattern<[
  Form<(add $base, vector_offset:$c), (ops $base, $c)>,
  Form<(value $base), (ops $base, 0)>,
]>;

multiclass VectorAccess<Instruction read, Instruction write> {
  def : Pat<(load (VectorAddress $base, $offset)), (read $base, $offset)>;
  def : Pat<(store $a, (VectorAddress $base, $offset)), (write $a, $base, $offset)>;
}
let Types = HvxVectors in {
  let When = [{ alignment(result) >= VLEN }] in defm : VectorAccess<V6_vL32b_ai, V6_vS32b_ai>;
  defm : VectorAccess<V6_vL32Ub_ai, V6_vS32Ub_ai>;
}

def : Spill<HvxVR, (V6_vS32b_ai $source, $slot, 0)>;
def : Reload<HvxVR, (V6_vL32b_ai $slot, 0)>;
