// LLVM's fast-math flags, for the float operations of std.pat. docs/floats.md says how rules under them are checked.

#ifndef PATSEL_FLOATS
#define PATSEL_FLOATS

include "std.pat"

// These have exact meanings.
def nnan : OpFlag;  // the result is poison if it or an operand is a NaN
def ninf : OpFlag;  // likewise for an infinity
def nsz : OpFlag;   // a zero, as an operand or as the result, may have either sign

// These allow another result, so a rule that demands one is sampled and never proved.
def reassoc : OpFlag;   // as if by the algebra of the reals
def arcp : OpFlag;      // by a reciprocal in place of a division
def contract : OpFlag;  // with a rounding left out
def afn : OpFlag;       // any approximation

def fast : PatFrag<(ops $x), (nnan (ninf (nsz (reassoc (arcp (contract (afn $x)))))))>;

// On the right: an operation with the flags that the root has.
def same_fast_math : OutPatFrag<(ops $x),
    (nnan [{ has_nnan(result) }], (ninf [{ has_ninf(result) }], (nsz [{ has_nsz(result) }],
        (reassoc [{ has_reassoc(result) }], (arcp [{ has_arcp(result) }],
            (contract [{ has_contract(result) }], (afn [{ has_afn(result) }], $x)))))))>;

#endif
