// Fences, and atomic operations with and without the Large System Extensions.

let hasSideEffects = true in def DMB : Inst<(outs), (ins), "dmb ish", [{ () }], [{ 0xd5033bbf }]>;
def : Pat<(fence), (DMB)>;

// `new` is what it stores, where `old` is what it found.
class MemoryOperation<ValueType Int, SubRegister of, string mnemonic, bits<4> opcode, code new>
    : Inst<(outs of:$rt), (ins GPR64sp:$rn, of:$rs), mnemonic # " $rs, $rt, [$rn]", [{ store(rn, Bits, new); old }],
           [{ size 111000 11 1 rs opcode 00 rn rt }]> {
  int Bits = Int.Width;
  bits<2> size = !logtwo(!div(Bits, 8));
  code old = [{ load(rn, Bits) }];
  let hasSideEffects = true;
  let Predicates = [HasLSE];
}

multiclass Atomics<ValueType Int, DataSize data, string suffix> {
  defvar of = data.Reg;
  defvar Bits = Int.Width;
  defvar size = !logtwo(!div(Bits, 8));

  def SWP#NAME : MemoryOperation<Int, of, "swpal" # suffix, 0b1000, [{ rs }]>;
  def LDADD#NAME : MemoryOperation<Int, of, "ldaddal" # suffix, 0b0000, [{ old + rs }]>;
  def LDCLR#NAME : MemoryOperation<Int, of, "ldclral" # suffix, 0b0001, [{ old & !rs }]>;
  def LDEOR#NAME : MemoryOperation<Int, of, "ldeoral" # suffix, 0b0010, [{ old ^ rs }]>;
  def LDSET#NAME : MemoryOperation<Int, of, "ldsetal" # suffix, 0b0011, [{ old | rs }]>;
  def : Pat<(Int (atomic_swap $p, $a)), (!cast<Instruction>("SWP" # NAME) $p, $a)>;
  def : Pat<(Int (atomic_add $p, $a)), (!cast<Instruction>("LDADD" # NAME) $p, $a)>;
  def : Pat<(Int (atomic_sub $p, $a)), (!cast<Instruction>("LDADD" # NAME) $p, (SUBXrr XZR, $a))>;
  def : Pat<(Int (atomic_and $p, $a)), (!cast<Instruction>("LDCLR" # NAME) $p, (MVNX $a))>;
  def : Pat<(Int (atomic_xor $p, $a)), (!cast<Instruction>("LDEOR" # NAME) $p, $a)>;
  def : Pat<(Int (atomic_or $p, $a)), (!cast<Instruction>("LDSET" # NAME) $p, $a)>;

  let hasSideEffects = true, Predicates = [HasLSE], Constraints = "$old = $rs" in
  def CAS#NAME : Inst<(outs of:$old), (ins GPR64sp:$rn, of:$rs, of:$rt), "casal" # suffix # " $rs, $rt, [$rn]", [{
    let found = load(rn, Bits);
    if found == wrap(rs, Bits) { store(rn, Bits, rt) };
    found
  }], [{ size[1:0] 0010001 1 1 rs 1 11111 rn rt }]>;
  def : Pat<(Int (compare_swap $p, $a, $b)), (!cast<Instruction>("CAS" # NAME) $p, $a, $b)>;

  // One instruction to the engine, since a spill between the two exclusive accesses could make the store fail for
  // ever. The store's status goes to w16, which is never allocated.
  let hasSideEffects = true, Constraints = "@earlyclobber $old", Clobbers = [NZCV], Defs = [X16], Cost = 5 in
  def CASLoop#NAME : Inst<(outs of:$old), (ins GPR64sp:$rn, of:$rs, of:$rt),
      "1:\tldaxr" # suffix # " $old, [$rn]\n\tcmp $old, $rs\n\tb.ne 2f\n\t" #
      "stlxr" # suffix # " w16, $rt, [$rn]\n\tcbnz w16, 1b\n2:", [{
    let found = load(rn, Bits);
    if found == rs { store(rn, Bits, rt) };
    found
  }], [{
    size[1:0] 001000 010 11111 1 11111 rn old, sf 1101011 000 rs 000000 old 11111, 0x54000061,
    size[1:0] 001000 000 10000 1 11111 rn rt, 0x35ffff90
  }]> {
    bit sf = data.sf;
    let Size = 20;
  }
  let Predicates = [LacksLSE] in
  def : Pat<(Int (compare_swap $p, $a, $b)),
            (!cast<Instruction>("CASLoop" # NAME) $p, !if(!lt(Bits, 32), (ANDWri $a, !sub(!shl(1, Bits), 1)), (value $a)), $b)>;
}
defm B : Atomics<i8, W, "b">;
defm H : Atomics<i16, W, "h">;
defm W : Atomics<i32, W, "">;
defm X : Atomics<i64, X, "">;
