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
let Predicates = [UsesVFP] in {
  def AsmReadFpscr : Written<"vmrs $rt, fpscr", [{ 0xeef1 rt 0xa10 }], [{ 0xeef1 rt 0xa10 }], (ins GPR:$rt)>;
  def AsmWriteFpscr : Written<"vmsr fpscr, $rt", [{ 0xeee1 rt 0xa10 }], [{ 0xeee1 rt 0xa10 }], (ins GPR:$rt)>;
}
