// How the back end builds values that have no operation in the IR. It asks for one of the operations below, and
// these rules take that apart until only generic operations and the primitives named here are left.

include "std.pat"

class Expansion<dag from, dag to, code when = [{ true }]> : Combine<from, to> {
  let When = when;
}

//===----------------------------------------------------------------------===//
// llvm.is.fpclass, on the bits of the float
//===----------------------------------------------------------------------===//

def fraction_width : Fn<(ops $x), [{
  if width(x) == 16 { 10 } else if width(x) == 32 { 23 } else if width(x) == 64 { 52 } else { 112 }
}]>;

// The bit of LLVM's mask that stands for the class of `x`.
def float_class : Fn<(ops $x), [{
  let (n, is_negative) = (fraction_width(x), signed(x) < 0);
  let (exponent, fraction) = ((x & ones(x) >> 1) >> n, wrap(x, n));
  let is_top = exponent == ones(x) >> 1 >> n;
  let from_zero = if is_top { 3 } else if exponent != 0 { 2 } else { int(fraction != 0) };
  if is_top && fraction != 0 { fraction >> n - 1 } else if is_negative { 5 - from_zero } else { 6 + from_zero }
}]>;
def in_classes : Op<(i1 AnyInt:$a, AnyInt:$classes), [{ int(bit(classes, float_class(a))) }]>;

// As numbers, floats fall into twelve ranges: zero, subnormal, normal, infinite, signalling and quiet, for each sign.
def range_start : Fn<(ops $x, $range), [{
  let (n, k) = (fraction_width(x), if range >= 6 { range - 6 } else { range });
  let infinity = ones(x) >> 1 >> n << n;
  int(range >= 6) * sign_mask(x)
    + if k < 2 { k } else if k == 2 { 1 << n } else if k < 5 { infinity + k - 3 }
      else if k == 5 { infinity | 1 << n - 1 } else { sign_mask(x) }
}]>;
def in_ranges : Op<(i1 AnyInt:$a, AnyInt:$ranges), [{
  int(bit(ranges, fold(11, 0, |range, i| range + int(a >= range_start(a, i + 1)))))
}]>;

defvar PositiveRanges = [{ bits(classes, 9, 6) | wrap(classes, 2) << 4 }];
defvar NegativeRanges = [{ reverse_bits(bits(classes, 5, 2), 4) | wrap(classes, 2) << 4 }];
// The lowest run of neighbouring ranges.
defvar RunStart = [{ trailing_zeros(ranges, 12) }];
defvar RunEnd = [{ trailing_zeros(wrap(ranges, 12) + (1 << RunStart), 13) }];

let Types = [i16, i32, i64, i128] in {
  def classes_of_either_sign : Expansion<
      (in_classes $a, imm:$classes), (in_ranges (and $a, [{ ones(a) >> 1 }]), PositiveRanges),
      [{ PositiveRanges == NegativeRanges }]>;
  def classes_by_sign : Expansion<(in_classes $a, imm:$classes), (in_ranges $a, [{ NegativeRanges << 6 | PositiveRanges }])>;

  def no_ranges : Expansion<(in_ranges $a, 0), (value 0)>;
  def lowest_ranges : Expansion<
      (in_ranges $a, imm:$ranges),
      (or (icmp ult, (add $a, [{ -range_start(a, RunStart) }]), [{ range_start(a, RunEnd) - range_start(a, RunStart) }]),
          (in_ranges $a, [{ ranges >> RunEnd << RunEnd }])),
      [{ ranges > 0 && ranges < 0xfff }]>;
}

//===----------------------------------------------------------------------===//
// llvm.fptosi.sat and llvm.fptoui.sat
//===----------------------------------------------------------------------===//

def to_signed : Op<(AnyInt AnyFloat:$a), [{ clamp_signed(float_to_int(a), width(result)) }]>;
def to_unsigned : Op<(AnyInt AnyFloat:$a), [{ clamp_unsigned(float_to_int(a), width(result)) }]>;

// The bits of a float like `x` that is 2 to the power of `n`. In an f32, that of 128 is infinity.
def power_of_two : Fn<(ops $x, $n), [{ (ones(x) >> fraction_width(x) + 2) + n << fraction_width(x) }]>;

// A NaN fails every compare, and so gives zero.
let Types = [f32, f64, f128, i8, i16, i32, i64, i128] in {
  def saturate_signed : Expansion<
      (to_signed $a),
      (select (fcmp olt, (fabs $a), [{ power_of_two(a, width(result) - 1) }]), (fptosi $a),
              (select (fcmp ogt, $a, 0), [{ ones(result) >> 1 }], (select (fcmp olt, $a, 0), [{ sign_mask(result) }], 0)))>;
  def saturate_unsigned : Expansion<
      (to_unsigned $a),
      (select (fcmp oge, $a, [{ power_of_two(a, width(result)) }]), -1, (select (fcmp ogt, $a, 0), (fptoui $a), 0))>;
}

//===----------------------------------------------------------------------===//
// What atomicrmw stores, where that is no generic operation
//===----------------------------------------------------------------------===//

def increment_wrap : BinaryOp<[{ if a >= b { 0 } else { a + 1 } }]>;
def decrement_wrap : BinaryOp<[{ if a == 0 || a > b { b } else { a - 1 } }]>;
def subtract_if_fits : BinaryOp<[{ if a >= b { a - b } else { a } }]>;

let Types = [i8, i16, i32, i64, i128] in {
  def increment_or_clear : Expansion<(increment_wrap $a, $b), (select (icmp ult, $a, $b), (add $a, 1), 0)>;
  def decrement_or_reload : Expansion<(decrement_wrap $a, $b), (umin (add $a, -1), $b)>;
  def subtract_or_keep : Expansion<(subtract_if_fits $a, $b), (umin (sub $a, $b), $a)>;
}

//===----------------------------------------------------------------------===//
// Loads and stores in pieces
//===----------------------------------------------------------------------===//

// `memory` stands for the bytes at the address, the first lowest.
def first_bytes : Fn<(ops $count), [{ (1 << 8 * min(count, 16)) - 1 }]>;

let isLaneWise = false in {
  // Primitives: one load, and one store, which gives the memory after it.
  def load_piece : Op<(OtherInt AnyInt:$memory, i32:$offset), [{ memory >> 8 * wrap(offset, 4) }]>;
  def store_piece : Op<(AnyInt AnyInt:$memory, OtherInt:$a, i32:$offset), [{
    let at = 8 * wrap(offset, 4);
    memory & !(ones(a) << at) | a << at
  }]>;

  // `count` bytes, at most `unit` at a time.
  def load_bytes : Op<(AnyInt AnyInt:$memory, i32:$count, i32:$unit), [{ memory & first_bytes(count) }]>;
  def store_bytes : Op<(AnyInt AnyInt:$memory, AnyInt:$a, i32:$count, i32:$unit), [{
    memory & !first_bytes(count) | a & first_bytes(count)
  }]>;
}

let Types = [i8, i16, i32, i64, i128] in {
  def load_nothing : Expansion<(load_bytes $memory, 0, $unit), (value 0)>;
  def store_nothing : Expansion<(store_bytes $memory, $a, 0, $unit), (value $memory)>;

  defvar IsOnePiece = [{ 8 * count == width(memory) && unit >= count }];
  def load_whole : Expansion<(load_bytes $memory, imm:$count, imm:$unit), (load_piece $memory, 0), IsOnePiece>;
  def store_whole : Expansion<(store_bytes $memory, $a, imm:$count, imm:$unit), (store_piece $memory, $a, 0), IsOnePiece>;

  // The widest pieces come first, so that each starts at a multiple of its size.
  foreach Piece = [i8, i16, i32, i64] in {
    defvar size = !div(Piece.Width, 8);
    defvar IsLast = [{ count > 0 && 8 * count <= width(memory) && size == min(unit, count & -count) }];
    defvar Rest = [{ count - size }];
    let Examples = [(ops size:$count, size:$unit)] in {
      def load_last_#Piece : Expansion<
          (load_bytes $memory, imm:$count, imm:$unit),
          (disjoint (or (load_bytes $memory, Rest, $unit), (shl (zext (Piece (load_piece $memory, Rest))), [{ 8 * Rest }]))),
          IsLast>;
      def store_last_#Piece : Expansion<
          (store_bytes $memory, $a, imm:$count, imm:$unit),
          (store_piece (store_bytes $memory, $a, Rest, $unit), (Piece (trunc (lshr $a, [{ 8 * Rest }]))), Rest),
          IsLast>;
    }
  }
}

//===----------------------------------------------------------------------===//
// The bits of a vector of truth values
//===----------------------------------------------------------------------===//

// `mask` stands for the vector, lane 0 lowest. `mask_lane` is a primitive.
let isLaneWise = false in {
  def mask_lane : Op<(AnyInt AnyInt:$mask, i32:$index), [{ int(bit(mask, wrap(index, 7))) }]>;
  def mask_lanes : Op<(AnyInt AnyInt:$mask, i32:$count), [{ mask & (1 << min(count, 128)) - 1 }]>;
}

let Types = [i8, i16, i32, i64, i128] in {
  def first_mask_lane : Expansion<(mask_lanes $mask, 1), (mask_lane $mask, 0)>;
  def last_mask_lane : Expansion<
      (mask_lanes $mask, imm:$count),
      (or (mask_lanes $mask, [{ count - 1 }]), (shl (mask_lane $mask, [{ count - 1 }]), [{ count - 1 }])),
      [{ count > 1 && count <= width(mask) }]>;
}

//===----------------------------------------------------------------------===//
// A part of a word, for atomic operations that the processor has only on words
//===----------------------------------------------------------------------===//

let Poison = [{ at >= 32 }] in {
  def word_field : Op<(AnyInt i32:$word, i32:$at), [{ word >> shift_amount(at) }]>;
  def with_field : Op<(i32 i32:$word, AnyInt:$a, i32:$at), [{
    word & !(ones(a) << shift_amount(at)) | a << shift_amount(at)
  }]>;
}
let Types = [i8, i16] in {
  def read_field : Expansion<(word_field $word, $at), (trunc (lshr $word, $at))>;
  def write_field : Expansion<(with_field $word, $a, $at), (xor $word, (shl (zext (xor (word_field $word, $at), $a)), $at))>;
}

//===----------------------------------------------------------------------===//
// Addresses and fills
//===----------------------------------------------------------------------===//

// What memset stores.
def repeat_byte : Op<(AnyInt i8:$a), [{ vector(width(result) / 8, 8, |i| a) }]>;
def one_byte : Expansion<(i8 (repeat_byte $a)), (value $a)>;
def many_bytes : Expansion<(repeat_byte $a), (mul (zext $a), [{ ones(result) / 0xff }])>;

// The next multiple of 2 to the power of `log`.
def round_up : Op<(AnyInt AnyInt:$a, AnyInt:$log), [{
  let below = a >> shift_amount(log) << shift_amount(log);
  if below == a { a } else { below + (1 << shift_amount(log)) }
}]>;
def round_up_by_mask : Expansion<
    (round_up $a, imm:$log), (and (add $a, [{ (1 << log) - 1 }]), [{ -(1 << log) }]), [{ log < width(a) }]>;

// A sum whose last step adds a signed number of `reach` bits, so that neighbouring accesses share the rest.
def far_address : Op<(AnyInt AnyInt:$base, AnyInt:$offset, AnyInt:$reach), [{ base + offset }]>;
def far_then_near : Expansion<
    (far_address $base, imm:$offset, imm:$reach),
    (add (add $base, [{ offset - signed(offset, reach) }]), [{ signed(offset, reach) }])>;
