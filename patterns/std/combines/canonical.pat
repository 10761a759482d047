// Forms that make IR smaller or more uniform, but machine code slower: they need wide masks, or selects.

#ifndef PATSEL_COMBINES_CANONICAL
#define PATSEL_COMBINES_CANONICAL

include "bits.pat"
include "combines/arithmetic.pat"

let Group = "canonical" in {

foreach Logic = [and, or, xor] in
let When = [{ is_variable(y) }] in
def raise_#Logic : Combine<(Logic (one_use (Logic $x, imm:$c)), $y), (Logic (Logic $x, $y), $c)>;

def mask_from_shl_lshr : Combine<(lshr (shl $x, imm:$n), imm:$n), (and $x, [{ ones(x) >> n }])>;
foreach Right = [lshr, ashr] in
def mask_from_#Right#_shl : Combine<(shl (Right $x, imm:$n), imm:$n), (and $x, [{ -1 << shift_amount(n) }])>;

let When = [{ n % width(x) != 0 }] in
def fshr_to_fshl : Combine<(fshr $x, $y, imm:$n), (fshl $x, $y, [{ width(x) - n % width(x) }])>;

let Types = BoolAndInts in
def mask_from_trunc_zext : Combine<(zext (trunc $x):$cut), (and $x, [{ ones(cut) }])>;
let When = [{ known_not_negative(x) }] in
def sext_without_sign : Combine<(sext $x), (nneg (zext $x))>;

// What was cut only to be widened again is done in the wide type.
foreach Any = [add, mul, and, or, xor] in
def widen_#Any#_of_trunc : Combine<(zext (one_use (Any (trunc $x), imm:$c))), (and (Any $x, [{ c }]), [{ ones(c) }])>;

// A truth value as a number is a choice of constants.
foreach Extend = [zext, sext] in
foreach Any = [add, mul, and, or, xor] in
def Any#_of_#Extend#_of_bool : Combine<(Any (one_use (Extend i1:$c)), imm:$k),
    (select $c, (Any (Extend (i1 -1)), $k), (Any 0, $k))>;

}

#endif
