// The least of x87 that `long double` needs.

include "lowerings/extended.pat"

// Where functions leave their results. No class holds them.
def ST0 : Register<"%st">;
def ST1 : Register<"%st(1)">;

// The digit of an operation's opcode. AT&T's syntax has the names of the plain and the reversed forms exchanged.
def x87_operation : UImm<3> {
  let Valid = [{ imm != 2 && imm != 3 }];
  let Names = ["add", "mul", "", "", "sub", "subr", "div", "divr"];
}
def ExtendedArithmetic : ComplexPattern<[
  Form<(extended_fadd), (ops 0)>,
  Form<(extended_fmul), (ops 1)>,
  Form<(extended_fsub), (ops 5)>,
  Form<(extended_fdiv), (ops 7)>,
]>;

let hasSideEffects = true in {
  def FLD80 : Instruction<(outs), (ins Mem:$addr), "fldt $addr">, Encoded<[{ rex(0), 0xdb, modrm(5, addr) @R_PC32 @R_32S }]>;
  def FSTP80 : Instruction<(outs), (ins Mem:$addr), "fstpt $addr">, Encoded<[{ rex(0), 0xdb, modrm(7, addr) @R_PC32 @R_32S }]>;
  def FOPP : Instruction<(outs), (ins x87_operation:$operation), "f${operation}p %st, %st(1)">, Encoded<[{ 0xde, 11 operation 001 }]>;
}

let Trusted = "no meaning can speak of x87's stack; the tests compare programs that use it with clang's" in {
  def : Pat<(extended_push $p), (FLD80 $p)>;
  def : Pat<(extended_pop $p), (FSTP80 $p)>;
  def : Pat<(ExtendedArithmetic $operation), (FOPP $operation)>;
}
