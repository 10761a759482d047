// Features and processors.

def HasDivide : SubtargetFeature<"hwdiv-arm">;
def : SubtargetFeature<"hwdiv">;

// The rules use VFPv2 with both precisions, and nothing later. With less, floats are done by the run-time library.
foreach name = ["fpregs", "fp64", "vfp2sp"] in def Has_#name : SubtargetFeature<name>;
def HasVFP2 : SubtargetFeature<"vfp2", [Has_fpregs, Has_fp64, Has_vfp2sp]>;
foreach name = ["vfp3", "vfp3d16", "vfp4"] in def : SubtargetFeature<name, [HasVFP2]>;
def IsSoftFloat : SubtargetFeature<"soft-float">;
def UsesVFP : Predicate<(and HasVFP2, (not IsSoftFloat))>;
// It decides only how vectors are passed.
def HasNEON : SubtargetFeature<"neon", [HasVFP2]>;

def IsPIC : SubtargetFeature<"pic">;
def IsStatic : Predicate<(not IsPIC)>;
def HasLongCalls : SubtargetFeature<"long-calls">;
def HasNearCalls : Predicate<(not HasLongCalls)>;
def NeedsAlignment : SubtargetFeature<"strict-align">;
def ReservesR9 : SubtargetFeature<"reserve-r9">;
def ReadsThreadRegister : SubtargetFeature<"read-tp-tpidruro">;

let Options = [[IsPIC], [IsSoftFloat, HasLongCalls]] in def : Processor<"generic", [HasNEON]>;
foreach name = ["cortex-a5", "cortex-a8", "cortex-a9"] in def : Processor<name, [HasNEON]>;
foreach name = ["cortex-a7", "cortex-a15", "cortex-a17"] in def : Processor<name, [HasNEON, HasDivide]>;
