// Numbers and addresses in registers.

// A move takes one of the four half words of a number.
def half_word : UImm<16>;
def half_word_place : UImm<2> { let Names = ["", ", lsl #16", ", lsl #32", ", lsl #48"]; }

class MoveWide<string mnemonic, bits<2> opc, code semantics, dag first = (ins)>
    : Inst<(outs GPR64:$rd), !con(first, (ins half_word:$imm, half_word_place:$hw)), mnemonic # " $rd, #$imm$hw", semantics,
           [{ 1 opc 100101 hw imm rd }]>;
def MOVN : MoveWide<"movn", 0b00, [{ !(imm << 16 * hw) }]>;
def MOVZ : MoveWide<"movz", 0b10, [{ imm << 16 * hw }]>;
let Constraints = "$rd = $rest" in
def MOVK : MoveWide<"movk", 0b11, [{ rest & !(0xffff << 16 * hw) | imm << 16 * hw }], (ins GPR64:$rest)>;

// As `orr` with zero, but with no operand, so that the allocator can repeat it in place of a reload.
foreach size = [W, X] in
def MOV#size#i : Sized<size, (ins size.Mask:$imm), "orr $rd, " # !if(size.sf, "xzr", "wzr") # ", #$imm", [{ imm }],
                       [{ sf 01 100100 Padding imm 11111 rd }], size.RegOrSP> {
  string Padding = !if(size.sf, "", "0");
  let isAlias = true;
}

def top_place : Fn<(ops $v), [{ int(v >= 1 << 16) + int(v >= 1 << 32) + int(v >= 1 << 48) }]>;
def top_half_word : Fn<(ops $v), [{ wrap(v >> 16 * top_place(v), 16) }]>;
def is_one_half_word : Fn<(ops $v), [{ top_half_word(v) << 16 * top_place(v) == v }]>;
def inverse : Fn<(ops $c), [{ wrap(!c, width(c)) }]>;

let Types = [i1, i8, i16, i32, i64] in def : Pat<(value 0), (value XZR)>;
let Types = [i1, i8, i16] in def : Pat<(value imm:$c), (MOVZ [{ c }], 0)>;
foreach Int = [i32, i64] in {
  let When = [{ is_one_half_word(c) }] in def : Pat<(Int imm:$c), (MOVZ [{ top_half_word(c) }], [{ top_place(c) }])>;
  let When = [{ is_one_half_word(inverse(c)) }] in
  def : Pat<(Int imm:$c), (MOVN [{ top_half_word(inverse(c)) }], [{ top_place(inverse(c)) }])>;
}
def : Pat<(i32 bit_mask32:$c), (MOVWi $c)>;
def : Pat<(i64 bit_mask64:$c), (MOVXi $c)>;
def : Pat<(i64 bit_mask32:$c), (MOVWi $c)>;

// Any other number is a simpler one with a half word replaced. That one has more of whichever is commoner, half words
// that are clear or half words that are set.
def set_half_words : Fn<(ops $c), [{
  int(bits(c, 15, 0) == 0xffff) + int(bits(c, 31, 16) == 0xffff) + int(bits(c, 47, 32) == 0xffff) + int(c >> 48 == 0xffff)
}]>;
def unusual_bits : Fn<(ops $c), [{ if set_half_words(c) > set_half_words(inverse(c)) { inverse(c) } else { c } }]>;
foreach Int = [i32, i64] in {
  defvar Place = [{ top_place(unusual_bits(c)) }];
  def : Pat<(Int imm:$c), (MOVK (Int [{ c ^ top_half_word(unusual_bits(c)) << 16 * Place }]), [{ wrap(c >> 16 * Place, 16) }], Place)>;
}

def ADRP : Inst<(outs GPR64:$rd), (ins symbol:$s), "adrp $rd, $s", [{ page_of(s) }],
                [{ 1 s[13:12] 10000 s[32:14] rd @R_ADR_PREL_PG_HI21 }]>;
def : Pat<(value symbol:$s), (ADDXri (ADRP $s), (lo12 $s))>;
