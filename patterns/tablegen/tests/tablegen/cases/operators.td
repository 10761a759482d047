// Every `!` operator.

class Op;
class Binary : Op { int Arity = 2; }
def add : Binary;
def sub : Binary;
def neg : Op;
def op10 : Op;
def op9 : Op;

def integers {
  list<int> Arithmetic = [!add(1, 2, 3), !sub(1, 2), !mul(2, 3, 4), !div(-7, 2), !logtwo(1025)];
  list<int> Logic = [!and(12, 10), !or(12, 10, 1), !xor(12, 10), !not(0), !not(7)];
  list<int> Shifts = [!shl(1, 63), !sra(-8, 1), !srl(-8, 60)];
  int Wraps = !add(0x7FFFFFFFFFFFFFFF, 1);
  list<bit> Compared = [!eq(0b11, 3), !ne("a", "b"), !lt("a", "b"), !le(2, 2), !gt(-1, 0), !ge(1, 2), !eq(add, sub)];
  int Chosen = !if(0, 1, !cond(!lt(2, 1) : 2, true : 3));
}

def strings {
  string Joined = !strconcat("a", "b", "c") # 1 # add # 0b11 # unknown #;
  list<string> Parts = [!substr("pattern", 3), !substr("pattern", 1, 2), !substr("ab", 2, 5)];
  list<int> Found = [!find("banana", "an"), !find("banana", "an", 2), !find("banana", "x"), !size("four"), !empty("")];
  list<string> Cases = [!tolower("MiXed"), !toupper("MiXed"), !subst("an", "AN", "banana")];
  list<string> Lists = [!interleave([1, 2], ", "), !interleave(["a"], "-"), !interleave([]<string>, "-")];
  list<bit> Matches = [!match("add32", "^[a-z]+[[:digit:]]{2}$"), !match("add", "b|c")];
  list<string> Shown = [!repr([1, 2]), !repr((add:$r 0b10:$a, "s", $b)), !repr(add), !cast<string>(7)];
}

def lists {
  list<int> Digits = [0, 1, 2, 3, 4,];
  list<int> Joined = !listconcat([1], [], [2]) # [3] #;
  list<string> Repeated = !listsplat("x", 2);
  list<int> Removed = !listremove([1, 2, 1, 3], [1, 4]);
  list<int> Flat = !listflatten([[1], []<int>, [2, 3]]);
  list<list<int>> Ranges = [!range(3), !range(2, 4), !range(9, 0, -4), !range(3, 1), !range(Repeated)];
  list<list<int>> Slices = [Digits[1...2], Digits[3-1], Digits[4, 0], Digits[2,], Digits[Removed], !tail(Digits)];
  list<int> Items = [Digits[!add(1, 2)], !head(Digits), !size(Digits), !empty(Digits)];
  list<int> Squares = !foreach(x, Digits, !mul(x, x));
  list<int> Odd = !filter(x, Digits, !and(x, 1));
  string Folded = !foldl("", Digits, text, x, x # text);
  list<Op> Mixed = [add, neg];
  list<int> Arities = !foreach(x, [add, sub], x.Arity);
}

def dags {
  dag Sum = (add:$root 1:$a, (neg $b), "c");
  dag Joined = !con((add 1), (? 2:$x), (add:$late));
  list<dag> Built = [!dag(add, [1, 2], ["a", ?]), !dag(add, ?, ["a"]), !dag(neg, [add], ?)];
  Op Operator = !getdagop<Op>(Sum);
  list<string> Names = [!getdagopname(Sum), !getdagname(Sum, 0), !getdagname(Sum, 2)];
  list<int> Arguments = [!getdagarg<int>(Sum, "a"), !getdagarg<int>(Sum, 2), !size(Sum), !empty((neg))];
  list<dag> Changed = [!setdagop(Sum, sub), !setdagopname(Sum, "r"), !setdagarg(Sum, "a", 5), !setdagname(Sum, 2, "c")];
  dag Mapped = !foreach(x, (add:$r add:$a, (add neg):$b), !subst(add, sub, x));
}

class Probe<Op op, int n> {
  list<int> Answers = [!isa<Binary>(op), !initialized(n), !isa<string>(op)];
}
def probe_add : Probe<add, 1>;
def probe_neg : Probe<neg, ?>;
def records {
  list<int> Exist = [!exists<Op>("neg"), !exists<Binary>("neg"), !exists<Op>("nothing")];
  int Arity = !cast<Binary>(!cast<Op>("a" # "dd")).Arity;
  list<Op> All = !instances<Op>();
  list<Op> Some = !instances<Op>("^(a|n)");
  bits<3> Cast = !cast<bits<3>>(5);
}
