// Copies, constants, and operations that only read a register as another type.

def S_MOV_B32 : SOP1<"s_mov_b32", [{ a }]>;
def S_MOV_B64 : Plain<"s_mov_b64", SGPR64, (ins SSrc64:$a), [{ a }]>;
def S_MOV_MASK : Plain<"s_mov_b64", Mask, (ins Mask:$a), [{ a }]>;
def V_MOV_B32 : VOP1<"v_mov_b32", [{ a }]>;
def V_READFIRSTLANE_B32 : VOP1<"v_readfirstlane_b32", [{ a }], SGPR32, VGPR32>;

def : Copy<SGPR32, SGPR32, (S_MOV_B32 $source)>;
def : Copy<SGPR64, SGPR64, (S_MOV_B64 $source)>;
def : Copy<Mask, Mask, (S_MOV_MASK $source)>;
def : Copy<VGPR32, VSrc32, (V_MOV_B32 $source)>;
def : Copy<SGPR32, VGPR32, (V_READFIRSTLANE_B32 $source)>;

// A constant starts in a scalar register. The engine puts it in its user wherever the source allows.
class MoveImmediate<string mnemonic, RegisterClass to, Immediate kind> : Plain<mnemonic, to, (ins kind:$a), [{ a }]>;
def S_MOV_B32_small : MoveImmediate<"s_mov_b32", SGPR32, small32>;
let Cost = 2 in def S_MOV_B32_literal : MoveImmediate<"s_mov_b32", SGPR32, literal32>;
def S_MOV_B64_small : MoveImmediate<"s_mov_b64", SGPR64, small64>;
def S_MOV_MASK_all : MoveImmediate<"s_mov_b64", Mask, SImm<1>>;

def : Pat<(i1 imm:$c), (S_MOV_MASK_all $c)>;
let Types = [i8, i16, i32, f32] in {
  def : Pat<(value small32:$c), (S_MOV_B32_small $c)>;
  def : Pat<(value imm:$c), (S_MOV_B32_literal [{ wrap(signed(c), 32) }])>;
}
let Types = [i64, f64] in def : Pat<(value small64:$c), (S_MOV_B64_small $c)>;
def word : OutPatFrag<(ops $bits), (S_MOV_B32_literal $bits)>;
defvar BothWords = (pair (word [{ wrap(c, 32) }]), (word [{ c >> 32 }]));
def : Pat<(i64 imm:$c), BothWords>;
def : Pat<(f64 imm:$c), (S_MOV_B64 BothWords)>;

let Types = !listconcat(In32, In64) in def : Pat<(freeze $a), (value $a)>;
let Types = [i8, i16, i32] in def : Pat<(trunc $a), (value $a)>;
foreach types = [WholeWords, In64] in
foreach To = types in
foreach From = !filter(other, types, !ne(other, To)) in def : Pat<(To (bitcast From:$a)), (value $a)>;

let Types = [i32, i64] in {
  def : Pat<(pair i32:$low, $high), (pair $low, $high)>;
  def : Pat<(low_half i64:$a), (low_half $a)>;
  def : Pat<(high_half i64:$a), (high_half $a)>;
}
