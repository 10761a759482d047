def a
def b { int x = 1 }
def c { };

def a { dag d = (a 1 2); }

def a { list<int> l = [1, 2; }

foreach i = [1] def a;

clas A;

def a { int in = 1; }

def a { int x =

def a { string s = "open; }

def a { code c = [{ open } ]; }

/* open /* nested */

def a { int x = 99999999999999999999; }

foreach i = 0..3 in def a#i;

#ifdef A
def a;

#endif

include "nowhere.td"

class Rule<dag pattern> { code When = ?; }
def lshr;
def a : Rule<(lhsr $x)> { let Wehn = [{ true }]; }
def b : Rlue<(lshr $x)> { let When = [{ unchecked }]; }
def c { dag d = (b a); int n = !szie(d); }

def twice;
def twice;

foreach i = 0...1 in def same;

class A<int n, string s = "">;
def a : A;
def b : A<1, "", 2>;
def c : A<"one">;
def d : A<1, m = 2>;
def e : A<1, n = 2>;

class A; class B; def b : B;
def a { A field_a = b; bits<2> small = 4; list<int> mixed = [1, "two"]; }

class Small<int n> { assert !lt(n, 4), n # " is too large"; }
multiclass Doubled<int n> { def _twice : Small<!mul(n, 2)>; }
foreach Size = [1, 2] in
defm d#Size : Doubled<Size>;

class Register;
def X1 : Register;
def a { Register r = !cast<Register>("X" # 2); }

def a { int unset; int sum = !add(unset, 1); }

def a { int x = 1; int y = x; let x = y; }

class A<int Size> { int Size = Size; }

class Pick<list<int> items> { int Third = items[2]; }
def a { int x = Pick<[1]>.Third; }

def a { int q = !div(1, 0); int s = !shl(1, 64); int h = !head([]<int>); int c = !cond(0 : 1); }

def a { int x = !sub(3, 2, 1); int y = !add(1, "2"); int z = !cast(1); }

def a { bits<2> b; let b{2} = 1; let b{0, 0} = 1; int n = b{5}; }

multiclass M { def a; }
class C;
def x : M;
defm y : C;

class A { int x; }
class A;
class B : B;
def a : A, A;

class A;
defset list<A> set = { def stranger; }

foreach i = [1] in class A;

def x; def y;
def a { dag d = !con((x), (y)); dag e = (!if(1, x, y)); }
