// Instructions that only inline assembly uses. No rule emits them, so they state no meaning, and no outputs.

class Written<string asm, code a32, code t32, dag operands = (ins)> : Instruction<(outs), operands, asm>, Encodes<a32, t32> {
  let hasSideEffects = true;
  let isAlias = true;
}

def hint_name : UImm<3> {
  let Valid = [{ imm >= 1 && imm <= 4 }];
  let Names = ["", "yield", "wfe", "wfi", "sev"];
}
def AsmHint : Written<"$name", [{ 0xe320f00 0 name }], [{ 0xbf 0 name 0x0 }], (ins hint_name:$name)>;
def AsmSvc : Written<"svc #$imm", [{ 0xef0000 imm }], [{ 0xdf imm }], (ins UImm<8>:$imm)>;
def AsmBkpt : Written<"bkpt #$imm", [{ 0xe1200 imm[7:4] 0x7 imm[3:0] }], [{ 0xbe imm }], (ins UImm<8>:$imm)>;
def AsmDsb : Written<"dsb $scope", [{ 0xf57ff04 1 scope 11 }], [{ 0xf3bf8f4 1 scope 11 }], (ins domain:$scope)>;
def AsmDmbStores : Written<"dmb ishst", [{ 0xf57ff05a }], [{ 0xf3bf8f5a }]>;
def AsmIsb : Written<"isb sy", [{ 0xf57ff06f }], [{ 0xf3bf8f6f }]>;
def AsmClrex : Written<"clrex", [{ 0xf57ff01f }], [{ 0xf3bf8f2f }]>;
def AsmLdrex : Written<"ldrex $rt, [$rn]", [{ 0xe19 rn rt 0xf9f }], [{ 0xe85 rn rt 0xf00 }], (ins GPR:$rt, GPR:$rn)>;
def AsmStrex : Written<"strex $rd, $rt, [$rn]", [{ 0xe18 rn rd 0xf9 rt }], [{ 0xe84 rn rt rd 0x00 }],
                       (ins GPR:$rd, GPR:$rt, GPR:$rn)>;
def AsmTeqImmediate : Written<"teq $rn, #$imm", [{ 0xe33 rn 0x00 imm }], [{ 0xf09 rn 0x0f imm }], (ins GPR:$rn, UImm<8>:$imm)>;
def AsmTeq : Written<"teq $rn, $rm", [{ 0xe13 rn 0x000 rm }], [{ 0xea9 rn 0x0f0 rm }], (ins GPR:$rn, GPR:$rm)>;

// An even register and the next.
def word_pair : UImm<3> {
  let Valid = [{ imm < 6 }];
  let Names = !foreach(i, !range(6), "r" # !mul(i, 2) # ", r" # !add(!mul(i, 2), 1));
}
let Predicates = [IsAClass] in {
  def AsmLdrexd : Written<"ldrexd $rt, [$rn]", [{ 0xe1b rn rt 0 0xf9f }], [{ 0xe8d rn rt 0 rt 1 0x7f }],
                          (ins word_pair:$rt, GPR:$rn)>;
  def AsmStrexd : Written<"strexd $rd, $rt, [$rn]", [{ 0xe1a rn rd 0xf9 rt 0 }], [{ 0xe8c rn rt 0 rt 1 0x7 rd }],
                          (ins GPR:$rd, word_pair:$rt, GPR:$rn)>;
  def AsmMrrc : Written<"mrrc p15, #$op, $low, $high, c$crm", [{ 0xec5 high low 0xf op crm }], [{ 0xec5 high low 0xf op crm }],
                        (ins UImm<4>:$op, GPR:$low, GPR:$high, UImm<4>:$crm)>;
}
// Thumb's take any two registers, and rules emit them.
let Predicates = [A32], hasSideEffects = true, isAlias = true in
foreach i = 0...1 in
def AsmBothWords#i : Instruction<(outs), (ins word_pair:$rt, GPR:$rn, UImm<8>:$imm), ["ldrd", "strd"][i] # " $rt, [$rn, #$imm]">,
    Encoded<"0xe1c rn rt 0 imm[7:4] " # ["0xd", "0xf"][i] # " imm[3:0]">;

let Predicates = [UsesVFP] in {
  def AsmReadFpscr : Written<"vmrs $rt, fpscr", [{ 0xeef1 rt 0xa10 }], [{ 0xeef1 rt 0xa10 }], (ins GPR:$rt)>;
  def AsmWriteFpscr : Written<"vmsr fpscr, $rt", [{ 0xeee1 rt 0xa10 }], [{ 0xeee1 rt 0xa10 }], (ins GPR:$rt)>;
}
