def double : Combine<(add $x, $x), (shl $x, 1)>;
