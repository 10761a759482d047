include "std.pat"

def cancel : Combine<(add (sub $x, $y), $y), (value $x)>;
def cancel_mirrored : Combine<(add $b, (sub $a, $b)), (value $a)>;
