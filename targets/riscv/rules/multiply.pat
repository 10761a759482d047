// The M extension.

// Division never traps: by zero it gives all ones, and leaves the dividend as the remainder.
def quotient : Fn<(ops $a, $b), [{ if b == 0 { -1 } else { a / b } }]>;
def remainder : Fn<(ops $a, $b), [{ if b == 0 { a } else { a % b } }]>;

let Predicates = [HasZmmul], Cost = 3 in {
  def MUL : RegReg<"mul", 0b0000001, 0b000, [{ rs1 * rs2 }]>;
  def MULH : RegReg<"mulh", 0b0000001, 0b001, [{ signed(rs1) * signed(rs2) >> XLEN }]>;
  def MULHU : RegReg<"mulhu", 0b0000001, 0b011, [{ rs1 * rs2 >> XLEN }]>;
}
let Predicates = [HasZmmul, RV64], Cost = 3 in
def MULW : RegReg<"mulw", 0b0000001, 0b000, [{ word(rs1 * rs2) }], OP_32>;

let Predicates = [HasM], Cost = 20 in {
  def DIV : RegReg<"div", 0b0000001, 0b100, [{ quotient(signed(rs1), signed(rs2)) }]>;
  def DIVU : RegReg<"divu", 0b0000001, 0b101, [{ quotient(rs1, rs2) }]>;
  def REM : RegReg<"rem", 0b0000001, 0b110, [{ remainder(signed(rs1), signed(rs2)) }]>;
  def REMU : RegReg<"remu", 0b0000001, 0b111, [{ remainder(rs1, rs2) }]>;
}
let Predicates = [HasM, RV64], Cost = 16 in {
  def DIVW : RegReg<"divw", 0b0000001, 0b100, [{ word(quotient(word(rs1), word(rs2))) }], OP_32>;
  def DIVUW : RegReg<"divuw", 0b0000001, 0b101, [{ word(quotient(wrap(rs1, 32), wrap(rs2, 32))) }], OP_32>;
  def REMW : RegReg<"remw", 0b0000001, 0b110, [{ word(remainder(word(rs1), word(rs2))) }], OP_32>;
  def REMUW : RegReg<"remuw", 0b0000001, 0b111, [{ word(remainder(wrap(rs1, 32), wrap(rs2, 32))) }], OP_32>;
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
