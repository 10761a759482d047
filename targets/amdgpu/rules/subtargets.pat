// Generations, and kinds of function.

def HasVI : SubtargetFeature<"gfx8-insts">;
def HasGFX9 : SubtargetFeature<"gfx9-insts", [HasVI]>;
def IsCI : Predicate<(not HasVI)>;
def IsVI : Predicate<(and HasVI, (not HasGFX9))>;

// These follow from a function's calling convention. With neither, it returns to a caller.
def IsKernel : SubtargetFeature<"kernel">;
def IsShader : SubtargetFeature<"shader">;
def HasEpilog : SubtargetFeature<"shader-epilog", [IsShader]>;  // the driver appends code that takes its results

// All code finds globals by their distance. With this, those of other modules come from the global offset table.
def IsPIC : SubtargetFeature<"pic">;

// The module asks for this layout of the file, and not version 6.
def IsCodeObjectV5 : SubtargetFeature<"code-object-v5">;

let Options = [[IsKernel], [IsShader], [HasEpilog]] in {
  def : Processor<"bonaire", []>;
  def : Processor<"tonga", [HasVI]>;
  def : Processor<"gfx900", [HasGFX9]>;
}
