// Loads and stores.

let BaseOffset = (ops $rs1, $imm) in {
  class Load<string mnemonic, bits<3> funct3, code semantics, RegisterClass to = GPR, bits<7> opcode = LOAD>
      : Instruction<(outs to:$rd), (ins GPR:$rs1, simm12:$imm), mnemonic # " $rd, ${imm}($rs1)", semantics>,
        Encoded<[{ imm rs1 funct3 rd opcode @R_RISCV_LO12_I }]> {
    code address = [{ rs1 + signed(imm) }];
  }
  class Store<string mnemonic, int size, RegisterClass from = GPR, bits<7> opcode = STORE>
      : Instruction<(outs), (ins from:$rs2, GPR:$rs1, simm12:$imm), mnemonic # " $rs2, ${imm}($rs1)",
                    [{ store(rs1 + signed(imm), Bits, rs2) }]>,
        Encoded<[{ imm[11:5] rs2 rs1 {log2(Bits / 8)}[2:0] imm[4:0] opcode @R_RISCV_LO12_S }]> {
    int Bits = size;
  }
}

def LB : Load<"lb", 0b000, [{ signed(load(address, 8)) }]>;
def LH : Load<"lh", 0b001, [{ signed(load(address, 16)) }]>;
def LW : Load<"lw", 0b010, [{ signed(load(address, 32)) }]>;
def LBU : Load<"lbu", 0b100, [{ load(address, 8) }]>;
def LHU : Load<"lhu", 0b101, [{ load(address, 16) }]>;
def SB : Store<"sb", 8>;
def SH : Store<"sh", 16>;
def SW : Store<"sw", 32>;
let Predicates = [RV64] in {
  def LWU : Load<"lwu", 0b110, [{ load(address, 32) }]>;
  def LD : Load<"ld", 0b011, [{ load(address, 64) }]>;
  def SD : Store<"sd", 64>;
}

def Address : ComplexPattern<[
  Form<(add $base, simm12:$offset), (ops $base, $offset)>,
  Form<(disjoint (or $base, simm12:$offset)), (ops $base, $offset)>,
  Form<(value symbol:$s), (ops (LUI (hi20 $s)), (lo12 $s)), predicates = [IsStatic]>,
  Form<(value $base), (ops $base, 0)>,
]>;
defvar Loaded = (load (Address $base, $offset));

class LoadPat<dag from, Instruction read> : Pat<from, (read $base, $offset)>;
class StorePat<dag stored, Instruction write> : Pat<(store stored, (Address $base, $offset)), (write $a, $base, $offset)>;

def : LoadPat<(i8 Loaded), LBU>;
def : LoadPat<(i16 Loaded), LHU>;
def : LoadPat<(i32 Loaded), LW>;
def : LoadPat<(i64 Loaded), LD>;
def : LoadPat<(zext (i8 Loaded)), LBU>;
def : LoadPat<(zext (i16 Loaded)), LHU>;
def : LoadPat<(zext (i32 Loaded)), LWU>;
def : LoadPat<(sext (i8 Loaded)), LB>;
def : LoadPat<(sext (i16 Loaded)), LH>;

// The load has extended, so one shift is enough.
let When = [{ n < 16 }] in {
  def : Pat<(lshr (one_use (zext (i16 Loaded))), imm:$n), (SRLI (LHU $base, $offset), [{ n }])>;
  def : Pat<(ashr (one_use (sext (i16 Loaded))), imm:$n), (SRAI (LH $base, $offset), [{ n }])>;
  def : Pat<(XLenVT (shl (one_use (zext (i16 Loaded))), imm:$n)), (SLLI (LHU $base, $offset), [{ n }])>;
  def : Pat<(i64 (shl (one_use (zext (i32 Loaded))), imm:$n)), (SLLI (LWU $base, $offset), [{ n }])>;
}

def : StorePat<(i8 $a), SB>;
def : StorePat<(i16 $a), SH>;
def : StorePat<(i32 (Low32 $a)), SW>;
def : StorePat<(i64 $a), SD>;

multiclass Spills<RegisterClass from, Instruction write, Instruction read> {
  def : Spill<from, (write $source, $slot, 0)>;
  def : Reload<from, (read $slot, 0)>;
}
let Predicates = [RV32] in defm : Spills<GPR, SW, LW>;
defm : Spills<GPR, SD, LD>;
