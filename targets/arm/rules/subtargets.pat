// Features and processors.

def IsThumb : SubtargetFeature<"thumb-mode">;
def A32 : Mode<(not IsThumb)>;
def T32 : Mode<(and IsThumb)>, HighHalfFirst;
def InThumb : ModeValue<[A32, T32], [0, 1]>;

def HasArmDivide : SubtargetFeature<"hwdiv-arm">;
def HasThumbDivide : SubtargetFeature<"hwdiv">;
def HasDivide : Predicate<(or (and A32, HasArmDivide), (and T32, HasThumbDivide))>;
def HasDSP : SubtargetFeature<"dsp">;

// The microcontrollers.
def IsMClass : SubtargetFeature<"mclass", [IsThumb]>;
def IsAClass : Predicate<(not IsMClass)>;
def HasV7M : SubtargetFeature<"armv7-m", [IsMClass, HasThumbDivide]>;
def HasV7EM : SubtargetFeature<"armv7e-m", [HasV7M, HasDSP]>;
def HasV8M : SubtargetFeature<"armv8-m.main", [HasV7M]>;
def HasV8_1M : SubtargetFeature<"armv8.1-m.main", [HasV8M]>;
def HasLOB : SubtargetFeature<"lob">;

// The rules use VFPv2, and nothing later. Only a microcontroller may have it for single precision alone. With less,
// floats are done by the run-time library.
foreach name = ["fpregs", "fp64"] in def Has_#name : SubtargetFeature<name>;
def Has_vfp2sp : SubtargetFeature<"vfp2sp", [Has_fpregs]>;
def HasVFP2 : SubtargetFeature<"vfp2", [Has_fp64, Has_vfp2sp]>;
foreach name = ["vfp3", "vfp3d16", "vfp4"] in def : SubtargetFeature<name, [HasVFP2]>;
def IsSoftFloat : SubtargetFeature<"soft-float">;
def UsesVFP : Predicate<(and (or HasVFP2, (and IsMClass, Has_vfp2sp)), (not IsSoftFloat))>;
def UsesDoubles : Predicate<(and HasVFP2, (not IsSoftFloat))>;
def UsesOnlySingles : Predicate<(and UsesVFP, (not HasVFP2))>;
// It decides only how vectors are passed.
def HasNEON : SubtargetFeature<"neon", [HasVFP2]>;
def HasMVE : SubtargetFeature<"mve", [HasV8_1M, HasDSP, Has_fpregs]>;
def HasMVEFloat : SubtargetFeature<"mve.fp", [HasMVE, Has_vfp2sp]>;

def IsPIC : SubtargetFeature<"pic">;
def IsStatic : Predicate<(not IsPIC)>;
def HasLongCalls : SubtargetFeature<"long-calls">;
def HasNearCalls : Predicate<(not HasLongCalls)>;
def NeedsAlignment : SubtargetFeature<"strict-align">;
def ReservesR9 : SubtargetFeature<"reserve-r9">;
def ReadsThreadRegister : SubtargetFeature<"read-tp-tpidruro">;

let Options = [[IsPIC], [IsSoftFloat, HasLongCalls], [IsThumb, IsPIC]] in def : Processor<"generic", [HasDSP, HasNEON]>;
def : Processor<"cortex-a9", [HasDSP, HasNEON]>;
def : Processor<"cortex-a15", [HasDSP, HasNEON, HasArmDivide, HasThumbDivide]>;
def : Processor<"cortex-m3", [HasV7M]>;
def : Processor<"cortex-m4", [HasV7EM, Has_vfp2sp]>;
def : Processor<"cortex-m55", [HasMVEFloat, HasLOB, HasVFP2]>;
