// The fields that wait for an address, under the names of their ELF relocations.

def R_RISCV_BRANCH : Fixup<16, "symbol", "place">;
def R_RISCV_JAL : Fixup<17, "symbol", "place">;
// A compressed branch is lengthened if it leaves its function.
def NearBlock : Fixup<0, "symbol", "place">;

// The lower part is signed, so the upper part is rounded to make up for it.
def upper20 : Fn<(ops $v), [{ wrap(v + 0x800 >> 12, 20) }]>;
def lower12 : Fn<(ops $v), [{ signed(v, 12) }]>;
def is_word : Fn<(ops $v), [{ fits_signed(v, 32) }]>;

// The small code model assumes that every symbol is within 2 GiB of address 0.
let Assumes = [{ XLEN == 32 || is_word(signed(symbol) + 0x800) }] in
def hi20 : Relocation<"%hi($symbol)", [{ upper20(symbol) }]>;
def lo12 : Relocation<"%lo($symbol)", [{ lower12(symbol) }]>;
let Of = hi20 in def R_RISCV_HI20 : Fixup<26, "symbol", "absolute", [{ value + 0x800 >> 12 }]>;
let Of = lo12 in {
  def R_RISCV_LO12_I : Fixup<27, "symbol", "absolute", [{ lower12(value) }]>;
  def R_RISCV_LO12_S : Fixup<28, "symbol", "absolute", [{ lower12(value) }]>;
}

// For a pair of instructions, of which the first has the bits 31 to 12 and the second the rest.
class PairFixup<int elf, string referent, string origin = "place">
    : Fixup<elf, referent, origin, [{ value + 0x800 & !0xfff | value & 0xfff }]>;
def R_RISCV_CALL_PLT : PairFixup<19, "callee">;
def R_RISCV_GOT_HI20 : PairFixup<20, "got">;
def R_RISCV_TLS_GOT_HI20 : PairFixup<21, "tls">;
def R_RISCV_TLS_GD_HI20 : PairFixup<22, "tls">;
def R_RISCV_PCREL_HI20 : PairFixup<23, "symbol">;
def LiteralHigh : PairFixup<23, "literal">;
def R_RISCV_PCREL_LO12_I : PairFixup<24, "symbol", "previous">;
def LiteralLow : PairFixup<24, "literal", "previous">;
def R_RISCV_TPREL_HI20 : PairFixup<29, "tls", "absolute">;
def R_RISCV_TPREL_LO12_I : PairFixup<30, "tls", "absolute">;
