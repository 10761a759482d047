// The variables of threads.

def ReadThreadPointer : Word<IType<[0b1000]>, (ins), "ugp", [{ 0 }]>,
    Encoded<[{ 0110 1010 000 01010 11 0 00000 000 Rd }]>;
def tprel : Relocation<"#$symbol@TPREL", [{ symbol }]>;
let Of = tprel in {
  def R_HEX_TPREL_32_6_X : UpperBits<83, "tls">;
  def R_HEX_TPREL_16_X : LowerBits<84, "tls">;
}
def R_HEX_IE_32_6_X : UpperBits<78, "tls">;
def R_HEX_IE_16_X : LowerBits<79, "tls">;
def LoadThreadOffset : Word<Solo, (ins symbol:$s), "memw(##$s@IE)", [{ s }]>,
    Encoded<[{ 0000 s[31:20] 01 s[19:6] @R_HEX_IE_32_6_X, 0100 1001 100 00000 11 000 s[5:0] Rd @R_HEX_IE_16_X where unsigned(s) }]> {
  let Size = 8;
  let isAlias = true;
}

def : Pat<(thread_pointer), (ReadThreadPointer)>;
def : Pat<(tls_offset symbol:$s), (A2_tfrsi (tprel $s))>;
def : Pat<(tls_got_offset symbol:$s), (LoadThreadOffset $s)>;
