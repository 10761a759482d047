// Addresses that come from the global offset table, and the variables of threads.

// The assembler's `auipc`, and a load or an addition.
multiclass ThroughTable<Op op, string asm> {
  let Size = 8, Cost = 3 in
  def "" : Instruction<(outs GPR:$rd), (ins symbol:$s), asm, [{ s }]>;
  def : Pat<(op symbol:$s), (!cast<Instruction>(NAME) $s)>;
}
// GNU as 2.40 has no `lga`.
defm LGA : ThroughTable<got_entry, ".option push\n\t.option pic\n\tla $rd, $s\n\t.option pop">;
defm LA_TLS_IE : ThroughTable<tls_got_offset, "la.tls.ie $rd, $s">;
defm LA_TLS_GD : ThroughTable<tls_index, "la.tls.gd $rd, $s">;

// Left to relax these, the linker would assume that `tp` is added between them.
let Size = 8, Cost = 2 in
def LoadThreadOffset : Instruction<(outs GPR:$rd), (ins symbol:$s),
    ".option push\n\t.option norelax\n\tlui $rd, %tprel_hi($s)\n\taddi $rd, $rd, %tprel_lo($s)\n\t.option pop", [{ s }]>;
def : Pat<(tls_offset symbol:$s), (LoadThreadOffset $s)>;
