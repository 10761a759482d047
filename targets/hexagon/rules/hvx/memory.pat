// Vector loads and stores.

// The assembly and the encoding count an offset in vectors.
def vector_offset : SImm<11> {
  let Valid = [{ imm % VLEN == 0 && fits_signed(signed(imm), 4 + log2(VLEN)) }];
  let Printed = [{ signed(imm) / VLEN }];
}

class VectorAccessWord<bit is_store, bits<3> opcode, code vector> : Encoded<[{
  0010 1000 00 is_store Rt 11 imm[10] 00 imm[9:7] opcode vector where Hvx128;
  0010 1000 00 is_store Rt 11 imm[9] 00 imm[8:6] opcode vector where Hvx64
}]>;

let BaseOffset = (ops $Rt, $imm) in {
  class VectorLoad<IType type, string name, code address>
      : Vector<type, (ins IntRegs:$Rt, vector_offset:$imm), "$Vd = " # name # "($Rt+#$imm)", [{ load(address, 8 * VLEN) }]>;
  class VectorStore<IType type, string name, code address>
      : HInst<type, (outs), (ins HvxVR:$Vs, IntRegs:$Rt, vector_offset:$imm), name # "($Rt+#$imm) = $Vs",
              [{ store(address, 8 * VLEN, Vs) }]>;
}
def V6_vL32b_ai : VectorLoad<CVI_LD, "vmem", [{ Rt + signed(imm) & -VLEN }]>, VectorAccessWord<false, 0b000, [{ Vd }]>;
def V6_vS32b_ai : VectorStore<CVI_ST, "vmem", [{ Rt + signed(imm) & -VLEN }]>, VectorAccessWord<true, 0b000, [{ Vs }]>;
def V6_vL32Ub_ai : VectorLoad<CVI_UNALIGNED, "vmemu", [{ Rt + signed(imm) }]>, VectorAccessWord<false, 0b111, [{ Vd }]>;
def V6_vS32Ub_ai : VectorStore<CVI_UNALIGNED, "vmemu", [{ Rt + signed(imm) }]>, VectorAccessWord<true, 0b111, [{ Vs }]>;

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
