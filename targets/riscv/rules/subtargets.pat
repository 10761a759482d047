// Extensions and processors.

def Has64Bit : SubtargetFeature<"64bit">;
def HasZmmul : SubtargetFeature<"zmmul">;
def HasM : SubtargetFeature<"m", [HasZmmul]>;
def HasA : SubtargetFeature<"a">;
def HasF : SubtargetFeature<"f">;
def HasD : SubtargetFeature<"d", [HasF]>;
def HasZba : SubtargetFeature<"zba">;
def HasZbb : SubtargetFeature<"zbb">;
def HasZbs : SubtargetFeature<"zbs">;
def HasB : SubtargetFeature<"b", [HasZba, HasZbb, HasZbs]>;

// These are the assembler's business: it compresses and relaxes what it can.
def HasC : SubtargetFeature<"c">;
foreach name = ["relax", "zicsr", "zifencei"] in def : SubtargetFeature<name>;

def IsPIC : SubtargetFeature<"pic">;
def IsStatic : Predicate<(not IsPIC)>;

def RV32 : Mode<(not Has64Bit)>;
def RV64 : Mode<(and Has64Bit)>;
def XLenVT : ModeType<[RV32, RV64], [i32, i64]>;
def XLEN : ModeValue<[RV32, RV64], [32, 64]>;

let Options = [[HasM], [HasM, HasF], [HasM, HasA, HasD], [HasM, HasA, HasD, HasB], [HasM, HasA, HasD, IsPIC]] in {
  def : Processor<"generic-rv32", []>;
  def : Processor<"generic-rv64", [Has64Bit]>;
}
def : Processor<"generic", []>;
def : Processor<"sifive-e31", [HasM, HasA, HasC]>;
def : Processor<"sifive-u74", [Has64Bit, HasM, HasA, HasD, HasC]>;
