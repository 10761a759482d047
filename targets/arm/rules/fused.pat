// Instructions that do the work of two.

//===----------------------------------------------------------------------===//
// Accesses that step their base
//===----------------------------------------------------------------------===//

def step_size : SImm<9> { let Valid = [{ signed(imm) > -256 }]; }

class Steps<Unit unit, bit is_load, bit is_before> : Transfer<unit, is_load,
    [{ 1110 010 is_before IsUpward isByte is_before isLoad rn rt 0x0 {abs(signed(imm))}[7:0] }],
    [{ 1110 000 is_before IsUpward 1 is_before isLoad rn rt {abs(signed(imm))}[7:4] 1 isSigned Log[0] 1 {abs(signed(imm))}[3:0] }],
    [{ 1111100 isSigned 0 Log isLoad rn rt 1 is_before IsUpward 1 {abs(signed(imm))}[7:0] }]>;

// `access` says what is done at `address`, and `data` is what a store takes before its base.
multiclass Stepping<string mnemonic, Unit unit, dag outputs, dag inputs, code access, dag data> {
  defvar is_load = !empty(inputs);
  defvar Results = !con(outputs, (outs GPR:$moved));
  defvar Operands = !con(inputs, (ins GPR:$rn, step_size:$imm));
  defvar Meaning = !if(is_load, [{ (access, rn + signed(imm)) }], [{ access; rn + signed(imm) }]);
  let Constraints = "$moved = $rn" in {
    def post : Instruction<Results, Operands, mnemonic # " $rt, [$rn], #$imm", Meaning>, Steps<unit, is_load, false> {
      code address = [{ rn }];
    }
    def pre : Instruction<Results, Operands, mnemonic # " $rt, [$rn, #$imm]!", Meaning>, Steps<unit, is_load, true> {
      code address = [{ rn + signed(imm) }];
    }
  }
  foreach sign = [1, -1] in {
    defvar Step = !if(!eq(sign, 1), (ADDri $p, $c), (SUBri $p, $c));
    defvar Access = !setdagop(!con(data, (ops $p, $offset)), !cast<Instruction>(NAME # "i"));
    defvar Stepped = !con(data, (ops $p, [{ sign * c }]));
    let When = [{ c < 256 && offset == 0 }] in
    def : Fuse<Access, Step, !setdagop(Stepped, !cast<Instruction>(NAME # "post"))>;
    let When = [{ c < 256 && signed(offset) == sign * c }] in
    def : Fuse<Access, Step, !setdagop(Stepped, !cast<Instruction>(NAME # "pre"))>;
  }
}
multiclass SteppingLoad<string mnemonic, Unit unit, code access>
    : Stepping<mnemonic, unit, (outs GPR:$rt), (ins), access, (ops)>;
multiclass SteppingStore<string mnemonic, Unit unit>
    : Stepping<mnemonic, unit, (outs), (ins GPR:$rt), "store(address, " # unit.Type.Width # ", rt)", (ops $a)>;

defm LDR : SteppingLoad<"ldr", Word, [{ load(address, 32) }]>;
defm LDRB : SteppingLoad<"ldrb", Byte, [{ load(address, 8) }]>;
defm LDRH : SteppingLoad<"ldrh", Half, [{ load(address, 16) }]>;
defm LDRSB : SteppingLoad<"ldrsb", SignedByte, [{ signed(load(address, 8)) }]>;
defm LDRSH : SteppingLoad<"ldrsh", SignedHalf, [{ signed(load(address, 16)) }]>;
defm STR : SteppingStore<"str", Word>;
defm STRB : SteppingStore<"strb", Byte>;
defm STRH : SteppingStore<"strh", Half>;

// A float steps only by its own size, as a list of one.
class StepsOverFloat<bit is_load, RegisterClass FPR> : Encoded<!if(!eq(FPR, SPR),
    [{ 1110 1100 1 rt[0] 1 is_load rn rt[4:1] 0xa01 }], [{ 1110 1100 1 0 1 is_load rn rt[3:0] 0xb02 }])>;
multiclass SteppingFloats<RegisterClass FPR, int size> {
  let Constraints = "$moved = $rn" in {
    def _LDM : Instruction<(outs FPR:$rt, GPR:$moved), (ins GPR:$rn), "vldmia $rn!, {$rt}",
                           [{ (load(rn, 8 * size), rn + size) }]>, StepsOverFloat<true, FPR>;
    def _STM : Instruction<(outs GPR:$moved), (ins FPR:$rt, GPR:$rn), "vstmia $rn!, {$rt}",
                           [{ store(rn, 8 * size, rt); rn + size }]>, StepsOverFloat<false, FPR>;
  }
  let When = [{ c == size && offset == 0 }] in {
    def : Fuse<(Own<NAME, "_LDR">.I $p, $offset), (ADDri $p, $c), (Own<NAME, "_LDM">.I $p)>;
    def : Fuse<(Own<NAME, "_STR">.I $a, $p, $offset), (ADDri $p, $c), (Own<NAME, "_STM">.I $a, $p)>;
  }
}
defm VS : SteppingFloats<SPR, 4>;
defm VD : SteppingFloats<DPR, 8>;

//===----------------------------------------------------------------------===//
// A difference, and the compare of its operands
//===----------------------------------------------------------------------===//

def : Fuse<(SUBrr $a, $b), (CMPrr $a, $b), (SUBSrr $a, $b)>;
let When = [{ c == k }] in def : Fuse<(SUBri $a, $c), (CMPri $a, $k), (SUBSri $a, $k)>;
