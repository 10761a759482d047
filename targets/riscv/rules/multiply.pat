// The M extension.

// Division never traps: by zero it gives all ones, and leaves the dividend as the remainder.
def quotient : Fn<(ops $a, $b), [{ if b == 0 { -1 } else { a / b } }]>;
def remainder : Fn<(ops $a, $b), [{ if b == 0 { a } else { a % b } }]>;

let Predicates = [HasZmmul], Cost = 3 in {
  def MUL : RegReg<"mul", [{ rs1 * rs2 }]>;
  def MULH : RegReg<"mulh", [{ signed(rs1) * signed(rs2) >> XLEN }]>;
  def MULHU : RegReg<"mulhu", [{ rs1 * rs2 >> XLEN }]>;
}
let Predicates = [HasZmmul, RV64], Cost = 3 in
def MULW : RegReg<"mulw", [{ word(rs1 * rs2) }]>;

let Predicates = [HasM], Cost = 20 in {
  def DIV : RegReg<"div", [{ quotient(signed(rs1), signed(rs2)) }]>;
  def DIVU : RegReg<"divu", [{ quotient(rs1, rs2) }]>;
  def REM : RegReg<"rem", [{ remainder(signed(rs1), signed(rs2)) }]>;
  def REMU : RegReg<"remu", [{ remainder(rs1, rs2) }]>;
}
let Predicates = [HasM, RV64], Cost = 16 in {
  def DIVW : RegReg<"divw", [{ word(quotient(word(rs1), word(rs2))) }]>;
  def DIVUW : RegReg<"divuw", [{ word(quotient(wrap(rs1, 32), wrap(rs2, 32))) }]>;
  def REMW : RegReg<"remw", [{ word(remainder(word(rs1), word(rs2))) }]>;
  def REMUW : RegReg<"remuw", [{ word(remainder(wrap(rs1, 32), wrap(rs2, 32))) }]>;
}

defm : Wrapping<mul, MUL, MULW>;
def : Pat<(mulhs XLenVT:$a, $b), (MULH $a, $b)>;
def : Pat<(mulhu XLenVT:$a, $b), (MULHU $a, $b)>;

multiclass Division<Op op, Instruction whole, Instruction low> {
  def : Pat<(op XLenVT:$a, $b), (whole $a, $b)>;
  def : Pat<(op i32:$a, $b), (low $a, $b)>;
}
defm : Division<sdiv, DIV, DIVW>;
defm : Division<udiv, DIVU, DIVUW>;
defm : Division<srem, REM, REMW>;
defm : Division<urem, REMU, REMUW>;
