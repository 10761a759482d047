// Classes, fields, and the order in which values are settled.

class Base<int size, string unit = "B"> {
  int Size = size;
  int Double = !mul(Size, 2);
  string Text = Size # unit;
  string Name = NAME;
}
def plain : Base<4>;
def late : Base<4> { let Size = 5; }
def named : Base<unit = "KB", size = 1>;
def quoted : Base<2, "unit" = "MB">;

class Defaults<int a = 1, int b = !add(a, 1), int c = !mul(a, b)> { list<int> All = [a, b, c]; }
def none : Defaults;
def first : Defaults<3>;
def middle : Defaults<b = 10>;

// A field hides an argument, and a loop's variable hides a field.
class Hides<int Size> : Base<7> { int Seen = Size; }
def hidden : Hides<1>;
foreach Size = [9] in def looped : Base<7> { int Seen = Size; }

// The last parent wins, with the values that it inherited too.
class Top { int Value = 1; }
class Left : Top { let Value = 2; }
class Right : Top;
def diamond : Left, Right;
def reversed : Right, Left;
def redeclared : Left { int Value; }

class Node;
class Holder { Node Held = ?; }
class Node : Top { Holder Owner = ?; }
def itself : Node { Node Next = itself; Top Up = Next; Node Cast = !cast<Node>("itself"); }

def locals : Base<3> {
  defvar twice = !add(Size, Size);
  int Sum = twice;
  let Size = 10;
}

let Size = 8, Text = "outer" in {
  def let_outer : Base<1>;
  let Size = 9 in def let_inner : Base<1>;
  def let_body : Base<1> { let Size = 10; }
  class LetClass : Base<1>;
}
def let_class : LetClass;

class Factorial<int n> { int Result = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.Result)); }
class Lenient<list<int> items, int index> { int Item = items[index]; int Size = !size(items); }
def instances {
  int Big = Factorial<10>.Result;
  bit Shared = !eq(Factorial<3>, Factorial<!add(1, 2)>);
  int Size = Lenient<[1], 5>.Size;
  Defaults Whole = Defaults<2>;
}

deftype Nibble = bits<4>;
class Encoding<bits<3> funct, bit wide> {
  field bits<12> Word;
  bits<5> rd;
  bit flag;
  let Word{4...0} = rd;
  let Word{7-5} = funct;
  let Word{8} = wide;
  let Word{9} = flag;
}
def open : Encoding<5, true>;
def fixed : Encoding<0b011, false> { let rd = 17; let flag = 1; let Word{10...11} = 1; }
let Word<11...10> = 2 in def outer_bits : Encoding<-1, 0>;
def numbers {
  Nibble Negative = -3;
  int FromBits = { 1, 0b01, Negative{3} };
  bits<2> Reversed = 6{0...1};
  bits<3> Scattered = Negative{0, 2, 1};
  bits<66> Wide = -1;
  int Hexadecimal = 0xFFFFFFFFFFFFFFFF;
  int 8bit = +8;
  list<bits<2>> Converted = [1, 2];
  field int Unknown;
  field int Waiting = !add(Unknown, 1);
}
def texts {
  string Escapes = "a\tb\n" "\"c\" \\";
  code Code = [{ { nested } "quotes" // no comment }];
}
