// Jumps, calls, returns, and the branches that need no flags.

class Jump<string mnemonic, dag target, code encoding>
    : Inst<(outs), target, mnemonic # " $target", [{ jump(target) }], encoding>;
let Reach = 0x8000000 in def B : Jump<"b", (ins block:$target), [{ 000101 target[27:2] @R_JUMP26 }]>;
def BR : Jump<"br", (ins GPR:$target), [{ 1101011 0000 11111 000000 target 00000 }]>;
let isCall = true in {
  let Defs = [X30] in {
    def BL : Jump<"bl", (ins symbol:$target), [{ 100101 target[27:2] @R_CALL26 }]>;
    def BLR : Jump<"blr", (ins GPR:$target), [{ 1101011 0001 11111 000000 target 00000 }]>;
  }
  let isReturn = true in {
    def TailB : Jump<"b", (ins symbol:$target), B.Encoding>;
    def TailBR : Jump<"br", (ins GPRTail:$target), BR.Encoding>;
  }
}
let isReturn = true in def RET : Inst<(outs), (ins), "ret", [{ () }], [{ 0xd65f03c0 }]>;
let hasSideEffects = true in {
  let isTrap = true in def TRAP : Inst<(outs), (ins), "brk #1", [{ () }], [{ 0xd4200020 }]>;
  def BREAK : Inst<(outs), (ins), "brk #0xf000", [{ () }], [{ 0xd43e0000 }]>;
}

def : Pat<(br $target), (B $target)>;
def : Pat<(br_indirect $target), (BR $target)>;
def : Pat<(call symbol:$f), (BL $f)>;
def : Pat<(call $f), (BLR $f)>;
def : Pat<(tail_call symbol:$f), (TailB $f)>;
def : Pat<(tail_call $f), (TailBR $f)>;
def : Pat<(ret), (RET)>;
def : Pat<(trap), (TRAP)>;
def : Pat<(debugtrap), (BREAK)>;

// A branch on whether a register, or one bit of it, is zero.
def nonzero : Named<["z", "nz"]>;
defvar IfUnequal = [{ int(p == ne) }];

let Reach = 0x8000 in
def TB : Inst<(outs), (ins nonzero:$op, GPR:$rt, uimm6:$n, block:$target), "tb$op $rt, #$n, $target",
              [{ if rt >> n & 1 == op { jump(target) } }], [{ n[5] 011011 op n[4:0] target[15:2] rt @R_TSTBR14 }]>;
def : Invert<(TB $op, $a, $n, $target), (TB [{ op ^ 1 }], $a, $n, $target)>;

foreach size = [W, X] in {
  let Reach = 0x100000 in
  def CB#size : Inst<(outs), (ins nonzero:$op, size.Reg:$rt, block:$target), "cb$op $rt, $target",
                     [{ if int(rt != 0) == op { jump(target) } }], [{ sf 011010 op target[20:2] rt @R_CONDBR19 }]> {
    bit sf = size.sf;
  }
  defvar CB = At<"CB", size>.I;
  def : Invert<(CB $op, $a, $target), (CB [{ op ^ 1 }], $a, $target)>;
  let When = IsEquality in def : Pat<(br_if (icmp cond:$p, size.Type:$a, 0), $target), (CB IfUnequal, $a, $target)>;
}

def : Pat<(br_if $c, $target), (CBW 1, $c, $target)>;
def : Pat<(br_if (not $c), $target), (CBW 0, $c, $target)>;
def : Pat<(br_if (trunc $a), $target), (TB 1, $a, 0, $target)>;
def : Pat<(br_if (icmp slt, $a, 0), $target), (TB 1, $a, [{ width(a) - 1 }], $target)>;
def : Pat<(br_if (icmp sgt, $a, -1), $target), (TB 0, $a, [{ width(a) - 1 }], $target)>;
let When = [{ IsEquality && is_power_of_two(mask) }], AddedComplexity = 2 in
def : Pat<(br_if (icmp cond:$p, (and $a, imm:$mask), 0), $target), (TB IfUnequal, $a, [{ log2(mask) }], $target)>;
