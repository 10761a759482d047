// Instructions that do the work of two.

//===----------------------------------------------------------------------===//
// Accesses that step their base
//===----------------------------------------------------------------------===//

def simm9 : SImm<9>;

// `access` says what is done at `address`, and `Moved` is the base's new value.
multiclass Stepping<Instruction plain, string mnemonic, bits<10> kind, dag outputs, dag inputs, code access, dag data> {
  defvar Results = !con(outputs, (outs GPR64sp:$moved));
  defvar Operands = !con(inputs, (ins GPR64sp:$rn, simm9:$imm));
  defvar Meaning = !if(!empty(outputs), access # "; rn + signed(imm)", "(" # access # ", rn + signed(imm))");
  let Constraints = "$moved = $rn" in {
    def post : Inst<Results, Operands, mnemonic # " $rt, [$rn], #$imm", Meaning, [{ kind 0 imm 01 rn rt }]> {
      code address = [{ rn }];
    }
    def pre : Inst<Results, Operands, mnemonic # " $rt, [$rn, #$imm]!", Meaning, [{ kind 0 imm 11 rn rt }]> {
      code address = [{ rn + signed(imm) }];
    }
  }
  foreach sign = [1, -1] in {
    defvar Step = !if(!eq(sign, 1), (ADDXri $p, $c), (SUBXri $p, $c));
    defvar Access = !setdagop(!con(data, (ops $p, $offset)), plain);
    defvar Stepped = !con(data, (ops $p, [{ sign * c }]));
    let When = [{ c < 256 && offset == 0 }] in
    def : Fuse<Access, Step, !setdagop(Stepped, !cast<Instruction>(NAME # "post"))>;
    let When = [{ c < 256 && signed(offset) == sign * c }] in
    def : Fuse<Access, Step, !setdagop(Stepped, !cast<Instruction>(NAME # "pre"))>;
  }
}
multiclass SteppingLoad<string mnemonic, bits<10> kind, SubRegister to, code access> {
  defm "" : Stepping<!cast<Instruction>(NAME # "i"), mnemonic, kind, (outs to:$rt), (ins), access, (ops)>;
}
multiclass SteppingStore<string mnemonic, bits<10> kind, SubRegister from, int size> {
  defm "" : Stepping<!cast<Instruction>(NAME # "i"), mnemonic, kind, (outs), (ins from:$rt),
                     "store(address, " # size # ", rt)", (ops $a)>;
}

defm LDRB : SteppingLoad<"ldrb", 0b0011100001, GPR32, [{ load(address, 8) }]>;
defm LDRH : SteppingLoad<"ldrh", 0b0111100001, GPR32, [{ load(address, 16) }]>;
defm LDRW : SteppingLoad<"ldr", 0b1011100001, GPR32, [{ load(address, 32) }]>;
defm LDRX : SteppingLoad<"ldr", 0b1111100001, GPR64, [{ load(address, 64) }]>;
defm LDRSB : SteppingLoad<"ldrsb", 0b0011100010, GPR64, [{ signed(load(address, 8)) }]>;
defm LDRSH : SteppingLoad<"ldrsh", 0b0111100010, GPR64, [{ signed(load(address, 16)) }]>;
defm LDRSW : SteppingLoad<"ldrsw", 0b1011100010, GPR64, [{ signed(load(address, 32)) }]>;
defm LDRS : SteppingLoad<"ldr", 0b1011110001, FPR32, [{ load(address, 32) }]>;
defm LDRD : SteppingLoad<"ldr", 0b1111110001, FPR64, [{ load(address, 64) }]>;
defm LDRQ : SteppingLoad<"ldr", 0b0011110011, FPR128, [{ load(address, 128) }]>;
defm STRB : SteppingStore<"strb", 0b0011100000, GPR32, 8>;
defm STRH : SteppingStore<"strh", 0b0111100000, GPR32, 16>;
defm STRW : SteppingStore<"str", 0b1011100000, GPR32, 32>;
defm STRX : SteppingStore<"str", 0b1111100000, GPR64, 64>;
defm STRS : SteppingStore<"str", 0b1011110000, FPR32, 32>;
defm STRD : SteppingStore<"str", 0b1111110000, FPR64, 64>;
defm STRQ : SteppingStore<"str", 0b0011110010, FPR128, 128>;

//===----------------------------------------------------------------------===//
// Accesses to neighbours
//===----------------------------------------------------------------------===//

multiclass Neighbours<int bytes> {
  defvar Load = !cast<Instruction>("LDR" # NAME # "i");
  defvar Store = !cast<Instruction>("STR" # NAME # "i");
  defvar StorePair = (!cast<Instruction>("STP" # NAME) $a, $b, $p, $low);
  let When = [{ signed(high) == signed(low) + bytes && low % bytes == 0 && fits_signed(signed(low) / bytes, 7) }] in {
    def : Fuse<(Load $p, $low), (Load $p, $high), (!cast<Instruction>("LDP" # NAME) $p, $low)>;
    def : Fuse<(Store $a, $p, $low), (Store $b, $p, $high), StorePair>;
    def : Fuse<(Store $b, $p, $high), (Store $a, $p, $low), StorePair>;
  }
}
defm W : Neighbours<4>;
defm X : Neighbours<8>;
defm S : Neighbours<4>;
defm D : Neighbours<8>;
defm Q : Neighbours<16>;

//===----------------------------------------------------------------------===//
// A difference, and the compare of its operands
//===----------------------------------------------------------------------===//

foreach size = [W, X] in {
  def SUBS#size#ri : Inst<(outs size.Reg:$rd, NZCV:$flags), (ins size.RegOrSP:$rn, addend:$imm), "subs $rd, $rn, #$imm",
                          [{ (rn - imm, flags_of_difference(rn, imm)) }], [{
    sf 11100010 0 imm[11:0] rn rd;
    sf 11100010 1 imm[23:12] rn rd
  }]> {
    bit sf = size.sf;
  }
  def : Fuse<(At<"SUB", size, "ri">.I $a, $c), (At<"CMP", size, "ri">.I $a, $c), (At<"SUBS", size, "ri">.I $a, $c)>;
}
def SUBSWrr : Inst<(outs GPR32:$rd, NZCV:$flags), (ins GPR32:$rn, GPR32:$rm), "subs $rd, $rn, $rm",
                   [{ (rn - rm, flags_of_difference(rn, rm)) }], [{ 0 1 101011 000 rm 000000 rn rd }]>;
def : Fuse<(SUBWrr $a, $b), (CMPWrr $a, $b), (SUBSWrr $a, $b)>;
def : Fuse<(SUBXrr $a, $b), (CMPXrr $a, $b), (SUBS $a, $b)>;

def : Pat<(abs (one_use (sub i32:$a, $b))), (CSNEG (SUBSWrr:$difference $a, $b), $difference, PL, $difference)>;
def : Pat<(abs (one_use (sub i64:$a, $b))), (CSNEG (SUBS:$difference $a, $b), $difference, PL, $difference)>;
