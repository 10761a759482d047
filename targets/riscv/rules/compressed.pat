// The C extension: forms of 16 bits, for the commonest operands.

class Compressed<Instruction of, code encoding> : ShortForm<of, encoding> { let Predicates = [HasC]; }
// One that another instruction has too.
class Borrowed<Instruction of, code encoding> : Compressed<of, encoding> { let isAlias = true; }

// A field of three bits names one of x8 to x15.
defvar NearRd = [{ rd[4:3] == 0b01 }];
defvar NearRs1 = [{ rs1[4:3] == 0b01 }];
defvar NearRs2 = [{ rs2[4:3] == 0b01 }];

//===----------------------------------------------------------------------===//
// Constants, moves and arithmetic
//===----------------------------------------------------------------------===//

defvar SetSmall = [{ 010 imm[5] rd imm[4:0] 01 where rd != 0 }];
defvar Move = [{ 1000 rd rs1 10 where rd != 0 && rs1 != 0 }];
defvar Clear = [{ 010 0 rd 00000 01 where rd != 0 && rs1 == 0 }];

def : Compressed<LI, SetSmall>;
def : Compressed<LUI, [{ 011 imm[5] rd imm[4:0] 01 where rd != 0 && rd != X2 && imm != 0 && signed(imm) }]>;
def : Compressed<MV, Move>;
def : Borrowed<MV, Clear>;
def : Borrowed<ADDI, [{ SetSmall && rs1 == 0; Move && imm == 0 }]>;
def : Borrowed<ADDIW, [{ SetSmall && rs1 == 0 }]>;
def : Borrowed<ADD, [{ Move && rs2 == 0; 1000 rd rs2 10 where rd != 0 && rs2 != 0 && rs1 == 0 }]>;

def : Compressed<ADDI, [{
  000 imm[5] rd imm[4:0] 01 where rs1 == rd && rd != 0 && imm != 0;
  011 imm[9] 00010 imm[4|6|8:7|5] 01 where rd == X2 && rs1 == X2 && imm != 0;
  000 imm[5:4|9:6|2|3] rd[2:0] 00 where rs1 == X2 && NearRd && imm != 0 && unsigned(imm)
}]>;
def : Compressed<ADDIW, [{ 001 imm[5] rd imm[4:0] 01 where rs1 == rd && rd != 0 }]>;
def : Compressed<ADD, [{
  1001 rd rs2 10 where rs1 == rd && rd != 0 && rs2 != 0;
  1001 rd rs1 10 where rs2 == rd && rd != 0 && rs1 != 0
}]>;

def : Compressed<SLLI, [{ 000 imm[5] rd imm[4:0] 10 where rs1 == rd && rd != 0 && imm != 0 }]>;
def : Compressed<SRLI, [{ 100 imm[5] 00 rd[2:0] imm[4:0] 01 where rs1 == rd && NearRd && imm != 0 }]>;
def : Compressed<SRAI, [{ 100 imm[5] 01 rd[2:0] imm[4:0] 01 where rs1 == rd && NearRd && imm != 0 }]>;
def : Compressed<ANDI, [{ 100 imm[5] 10 rd[2:0] imm[4:0] 01 where rs1 == rd && NearRd }]>;

multiclass InPlace<Instruction of, bits<3> funct, bit commutes> {
  def : Compressed<of, [{ 100 funct[2] 11 rd[2:0] funct[1:0] rs2[2:0] 01 where rs1 == rd && NearRd && NearRs2 }]>;
  if commutes then
  def : Compressed<of, [{ 100 funct[2] 11 rd[2:0] funct[1:0] rs1[2:0] 01 where rs2 == rd && NearRd && NearRs1 }]>;
}
defm : InPlace<SUB, 0b000, false>;
defm : InPlace<XOR, 0b001, true>;
defm : InPlace<OR, 0b010, true>;
defm : InPlace<AND, 0b011, true>;
defm : InPlace<SUBW, 0b100, false>;
defm : InPlace<ADDW, 0b101, true>;

//===----------------------------------------------------------------------===//
// Loads and stores
//===----------------------------------------------------------------------===//

// `low` and `from_stack` are the bits of the offset that differ between words and double words.
multiclass Accesses<Instruction read, Instruction write, bits<2> funct, code low, code from_stack,
                    code also = "", code loaded = ""> {
  def : Compressed<read, [{
    0 funct imm[5:3] rs1[2:0] imm[low] rd[2:0] 00 where NearRd && NearRs1 && unsigned(imm) also;
    0 funct imm[5] rd imm[from_stack] 10 where rs1 == X2 && unsigned(imm) also loaded
  }]>;
  def : Compressed<write, [{
    1 funct imm[5:3] rs1[2:0] imm[low] rs2[2:0] 00 where NearRs2 && NearRs1 && unsigned(imm) also;
    1 funct imm[5|from_stack] rs2 10 where rs1 == X2 && unsigned(imm) also
  }]>;
}
defm : Accesses<FD_LOAD, FD_STORE, 0b01, "7:6", "4:3|8:6">;
defm : Accesses<LW, SW, 0b10, "2|6", "4:2|7:6", loaded = "&& rd != 0">;
defm : Accesses<LD, SD, 0b11, "7:6", "4:3|8:6", loaded = "&& rd != 0">;
defm : Accesses<FS_LOAD, FS_STORE, 0b11, "2|6", "4:2|7:6", also = "&& RV32">;

//===----------------------------------------------------------------------===//
// Control
//===----------------------------------------------------------------------===//

def : Compressed<J, [{ 101 target[11|4|9:8|10|6|7|3:1|5] 01 @NearBlock }]>;
def : Compressed<JR, [{ 1000 target 00000 10 where target != 0 }]>;
def : Borrowed<TailJR, [{ 1000 target 00000 10 }]>;
def : Compressed<JALR, [{ 1001 target 00000 10 where target != 0 }]>;
def : Borrowed<RET, [{ 0x8082 }]>;
def : Compressed<EBREAK, [{ 0x9002 }]>;
def : Compressed<UNIMP, [{ 0x0000 }]>;

defvar ZeroTestForms = [{
  110 Distance[8|4:3] rs1[2:0] Distance[7:6|2:1|5] 01 Then where cc == eq && rs2 == 0 && NearRs1 Also;
  111 Distance[8|4:3] rs1[2:0] Distance[7:6|2:1|5] 01 Then where cc == ne && rs2 == 0 && NearRs1 Also;
  110 Distance[8|4:3] rs2[2:0] Distance[7:6|2:1|5] 01 Then where cc == eq && rs1 == 0 && NearRs2 Also;
  111 Distance[8|4:3] rs2[2:0] Distance[7:6|2:1|5] 01 Then where cc == ne && rs1 == 0 && NearRs2 Also
}];
def : Compressed<Bcc, ZeroTestForms>, Branching<"target", "@NearBlock">;
// An assembler that lengthens one of those leaves the zero second.
def : Compressed<Bcc, [{
  target[12|10:5] 00000 rs2 000 target[4:1|11] BRANCH @R_RISCV_BRANCH where cc == eq && rs1 == 0 && NearRs2;
  target[12|10:5] 00000 rs2 001 target[4:1|11] BRANCH @R_RISCV_BRANCH where cc == ne && rs1 == 0 && NearRs2
}]>;

// In a branch over one move, either or both may be short.
multiclass KeepShortly<Instruction keep, code move, code also> {
  def : Borrowed<keep, ZeroTestForms>, Branching<"{4}", [{ , move }], also>;
  def : Borrowed<keep, BranchForms>, Branching<"{6}", [{ , move }], also>;
}
defm : KeepShortly<KeepOrMove, "1000 rd other 10", "&& rd != 0 && other != 0">;
defm : KeepShortly<KeepOrMove, "010 0 rd 00000 01", "&& rd != 0 && other == 0">;
defm : KeepShortly<KeepOrSet, "010 other[5] rd other[4:0] 01", "&& rd != 0">;
foreach keep = [KeepOrMove, KeepOrSet, FS_KEEP, FD_KEEP] in
def : Borrowed<keep, ZeroTestForms>, Branching<"{6}", keep.Then>;

foreach swap = [AMO_W_CAS, AMO_D_CAS] in
def : Borrowed<swap, [{
  Reserve, Compare, 111 {8}[8|4:3] differs[2:0] {8}[7:6|2:1|5] 01,
  StoreIfReserved, 111 {-14}[8|4:3] differs[2:0] {-14}[7:6|2:1|5] 01 where differs[4:3] == 0b01
}]>, Reserving<swap.Bits>;
