include "lowering.pat"

def narrow : Combine<(i8 (trunc (one_use (i32 (load $p))))), (i8 (load $p))>;
def same_bytes : Combine<(i32 (sub (load $p), (load $p))), (value 0)>;
def load_as_integer : Combine<(f32 (load $p)), (bitcast (i32 (load $p)))>;
