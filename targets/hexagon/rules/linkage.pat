// The variables of threads.

def ReadThreadPointer : Word<IType<[0b1000]>, (ins), "ugp", [{ 0 }]>;
def tprel : Relocation<"#$symbol@TPREL", [{ symbol }]>;
def LoadThreadOffset : Word<Solo, (ins symbol:$s), "memw(##$s@IE)", [{ s }]> { let Size = 8; }

def : Pat<(thread_pointer), (ReadThreadPointer)>;
def : Pat<(tls_offset symbol:$s), (A2_tfrsi (tprel $s))>;
def : Pat<(tls_got_offset symbol:$s), (LoadThreadOffset $s)>;
