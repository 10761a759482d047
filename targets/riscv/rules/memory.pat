// Loads and stores.

let BaseOffset = (ops $rs1, $imm) in {
  class Load<string mnemonic, code semantics, RegisterClass to = GPR>
      : Instruction<(outs to:$rd), (ins GPR:$rs1, simm12:$imm), mnemonic # " $rd, ${imm}($rs1)", semantics> {
    code address = [{ rs1 + signed(imm) }];
  }
  class Store<string mnemonic, int size, RegisterClass from = GPR>
      : Instruction<(outs), (ins from:$rs2, GPR:$rs1, simm12:$imm), mnemonic # " $rs2, ${imm}($rs1)",
                    [{ store(rs1 + signed(imm), Bits, rs2) }]> {
    int Bits = size;
  }
}

def LB : Load<"lb", [{ signed(load(address, 8)) }]>;
def LH : Load<"lh", [{ signed(load(address, 16)) }]>;
def LW : Load<"lw", [{ signed(load(address, 32)) }]>;
def LBU : Load<"lbu", [{ load(address, 8) }]>;
def LHU : Load<"lhu", [{ load(address, 16) }]>;
def SB : Store<"sb", 8>;
def SH : Store<"sh", 16>;
def SW : Store<"sw", 32>;
let Predicates = [RV64] in {
  def LWU : Load<"lwu", [{ load(address, 32) }]>;
  def LD : Load<"ld", [{ load(address, 64) }]>;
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
