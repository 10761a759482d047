// Extensions and processors.

def Has64Bit : SubtargetFeature<"64bit">;
def HasZmmul : SubtargetFeature<"zmmul">;
def HasM : SubtargetFeature<"m", [HasZmmul]>;
def HasZaamo : SubtargetFeature<"zaamo">;
def HasZalrsc : SubtargetFeature<"zalrsc">;
def HasA : SubtargetFeature<"a", [HasZaamo, HasZalrsc]>;
def HasF : SubtargetFeature<"f">;
def HasD : SubtargetFeature<"d", [HasF]>;
def HasZba : SubtargetFeature<"zba">;
def HasZbb : SubtargetFeature<"zbb">;
def HasZbs : SubtargetFeature<"zbs">;
def HasB : SubtargetFeature<"b", [HasZba, HasZbb, HasZbs]>;

def HasC : SubtargetFeature<"c">;
// These change no instruction of ours.
foreach name = ["relax", "zicsr", "zifencei"] in def : SubtargetFeature<name>;

def IsPIC : SubtargetFeature<"pic">;
def IsMedany : SubtargetFeature<"code-model-medium">;
def IsRelative : Predicate<(or IsPIC, IsMedany)>;
def IsStatic : Predicate<(not IsRelative)>;

// The system supplies lock-free __sync_ functions.
def ForcesAtomics : SubtargetFeature<"forced-atomics">;
// The other registers have jobs in calls and in large frames.
foreach i = !listconcat(!range(5, 10), !range(18, 31)) in def ReservesX#i : SubtargetFeature<"reserve-x" # i>;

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
