include "target.pat"

def Fast : SubtargetFeature<"fast">;
def Small : SubtargetFeature<"small">;
class FastCombine<dag from, dag to> : Combine<from, to> { let Predicates = [Fast]; }
let Predicates = [Small] in def twice : FastCombine<(add $x, $x), (shl $x, 1)>;

def guarded : Combine<(or $x, $y), (value $x)> { let RustGuard = "covers"; }
