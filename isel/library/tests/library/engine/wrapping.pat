// An IR like WebAssembly's: shifts take their amounts modulo the width, division traps, and nothing is poison.

include "ir.pat"
include "combines/identities.pat"
include "combines/arithmetic.pat"
include "combines/logic.pat"
include "combines/shifts.pat"
include "combines/unused_bits.pat"

def shift_left : BinaryOp<[{ a << b % width(a) }]>, InPlaceOf<shl>;
def shift_right : BinaryOp<[{ a >> b % width(a) }]>, InPlaceOf<lshr>;
def shift_right_signed : BinaryOp<[{ signed(a) >> b % width(a) }]>, InPlaceOf<ashr>;

def divide : BinaryOp<[{ a / b }]>, InPlaceOf<udiv>, Traps<[{ b == 0 }]>;
def remainder : BinaryOp<[{ a % b }]>, InPlaceOf<urem>, Traps<[{ b == 0 }]>;
def divide_signed : BinaryOp<[{ signed(a) / signed(b) }]>, InPlaceOf<sdiv>,
    Traps<[{ b == 0 || signed(b) == -1 && a == sign_mask(a) }]>;

def : IR<[add, sub, mul, and, or, xor]> {
  let Types = [i32];
  let hasPoison = false;
}
