// The part of ARM that compares and selects.

include "target.pat"

def Small : Target<"small", i32>;
foreach i = 0...1 in def R#i : Register<"r"#i>;
def GPR : RegisterClass<[i32, i1], [R0, R1]>;
def NZCV : FlagsClass<4>;

def flags_of_sum : Fn<(ops $a, $b, $carry), [{
  let sum = a + b + carry;
  let overflows = !fits_signed(signed(a) + signed(b) + carry, 32);
  int(bit(sum, 31)) << 3 | int(wrap(sum, 32) == 0) << 2 | sum >> 32 << 1 | int(overflows)
}]>;
def CMP0 : Instruction<(outs NZCV:$f), (ins GPR:$a), "cmp $a, #0", [{ flags_of_sum(a, wrap(-1, 32), 1) }]>;
def CMN : Instruction<(outs NZCV:$f), (ins GPR:$a, GPR:$b), "cmn $a, $b", [{ flags_of_sum(a, b, 0) }]>;

class MoveIf<string name, code passes> : Instruction<
    (outs GPR:$d), (ins NZCV:$f, GPR:$then, GPR:$otherwise), "mov" # name # " $d, $then",
    [{ if Passes { then } else { otherwise } }]> {
  code Passes = passes;
  let Constraints = "$d = $otherwise";
}
def MOVNE : MoveIf<"ne", [{ !bit(f, 2) }]>;
def MOVHI : MoveIf<"hi", [{ bit(f, 1) && !bit(f, 2) }]>;
def MOVLT : MoveIf<"lt", [{ bit(f, 3) != bit(f, 0) }]>;

def MOV : Instruction<(outs GPR:$d), (ins GPR:$a), "mov $d, $a", [{ a }]>;
def : Copy<GPR, GPR, (MOV $source)>;
