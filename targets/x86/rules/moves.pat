// Copies, constants, loads, stores and casts of integers.

foreach s = WideSizes in {
  def MOV#s.Bits#rr : Integer<s, (outs s.Part:$dst), (ins s.Part:$b), "mov" # s.Suffix # " $b, $dst", [{ b }],
                              [{ Prefixes, 0x89, modrm(b, dst) }]>;
  def MOV#s.Bits#rm : FromSource<s, InMemory<s.Bits>, "mov" # s.Suffix, [{ y }], [{ Prefixes, 0x8b }]>,
                      MemoryFormOf<Named<"MOV", s, "rr">.I>;
}
foreach s = AllSizes in {
  def MOV#s.Bits#mr : Integer<s, (outs), (ins Mem:$addr, s.Part:$b), "mov" # s.Suffix # " $b, $addr", [{ store(addr, n, b) }],
                              [{ Prefixes, 1000100 w, modrm(b, addr) @R_PC32 @R_32S }]>;
  def MOV#s.Bits#mi : Integer<s, (outs), (ins Mem:$addr, s.Imm:$imm), "mov" # s.Suffix # " $$$imm, $addr",
                              [{ store(addr, n, signed(imm)) }], [{ Prefixes, 1100011 w, modrm(0, addr) @R_PC32 @R_32S, imm }]>;
  def : Pat<(store s.Type:$b, $p), (Named<"MOV", s, "mr">.I $p, $b)>;
  def : Pat<(store (s.Type s.Imm:$c), $p), (Named<"MOV", s, "mi">.I $p, $c)>;
}

def : Copy<GPR, GPR, (MOV64rr $source)>;
def : Spill<GPR, (MOV64mr $slot, $source)>;
def : Reload<GPR, (MOV64rm $slot)>;
def : Pat<(freeze GPR:$a), (value $a)>;
def : Pat<(i32 (load $p)), (MOV32rm $p)>;
def : Pat<(i64 (load $p)), (MOV64rm $p)>;

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

def MOV32ri : Integer<Long, (outs GR32:$dst), (ins simm32:$imm), "movl $$$imm, $dst", [{ imm }],
                      [{ Prefixes, plus(0xb8, dst), imm }]>;
def MOV64ri : Integer<Quad, (outs GR64:$dst), (ins simm32:$imm), "movq $$$imm, $dst", [{ signed(imm) }],
                      [{ Prefixes, 0xc7, modrm(0, dst), imm }]>;
def MOVABS : Integer<Quad, (outs GR64:$dst), (ins simm64:$imm), "movabsq $$$imm, $dst", [{ imm }],
                     [{ Prefixes, plus(0xb8, dst), imm }]>;

let Types = Long.Held in def : Pat<(value imm:$c), (MOV32ri [{ signed(c, 32) }])>;
let When = [{ c < 1 << 32 }] in def : Pat<(i64 imm:$c), (MOV32ri [{ signed(c, 32) }])>;
let When = [{ signed(c) < 0 && fits_signed(signed(c), 32) }] in def : Pat<(i64 imm:$c), (MOV64ri $c)>;
def : Pat<(i64 imm:$c), (MOVABS $c)>;

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

defm MOVZX8_32 : FromEither<Long, Byte, "movzbl", [{ y }], [{ Prefixes, 0x0f, 0xb6 }]>;
defm MOVZX16_32 : FromEither<Long, Word, "movzwl", [{ y }], [{ Prefixes, 0x0f, 0xb7 }]>;
foreach s = WideSizes in {
  defm MOVSX8_#s.Bits : FromEither<s, Byte, "movsb" # s.Suffix, [{ signed(y) }], [{ Prefixes, 0x0f, 0xbe }]>;
  defm MOVSX16_#s.Bits : FromEither<s, Word, "movsw" # s.Suffix, [{ signed(y) }], [{ Prefixes, 0x0f, 0xbf }]>;
}
defm MOVSX32_64 : FromEither<Quad, Long, "movslq", [{ signed(y) }], [{ Prefixes, 0x63 }]>;

multiclass Extension<Op extend, ValueType from, list<TypeSpec> to, string name> {
  let Types = to in {
    def : Pat<(extend from:$a), (!cast<Instruction>(name # "rr") $a)>;
    def : Pat<(extend (from (load $p))), (!cast<Instruction>(name # "rm") $p)>;
  }
}
defm : Extension<zext, i8, [i16, i32, i64], "MOVZX8_32">;
defm : Extension<zext, i16, [i32, i64], "MOVZX16_32">;
defm : Extension<zext, i32, [i64], "MOV32">;
defm : Extension<sext, i8, [i16, i32], "MOVSX8_32">;
defm : Extension<sext, i16, [i32], "MOVSX16_32">;
defm : Extension<sext, i8, [i64], "MOVSX8_64">;
defm : Extension<sext, i16, [i64], "MOVSX16_64">;
defm : Extension<sext, i32, [i64], "MOVSX32_64">;

// Loading a whole register does not wait for what it held.
def : Pat<(i8 (load $p)), (MOVZX8_32rm $p)>;
def : Pat<(i16 (load $p)), (MOVZX16_32rm $p)>;

let Types = [i1, i8, i16, i32, i64] in def : Pat<(trunc $a), (value $a)>;

// Unlike `and`, these leave their operand as it is.
let AddedComplexity = 4 in {
  def : Pat<(and $a, 0xff), (MOVZX8_32rr $a)> { let Types = [i16, i32, i64]; }
  def : Pat<(and $a, 0xffff), (MOVZX16_32rr $a)> { let Types = [i32, i64]; }
  def : Pat<(and i64:$a, 0xffffffff), (MOV32rr $a)>;
}
