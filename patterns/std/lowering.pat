// What a back end adds to the core: memory, control flow, halves, library calls, and rules that lower.

#ifndef PATSEL_LOWERING
#define PATSEL_LOWERING

include "std.pat"

def symbol : Keyword;      // symbol:$s binds the address of a global, with any offset
def frame_slot : Keyword;  // frame_slot:$s binds the address of a stack object
def block : Keyword;       // block:$b binds a branch target
def seq : Keyword;         // (seq a, b), on the right: a for its effect, then b

// The bits in a whole value.
def size_of : Fn<(ops $x), [{ width(x) * lanes(x) }]>;

let isLaneWise = false in {
  // A guard may ask for the alignment(...) of a load or store that the pattern names.
  let Undefined = [{ is_poison(address) || address % alignment(result) != 0 }], propagatesPoison = false in {
    def load : Op<(AnyType iPTR:$address), [{ load(address, size_of(result)) }]>;
    def store : Op<(isVoid AnyType:$a, iPTR:$address), [{ store(address, size_of(a), a) }]>;
  }

  def br : Op<(isVoid block:$target), [{ jump(target) }]>;
  def br_if : Op<(isVoid i1:$c, block:$target), [{ if c == 1 { jump(target) } }]> {
    let Undefined = [{ is_poison(c) }];
  }
  // Arguments and results are the calling convention's business; a rule chooses only the instruction.
  let Undefined = [{ is_poison(target) }] in {
    def br_indirect : Op<(isVoid iPTR:$target), [{ jump(target) }]>;
    def call : Op<(isVoid iPTR:$target), [{ jump(target) }]>;
    def tail_call : Op<(isVoid iPTR:$target), [{ jump(target) }]>;
  }
  def ret : Op<(isVoid), [{ () }]>;
  def trap : Op<(isVoid), [{ () }]>;

  // A select of whole vectors on one condition.
  def select_whole : Op<(AnyType i1:$c, AnyType:$a, AnyType:$b), select.Semantics> {
    let Poison = select.Poison;
    let propagatesPoison = false;
  }

  // Half the bits of an integer, or half the lanes of a vector.
  let Relations = [IsHalfOf<OtherType, AnyType>] in {
    def pair : Op<(AnyType OtherType:$low, OtherType:$high), [{
      vector(2, size_of(low), |i| if i == 0 { low } else { high })
    }]>;
    def low_half : Op<(OtherType AnyType:$a), [{ lane(a, size_of(result), 0) }]>;
    def high_half : Op<(OtherType AnyType:$a), [{ lane(a, size_of(result), 1) }]>;
  }
}

// A function of the run-time library, used like an operation on the right of a Lower rule.
// That the library gives it this meaning is taken on trust.
class Libcall<string name, dag signature, code semantics> : Op<signature, semantics> {
  string Symbol = name;
  list<Predicate> Predicates = [];
  int Cost = 40;
  let isLaneWise = false;
}

// One form of a ComplexPattern: what it matches, and what the outputs then stand for on the right side.
class Form<dag from, dag outputs, code when = [{ true }], list<Predicate> predicates = []> {
  dag From = from;
  dag Outputs = outputs;
  code When = when;
  list<Predicate> Predicates = predicates;
}

// Matches any of its forms and computes operands from it: an addressing mode, a shifted register.
class ComplexPattern<list<Form> forms> {
  list<Form> Forms = forms;
}

// (halves $low, $high) matches any value.
def halves : ComplexPattern<[Form<(value $whole), (ops (low_half $whole), (high_half $whole))>]>;

// Builds an operation from others, where no instruction takes it. Of the rules that would do, the one
// with the cheapest code on the subtarget is used. A type that only the right side has is a further choice.
class Lower<dag from, dag to> : Rule<from> {
  dag To = to;
}

// Does an operation in the next larger integer type that registers can hold. The narrowest open type ranges
// over every width to 128 but 1, 8, 16, 32, 64 and 128; any other is the next of those.
class Widen<dag from, dag to> : Rule<from> {
  dag To = to;
}

#endif
