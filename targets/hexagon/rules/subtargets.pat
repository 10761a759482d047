// Versions of the core and of HVX, and processors.

def HasV60 : SubtargetFeature<"v60">;
def HasV62 : SubtargetFeature<"v62", [HasV60]>;
def HasV65 : SubtargetFeature<"v65", [HasV62]>;
def HasV66 : SubtargetFeature<"v66", [HasV65]>;
def HasV68 : SubtargetFeature<"v68", [HasV66]>;

def UseHVX : SubtargetFeature<"hvx">;
def UseHVXV60 : SubtargetFeature<"hvxv60", [UseHVX]>;
def UseHVXV62 : SubtargetFeature<"hvxv62", [UseHVXV60]>;
def UseHVXV65 : SubtargetFeature<"hvxv65", [UseHVXV62]>;
def UseHVXV66 : SubtargetFeature<"hvxv66", [UseHVXV65]>;
def UseHVXV68 : SubtargetFeature<"hvxv68", [UseHVXV66]>;
def : SubtargetFeature<"hvxv67", [UseHVXV66]>;
foreach version = [69, 71, 73, 75, 79, 81] in def : SubtargetFeature<"hvxv" # version, [UseHVXV68]>;
def UseHVXQFloat : SubtargetFeature<"hvx-qfloat">;
def UseHVXIEEEFP : SubtargetFeature<"hvx-ieee-fp">;

def IsPIC : SubtargetFeature<"pic">;
def IsStatic : Predicate<(not IsPIC)>;
def HasLongCalls : SubtargetFeature<"long-calls">;
def HasNearCalls : Predicate<(not HasLongCalls)>;
def ReservesR19 : SubtargetFeature<"reserved-r19">;
// No processor has this. The encoder of packets adds it to ask for half of a duplex.
def InDuplex : SubtargetFeature<"in-duplex">;

// A vector has 128 bytes unless 64 are asked for.
def UseHVX64B : SubtargetFeature<"hvx-length64b", [UseHVX]>;
def UseHVX128B : SubtargetFeature<"hvx-length128b", [UseHVX]>;
def Hvx64 : Mode<(and UseHVX64B, (not UseHVX128B))>;
def Hvx128 : Mode<(not Hvx64)>;
def VLEN : ModeValue<[Hvx64, Hvx128], [64, 128]>;

class Core<string name, SubtargetFeature version, SubtargetFeature hvx> : Processor<name, [version]> {
  let Options = [[hvx, UseHVX64B, IsPIC], [hvx, UseHVX128B]];
}
def : Core<"hexagonv60", HasV60, UseHVXV60>;
def : Core<"hexagonv62", HasV62, UseHVXV62>;
def : Core<"hexagonv65", HasV65, UseHVXV65>;
def : Core<"hexagonv66", HasV66, UseHVXV66>;
def : Core<"hexagonv68", HasV68, UseHVXV68>;
