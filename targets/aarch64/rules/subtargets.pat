// Features and processors.

// The Large System Extensions: atomic operations in one instruction.
def HasLSE : SubtargetFeature<"lse">;
def LacksLSE : Predicate<(not HasLSE)>;
foreach minor = 1...9 in def : SubtargetFeature<"v8." # minor # "a", [HasLSE]>;
foreach name = ["v9a", "v9.1a", "v9.2a", "v9.3a", "v9.4a", "v9.5a", "v9.6a", "v9.7a"] in def : SubtargetFeature<name, [HasLSE]>;

def IsPIC : SubtargetFeature<"pic">;
def NeedsAlignment : SubtargetFeature<"strict-align">;
// The other registers have jobs in calls and in frames.
foreach i = !listconcat(!range(9, 16), [18], !range(20, 29)) in def ReservesX#i : SubtargetFeature<"reserve-x" # i>;

def : Processor<"generic", []> { let Options = [[IsPIC], [HasLSE]]; }
def : Processor<"neoverse-n1", [HasLSE]>;
