// There is no divider. A float reciprocal, scaled and rounded down, gives an estimate of 2^width / b that is never
// too large. Newton's method sharpens it until the quotient from it is at most two short.

// The hardware's answer may be off by one in the last place, which the scales below allow for.
def reciprocal : Op<(f32 f32:$a), [{ float_div(wrap(0x3f800000, 32), a) }]>;
let Cost = 4 in def V_RCP_IFLAG_F32 : VOP1<"v_rcp_iflag_f32", reciprocal.Semantics>;
def : Pat<(reciprocal $a), (V_RCP_IFLAG_F32 $a)>;

def estimate : OutPatFrag<(ops $b, $scale), (fptoui (fmul (reciprocal (uitofp $b)), $scale))>;
def sharpened : OutPatFrag<(ops $z, $b), (add $z, (mulhu $z, (mul $z, (sub 0, $b))))>;
def reduced : OutPatFrag<(ops $r, $b), (select (icmp uge, $r, $b), (sub $r, $b), $r)>;
def raised : OutPatFrag<(ops $q, $r, $b), (select (icmp uge, $r, $b), (add $q, 1), $q)>;

defvar Rest = (sub $a, (mul $q, $b));
def corrected : OutPatFrag<(ops $q, $a, $b), (raised (raised $q, Rest, $b), (reduced Rest, $b), $b)>;

let Trusted = "it rests on a bound for the error of a float estimate, which no solver reaches; the simulator tests it" in {
  def : Lower<(udiv i32:$a, $b), (corrected (mulhu $a, (sharpened (estimate $b, 0x4f7ffffe), $b)), $a, $b)>;
  def : Lower<(udiv i64:$a, $b), (corrected (mulhu $a, (sharpened (sharpened (estimate $b, 0x5f7ffffc), $b), $b)), $a, $b)>;
}

def with_sign : OutPatFrag<(ops $x, $sign), (sub (xor $x, $sign), $sign)>;
def magnitude : OutPatFrag<(ops $x), (with_sign $x, (sign_fill $x))>;
let Types = [i32, i64] in
def : Lower<(sdiv $a, $b), (with_sign (udiv (magnitude $a), (magnitude $b)), (sign_fill (xor $a, $b)))>;
