// Instructions that only inline assembly and branch protection use. No rule emits them, so they state no meaning, and no
// outputs.

class Written<string asm, code encoding, dag operands = (ins)> : Inst<(outs), operands, asm, [{}], encoding> {
  let hasSideEffects = true;
  let isAlias = true;
}

def hint_name : UImm<3> {
  let Valid = [{ imm < 6 }];
  let Names = ["nop", "yield", "wfe", "wfi", "sev", "sevl"];
}
def AsmNamedHint : Written<"$name", [{ 0xd5032 0000 name 11111 }], (ins hint_name:$name)>;
def HINT : Written<"hint #$imm", [{ 0xd5032 imm 11111 }], (ins UImm<7>:$imm)>;

def barrier_domain : UImm<4> {
  let Valid = [{ imm % 4 != 0 }];
  let Names = !listflatten(!foreach(domain, ["osh", "nsh", "ish", ""],
                                    ["", domain # "ld", domain # "st", !if(!empty(domain), "sy", domain)]));
}
def AsmDsb : Written<"dsb $domain", [{ 0xd5033 domain 0x9f }], (ins barrier_domain:$domain)>;
def AsmDmb : Written<"dmb $domain", [{ 0xd5033 domain 0xbf }], (ins barrier_domain:$domain)>;
def AsmIsb : Written<"isb", [{ 0xd5033fdf }]>;
def AsmClrex : Written<"clrex", [{ 0xd5033f5f }]>;
def AsmSvc : Written<"svc #$imm", [{ 11010100 000 imm 00001 }], (ins half_word:$imm)>;
def AsmBrk : Written<"brk #$imm", [{ 11010100 001 imm 00000 }], (ins half_word:$imm)>;
def AsmUdf : Written<"udf #$imm", [{ 0x0000 imm }], (ins half_word:$imm)>;

multiclass SystemRegister<string name, bits<15> number, bit is_writable = false> {
  def Read : Written<"mrs $rt, " # name, [{ 0xd53 number rt }], (ins GPR64:$rt)>;
  if is_writable then def Write : Written<"msr " # name # ", $rt", [{ 0xd51 number rt }], (ins GPR64:$rt)>;
}
defm AsmNzcv : SystemRegister<"nzcv", 0x5a10, true>;
defm AsmFpcr : SystemRegister<"fpcr", 0x5a20, true>;
defm AsmFpsr : SystemRegister<"fpsr", 0x5a21, true>;
defm AsmMidr : SystemRegister<"midr_el1", 0x4000>;
defm AsmCtr : SystemRegister<"ctr_el0", 0x5801>;
defm AsmDczid : SystemRegister<"dczid_el0", 0x5807>;
defm AsmCntfrq : SystemRegister<"cntfrq_el0", 0x5f00>;
defm AsmCntvct : SystemRegister<"cntvct_el0", 0x5f02>;

def R_ADR_PREL_LO21 : Fixup<274, "symbol", "place">;
def AsmAdr : Written<"adr $rd, $s", [{ 0 s[1:0] 10000 s[20:2] rd @R_ADR_PREL_LO21 }], (ins GPR64:$rd, symbol:$s)>;

foreach i = 0...2 in
def AsmMoveWord#i : Written<["movn", "movz", "movk"][i] # " $rd, #$imm$hw", "0 " # ["00", "10", "11"][i] # " 1001010 hw imm rd",
                            (ins GPR32:$rd, half_word:$imm, Named<["", ", lsl #16"]>:$hw)>;

foreach size = [W, X] in {
  defvar sf = !if(size.sf, "1", "0");
  def AsmAdds#size : Written<"adds $rd, $rn, #$imm", sf # " 0 1100010 0 imm rn rd",
                             (ins size.Reg:$rd, size.RegOrSP:$rn, UImm<12>:$imm)>;
}

def acquires : Named<["ldxr", "ldaxr"]>;
def releases : Named<["stxr", "stlxr"]>;
foreach log = 0...3 in {
  defvar suffix = ["b", "h", "", ""][log];
  defvar size = ["00", "01", "10", "11"][log];
  defvar access = (ins !if(!eq(log, 3), GPR64, GPR32):$rt, GPR64sp:$rn);
  def AsmLdxr#log : Written<"${order}" # suffix # " $rt, [$rn]", size # " 001000 010 11111 order 11111 rn rt",
                            !con(access, (ins acquires:$order))>;
  def AsmStxr#log : Written<"${order}" # suffix # " $rs, $rt, [$rn]", size # " 001000 000 rs order 11111 rn rt",
                            !con(access, (ins releases:$order, GPR32:$rs))>;
  def AsmLdar#log : Written<"ldar" # suffix # " $rt, [$rn]", size # " 001000 110 11111 1 11111 rn rt", access>;
  def AsmStlr#log : Written<"stlr" # suffix # " $rt, [$rn]", size # " 001000 100 11111 1 11111 rn rt", access>;
}
