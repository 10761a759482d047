// Each condition from the few that a target has. Rules match a compare either way round, so `ult` covers `ugt`.

#ifndef PATSEL_LOWERINGS_COMPARES
#define PATSEL_LOWERINGS_COMPARES

include "lowerings/expansion.pat"

class LowerByOpposite<Op compare, CondCode wanted, CondCode opposite>
    : Lower<(compare wanted, $a, $b), (not (compare opposite, $a, $b))>;

let Types = [i8, i16, i32, i64, i128] in {
  def : LowerByOpposite<icmp, ne, eq>;
  def : LowerByOpposite<icmp, sle, sgt>;
  def : LowerByOpposite<icmp, ule, ugt>;
}

let Types = [i1, i8, i16, i32, i64, i128] in {
  def : Lower<(ucmp $a, $b), (sub (zext (icmp ugt, $a, $b)), (zext (icmp ult, $a, $b)))>;
  def : Lower<(scmp $a, $b), (sub (zext (icmp sgt, $a, $b)), (zext (icmp slt, $a, $b)))>;
}

let Types = [f32, f64, f128] in {
  def : LowerByOpposite<fcmp, une, oeq>;
  def : LowerByOpposite<fcmp, ueq, one>;
  def : LowerByOpposite<fcmp, ult, oge>;
  def : LowerByOpposite<fcmp, ule, ogt>;
  def : LowerByOpposite<fcmp, uno, ord>;
  def : LowerByOpposite<fcmp, ord, uno>;

  def : Lower<(fcmp one, $a, $b), (or (fcmp olt, $a, $b), (fcmp ogt, $a, $b))>;
  def : Lower<(fcmp ord, $a, $b), (and (fcmp oeq, $a, $a), (fcmp oeq, $b, $b))>;
  def : Lower<(fcmp fcmp_false, $a, $b), (value 0)>;
  def : Lower<(fcmp fcmp_true, $a, $b), (value 1)>;
}

#endif
