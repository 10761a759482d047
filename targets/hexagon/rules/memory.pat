// Loads and stores.

// A way to give an address.
class AddressMode<string name, dag operands, string text, code address, dag matched, dag given> {
  string Name = name;
  dag Operands = operands;
  string Text = text;
  code Address = address;
  dag Matched = matched;  // the address in IR
  dag Given = given;      // the operands for it
  list<Predicate> Needs = [];
}

foreach shift = 0...3 in {
  def s11_#shift : Extendable<11, true, shift>;
  def u6_#shift : UImm<!add(6, shift)> { let Valid = [{ wrap(imm, shift) == 0 }]; }
}
class Offset<Immediate offset> : ComplexPattern<[
  Form<(add $base, offset:$c), (ops $base, $c)>,
  Form<(disjoint (or $base, offset:$c)), (ops $base, $c)>,
  Form<(value $base), (ops $base, 0)>,
]>;
def Indexed : ComplexPattern<[
  Form<(add $base, (shl $index, u2:$n)), (ops $base, $index, $n)>,
  Form<(add $base, $index), (ops $base, $index, 0)>,
]>;
def Table : ComplexPattern<[
  Form<(add symbol:$s, (shl $index, u2:$n)), (ops $index, $n, $s)>,
  Form<(add symbol:$s, $index), (ops $index, 0, $s)>,
]>;

class BasePlus<Immediate offset> : AddressMode<"io", (ins IntRegs:$Rs, offset:$imm), "$Rs+#$imm", [{ Rs + imm }],
                                               (Offset<offset> $base, $offset), (ins $base, $offset)>;
def ByIndex : AddressMode<"rr", (ins IntRegs:$Rs, IntRegs:$Ru, u2:$n), "$Rs+$Ru<<#$n", [{ Rs + (Ru << n) }],
                          (Indexed $base, $index, $n), (ins $base, $index, $n)>;
let Needs = [IsStatic] in {
  def InTable : AddressMode<"ur", (ins IntRegs:$Ru, u2:$n, u6_ext:$imm), "$Ru<<#$n+##$imm", [{ imm + (Ru << n) }],
                            (Table $index, $n, $table), (ins $index, $n, $table)>;
  def Absolute : AddressMode<"abs", (ins u6_ext:$imm), "##$imm", [{ imm }], (value symbol:$s), (ins $s)>;
}

class Modes<int size> {
  list<AddressMode> All = [BasePlus<!cast<Immediate>("s11_" # !logtwo(size))>, ByIndex, InTable, Absolute];
}
class Access<IType type, dag outputs, dag inputs, string asm, AddressMode mode, int size, code semantics>
    : HInst<type, outputs, !con(inputs, mode.Operands), asm, semantics> {
  code address = mode.Address;
  let AccessSize = size;
  let BaseOffset = !if(!eq(mode.Name, "io"), (ops $Rs, $imm), ?);
}

// The words of each mode. `kind` is three bits for the size and sign, and `stored` the five for what is stored.
defvar AddressExtender = Extender<>.Word # " @R_HEX_32_6_X";
class LoadWords<AddressMode mode, int size, string kind> : Encoded<!cond(
    !eq(mode, ByIndex) : [{ 0011 1010 kind Rs 11 n[1] Ru n[0] 00 Rd }],
    !eq(mode, InTable) : [{ AddressExtender, 1001 1101 kind Ru 11 n[1] 1 imm[5:2] n[0] imm[1:0] Rd @R_HEX_6_X }],
    !eq(mode, Absolute) : [{ AddressExtender, 0100 1001 kind 00000 11 000 imm[5:0] Rd @R_HEX_16_X }],
    true : ShortOrLong<"1001 0 i[10:9] 1 " # kind # " Rs 11 i[8:0] Rd", shift = !logtwo(size)>.Forms)>;
class StoreWords<AddressMode mode, int size, string kind, string stored> : Encoded<!cond(
    !eq(mode, ByIndex) : [{ 0011 1011 kind Rs 11 n[1] Ru n[0] 00 stored }],
    !eq(mode, InTable) : [{ AddressExtender, 1010 1101 kind Ru 11 n[1] stored 1 n[0] imm[5:0] @R_HEX_6_X }],
    !eq(mode, Absolute) : [{ AddressExtender, 0100 1000 kind 00000 11 0 stored 00 imm[5:0] @R_HEX_16_X }],
    true : ShortOrLong<"1010 0 i[10:9] 1 " # kind # " Rs 11 i[8] " # stored # " i[7:0]", shift = !logtwo(size)>.Forms)>;

// `results` are what the load gives, as patterns over `$address`.
multiclass Load<string name, string kind, int size, code semantics, list<dag> results, RegisterClass regs = IntRegs> {
  foreach mode = Modes<size>.All in {
    def _#mode.Name : Access<LD, (outs regs:$Rd), (ins), "$Rd = " # name # "(" # mode.Text # ")", mode, size, semantics>,
        LoadWords<mode, size, kind>;
    let Predicates = mode.Needs in
    foreach result = results in
    def : Pat<(PatFrag<(ops $address), result> mode.Matched), !setdagop(mode.Given, !cast<Instruction>(NAME # "_" # mode.Name))>;
  }
}
defvar Byte = (i8 (load $address));
defvar Half = (i16 (load $address));
defm L2_loadrub : Load<"memub", "001", 1, [{ load(address, 8) }], [Byte, (i16 (zext Byte)), (i32 (zext Byte))]>;
defm L2_loadrb : Load<"memb", "000", 1, [{ signed(load(address, 8)) }], [(i16 (sext Byte)), (i32 (sext Byte))]>;
defm L2_loadruh : Load<"memuh", "011", 2, [{ load(address, 16) }], [Half, (i32 (zext Half))]>;
defm L2_loadrh : Load<"memh", "010", 2, [{ signed(load(address, 16)) }], [(i32 (sext Half))]>;
defm L2_loadri : Load<"memw", "100", 4, [{ load(address, 32) }], [(i32 (load $address))]>;
defm L2_loadrd : Load<"memd", "110", 8, [{ load(address, 64) }], [(i64 (load $address))], DoubleRegs>;

class StoreInst<IType type, string name, int size, AddressMode mode, dag stored, string text>
    : Access<type, (outs), stored, name # "(" # mode.Text # ") = " # text, mode, size, [{ store(address, 8 * size, signed(Rt)) }]>;

// Less than a pair can be a number, or be stored in the packet that computes it. That store names no register, but how
// far back the producer is: here just before it.
multiclass Store<string name, ValueType ty, RegisterClass regs = IntRegs> {
  defvar size = !div(ty.Width, 8);
  defvar shift = !logtwo(size);
  defvar log = ["00", "01", "10", "11"][shift];
  foreach mode = Modes<size>.All in {
    if !lt(size, 8) then
    def new_#mode.Name : StoreInst<OnlyST, name, size, mode, (ins regs:$Rt), "${Rt}.new">,
        StoreWords<mode, size, "101", log # " 010"> {
      let Forwarded = (ops $Rt);
      let ProducerField = !if(!eq(mode, ByIndex), 1, 9);
    }
    let DotNew = !if(!lt(size, 8), !cast<Instruction>(NAME # "new_" # mode.Name), ?) in
    def _#mode.Name : StoreInst<ST, name, size, mode, (ins regs:$Rt), "$Rt">, StoreWords<mode, size, log # "0", "Rt">;
    let Predicates = mode.Needs in
    def : Pat<(store ty:$a, mode.Matched), !setdagop(!con((ins $a), mode.Given), !cast<Instruction>(NAME # "_" # mode.Name))>;
  }
  if !lt(size, 8) then {
    defvar near = BasePlus<!cast<Immediate>("u6_" # !logtwo(size))>;
    def _imm : StoreInst<ST, name, size, near, (ins s8_ext:$Rt), "#$Rt">,
        Extended<"0011 1100 0" # log # " Rs 11 i[7] imm[" # !add(shift, 5) # ":" # shift # "] i[6:0]", "Rt">;
    def : Pat<(store (ty imm:$c), near.Matched), (!cast<Instruction>(NAME # "_imm") $c, $base, $offset)>;
  }
}
defm S2_storerb : Store<"memb", i8>;
defm S2_storerh : Store<"memh", i16>;
defm S2_storeri : Store<"memw", i32>;
defm S2_storerd : Store<"memd", i64, DoubleRegs>;

let Types = [f16, f32, f64] in {
  def : Lower<(AnyFloat (load $address)), (bitcast (load $address))>;
  def : Lower<(store AnyFloat:$a, $address), (store (bitcast $a), $address)>;
}

def : Spill<IntRegs, (S2_storeri_io $source, $slot, 0)>;
def : Reload<IntRegs, (L2_loadri_io $slot, 0)>;
def : Spill<DoubleRegs, (S2_storerd_io $source, $slot, 0)>;
def : Reload<DoubleRegs, (L2_loadrd_io $slot, 0)>;

//===----------------------------------------------------------------------===//
// Unaligned loads
//===----------------------------------------------------------------------===//

include "overread.pat"

class UnalignedLoad<RegisterClass regs, int size>
    : Pseudo<(outs regs:$Rd), (ins IntRegs:$Rs, s11_0:$imm), [{ load(Rs + imm, size) }]>;
def PS_loadri_unaligned : UnalignedLoad<IntRegs, 32>;
def PS_loadrd_unaligned : UnalignedLoad<DoubleRegs, 64>;

def S2_valignrb : Double<XTYPE, (ins DoubleRegs:$Rt, DoubleRegs:$Rs, PredRegs:$Pu), "valignb($Rt,$Rs,$Pu)",
                         [{ (Rt << 64 | Rs) >> 8 * wrap(Pu, 3) }]>, Encoded<[{ 1100 0010 000 Rs 11 0 Rt 0 Pu Rd }]>;

// They load the aligned units that hold the first byte and the last, which may be one unit, and shift. With whole
// units left in the offset, loads from one base share all their arithmetic.
class UnitAround<Instruction load, int size> : OutPatFrag<
    (ops $byte, $offset), (load (A2_andir $byte, !sub(0, size)), [{ signed(offset) }])>;

def WordAt : OutPatFrag<(ops $first, $offset), (Lo (S2_lsr_r_p
    (pair (UnitAround<L2_loadri_io, 4> $first, $offset), (UnitAround<L2_loadri_io, 4> (A2_addi $first, 3), $offset)),
    (S2_asl_i_r (A2_andir $first, 3), 3)))>;
def DoubleAt : OutPatFrag<(ops $first, $offset), (S2_valignrb
    (UnitAround<L2_loadrd_io, 8> (A2_addi $first, 7), $offset), (UnitAround<L2_loadrd_io, 8> $first, $offset),
    (C2_tfrrp $first))>;

multiclass LoadByUnits<Instruction pseudo, OutPatFrag at, int size> {
  let When = [{ offset % size == 0 }] in
  def : Expand<(pseudo $base, $offset), (at $base, $offset)>, ReadsAlignedUnits<size>;
  def : Expand<(pseudo $base, $offset), (pseudo (A2_addi $base, [{ offset % size }]), [{ signed(offset) & -size }])>;
}
defm : LoadByUnits<PS_loadri_unaligned, WordAt, 4>;
defm : LoadByUnits<PS_loadrd_unaligned, DoubleAt, 8>;

let When = [{ alignment(result) == 4 }], AddedComplexity = 30 in
def : Pat<(i64 (load (Offset<s11_2> $base, $offset))),
          (pair (L2_loadri_io $base, $offset), (L2_loadri_io (A2_addi $base, 4), $offset))>;
let When = [{ alignment(result) < width(result) / 8 }], AddedComplexity = 20 in {
  def : Pat<(i32 (load (Offset<s11_0> $base, $offset))), (PS_loadri_unaligned $base, $offset)>;
  def : Pat<(i64 (load (Offset<s11_0> $base, $offset))), (PS_loadrd_unaligned $base, $offset)>;
}
