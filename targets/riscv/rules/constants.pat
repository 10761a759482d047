// Numbers and addresses in registers. Of the rules that take a constant, the cheapest wins.

def LI : Instruction<(outs GPR:$rd), (ins simm12:$imm), "li $rd, $imm", [{ signed(imm) }]>;
def LUI : Instruction<(outs GPR:$rd), (ins uimm20:$imm), "lui $rd, $imm", [{ word(imm << 12) }]>;

def simm_xlen : SImm<64> { let Valid = [{ fits_signed(signed(imm), XLEN) }]; }

// The lower part is signed, so the upper part is rounded to make up for it.
def upper20 : Fn<(ops $v), [{ wrap(v + 0x800 >> 12, 20) }]>;
def lower12 : Fn<(ops $v), [{ signed(v, 12) }]>;
def is_word : Fn<(ops $v), [{ fits_signed(v, 32) }]>;
defvar Upper = (LUI [{ upper20(signed(c)) }]);

def : Pat<(i1 imm:$c), (LI [{ c }])>;
let Types = [XLenVT, i1, i8, i16, i32] in def : Pat<(value 0), (value X0)>;
let Types = [XLenVT, i16, i32] in {
  def : Pat<(value simm12:$c), (LI $c)>;
  def : Pat<(value imm:$c), Upper> { let When = [{ is_word(signed(c)) && lower12(c) == 0 }]; }
}
def : Pat<(i8 imm:$c), (LI $c)>;
let Types = [i16, i32], Predicates = [RV32] in def : Pat<(value imm:$c), (ADDI Upper, [{ lower12(c) }])>;
let Types = [i16, i32] in def : Pat<(value imm:$c), (ADDIW Upper, [{ lower12(c) }])>;
let When = [{ is_word(signed(c)) }] in def : Pat<(i64 imm:$c), (ADDIW Upper, [{ lower12(c) }])>;

// A 64-bit constant is a smaller one shifted, or else is loaded from a section in which the linker merges equal ones.
let When = [{ c != 0 && fits_signed(signed(c) >> trailing_zeros(c), 12) }] in
def : Pat<(i64 imm:$c), (SLLI (LI [{ signed(c) >> trailing_zeros(c) }]), [{ trailing_zeros(c) }])>;
let When = [{ c != 0 && is_power_of_two(c + 1) }] in
def : Pat<(i64 imm:$c), (SRLI (LI -1), [{ leading_zeros(c) }])>;

let Predicates = [RV64], Size = 8, Cost = 3 in
def LoadLiteral : Instruction<(outs GPR:$rd), (ins simm_xlen:$imm),
    ".pushsection .rodata.cst8,\"aM\",@progbits,8\n\t.p2align 3\n2:\n\t.quad $imm\n\t.popsection\n\tld $rd, 2b", [{ imm }]>;
def : Pat<(i64 imm:$c), (LoadLiteral $c)>;

// The small code model assumes that every symbol is within 2 GiB of address 0.
let Assumes = [{ XLEN == 32 || is_word(signed(symbol) + 0x800) }] in
def hi20 : Relocation<"%hi($symbol)", [{ upper20(symbol) }]>;
def lo12 : Relocation<"%lo($symbol)", [{ lower12(symbol) }]>;
let Predicates = [IsStatic] in def : Pat<(value symbol:$s), (ADDI (LUI (hi20 $s)), (lo12 $s))>;

// The assembler's `auipc` and `addi`.
let Size = 8, Cost = 2 in def LLA : Instruction<(outs GPR:$rd), (ins symbol:$s), "lla $rd, $s", [{ s }]>;
let Predicates = [IsRelative] in def : Pat<(value symbol:$s), (LLA $s)>;

def : Pat<(value frame_slot:$slot), (ADDI $slot, 0)>;
