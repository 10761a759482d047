// How to do each operation in a wider integer type. promote.pat and widen.pat make rules of these.

#ifndef PATSEL_LOWERINGS_PROMOTIONS
#define PATSEL_LOWERINGS_PROMOTIONS

include "lowerings/expansion.pat"

class PromoteBinary<Op op, Op extend, Op extend_second = extend>
    : Recipe<(op $a, $b), (trunc (op (extend $a), (extend_second $b)))>;

// `$wide` names the first operand once it is extended.
defvar AddedBits = [{ width(wide) - width(a) }];
defvar WideOperand = (zext:$wide $a);

def clamp_to_result : OutPatFrag<(ops $x), (smax (smin $x, [{ ones(result) >> 1 }]), [{ -sign_mask(result) }])>;

defset list<Recipe> Promotions = {
  foreach op = [add, sub, mul, and, or, xor, shl, lshr, udiv, urem, umin, umax, usub_sat] in
  def : PromoteBinary<op, zext>;
  foreach op = [sdiv, srem, smin, smax] in def : PromoteBinary<op, sext>;
  def : PromoteBinary<ashr, sext, zext>;

  foreach p = [eq, ne, ult, ule] in def : Recipe<(icmp p, $a, $b), (icmp p, (zext $a), (zext $b))>;
  foreach p = [slt, sle] in def : Recipe<(icmp p, $a, $b), (icmp p, (sext $a), (sext $b))>;
  def : Recipe<(select $c, AnyInt:$a, $b), (trunc (select $c, (zext $a), (zext $b)))>;

  def : Recipe<(uadd_sat $a, $b), (trunc (umin (add (zext $a), (zext $b)), [{ ones(a) }]))>;
  def : Recipe<(sadd_sat $a, $b), (trunc (clamp_to_result (add (sext $a), (sext $b))))>;
  def : Recipe<(ssub_sat $a, $b), (trunc (clamp_to_result (sub (sext $a), (sext $b))))>;

  // With one factor at the top of the wider type, the product overflows where it would have.
  def : Recipe<(umul_overflow $a, $b), (umul_overflow (shl WideOperand, AddedBits), (zext $b))>;
  def : Recipe<(smul_overflow $a, $b), (smul_overflow (shl WideOperand, AddedBits), (sext $b))>;

  def : Recipe<(ctpop $a), (trunc (ctpop (zext $a)))>;
  def : Recipe<(ctlz $a), (trunc (sub (ctlz WideOperand), AddedBits))>;
  def : Recipe<(cttz $a), (trunc (cttz (or (zext $a), [{ 1 << width(a) }])))>;
  foreach op = [bswap, bitreverse] in def : Recipe<(op $a), (trunc (lshr (op WideOperand), AddedBits))>;

  def : Recipe<(sitofp $a), (sitofp (sext $a))>;
  def : Recipe<(uitofp $a), (sitofp (zext $a))>;
  foreach op = [fptosi, fptoui] in def : Recipe<(op $a), (trunc (fptosi $a))>;
}

#endif
