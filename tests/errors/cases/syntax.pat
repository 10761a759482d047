include "std.pat"

def add_zero : Combine<(add $x, 0), (value $x)>
def sub_zero : Combine<(sub $x, 0), (value $x)>;
