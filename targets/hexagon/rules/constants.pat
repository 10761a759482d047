// Moves, pairs, numbers and addresses.

def A2_tfr : Word<ALU32, R, "$Rs", [{ Rs }]>;
def A2_tfrsi : Word<ALU32, (ins s16_ext:$imm), "#$imm", [{ imm }]>;

class Combine64<dag inputs, string text> : Double<ALU32, inputs, "combine(" # text # ")", [{ high << 32 | wrap(low, 32) }]>;
def A2_combinew : Combine64<(ins IntRegs:$high, IntRegs:$low), "$high,$low">;
def A2_combine_ll : Word<ALU32, RR, "combine(${Rs}.l,${Rt}.l)", [{ Rs << 16 | wrap(Rt, 16) }]>;
def A4_combineir : Combine64<(ins s8_ext:$high, IntRegs:$low), "#$high,$low">;
def A4_combineri : Combine64<(ins IntRegs:$high, s8_ext:$low), "$high,#$low">;
def A2_combineii : Double<ALU32, (ins s8_ext:$high, s8:$low), "combine(#$high,#$low)", [{ high << 32 | wrap(signed(low), 32) }]>;
def A4_combineii : Double<ALU32, (ins s8:$high, u6_ext:$low), "combine(#$high,#$low)", [{ signed(high) << 32 | low }]>;

def : Copy<IntRegs, IntRegs, (A2_tfr $source)>;
def : Copy<DoubleRegs, DoubleRegs, (A2_combinew (Hi $source), (Lo $source))>;

def : Pat<(pair i32:$low, $high), (pair $low, $high)>;
def : Pat<(low_half i64:$a), (Lo $a)>;
def : Pat<(high_half i64:$a), (Hi $a)>;
let Types = [i32, f32, i16, f16] in def : Pat<(bitcast $a), (value $a)>;

let Types = IntRegs.Types in def : Pat<(value imm:$c), (A2_tfrsi [{ signed(c) }])>;

defvar HighWord = [{ signed(c) >> 32 }];
defvar LowWord = [{ signed(c, 32) }];
def : Pat<(i64 imm:$c), (A2_combineii HighWord, LowWord)> { let When = [{ fits_signed(LowWord, 8) }]; }
def : Pat<(i64 imm:$c), (A4_combineii HighWord, [{ wrap(c, 32) }])> { let When = [{ fits_signed(HighWord, 8) }]; }
def : Pat<(i64 imm:$c), (pair (A2_tfrsi LowWord), (A2_tfrsi HighWord))>;

def : Pat<(value symbol:$s), (A2_tfrsi (abs32 $s))>;
