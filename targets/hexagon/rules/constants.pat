// Moves, pairs, numbers and addresses.

def A2_tfr : Word<ALU32, R, "$Rs", [{ Rs }]>, Encoded<[{ 0111 0000 011 Rs 11 0 00000 000 Rd }]>;
def A2_tfrsi : Word<ALU32, (ins s16_ext:$imm), "#$imm", [{ imm }]>,
    Extended<[{ 0111 1000 i[15:14] 0 i[13:9] 11 i[8:0] Rd }],
             upper = "@abs32_32_6_X @R_HEX_TPREL_32_6_X", lower = "@abs32_16_X @R_HEX_TPREL_16_X">;

class Combine64<dag inputs, string text> : Double<ALU32, inputs, "combine(" # text # ")", [{ high << 32 | wrap(low, 32) }]>;
def A2_combinew : Combine64<(ins IntRegs:$high, IntRegs:$low), "$high,$low">,
    Encoded<[{ 1111 0101 000 high 11 0 low 000 Rd }]>;
def A2_combine_ll : Word<ALU32, RR, "combine(${Rs}.l,${Rt}.l)", [{ Rs << 16 | wrap(Rt, 16) }]>,
    Encoded<[{ 1111 0011 111 Rt 11 0 Rs 000 Rd }]>;
def A4_combineir : Combine64<(ins s8_ext:$high, IntRegs:$low), "#$high,$low">,
    Extended<[{ 0111 0011 001 low 11 1 i[7:0] Rd }], "high">;
def A4_combineri : Combine64<(ins IntRegs:$high, s8_ext:$low), "$high,#$low">,
    Extended<[{ 0111 0011 000 high 11 1 i[7:0] Rd }], "low">;
def A2_combineii : Double<ALU32, (ins s8_ext:$high, s8:$low), "combine(#$high,#$low)", [{ high << 32 | wrap(signed(low), 32) }]>,
    Extended<[{ 0111 1100 0 low[7:1] 11 low[0] i[7:0] Rd }], "high">;
def A4_combineii : Double<ALU32, (ins s8:$high, u6_ext:$low), "combine(#$high,#$low)", [{ signed(high) << 32 | low }]>,
    Encoded<[{ 0111 1100 00 low[6:1] 11 low[0] high Rd;
               0000 low[31:20] 01 low[19:6], 0111 1100 100 low[5:1] 11 low[0] high Rd }]>;

def : Copy<IntRegs, IntRegs, (A2_tfr $source)>;
def : Copy<DoubleRegs, DoubleRegs, (A2_combinew (Hi $source), (Lo $source))>;

def : Pat<(pair i32:$low, $high), (pair $low, $high)>;
def : Pat<(low_half i64:$a), (Lo $a)>;
def : Pat<(high_half i64:$a), (Hi $a)>;
let Types = [i32, f32, i16, f16] in def : Pat<(bitcast $a), (value $a)>;
let Types = [i64, f64] in def : Pat<(bitcast $a), (value $a)>;

let Types = IntRegs.Types in def : Pat<(value imm:$c), (A2_tfrsi [{ signed(c) }])>;

defvar HighWord = [{ signed(c) >> 32 }];
defvar LowWord = [{ signed(c, 32) }];
let Types = DoubleRegs.Types in {
  def : Pat<(value imm:$c), (A2_combineii HighWord, LowWord)> { let When = [{ fits_signed(LowWord, 8) }]; }
  def : Pat<(value imm:$c), (A4_combineii HighWord, [{ wrap(c, 32) }])> { let When = [{ fits_signed(HighWord, 8) }]; }
}
def : Pat<(i64 imm:$c), (pair (A2_tfrsi LowWord), (A2_tfrsi HighWord))>;
def : Pat<(f64 imm:$c), (A4_combineri (A2_tfrsi HighWord), LowWord)>;

let Predicates = [IsStatic] in def : Pat<(value symbol:$s), (A2_tfrsi (abs32 $s))>;
