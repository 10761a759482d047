// Extensions and processors. Every x86-64 has SSE2.

def HasSSE3 : SubtargetFeature<"sse3">;
def HasSSSE3 : SubtargetFeature<"ssse3", [HasSSE3]>;
def HasSSE41 : SubtargetFeature<"sse4.1", [HasSSSE3]>;
def HasSSE42 : SubtargetFeature<"sse4.2", [HasSSE41]>;
def HasAVX : SubtargetFeature<"avx", [HasSSE42]>;
def HasAVX2 : SubtargetFeature<"avx2", [HasAVX]>;
def HasFMA : SubtargetFeature<"fma", [HasAVX]>;
def HasPOPCNT : SubtargetFeature<"popcnt">;
def HasLZCNT : SubtargetFeature<"lzcnt">;
def HasBMI : SubtargetFeature<"bmi">;
def HasBMI2 : SubtargetFeature<"bmi2">;
def HasMOVBE : SubtargetFeature<"movbe">;
def LacksAVX : Predicate<(not HasAVX)>;

def IsPIC : SubtargetFeature<"pic">;
def IsStatic : Predicate<(not IsPIC)>;

let Options = [[IsPIC]] in {
  def : Processor<"x86-64", []>;
  def : Processor<"x86-64-v2", [HasSSE42, HasPOPCNT]>;
  def : Processor<"x86-64-v3", [HasAVX2, HasFMA, HasPOPCNT, HasLZCNT, HasBMI, HasBMI2, HasMOVBE]>;
}
