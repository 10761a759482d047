// Magnitudes, minima and maxima, and saturation.

def : Pat<(abs i32:$a), (IF_NZ_RSBri MI, (CMPZ $a), $a, 0)>;

// `takes` is the condition under which the second operand wins.
multiclass Extreme<Op op, int takes> {
  def : Pat<(op i32:$a, $b), (IF_MOVr takes, (CMPrr $a, $b), $a, $b)>;
  def : Pat<(op i32:$a, modified:$c), (IF_MOVi takes, (CMPri $a, $c), $a, $c)>;
}
defm : Extreme<smax, LT>;
defm : Extreme<smin, GT>;
defm : Extreme<umax, LO>;
defm : Extreme<umin, HI>;
def : Pat<(smax i32:$a, 0), (BICrs $a, $a, ASR, 31)>;
def : Pat<(smin i32:$a, 0), (ANDrs $a, $a, ASR, 31)>;

// Each clamps to what so many bits hold.
def USAT : Instruction<(outs GPR:$rd), (ins uimm5:$size, GPR:$rn), "usat $rd, #$size, $rn",
                       [{ max(0, min(signed(rn), (1 << size) - 1)) }]>,
    Encodes<[{ 1110 0110 111 size rd 00000 001 rn }], [{ 0xf38 rn 0000 rd 000 size }]>;
def USATs : Instruction<(outs GPR:$rd), (ins uimm5:$size, GPR:$rn, distance:$n), "usat $rd, #$size, $rn, asr #$n",
                        [{ max(0, min(signed(rn) >> n, (1 << size) - 1)) }]>,
    Encodes<[{ 1110 0110 111 size rd n 101 rn }], [{ 0xf3a rn 0 n[4:2] rd n[1:0] 0 size }]>;
def SSAT : Instruction<(outs GPR:$rd), (ins field_size:$size, GPR:$rn), "ssat $rd, #$size, $rn",
                       [{ max(-1 << size - 1, min(signed(rn), (1 << size - 1) - 1)) }]>,
    Encodes<[{ 1110 0110 101 {size - 1}[4:0] rd 00000 001 rn }], [{ 0xf30 rn 0000 rd 000 {size - 1}[4:0] }]>;

def clamped : PatFrags<(ops $x, $low, $high), [(smin (smax $x, $low), $high), (smax (smin $x, $high), $low)]>;
def clamped_from_zero : PatFrags<(ops $x, $high), [(clamped $x, 0, $high), (umin (smax $x, 0), $high)]>;
def : Pat<(clamped_from_zero i32:$a, low_mask:$high), (USAT [{ popcount(high) }], $a)>;
def : Pat<(clamped_from_zero (ashr i32:$a, distance:$n), low_mask:$high), (USATs [{ popcount(high) }], $a, $n)>;
let When = [{ signed(low) == -1 - high && high < 1 << 30 }] in
def : Pat<(clamped i32:$a, imm:$low, low_mask:$high), (SSAT [{ popcount(high) + 1 }], $a)>;
