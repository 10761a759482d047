// The vocabulary of a target: subtargets, registers, instructions, and the rules that choose them.

#ifndef PATSEL_TARGET
#define PATSEL_TARGET

include "lowering.pat"

//===----------------------------------------------------------------------===//
// Subtargets
//===----------------------------------------------------------------------===//

// `name` is what --mattr takes.
class SubtargetFeature<string name, list<SubtargetFeature> implies = []> : Predicate {
  string Name = name;
  list<SubtargetFeature> Implies = implies;
}

// `name` is what --mcpu takes. The build looks for holes with its features alone, and with each set of Options.
class Processor<string name, list<SubtargetFeature> features> {
  string Name = name;
  list<SubtargetFeature> Features = features;
  list<list<SubtargetFeature>> Options = [];
}

// Exactly one mode holds on any subtarget. Types and numbers may depend on it.
class Mode<dag condition> : Predicate<condition>;
class ModeType<list<Mode> modes, list<ValueType> types> : TypeSpec {
  list<Mode> Modes = modes;
  list<ValueType> Choices = types;
}
class ModeValue<list<Mode> modes, list<int> values> {
  list<Mode> Modes = modes;
  list<int> Choices = values;
}

// A file has one.
class Target<string name, TypeSpec pointer> {
  string Name = name;
  TypeSpec PointerType = pointer;
  // Fields of the target's own that its Rust wants a table of: integers, or instructions as their opcodes. Unset is 0.
  list<string> InstructionFields = [];
}

// A claim: each of these operations compiles at each well-typed choice from these types. The build checks it.
// The keywords imm, symbol and frame_slot claim those leaves.
class Supports<dag operations, list<TypeSpec> types> {
  dag Operations = operations;  // (ops add, sub, imm)
  list<TypeSpec> Types = types;
  list<Predicate> Predicates = [];
}

//===----------------------------------------------------------------------===//
// Registers
//===----------------------------------------------------------------------===//

// A register overlaps its halves, low first.
class Register<string name, list<Register> halves = []> {
  string AsmName = name;
  list<Register> Halves = halves;
  int Constant = ?;  // what a hard-wired register reads as; a rule may then name it as an operand
}

// `members` are in the order of allocation. The first type is as large as the register. A smaller value
// lies in the low bits, with unknown bits above; the lanes of a vector of i1 fill the register, each
// repeated. A value lives in the first class that holds its type.
class RegisterClass<list<TypeSpec> types, list<Register> members> {
  list<TypeSpec> Types = types;
  list<Register> Members = members;
  list<Predicate> Predicates = [];
  // Types whose upper bits are known after all. Rules may rely on that, and must keep it so.
  list<TypeSpec> ZeroExtended = [];
  list<TypeSpec> SignExtended = [];
  RegisterClass Halves = ?;  // the class of the members' halves
  int Alignment = ?;         // of a spill slot, in bytes; by default, the size
}

// Condition flags, as a number of `width` bits. They are operands in meanings and rules, but are never
// allocated, copied or spilled: the engine keeps each producer next to its consumers.
class FlagsClass<int width> {
  int Width = width;
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

// A number in an instruction. Meanings, and Valid, which calls it `imm`, read its `width` bits as unsigned.
// On the left of a rule it binds a constant that fits.
class Immediate<int width, bit signed> {
  int Width = width;
  bit isSigned = signed;
  code Valid = [{ true }];
  bit isHex = false;        // printed in hexadecimal
  list<string> Names = [];  // if any, printed as the name in that place
  code Printed = ?;         // the number in the assembly, if it is another, such as a count of words
}
class SImm<int N> : Immediate<N, true>;
class UImm<int N> : Immediate<N, false>;

// (relocation $s), in an immediate's place, is printed as `syntax` with `$symbol` replaced. The linker fills in
// `number`, a function of the address `symbol`, and refuses the program unless Assumes holds.
class Relocation<string syntax, code number> {
  string Syntax = syntax;
  code Value = number;
  code Assumes = [{ true }];
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

def outs : Keyword;
def ins : Keyword;
def output : Keyword;  // (output 1, (INST ...)), on the right: an output other than the first

// An operand is a RegisterClass, a FlagsClass, an Immediate, `symbol` or `block`, with a name.
class Instruction<dag outputs, dag inputs, string asm, code semantics = [{}]> {
  dag OutOperandList = outputs;
  dag InOperandList = inputs;
  string AsmString = asm;          // with $name or ${name} for an operand
  // The output, or a tuple of them, from the inputs by name; each is cut to its register. It may load, store
  // and jump, and the engine learns from it whether the instruction does.
  code Semantics = semantics;
  list<Predicate> Predicates = [];
  string Constraints = "";         // "$out = $in" ties, "@earlyclobber $out"; several with commas
  dag BaseOffset = ?;              // (ops $base, $offset): operands that are added, so a stack slot can stand there
  dag Forwarded = (ops);           // inputs that it reads as an earlier instruction of its packet writes them
  list<Register> Uses = [];        // beyond the operands
  list<Register> Defs = [];
  list<FlagsClass> Clobbers = [];  // flags left with no stated meaning
  int Size = 4;                    // bytes, at most
  int Cost = 1;
  int Reach = 0;                   // how many bytes a branch spans either way; 0 for any distance
  bit hasSideEffects = false;
  bit isCall = false;
  bit isReturn = false;            // with isCall: a tail call
  bit isTrap = false;              // it ends the program with an error
  bit isPseudo = false;
  bit hasPostISelHook = false;     // replaced straight after selection, by an Expand rule or else by Hook
  string Hook = "";                // a method of the generated trait, for what a rule cannot say
  string Trusted = "";             // why the Hook is right; without it, the build warns
}

class Pseudo<dag outputs, dag inputs, code semantics = [{}]> : Instruction<outputs, inputs, "", semantics> {
  let isPseudo = true;
  let hasPostISelHook = true;
}

//===----------------------------------------------------------------------===//
// Rules
//===----------------------------------------------------------------------===//

// A rule whose right side is instructions. It needs the features of all that it emits.
// There, a constant in a register's place is selected in turn, and low_half, high_half and pair cost nothing:
// they name sub-registers, or the two registers of a type that no class holds.
class MachineRule<dag from, dag to> : Rule<from> {
  dag To = to;
}

// Selects instructions for IR.
class Pat<dag from, dag to> : MachineRule<from, to>;

// Replaces a pseudo. For a pseudo with several outputs, the right side is (outs a, b).
class Expand<dag from, dag to> : MachineRule<from, to>;

// Gives the branch that is taken exactly when another is not.
class Invert<dag from, dag to> : MachineRule<from, to>;

// Moves `$source` from a register of one class to a register of another, or of the same.
class Copy<RegisterClass destination, RegisterClass source, dag to> : MachineRule<(value source:$source), to> {
  RegisterClass Class = destination;
}

// Stores `$source` in the stack slot `$slot`. A class without this goes through one that it has copies to and from.
class Spill<RegisterClass source, dag to> : MachineRule<(store source:$source, frame_slot:$slot), to> {
  RegisterClass Class = source;
}

// Loads from the stack slot `$slot`.
class Reload<RegisterClass destination, dag to> : MachineRule<(load frame_slot:$slot), to> {
  RegisterClass Class = destination;
}

#endif
