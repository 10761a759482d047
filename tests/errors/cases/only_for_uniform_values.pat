include "wave.pat"

def : Processor<"gpu", []>;
def Waves : Target<"waves", i32>;

def S0 : Register<"s0">;
def V0 : LaneRegister<"v0">;
def Shared : RegisterClass<[i32], [S0]>;
def PerLane : RegisterClass<[i32], [V0]>;

// Nothing takes a sum that differs between lanes.
def ADD : Instruction<(outs Shared:$d), (ins Shared:$a, Shared:$b), "add $d, $a, $b", [{ a + b }]>;
def : Pat<(add $a, $b), (ADD $a, $b)>;
def : Supports<(ops add), [i32]>;
