include "selector.pat"
include "encoding.pat"

def Tiny : Selector<"tiny", i32>;
def : InstructionWords<[16, 32]>;

foreach i = 0...15 in def R#i : Register<"r" # i>, RegisterNumber<i>;
def GPR : RegisterClass<[i32], !foreach(i, !range(16), !cast<Register>("R" # i))>;

class WithNumber<string mnemonic, bits<4> opcode, Immediate number, code semantics>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs, number:$imm), mnemonic # " $rd, $rs, $imm", semantics>,
      Encoded<[{ imm[15:0] rs rd opcode 1111 }]>;

def ADDI : WithNumber<"addi", 0b0001, SImm<16>, [{ rs + signed(imm) }]>;

def HasShort : SubtargetFeature<"short">;
let Predicates = [HasShort] in
def : ShortForm<ADDI, [{ imm[7:0] rd 0001 where rs == rd && imm != 0 }]>;

// A byte in any of four places.
def one_byte : UImm<32>, Decoded<10, [{ wrap(field, 8) << 8 * (field >> 8) }]> {
  let Valid = [{ imm >> (trailing_zeros(imm) & 24) < 256 }];
}
def ORI : WithNumber<"ori", 0b0010, one_byte, [{ rs | imm }]> {
  let Encoding = [{ 000000 imm rs rd 0010 1111 }];
}

// The processor is told how many bits remain.
def SHLI : WithNumber<"shli", 0b0011, UImm<5>, [{ rs << imm }]> {
  let Encoding = [{ 0x00 00 {32 - imm}[5:0] rs rd 0011 1111 }];
}

def Near : Fixup<0, "symbol", "place">;
def R_TINY_JUMP : Fixup<1, "symbol", "place">;

let Reach = 0x1000000 in
def JUMP : Instruction<(outs), (ins block:$to), "jump $to", [{ jump(to) }]>,
           Encoded<[{ to[12:1] 0010 @Near; to[24:1] 0100 1111 @R_TINY_JUMP }]>;
