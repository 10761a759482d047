// The least of x87 that `long double` needs.

include "lowerings/extended.pat"

// Where functions leave their results. No class holds them.
def ST0 : Register<"%st">;
def ST1 : Register<"%st(1)">;

multiclass OnTheStack<dag from, dag inputs, string asm, code encoding> {
  let hasSideEffects = true in def "" : Instruction<(outs), inputs, asm>, Encoded<encoding>;
  let Trusted = "no meaning can speak of x87's stack; the tests compare programs that use it with clang's" in
  def : Pat<from, !setdagop(from, !cast<Instruction>(NAME))>;
}
defm FLD80 : OnTheStack<(extended_push $p), (ins Mem:$addr), "fldt $addr", [{ rex(0), 0xdb, modrm(5, addr) @R_PC32 @R_32S }]>;
defm FSTP80 : OnTheStack<(extended_pop $p), (ins Mem:$addr), "fstpt $addr", [{ rex(0), 0xdb, modrm(7, addr) @R_PC32 @R_32S }]>;

// AT&T's syntax has the names of the plain and the reversed forms exchanged.
defm FADDP : OnTheStack<(extended_fadd), (ins), "faddp %st, %st(1)", [{ 0xde, 0xc1 }]>;
defm FMULP : OnTheStack<(extended_fmul), (ins), "fmulp %st, %st(1)", [{ 0xde, 0xc9 }]>;
defm FSUBP : OnTheStack<(extended_fsub), (ins), "fsubrp %st, %st(1)", [{ 0xde, 0xe9 }]>;
defm FDIVP : OnTheStack<(extended_fdiv), (ins), "fdivrp %st, %st(1)", [{ 0xde, 0xf9 }]>;
