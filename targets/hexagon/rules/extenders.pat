// Constant extenders: a word before an instruction, which holds all but the low six bits of its immediate.

// The relocations of an address come in two: one for the extender, and one for the rest, named after its field.
class UpperBits<int elf, string referent> : Fixup<elf, referent, "absolute", [{ value & 0xffffffc0 }]>;
class LowerBits<int elf, string referent> : Fixup<elf, referent, "absolute", [{ value & 63 }]>;
def R_HEX_32_6_X : UpperBits<17, "symbol">;
def R_HEX_16_X : LowerBits<23, "symbol">;
def R_HEX_6_X : LowerBits<30, "symbol">;
let Of = abs32 in {
  def abs32_32_6_X : UpperBits<17, "symbol">;
  def abs32_16_X : LowerBits<23, "symbol">;
  def abs32_8_X : LowerBits<28, "symbol">;
  def abs32_6_X : LowerBits<30, "symbol">;
}

class Extender<string operand = "imm"> {
  string Word = "0000 " # operand # "[31:20] 01 " # operand # "[19:6]";
}

// A word whose field `i` holds the bits of `operand` from `shift` on, or only the lowest `size` of those.
class WithField<code word, string operand, int shift, int size = 16> {
  defvar slices = [[15, 14], [15, 9], [13, 9], [11, 8], [10, 9], [9, 9], [8, 8], [8, 0], [7, 7], [7, 0], [6, 0], [5, 4],
                   [3, 3], [2, 0]];
  string Word = !foldl(word, slices, text, s, !subst(
      "i[" # s[0] # !if(!eq(s[0], s[1]), "", ":" # s[1]) # "]",
      !if(!ge(s[1], size), !substr("0000000", 0, !add(!sub(s[0], s[1]), 1)),
          !if(!ge(s[0], size), !substr("000", 0, !add(!sub(s[0], size), 1)) # " " # operand # "[" # !sub(size, 1),
              operand # "[" # !add(s[0], shift)) # ":" # !add(s[1], shift) # "]"),
      text));
}

// The short form of a word with an Extendable operand, and that with an extender. `upper` and `lower` are fixups.
class ShortOrLong<code word, string operand = "imm", int shift = 0, string upper = "", string lower = ""> {
  string Forms = WithField<word, operand, shift>.Word # "; " #
                 Extender<operand>.Word # " " # upper # ", " # WithField<word, operand, 0, 6>.Word # " " # lower;
}
class Extended<code word, string operand = "imm", string upper = "", string lower = "">
    : Encoded<ShortOrLong<word, operand, 0, upper, lower>.Forms>;
