// Loads and stores.

// An offset is 12 unsigned bits that count in the size of the access, or else 9 signed bits. The assembler chooses.
class OffsetOf<int log> : SImm<17> {
  let Valid = [{ fits_signed(signed(imm), 9) || imm < 4096 << log && imm % (1 << log) == 0 && signed(imm) >= 0 }];
}
class Named<list<string> names> : UImm<1> { let Names = names; }
def word_extension : Named<["uxtw", "sxtw"]>;

def WordIndex : ComplexPattern<[
  Form<(zext i32:$index), (ops $index, 0)>,
  Form<(sext i32:$index), (ops $index, 1)>,
  Form<(and $index, 0xffffffff), (ops $index, 0)>,
]>;

// What all accesses of one size share. An index may be scaled by that size.
class AccessSize<int log> {
  int Log = log;
  int Bits = !shl(8, log);
  Immediate Offset = OffsetOf<log>;
  Immediate Shift = Named<["", ", lsl #" # log]>;
  Immediate Scale = Named<["", " #" # log]>;

  ComplexPattern WithOffset = ComplexPattern<[
    Form<(add $base, Offset:$offset), (ops $base, $offset)>,
    Form<(disjoint (or $base, Offset:$offset)), (ops $base, $offset)>,
    Form<(value symbol:$s), (ops (ADRP $s), (lo12 $s)), "alignment(s) >= " # !shl(1, log)>,
    Form<(value $base), (ops $base, 0)>,
  ]>;
  ComplexPattern WithIndex = ComplexPattern<!listconcat(
      [Form<(add $base, $index), (ops $base, $index, 0)>],
      !if(log, [Form<(add $base, (shl $index, log)), (ops $base, $index, 1)>], []<Form>))>;
  ComplexPattern WithWordIndex = ComplexPattern<!listconcat(
      [Form<(add $base, (WordIndex $index, $how)), (ops $base, $index, $how, 0)>],
      !if(log, [Form<(add $base, (shl (WordIndex $index, $how), log)), (ops $base, $index, $how, 1)>], []<Form>))>;
}
foreach log = 0...4 in def Bytes#!shl(1, log) : AccessSize<log>;

// The three forms of a load or a store. `kind` is the 10 bits that start its encoding, with the form's bit 24 clear.
multiclass Access<AccessSize size, string mnemonic, bits<10> kind, dag outputs, dag inputs, code semantics> {
  defvar Log = size.Log;
  def i : Inst<outputs, !con(inputs, (ins GPR64sp:$rn, size.Offset:$imm)), mnemonic # " $rt, [$rn, #$imm]", semantics,
               [{ kind[9:3] 1 kind[1:0] Scaled rn rt Fixups where unsigned(imm); kind 0 imm[8:0] 00 rn rt }]> {
    string Scaled = "imm[" # !add(11, Log) # ":" # Log # "]";
    string Fixups = "@R_LDST" # size.Bits # "_ABS_LO12_NC";
    code address = [{ rn + signed(imm) }];
    let BaseOffset = (ops $rn, $imm);
  }
  def r : Inst<outputs, !con(inputs, (ins GPR64sp:$rn, GPR64:$rm, size.Shift:$scaled)),
               mnemonic # " $rt, [$rn, $rm$scaled]", semantics, [{ kind 1 rm 011 scaled 10 rn rt }]> {
    code address = [{ rn + (rm << scaled * Log) }];
  }
  def w : Inst<outputs, !con(inputs, (ins GPR64sp:$rn, GPR32:$rm, word_extension:$how, size.Scale:$scaled)),
               mnemonic # " $rt, [$rn, $rm, $how$scaled]", semantics, [{ kind 1 rm how 10 scaled 10 rn rt }]> {
    code address = [{ rn + ((if how == 1 { signed(rm) } else { rm }) << scaled * Log) }];
  }
}

// `reads` is what it does with an address.
multiclass Load<AccessSize size, string mnemonic, bits<10> kind, SubRegister to, PatFrags reads,
                list<ValueType> types, bit is_signed = false> {
  defm "" : Access<size, mnemonic, kind, (outs to:$rt), (ins),
                   !if(is_signed, "signed(load(address, ", "(load(address, ") # size.Bits # "))">;
  let Types = types in {
    def : Pat<(reads (size.WithOffset $base, $offset)), (!cast<Instruction>(NAME # "i") $base, $offset)>;
    def : Pat<(reads (size.WithIndex $base, $index, $scaled)), (!cast<Instruction>(NAME # "r") $base, $index, $scaled)>;
    def : Pat<(reads (size.WithWordIndex $base, $index, $how, $scaled)),
              (!cast<Instruction>(NAME # "w") $base, $index, $how, $scaled)>;
  }
}
multiclass Store<AccessSize size, string mnemonic, bits<10> kind, SubRegister from, list<ValueType> types> {
  defm "" : Access<size, mnemonic, kind, (outs), (ins from:$rt), "store(address, " # size.Bits # ", rt)">;
  let Types = types in {
    def : Pat<(store $a, (size.WithOffset $base, $offset)), (!cast<Instruction>(NAME # "i") $a, $base, $offset)>;
    def : Pat<(store $a, (size.WithIndex $base, $index, $scaled)), (!cast<Instruction>(NAME # "r") $a, $base, $index, $scaled)>;
    def : Pat<(store $a, (size.WithWordIndex $base, $index, $how, $scaled)),
              (!cast<Instruction>(NAME # "w") $a, $base, $index, $how, $scaled)>;
  }
}

class ReadsUnsigned<ValueType ty> : PatFrags<(ops $p), [(ty (load $p)), (zext (ty (load $p)))]>;
class ReadsSigned<ValueType ty> : PatFrag<(ops $p), (sext (ty (load $p)))>;
def Reads : PatFrag<(ops $p), (load $p)>;

defm LDRB : Load<Bytes1, "ldrb", 0b0011100001, GPR32, ReadsUnsigned<i8>, [i8, i16, i32, i64]>;
defm LDRH : Load<Bytes2, "ldrh", 0b0111100001, GPR32, ReadsUnsigned<i16>, [i16, i32, i64]>;
defm LDRW : Load<Bytes4, "ldr", 0b1011100001, GPR32, ReadsUnsigned<i32>, [i32, i64]>;
defm LDRX : Load<Bytes8, "ldr", 0b1111100001, GPR64, Reads, [i64]>;
defm LDRSB : Load<Bytes1, "ldrsb", 0b0011100010, GPR64, ReadsSigned<i8>, [i16, i32, i64], true>;
defm LDRSH : Load<Bytes2, "ldrsh", 0b0111100010, GPR64, ReadsSigned<i16>, [i32, i64], true>;
defm LDRSW : Load<Bytes4, "ldrsw", 0b1011100010, GPR64, ReadsSigned<i32>, [i64], true>;
defm STRB : Store<Bytes1, "strb", 0b0011100000, GPR32, [i8]>;
defm STRH : Store<Bytes2, "strh", 0b0111100000, GPR32, [i16]>;
defm STRW : Store<Bytes4, "str", 0b1011100000, GPR32, [i32]>;
defm STRX : Store<Bytes8, "str", 0b1111100000, GPR64, [i64]>;

defvar DoubleWords = !listconcat([f64], ShortVectors);
defvar QuadWords = !listconcat([f128], LongVectors);
defm LDRFH : Load<Bytes2, "ldr", 0b0111110001, FPR16, Reads, [f16]>;
defm LDRS : Load<Bytes4, "ldr", 0b1011110001, FPR32, Reads, [f32]>;
defm LDRD : Load<Bytes8, "ldr", 0b1111110001, FPR64, Reads, DoubleWords>;
defm LDRQ : Load<Bytes16, "ldr", 0b0011110011, FPR128, Reads, QuadWords>;
defm STRFH : Store<Bytes2, "str", 0b0111110000, FPR16, [f16]>;
defm STRS : Store<Bytes4, "str", 0b1011110000, FPR32, [f32]>;
defm STRD : Store<Bytes8, "str", 0b1111110000, FPR64, DoubleWords>;
defm STRQ : Store<Bytes16, "str", 0b0011110010, FPR128, QuadWords>;

multiclass Spills<RegisterClass of, Instruction write, Instruction read> {
  def : Spill<of, (write $source, $slot, 0)>;
  def : Reload<of, (read $slot, 0)>;
}
defm : Spills<GPR, STRXi, LDRXi>;
defm : Spills<FPR, STRDi, LDRDi>;
defm : Spills<VR, STRQi, LDRQi>;

//===----------------------------------------------------------------------===//
// Pairs
//===----------------------------------------------------------------------===//

// Seven bits that count in the size of one register.
class PairOffset<int log> : SImm<!add(7, log)> { let Valid = [{ imm % (1 << log) == 0 }]; }
defvar pair_offset = PairOffset<3>;

multiclass Pairs<SubRegister of, bits<6> Kind, int log> {
  defvar Bits = !shl(8, log);
  defvar Offset = PairOffset<log>;
  defvar Operands = "imm[" # !add(6, log) # ":" # log # "] rt2 rn rt";
  let BaseOffset = (ops $rn, $imm) in {
    def LDP#NAME : Inst<(outs of:$rt, of:$rt2), (ins GPR64sp:$rn, Offset:$imm), "ldp $rt, $rt2, [$rn, #$imm]",
                        [{ (load(address, Bits), load(address + Bits / 8, Bits)) }], "kind 010 1 " # Operands> {
      code address = [{ rn + signed(imm) }];
      bits<6> kind = Kind;
    }
    def STP#NAME : Inst<(outs), (ins of:$rt, of:$rt2, GPR64sp:$rn, Offset:$imm), "stp $rt, $rt2, [$rn, #$imm]",
                        [{ store(address, Bits, rt); store(address + Bits / 8, Bits, rt2) }], "kind 010 0 " # Operands> {
      code address = [{ rn + signed(imm) }];
      bits<6> kind = Kind;
    }
  }
}
defm W : Pairs<GPR32, 0b001010, 2>;
defm X : Pairs<GPR64, 0b101010, 3>;
defm S : Pairs<FPR32, 0b001011, 2>;
defm D : Pairs<FPR64, 0b011011, 3>;
defm Q : Pairs<FPR128, 0b101011, 4>;

// These also move the base, and are for the stack pointer.
multiclass StackPairs<SubRegister of, bits<6> kind> {
  defvar Write = [{ store(address, 64, rt); store(address + 8, 64, rt2) }];
  defvar Operands = [{ imm[9:3] rt2 rn rt }];
  let Constraints = "$moved = $rn" in {
    def LDP#NAME#post : Inst<(outs GPR64sp:$moved, of:$rt, of:$rt2), (ins GPR64sp:$rn, pair_offset:$imm),
                             "ldp $rt, $rt2, [$rn], #$imm", [{ (rn + signed(imm), load(rn, 64), load(rn + 8, 64)) }],
                             [{ kind 001 1 Operands }]>;
    def STP#NAME#pre : Inst<(outs GPR64sp:$moved), (ins of:$rt, of:$rt2, GPR64sp:$rn, pair_offset:$imm),
                            "stp $rt, $rt2, [$rn, #$imm]!", [{ Write; address }], [{ kind 011 0 Operands }]> {
      code address = [{ rn + signed(imm) }];
    }
  }
}
defm X : StackPairs<GPR64, 0b101010>;
defm D : StackPairs<FPR64, 0b011011>;

def PairAddress : ComplexPattern<[
  Form<(add $base, pair_offset:$offset), (ops $base, $offset)>,
  Form<(value $base), (ops $base, 0)>,
]>;
def : Pat<(i128 (load (PairAddress $base, $offset))), (pair (LDPX:$both $base, $offset), (output 1, $both))>;
def : Pat<(store (i128 SplitA), (PairAddress $base, $offset)), (STPX $a0, $a1, $base, $offset)>;
