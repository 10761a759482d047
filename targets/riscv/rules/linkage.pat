// Addresses that come from the global offset table, and the variables of threads.

multiclass ThroughTable<Op op, string asm, Fixup high, bit loads> {
  let Cost = 3 in def "" : FromPlace<asm, high, loads>;
  def : Pat<(op symbol:$s), (!cast<Instruction>(NAME) $s)>;
}
// GNU as 2.40 has no `lga`.
defm LGA : ThroughTable<got_entry, ".option push\n\t.option pic\n\tla $rd, $s\n\t.option pop", R_RISCV_GOT_HI20, true>;
defm LA_TLS_IE : ThroughTable<tls_got_offset, "la.tls.ie $rd, $s", R_RISCV_TLS_GOT_HI20, true>;
defm LA_TLS_GD : ThroughTable<tls_index, "la.tls.gd $rd, $s", R_RISCV_TLS_GD_HI20, false>;

// Left to relax these, the linker would assume that `tp` is added between them.
let isAlias = true, Cost = 2 in
def LoadThreadOffset : Instruction<(outs GPR:$rd), (ins symbol:$s),
    ".option push\n\t.option norelax\n\tlui $rd, %tprel_hi($s)\n\taddi $rd, $rd, %tprel_lo($s)\n\t.option pop", [{ s }]>,
    Encoded<[{ s[31:12] rd 0110111 @R_RISCV_TPREL_HI20, s[11:0] rd 000 rd OP_IMM @R_RISCV_TPREL_LO12_I }]>;
def : Pat<(tls_offset symbol:$s), (LoadThreadOffset $s)>;
