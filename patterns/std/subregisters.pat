// Operands that are a part of a register, or always the same register. They stand only in `outs` and `ins`, and
// hold no values of their own: to a rule, each is a whole register of the class that it is made from.

#ifndef PATSEL_SUBREGISTERS
#define PATSEL_SUBREGISTERS

include "target.pat"

// The `width` bits from `offset` on of a register of `whole`, both in whole bytes. `names` are what is printed for
// each member of `whole`. A meaning reads and writes only these bits. A write keeps the rest, which is then that of
// the tied input, or else unknown.
class SubRegister<RegisterClass whole, int width, list<string> names, int offset = 0>
    : RegisterClass<whole.Types, whole.Members> {
  RegisterClass Whole = whole;
  int Width = width;
  int Offset = offset;
  list<string> Names = names;
  bit clearsRest = false;  // a write makes the rest zero instead
}

// An operand of `kind`, a class or a SubRegister, that is always `register`. A rule may give it any value, and the
// allocator moves that there. It need not be printed.
class FixedRegister<RegisterClass kind, Register register> : RegisterClass<kind.Types, [register]> {
  RegisterClass Kind = kind;
  Register Fixed = register;
}

#endif
