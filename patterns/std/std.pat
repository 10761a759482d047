// The core of the language: types, generic operations with their meanings, and combine rules.

#ifndef PATSEL_STD
#define PATSEL_STD

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

// Whatever can stand where a type is written.
class TypeSpec;

class ValueType<int width, bit float = false, int lanes = 0> : TypeSpec {
  int Width = width;  // of a scalar, or of one lane; 0 for no value
  bit isFloat = float;
  int Lanes = lanes;  // 0 for a scalar
}
class VectorType<int count, ValueType element> : ValueType<element.Width, element.isFloat, count>;

foreach width = [1, 8, 16, 32, 64, 128] in def i#width : ValueType<width>;
foreach width = [16, 32, 64, 128] in def f#width : ValueType<width, true>;
def isVoid : ValueType<0>;

// An open type in an operation's signature. Written twice there, it is the same type.
class TypeVar<string kind> : TypeSpec {
  string Kind = kind;  // "int", "float", "any" or "pointer"
}
def AnyInt : TypeVar<"int">;
def OtherInt : TypeVar<"int">;
def AnyFloat : TypeVar<"float">;
def OtherFloat : TypeVar<"float">;
def AnyType : TypeVar<"any">;
def OtherType : TypeVar<"any">;
def iPTR : TypeVar<"pointer">;  // an integer as wide as an address

// How two types of a signature relate.
class TypeRelation<string kind, TypeVar first, TypeVar second> {
  string Kind = kind;
  TypeVar First = first;
  TypeVar Second = second;
}
class IsWiderThan<TypeVar wide, TypeVar narrow> : TypeRelation<"wider", wide, narrow>;
class IsHalfOf<TypeVar half, TypeVar whole> : TypeRelation<"half", half, whole>;
class IsSameSizeAs<TypeVar first, TypeVar second> : TypeRelation<"size", first, second>;
class IsLaneOf<TypeVar scalar, TypeVar vector> : TypeRelation<"lane", scalar, vector>;
// The lane's type unless the rule gives a wider one.
class FillsLaneOf<TypeVar scalar, TypeVar vector> : TypeRelation<"fills", scalar, vector>;

//===----------------------------------------------------------------------===//
// Words of patterns
//===----------------------------------------------------------------------===//

class Keyword;
def imm : Keyword;      // imm:$c binds a constant or a constant splat
def cond : Keyword;     // cond:$p binds a compare's condition
def one_use : Keyword;  // (one_use x): nothing else uses x
def value : Keyword;    // (value x): a side that is only an operand or a constant
def ops : Keyword;      // (ops $a, $b): a list of names

// (nsw x) demands the flag on the left and sets it on the right; (nsw [{ when }], x) sets it if `when` holds.
class OpFlag;
foreach name = ["nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "zero_poison", "min_poison"] in
def "" # name : OpFlag;

// In an expression a condition is the set of outcomes for which it holds: 1 equal, 2 greater, 4 less,
// 8 unordered (for integers: unsigned), and 16 if only integers have it.
class CondCode<int outcomes> {
  int Outcomes = outcomes;
}
def eq : CondCode<17>;   def ne : CondCode<22>;
def sgt : CondCode<18>;  def sge : CondCode<19>;  def slt : CondCode<20>;  def sle : CondCode<21>;
def ugt : CondCode<10>;  def uge : CondCode<11>;  def ult : CondCode<12>;  def ule : CondCode<13>;
def ogt : CondCode<2>;   def oge : CondCode<3>;   def olt : CondCode<4>;   def ole : CondCode<5>;
def oeq : CondCode<1>;   def one : CondCode<6>;   def ueq : CondCode<9>;   def une : CondCode<14>;
def ord : CondCode<7>;   def uno : CondCode<8>;
def fcmp_false : CondCode<0>;
def fcmp_true : CondCode<15>;

// A pure helper for expressions. It may call others, but not itself.
class Fn<dag parameters, code body> {
  dag Parameters = parameters;
  code Body = body;
}

def fits_unsigned : Fn<(ops $v, $n), [{ v >= 0 && v < 1 << n }]>;
def fits_signed : Fn<(ops $v, $n), [{ v >= -(1 << n - 1) && v < 1 << n - 1 }]>;
def clamp_unsigned : Fn<(ops $v, $n), [{ max(0, min(v, (1 << n) - 1)) }]>;
def clamp_signed : Fn<(ops $v, $n), [{ max(-(1 << n - 1), min(v, (1 << n - 1) - 1)) }]>;
def sign_mask : Fn<(ops $x), [{ 1 << width(x) - 1 }]>;

def float_is_nan : Fn<(ops $x), [{
  let fraction = if width(x) == 16 { 10 } else if width(x) == 32 { 23 } else if width(x) == 64 { 52 } else { 112 };
  x & ones(x) >> 1 > ones(x) >> 1 >> fraction << fraction
}]>;
// An integer that orders as the float does; both zeros are 0.
def float_rank : Fn<(ops $x), [{ if signed(x) < 0 { -(x & ones(x) >> 1) } else { x } }]>;

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

// What a flag promises. Where the promise is broken, the result is poison.
class FlagPromise<OpFlag flag, code holds> {
  OpFlag Flag = flag;
  code Holds = holds;
}

// A generic operation. Its signature is (result type, type:$operand, ...). Its expressions read the
// operands by those names, as unsigned numbers, and may ask for width(result) and is_poison(operand).
class Op<dag signature, code semantics> {
  dag Signature = signature;
  list<TypeRelation> Relations = [];
  code Accepts = [{ true }];     // a further test of the widths
  code Semantics = semantics;    // the result, which is cut to its type
  code Poison = [{ false }];     // when the result is poison
  code Undefined = [{ false }];  // when running it is undefined behaviour
  list<FlagPromise> Flags = [];
  bit propagatesPoison = true;   // a poison operand makes the result poison
  bit isCommutable = false;      // in its first two operands
  bit isLaneWise = true;         // it works on each lane of a vector alone; the signature is a lane's
  string Trusted = "";           // why it commutes, if that cannot be proved
}

class UnaryOp<code semantics> : Op<(AnyInt AnyInt:$a), semantics>;
class BinaryOp<code semantics> : Op<(AnyInt AnyInt:$a, AnyInt:$b), semantics>;

// `as_signed` is the result, before it is cut, of the operands read as signed.
class WrappingOp<code semantics, code as_signed> : BinaryOp<semantics> {
  code AsSigned = as_signed;
  let Flags = [FlagPromise<nuw, [{ fits_unsigned(Semantics, width(a)) }]>,
               FlagPromise<nsw, [{ fits_signed(AsSigned, width(a)) }]>];
}
def sub : WrappingOp<[{ a - b }], [{ signed(a) - signed(b) }]>;

let isCommutable = true in {
  def add : WrappingOp<[{ a + b }], [{ signed(a) + signed(b) }]>;
  def mul : WrappingOp<[{ a * b }], [{ signed(a) * signed(b) }]>;
  def and : BinaryOp<[{ a & b }]>;
  def or : BinaryOp<[{ a | b }]> { let Flags = [FlagPromise<disjoint, [{ a & b == 0 }]>]; }
  def xor : BinaryOp<[{ a ^ b }]>;

  def umin : BinaryOp<[{ min(a, b) }]>;
  def umax : BinaryOp<[{ max(a, b) }]>;
  def smin : BinaryOp<[{ min(signed(a), signed(b)) }]>;
  def smax : BinaryOp<[{ max(signed(a), signed(b)) }]>;
  def uadd_sat : BinaryOp<[{ clamp_unsigned(a + b, width(a)) }]>;
  def sadd_sat : BinaryOp<[{ clamp_signed(signed(a) + signed(b), width(a)) }]>;

  // The upper half of the double-width product.
  def mulhu : BinaryOp<[{ a * b >> width(a) }]>;
  def mulhs : BinaryOp<[{ signed(a) * signed(b) >> width(a) }]>;
}
def usub_sat : BinaryOp<[{ clamp_unsigned(a - b, width(a)) }]>;
def ssub_sat : BinaryOp<[{ clamp_signed(signed(a) - signed(b), width(a)) }]>;

let Undefined = [{ is_poison(b) || b == 0 }] in {
  def udiv : BinaryOp<[{ a / b }]> { let Flags = [FlagPromise<exact, [{ a % b == 0 }]>]; }
  def urem : BinaryOp<[{ a % b }]>;
}
let Undefined = [{ is_poison(b) || b == 0 || signed(b) == -1 && (is_poison(a) || a == sign_mask(a)) }] in {
  def sdiv : BinaryOp<[{ signed(a) / signed(b) }]> {
    let Flags = [FlagPromise<exact, [{ signed(a) % signed(b) == 0 }]>];
  }
  def srem : BinaryOp<[{ signed(a) % signed(b) }]>;
}

// The amount is bounded where it is used so that the numbers stay small; beyond it the result is poison.
def shift_amount : Fn<(ops $n), [{ min(n, width(n) - 1) }]>;
let Poison = [{ b >= width(a) }] in {
  def shl : WrappingOp<[{ a << shift_amount(b) }], [{ signed(a) << shift_amount(b) }]>;
  let Flags = [FlagPromise<exact, [{ a & (1 << shift_amount(b)) - 1 == 0 }]>] in {
    def lshr : BinaryOp<[{ a >> shift_amount(b) }]>;
    def ashr : BinaryOp<[{ signed(a) >> shift_amount(b) }]>;
  }
  def ushl_sat : BinaryOp<[{ clamp_unsigned(a << shift_amount(b), width(a)) }]>;
  def sshl_sat : BinaryOp<[{ clamp_signed(signed(a) << shift_amount(b), width(a)) }]>;
}
defvar srl = lshr;
defvar sra = ashr;

// Shifts the double-width number a:b, and keeps its upper half (fshl) or its lower half (fshr).
def fshl : Op<(AnyInt AnyInt:$a, AnyInt:$b, AnyInt:$n), [{
  let count = n % width(a);
  a << count | b >> 1 >> width(a) - 1 - count
}]>;
def fshr : Op<(AnyInt AnyInt:$a, AnyInt:$b, AnyInt:$n), [{
  let count = n % width(a);
  a << 1 << width(a) - 1 - count | b >> count
}]>;

def abs : UnaryOp<[{ abs(signed(a)) }]> { let Flags = [FlagPromise<min_poison, [{ a != sign_mask(a) }]>]; }
let Flags = [FlagPromise<zero_poison, [{ a != 0 }]>] in {
  def ctlz : UnaryOp<[{ leading_zeros(a) }]>;
  def cttz : UnaryOp<[{ trailing_zeros(a) }]>;
}
def ctpop : UnaryOp<[{ popcount(a) }]>;
def bswap : UnaryOp<[{ swap_bytes(a) }]> { let Accepts = [{ width(a) % 16 == 0 }]; }
def bitreverse : UnaryOp<[{ reverse_bits(a) }]>;

// The flag of llvm.uadd.with.overflow and its kin; their value is a plain add, sub or mul.
class OverflowOp<code fits> : Op<(i1 AnyInt:$a, AnyInt:$b), [{ int(!Fits) }]> {
  code Fits = fits;
}
let isCommutable = true in {
  def uadd_overflow : OverflowOp<[{ fits_unsigned(a + b, width(a)) }]>;
  def sadd_overflow : OverflowOp<[{ fits_signed(signed(a) + signed(b), width(a)) }]>;
  def umul_overflow : OverflowOp<[{ fits_unsigned(a * b, width(a)) }]>;
  def smul_overflow : OverflowOp<[{ fits_signed(signed(a) * signed(b), width(a)) }]>;
}
def usub_overflow : OverflowOp<[{ a >= b }]>;
def ssub_overflow : OverflowOp<[{ fits_signed(signed(a) - signed(b), width(a)) }]>;

def compare_holds : Fn<(ops $p, $a, $b), [{ bit(p, 0) && a == b || bit(p, 1) && a > b || bit(p, 2) && a < b }]>;
def icmp : Op<(i1 cond:$p, AnyInt:$a, AnyInt:$b), [{
  int(if bit(p, 4) { compare_holds(p, signed(a), signed(b)) } else { compare_holds(p, a, b) })
}]> {
  let Flags = [FlagPromise<samesign, [{ (signed(a) < 0) == (signed(b) < 0) }]>];
}
let Accepts = [{ width(result) > 1 }] in {
  def ucmp : Op<(OtherInt AnyInt:$a, AnyInt:$b), [{ int(a > b) - int(a < b) }]>;
  def scmp : Op<(OtherInt AnyInt:$a, AnyInt:$b), [{ int(signed(a) > signed(b)) - int(signed(a) < signed(b)) }]>;
}

let propagatesPoison = false in {
  def select : Op<(AnyType i1:$c, AnyType:$a, AnyType:$b), [{ if c == 1 { a } else { b } }]> {
    let Poison = [{ is_poison(c) || if c == 1 { is_poison(a) } else { is_poison(b) } }];
  }
  // Of poison it makes some value, the same for all its users.
  def freeze : Op<(AnyType AnyType:$a), [{ a }]>;
}

def trunc : Op<(OtherInt AnyInt:$a), [{ a }]> {
  let Relations = [IsWiderThan<AnyInt, OtherInt>];
  let Flags = [FlagPromise<nuw, [{ fits_unsigned(a, width(result)) }]>,
               FlagPromise<nsw, [{ fits_signed(signed(a), width(result)) }]>];
}
let Relations = [IsWiderThan<OtherInt, AnyInt>] in {
  def zext : Op<(OtherInt AnyInt:$a), [{ a }]> { let Flags = [FlagPromise<nneg, [{ signed(a) >= 0 }]>]; }
  def sext : Op<(OtherInt AnyInt:$a), [{ signed(a) }]>;
}
def bitcast : Op<(OtherType AnyType:$a), [{ a }]> {
  let Relations = [IsSameSizeAs<OtherType, AnyType>];
  let isLaneWise = false;
}

// Floats are their bit patterns. Arithmetic rounds to nearest, and a NaN that it makes has either sign.
class FloatUnaryOp<code semantics> : Op<(AnyFloat AnyFloat:$a), semantics>;
class FloatBinaryOp<code semantics> : Op<(AnyFloat AnyFloat:$a, AnyFloat:$b), semantics>;
def fadd : FloatBinaryOp<[{ float_add(a, b) }]>;
def fsub : FloatBinaryOp<[{ float_sub(a, b) }]>;
def fmul : FloatBinaryOp<[{ float_mul(a, b) }]>;
def fdiv : FloatBinaryOp<[{ float_div(a, b) }]>;
def frem : FloatBinaryOp<[{ float_rem(a, b) }]>;
def fma : Op<(AnyFloat AnyFloat:$a, AnyFloat:$b, AnyFloat:$c), [{ float_fma(a, b, c) }]>;
def sqrt : FloatUnaryOp<[{ float_sqrt(a) }]>;
def fneg : FloatUnaryOp<[{ a ^ sign_mask(a) }]>;
def fabs : FloatUnaryOp<[{ a & !sign_mask(a) }]>;
def copysign : FloatBinaryOp<[{ a & !sign_mask(a) | b & sign_mask(b) }]>;

// A NaN loses to a number, and -0 is less than +0.
def float_precedes : Fn<(ops $a, $b), [{
  float_rank(a) < float_rank(b) || float_rank(a) == float_rank(b) && signed(a) < 0
}]>;
def minnum : FloatBinaryOp<[{ if float_is_nan(b) || !float_is_nan(a) && float_precedes(a, b) { a } else { b } }]>;
def maxnum : FloatBinaryOp<[{ if float_is_nan(b) || !float_is_nan(a) && float_precedes(b, a) { a } else { b } }]>;

def fcmp : Op<(i1 cond:$p, AnyFloat:$a, AnyFloat:$b), [{
  int(if float_is_nan(a) || float_is_nan(b) { bit(p, 3) } else { compare_holds(p, float_rank(a), float_rank(b)) })
}]>;

def fptrunc : Op<(OtherFloat AnyFloat:$a), [{ float_convert(a, width(result)) }]> {
  let Relations = [IsWiderThan<AnyFloat, OtherFloat>];
}
def fpext : Op<(OtherFloat AnyFloat:$a), [{ float_convert(a, width(result)) }]> {
  let Relations = [IsWiderThan<OtherFloat, AnyFloat>];
}
def fptoui : Op<(AnyInt AnyFloat:$a), [{ float_to_int(a) }]> {
  let Poison = [{ float_is_nan(a) || !fits_unsigned(float_to_int(a), width(result)) }];
}
def fptosi : Op<(AnyInt AnyFloat:$a), [{ float_to_int(a) }]> {
  let Poison = [{ float_is_nan(a) || !fits_signed(float_to_int(a), width(result)) }];
}
def uitofp : Op<(AnyFloat AnyInt:$a), [{ float_from_int(a, width(result)) }]> {
  let Flags = [FlagPromise<nneg, [{ signed(a) >= 0 }]>];
}
def sitofp : Op<(AnyFloat AnyInt:$a), [{ float_from_int(signed(a), width(result)) }]>;

let isLaneWise = false in {
  def splat_vector : Op<(AnyType OtherType:$a), [{ vector(lanes(result), width(result), |i| a) }]> {
    let Relations = [FillsLaneOf<OtherType, AnyType>];
  }
  let Relations = [IsLaneOf<OtherType, AnyType>], Poison = [{ index >= lanes(v) }] in {
    def extractelement : Op<(OtherType AnyType:$v, i32:$index), [{ lane(v, width(v), index % lanes(v)) }]>;
    // It is more defined than LLVM's: the lane it writes is never poison.
    let propagatesPoison = false in
    def insertelement : Op<(AnyType AnyType:$v, OtherType:$a, i32:$index), [{
      vector(lanes(v), width(v), |i| if i == index { a } else { lane(v, width(v), i) })
    }]>;
  }
}

//===----------------------------------------------------------------------===//
// Fragments
//===----------------------------------------------------------------------===//

// A leaf that binds a constant for which `predicate` holds. The predicate calls it `imm`.
class ImmLeaf<code predicate> {
  code Predicate = predicate;
}

// Names for pieces of a side. A rule that uses PatFrags on its left stands for one rule for each fragment.
class PatFrags<dag parameters, list<dag> fragments> {
  dag Parameters = parameters;
  list<dag> Fragments = fragments;
  code When = [{ true }];  // on the left side, a guard over the fragment's names
}
class PatFrag<dag parameters, dag fragment> : PatFrags<parameters, [fragment]>;
class OutPatFrag<dag parameters, dag fragment> : PatFrag<parameters, fragment>;

def not : PatFrag<(ops $x), (xor $x, -1)>;

//===----------------------------------------------------------------------===//
// Rules
//===----------------------------------------------------------------------===//

// A condition on the subtarget: features and predicates joined by (and ...), (or ...) and (not ...).
class Predicate<dag condition = (and)> {
  dag Condition = condition;
}

// Every expression of a rule may call the root of the left side `result`.
class Rule<dag from> {
  dag From = from;
  code When = [{ true }];
  list<TypeSpec> Types = [];  // what open types range over; if empty, i8 to i64, or f32 and f64
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;    // moves the rule ahead of more specific ones
  list<dag> Examples = [];    // (ops 641:$c, ...): inputs for a guard that samples do not satisfy
  string RustGuard = "";      // a method of the generated trait, which must also agree
  string Trusted = "";        // why it is right, if it cannot be proved; it may then enter the lock file
}

// Rewrites IR to IR. If it reads demanded(result), only those bits must be kept.
class Combine<dag from, dag to> : Rule<from> {
  dag To = to;
  string Group = "";  // a group is switched on and off as one
}

// Bits of the result that are certainly clear and certainly set, unless it is poison.
class KnownBits<dag from, code zeros, code set> : Rule<from> {
  code Zeros = zeros;
  code Ones = set;
}

// How many of the result's top bits are certainly copies of its sign, itself included.
class SignBits<dag from, code count> : Rule<from> {
  code Count = count;
}

// The bits of each operand on which demanded(result) depends, as (ops [{ mask }]:$operand, ...). An operand
// that is left out is demanded whole. When the other bits change, only the flags in Keeps still hold.
class DemandedBits<dag from, dag demands> : Rule<from> {
  dag Demands = demands;
  list<OpFlag> Keeps = [];
}

#endif
