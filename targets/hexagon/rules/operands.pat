// The core's registers and immediates.

class Numbered<string prefix, list<int> numbers> {
  list<Register> Registers = !foreach(i, numbers, !cast<Register>(prefix # i));
}
// An odd register and the even one below it: r1:0.
class RegisterPair<string prefix, int low> : Register<!tolower(prefix) # !add(low, 1) # ":" # low,
                                                      Numbered<prefix, [low, !add(low, 1)]>.Registers>,
    RegisterNumber<low>;

foreach i = 0...31 in def R#i : Register<"r" # i>, RegisterNumber<i>;
foreach i = 0...15 in def D#i : RegisterPair<"R", !mul(i, 2)>;
foreach i = 0...3 in def P#i : Register<"p" # i>, RegisterNumber<i>;

defvar Words = [i32, i16, i8];
def IntRegs : RegisterClass<!listconcat(Words, [f32, f16]), Numbered<"R", !range(32)>.Registers>;
def DoubleRegs : RegisterClass<[i64, f64], Numbered<"D", !range(16)>.Registers> { let Halves = IntRegs; }
// What survives the epilogue before a tail call.
def TailRegs : RegisterClass<[i32], Numbered<"R", !range(16)>.Registers>;
// A compare writes all eight bits of a predicate, and a condition reads the lowest.
def PredRegs : RegisterClass<[i8, i1], Numbered<"P", !range(4)>.Registers>;

def Lo : OutPatFrag<(ops $Rss), (low_half $Rss)>;
def Hi : OutPatFrag<(ops $Rss), (high_half $Rss)>;

foreach N = [2, 3, 5, 6, 7, 8] in def u#N : UImm<N>;
def s8 : SImm<8>;

// An immediate with a short field in its instruction. Any other 32-bit number takes a constant extender: one more
// word in the packet. `shift` is how many low bits the field leaves out.
class Extendable<int size, bit signed, int shift = 0> : Immediate<32, signed> {
  int ShortMin = !if(signed, !shl(-1, !add(size, shift, -1)), 0);
  int ShortMax = !sub(!shl(1, !sub(!add(size, shift), signed)), 1);
  let Valid = !if(shift, [{ wrap(imm, shift) == 0 }], [{ true }]);
}
foreach N = [6, 8, 10, 16] in def s#N#_ext : Extendable<N, true>;
foreach N = [6, 8, 9] in def u#N#_ext : Extendable<N, false>;

// An address is always extended, which a second `#` says.
def abs32 : Relocation<"#$symbol", [{ symbol }]>;
