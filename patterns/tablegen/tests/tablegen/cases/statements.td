// Loops, multiclasses, sets and the preprocessor.

class Item<int n> { int N = n; int Mark = 0; }
class Extra<string tag> { string Tag = tag; }

foreach i = 0...2 in def up#i : Item<i>;
foreach i = 2-1 in def down#i : Item<i>;
foreach i = {0-1, 5, 7...8} in def some#i : Item<i>;
foreach i = 4 in def one#i : Item<i>;
foreach outer = [up1, up2] in {
  defvar tens = !mul(outer.N, 10);
  foreach inner = !range(outer.N) in def outer#_#inner : Item<!add(tens, inner)>;
}

foreach i = 0...3 in
  if !eq(i, 0) then def zero;
  else if !and(i, 1) then { defvar name = "odd" # i; def name; }
  else def even#i;

// In a name, a global variable is only text.
defvar word = "text";
def prefix#word { string Pasted = word # word; }

multiclass Pair<int n, int m = !add(n, 1)> {
  def _a : Item<n>;
  def _b : Item<m> { Item Other = !cast<Item>(NAME # "_a"); }
  def before_#NAME : Item<0>;
  def "" : Item<!add(n, m)>;
}
multiclass Nested<int n> : Pair<n> {
  defvar stem = NAME # "_stem";
  def stem;
  let Mark = n in defm _inner : Pair<!mul(n, 2), 0>;
}
multiclass Early {
  defvar early = !cast<Item>(NAME # "_first");
  def _first : Item<3>;
  let Mark = early.N in defm _second : Pair<early.N>;
}
defm pair : Pair<1>;
defm nested : Nested<5>;
defm early : Early;
let Mark = 7, Tag = "let" in defm extra : Pair<2>, Extra<"class">;
foreach tag = ["x", "y"] in defm tag : Pair<0>, Extra<tag # tag>;

defset list<Item> Outer = {
  def member : Item<1>;
  defset list<Item> Inner = { defm set : Pair<1>; def : Item<9>; }
}
def sets { list<Item> All = Outer; int Count = !size(Inner); }

assert !eq(up2.N, 2), "not printed";
class Checked<int n> { assert !lt(n, 10), n # " is too large"; }
def checked : Checked<9>;

#define ON
#ifdef ON
#ifndef OFF /* a comment /* within a comment */ */
def on;
#else
this is not read
#endif
#else // not ON
#define OFF
#endif
#ifdef OFF
def off;
#endif

// The arguments of a multiclass's parent are neither checked nor converted, until a field takes them.
class Coded<bits<5> op> { bit IsNone = !eq(op, -1); int Whole = op; bits<5> Low = op; bits<2> Part = op{2...1}; }
multiclass Encoded<bits<5> op, Item unused = member> { defvar same = op; def _coded : Coded<same>; }
multiclass Unencoded : Encoded<-1, on>;
multiclass Overlong : Encoded<37>, Pair<0b1>;
defm unencoded : Unencoded;
defm overlong : Overlong;
defm converted : Encoded<-1>;
