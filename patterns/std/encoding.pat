// The bytes of instructions. The encoder, the disassembler and the fixups all derive from one statement.

#ifndef PATSEL_ENCODING
#define PATSEL_ENCODING

include "target.pat"

// A file that encodes its instructions has one. `widths` are the sizes in bits that a word may have.
class InstructionWords<list<int> widths> {
  list<int> Widths = widths;
}

// For a Register, as a second class.
class RegisterNumber<int number> {
  int Number = number;
}

// For an Instruction, as a second class. Its Size, unless it is set, is that of the longest form.
//
//   form; form            the first that can hold the operands is taken, so the shortest come first
//   word, word            each is written from its highest bit, and stored little-endian
//   0110 0x0f             constant bits
//   rd imm[12|10:5]       an operand, or slices of it; or a field, template argument or defvar
//   {63 - n}[5:0]         an expression
//   number(imm)[7:0]      the bits of a Decoded operand itself, and not of its field
//   set(16, r0, r1)       16 bits, one set for each of some rising registers
//   @R_BRANCH             the word's Fixup for a symbol or block, perhaps with `+ 4` for its addend
//   where rd == rs && ... with `rd[4:3] == 0b01`, `imm != 0`, `signed(imm)`, `unsigned(imm)` or a Predicate
//
// A name that holds code or a string stands for that text. These are words too, for x86:
//
//   rex(w)                if it is needed, for W, a register's fourth bit or a byte register
//   vex(l, pp, map, w, v) in two bytes if it can be; `v` may be left out
//   modrm(reg, rm)        `reg` is a register or a digit, and `rm` a register or a memory operand
//   plus(0xb8, rd)        an opcode that holds a register
//
// In an address, a register with no number is an absent part, and the number 16 is the instruction pointer.
class Encoded<code encoding> {
  code Encoding = encoding;
  bit isAlias = false;  // it is a special case of another instruction, or a sequence that starts with one
}

// More forms for an instruction, which are tried before its own.
class ShortForm<Instruction of, code encoding> {
  Instruction Of = of;
  code Encoding = encoding;
  list<Predicate> Predicates = [];
  bit isAlias = false;
}

// For an Immediate, as a second class. An encoding holds not the number, but the least `field` of `width` bits for
// which `decoding` gives it. Where `decoding` has no value, as `1 / 0` has none, the field is reserved.
class Decoded<int width, code decoding> {
  int FieldWidth = width;
  code Decoding = decoding;
}

// Fills an operand's bits once an address is known. `value` is the address of the referent, plus the addend, less
// the origin. `number` makes the operand of it, which must then fit the form, or the fixup is out of range.
//
//   referent  "symbol", "callee" (or a stub), "got" (its entry), "tls", or "literal" (a word that holds the immediate)
//   origin    "absolute", "place", "page", "end" (of the instruction), or "previous" (the value of the fixup before)
class Fixup<int elf, string referent, string origin, code number = [{ value }]> {
  int Elf = elf;  // the type of its relocation; with 0, it reaches only the blocks of its function
  string Referent = referent;
  string Origin = origin;
  code Value = number;
  Relocation Of = ?;  // it is for a symbol under this; if unset, for a bare one
  code Addend = number;  // in a file that keeps addends in the fields: the operand that stands for the addend `value`
  int DataSize = 0;      // if it fills data among the instructions, the bytes of that
}

#endif
