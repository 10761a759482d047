// Forms that make IR smaller or more uniform, but machine code slower: they need more constants, or selects.

#ifndef PATSEL_COMBINES_CANONICAL
#define PATSEL_COMBINES_CANONICAL

include "bits.pat"
include "combines/arithmetic.pat"

let Group = "canonical" in {

foreach Logic = [and, or, xor] in
let When = [{ is_variable(y) }] in
def raise_#Logic : Combine<(Logic (one_use (Logic $x, imm:$c)), $y), (Logic (Logic $x, $y), $c)>;

// A weak compare that the back end makes often shares its constant with another.
let When = [{ c != ones(c) }] in def ule_to_strict : Combine<(icmp ule, $x, imm:$c), (icmp ult, $x, [{ c + 1 }])>;
let When = [{ c != 0 }] in def uge_to_strict : Combine<(icmp uge, $x, imm:$c), (icmp ugt, $x, [{ c - 1 }])>;
let When = [{ c != ones(c) >> 1 }] in def sle_to_strict : Combine<(icmp sle, $x, imm:$c), (icmp slt, $x, [{ c + 1 }])>;
let When = [{ c != sign_mask(c) }] in def sge_to_strict : Combine<(icmp sge, $x, imm:$c), (icmp sgt, $x, [{ c - 1 }])>;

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

foreach Cast = [zext, sext, trunc] in
def select_of_like_#Cast : Combine<(select $c, (one_use (Cast $x)), (one_use (Cast $y))), (Cast (select $c, $x, $y))>;

// What is cut twice is done in the narrowest type.
foreach Any = [add, mul, and, or, xor] in
def narrow_#Any#_of_trunc : Combine<(trunc (one_use (Any (one_use (trunc $x)), imm:$c))), (Any (trunc $x), [{ c }])>;
let When = [{ n < width(result) }] in
def narrow_shl_of_trunc : Combine<(trunc (one_use (shl (one_use (trunc $x)), imm:$n))), (shl (trunc $x), [{ n }])>;

// A truth value as a number is a choice of constants.
foreach Extend = [zext, sext] in
foreach Any = [add, mul, and, or, xor] in
def Any#_of_#Extend#_of_bool : Combine<(Any (one_use (Extend i1:$c)), imm:$k),
    (select $c, (Any (Extend (i1 -1)), $k), (Any 0, $k))>;
foreach Extend = [zext, sext] in
def add_#Extend#_to_own_choice : Combine<(add (one_use (Extend i1:$c)), (one_use (select $c, $x, $y))),
    (select $c, (add $x, (Extend (i1 -1))), $y)>;

}

#endif
