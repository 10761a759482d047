// Registers, what a source may be, and the units that run instructions.

def v4i8 : VectorType<4, i8>;
def v2i16 : VectorType<2, i16>;
def v1i32 : VectorType<1, i32>;
def v2i32 : VectorType<2, i32>;
def v4i32 : VectorType<4, i32>;

// A register has four channels, and each is allocated by itself. The kernel cache holds the kernel's arguments.
defvar Channels = ["X", "Y", "Z", "W"];
defvar RegisterCount = 96;
defvar ConstantCount = 32;

class ChannelsOf<string file, list<int> numbers, list<string> channels> {
  list<Register> Registers = !listflatten(!foreach(i, numbers, !foreach(c, channels, !cast<Register>(file # i # "_" # c))));
}
class OfEachRegister<list<string> channels> : ChannelsOf<"T", !range(RegisterCount), channels>;

foreach i = !range(RegisterCount) in {
  foreach c = Channels in def T#i#_#c : LaneRegister<"T" # i # "." # c>;
  def T#i#_XY : LaneRegister<"T" # i # ".XY", ChannelsOf<"T", [i], ["X", "Y"]>.Registers>;
  def T#i#_ZW : LaneRegister<"T" # i # ".ZW", ChannelsOf<"T", [i], ["Z", "W"]>.Registers>;
  def T#i#_XYZW : LaneRegister<"T" # i # ".XYZW", ChannelsOf<"T", [i], ["XY", "ZW"]>.Registers>;
}
foreach i = !range(ConstantCount) in
foreach c = Channels in def KC#i#_#c : Register<"KC0[" # i # "]." # c>;

defvar Integers = [i32, i16, i8];
defvar WholeWords = [i32, v1i32, v2i16, v4i8];
defvar InWord = !listconcat(WholeWords, [i16, i8, i1]);

// True is -1, as a compare gives it.
let SignExtended = [i1] in def Word : RegisterClass<InWord, OfEachRegister<Channels>.Registers>;
let Halves = Word in def Pair : RegisterClass<[v2i32], OfEachRegister<["XY", "ZW"]>.Registers>;
let Halves = Pair in def Quad : RegisterClass<[v4i32], OfEachRegister<["XYZW"]>.Registers>;

// Accesses to memory have their addresses and data in the first channels.
def WordX : RegisterClass<!listconcat(WholeWords, [i16, i8]), OfEachRegister<["X"]>.Registers>;
let Halves = Word in def PairXY : RegisterClass<[v2i32], OfEachRegister<["XY"]>.Registers>;

// Any source may be a number. The literals that this takes are counted when groups are formed.
def number : SImm<32>;
def Src : Source<[Word]> {
  let Members = !listconcat(Word.Members, ChannelsOf<"KC", !range(ConstantCount), Channels>.Registers);
  let SignExtended = [i1];
  let Inline = [number];
}

// An ALU group has a vector slot for each channel of a result, and one transcendental slot.
class RunsOn<int unit> {
  int Unit = unit;
}
defvar ControlFlow = 0;
defvar FetchUnit = 1;
defvar AnySlot = 2;
defvar VectorSlot = 3;
defvar TransSlot = 4;
