// Float arithmetic that gives the same result in fewer or plainer operations. No rule here rounds otherwise.

#ifndef PATSEL_COMBINES_FLOAT_ARITHMETIC
#define PATSEL_COMBINES_FLOAT_ARITHMETIC

include "floats.pat"

def opposite_float : OutPatFrag<(ops $c), (value [{ c ^ sign_mask(c) }])>;

let Group = "float_arithmetic" in {

def fmul_with_one : Combine<(fmul $x, [{ 1.0 }]), (value $x)>;
def fsub_from_zero : Combine<(fsub [{ -0.0 }], $x), (fneg $x)>;

// Signs pass through products and quotients, and turn sums into differences.
def fadd_of_negation : Combine<(fadd $x, (fneg $y)), (same_fast_math (fsub $x, $y))>;
def fsub_of_negation : Combine<(fsub $x, (fneg $y)), (same_fast_math (fadd $x, $y))>;
foreach Scale = [fmul, fdiv] in {
  def Scale#_of_negations : Combine<(Scale (fneg $x), (fneg $y)), (same_fast_math (Scale $x, $y))>;
  def negation_of_#Scale : Combine<(fneg (one_use (Scale $x, imm:$c))), (Scale $x, (opposite_float $c))>;
}
def fabs_of_negation : Combine<(fabs (fneg $x)), (fabs $x)>;

// A condition that takes less and greater alike does not see the sign.
let When = [{ bit(p, 1) == bit(p, 2) }] in
def fcmp_of_fabs_with_zero : Combine<(fcmp cond:$p, (fabs $x), [{ 0.0 }]:$zero), (fcmp $p, $x, $zero)>;

// An extension loses nothing.
def fptrunc_of_fpext : Combine<(fptrunc (fpext $x)), (value $x)>;
def fcmp_of_fpexts : Combine<(fcmp cond:$p, (fpext $x), (fpext $y)), (fcmp $p, $x, $y)>;

}

let Group = "canonical" in {

def fsub_of_constant : Combine<(fsub $x, imm:$c), (same_fast_math (fadd $x, (opposite_float $c)))>;

// Processors convert only wide integers, so these would be undone on the way to machine code.
let Types = [i8, i16, i32, i64, f32, f64] in {
  def sitofp_of_sext : Combine<(sitofp (sext $x)), (sitofp $x)>;
  foreach Convert = [sitofp, uitofp] in def Convert#_of_zext : Combine<(Convert (zext $x)), (uitofp $x)>;
}

}

#endif
