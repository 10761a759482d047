// What a memory operand can add up, and `lea`, which does only that.

// A sum, or bits that do not overlap.
def offset_by : PatFrags<(ops $x, $c), [(add $x, $c), (disjoint (or $x, $c))]>;

def : AddressPat<(offset_by $b, simm32:$c), (Mem $b, NoReg, 0, $c)>;
def : AddressPat<(add $b, $i), (Mem $b, $i, 0, 0)>;
def : AddressPat<(add $b, (shl $i, Scale:$s)), (Mem $b, $i, $s, 0)>;
def : AddressPat<(add (add $b, $i), simm32:$c), (Mem $b, $i, 0, $c)>;
def : AddressPat<(add (add $b, (shl $i, Scale:$s)), simm32:$c), (Mem $b, $i, $s, $c)>;
def : AddressPat<(add (add $b, simm32:$c), $i), (Mem $b, $i, 0, $c)>;
def : AddressPat<(add (add $b, simm32:$c), (shl $i, Scale:$s)), (Mem $b, $i, $s, $c)>;

// Only the base can be a stack slot for nothing.
def : AddressPat<(add frame_slot:$b, $i), (Mem $b, $i, 0, 0)>;

def : AddressPat<(value symbol:$g), (Mem RIP, NoReg, 0, (relative $g))>;
let Predicates = [IsStatic] in {
  def : AddressPat<(add symbol:$g, $b), (Mem $b, NoReg, 0, (absolute $g))>;
  def : AddressPat<(add symbol:$g, (shl $i, Scale:$s)), (Mem NoReg, $i, $s, (absolute $g))>;
}

foreach s = WideSizes in
def LEA#s.Bits : Integer<s, (outs s.Part:$dst), (ins Mem:$addr), "lea" # s.Suffix # " $addr, $dst", [{ addr }],
                         [{ Prefixes, 0x8d, modrm(dst, addr) @R_PC32 @R_32S }]>;

def : Pat<(value symbol:$g), (LEA64 (Mem RIP, NoReg, 0, (relative $g)))>;
def : Pat<(value frame_slot:$slot), (LEA64 (Mem $slot, NoReg, 0, 0))>;
def : Pat<(offset_by frame_slot:$slot, simm32:$c), (LEA64 (Mem $slot, NoReg, 0, $c))> { let AddedComplexity = 4; }
let Predicates = [IsStatic], AddedComplexity = 1 in {
  def : Pat<(add symbol:$g, $b), (LEA64 (Mem $b, NoReg, 0, (absolute $g)))>;
  def : Pat<(add symbol:$g, (shl $i, Scale:$s)), (LEA64 (Mem NoReg, $i, $s, (absolute $g)))>;
}

// Nothing above the result's width reaches it, so `lea` takes narrow values in whole registers.
multiclass Sums<Instruction lea, list<TypeSpec> types> {
  let Types = types in {
    def : Pat<(offset_by $b, (shl $i, Scale:$s)), (lea (Mem $b, $i, $s, 0))>;
    let AddedComplexity = 3 in {
      def : Pat<(offset_by (shl $i, Scale:$s), simm32:$c), (lea (Mem NoReg, $i, $s, $c))>;
      def : Pat<(add (one_use (add $b, $i)), simm32:$c), (lea (Mem $b, $i, 0, $c))>;
      def : Pat<(add (one_use (add $b, (shl $i, Scale:$s))), simm32:$c), (lea (Mem $b, $i, $s, $c))>;
    }
    def : Pat<(add (one_use (add $b, simm32:$c)), $i), (lea (Mem $b, $i, 0, $c))>;
    def : Pat<(add (one_use (add $b, simm32:$c)), (shl $i, Scale:$s)), (lea (Mem $b, $i, $s, $c))>;
    let When = [{ c == 3 || c == 5 || c == 9 }], AddedComplexity = 4 in
    def : Pat<(mul $a, imm:$c), (lea (Mem $a, $a, [{ log2(c) }], 0))>;
  }
}
defm : Sums<LEA32, [i8, i16, i32]>;
defm : Sums<LEA64, [i64]>;
