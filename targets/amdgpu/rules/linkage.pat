// The addresses of globals. Each sum counts from the end of `s_getpc_b64`, so nothing may come between its parts.

class FromHere<string relocation, string last> : Instruction<(outs SGPR64:$d), (ins symbol:$s),
    "s_getpc_b64 vcc\n\ts_add_u32 vcc_lo, vcc_lo, $s@" # relocation # "@lo+4\n\t" #
    "s_addc_u32 vcc_hi, vcc_hi, $s@" # relocation # "@hi+12\n\t" # last, [{ s }]> {
  let Clobbers = [SCC, VCC];
  let Size = 28;
  let Cost = 4;
}
def S_ADDRESS : FromHere<"rel32", "s_mov_b64 $d, vcc">;
def S_GOT_ENTRY : FromHere<"gotpcrel32", "s_load_dwordx2 $d, vcc, 0">, MemoryKind<ScalarMemory>;

def : Pat<(i64 symbol:$s), (S_ADDRESS $s)>;
def : Pat<(got_entry symbol:$s), (S_GOT_ENTRY $s)>;
