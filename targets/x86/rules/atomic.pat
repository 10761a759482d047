// The fence, and the locked instructions that give what they found. Other updates loop on `cmpxchg`.

let hasSideEffects = true in def MFENCE : Plain<"mfence", [{ 0x0f, 0xae, 0xf0 }]>;
def : Pat<(fence), (MFENCE)>;

class Locked<OperandSize s, dag outputs, dag inputs, string mnemonic, code update, code opcode>
    : Integer<s, outputs, !con((ins Mem:$addr), inputs, (ins s.Part:$b)), mnemonic # s.Suffix # " $b, $addr",
              [{ Update; found }], opcode # ", modrm(b, addr) @R_PC32 @R_32S"> {
  code found = [{ load(addr, n) }];
  code Update = update;
  code LockedPrefixes = !if(!eq(s, Word), "0x66, 0xf0, rex(0)", "0xf0, rex(is_quad)");
  let hasSideEffects = true;
}

// A `cmpxchg` that succeeds does not write eax, and so leaves the upper half as it was.
def UnclearedGR32 : SubRegister<GPR, 32, GR32.Names>;

foreach s = AllSizes in {
  defvar Accumulator = FixedRegister<!if(!eq(s, Long), UnclearedGR32, s.Part), RAX>;
  let Constraints = "$old = $b" in {
    def XCHG#s.Bits#mr : Locked<s, (outs s.Part:$old), (ins), "xchg", [{ store(addr, n, b) }], [{ Prefixes, 1000011 w }]>;
    let Clobbers = AllFlags in
    def XADD#s.Bits#mr : Locked<s, (outs s.Part:$old), (ins), "lock xadd", [{ store(addr, n, found + b) }],
                                [{ LockedPrefixes, 0x0f, 1100000 w }]>;
  }
  let Clobbers = AllFlags in
  def CMPXCHG#s.Bits#mr : Locked<s, (outs Accumulator:$old), (ins Accumulator:$expected), "lock cmpxchg",
                                 [{ if found == expected { store(addr, n, b) } }], [{ LockedPrefixes, 0x0f, 1011000 w }]>;

  def : Pat<(s.Type (atomic_swap $p, $b)), (Named<"XCHG", s, "mr">.I $p, $b)>;
  def : Pat<(s.Type (atomic_add $p, $b)), (Named<"XADD", s, "mr">.I $p, $b)>;
  def : Pat<(s.Type (atomic_sub $p, $b)), (Named<"XADD", s, "mr">.I $p, (NEG64r $b))>;
  def : Pat<(s.Type (compare_swap $p, $a, $b)), (Named<"CMPXCHG", s, "mr">.I $p, $a, $b)>;
}
