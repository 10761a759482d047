// Addresses that come from the global offset table, and the variables of threads.

def R_REX_GOTPCRELX : Fixup<42, "got", "end">;
def R_GOTTPOFF : Fixup<22, "tls", "end">;
def R_TPOFF32 : Fixup<23, "tls", "absolute">;

multiclass FromLinker<Op op, string source, code encoding> {
  def "" : Instruction<(outs GR64:$dst), (ins symbol:$s), "movq " # source # ", $dst", [{ s }]>, Encoded<encoding> {
    let isAlias = true;
  }
  def : Pat<(op symbol:$s), (!cast<Instruction>(NAME) $s)>;
}
defvar LoadRelative = "01001 dst[3] 00, 0x8b, 00 dst[2:0] 101, s[31:0] ";
defm LoadGOT : FromLinker<got_entry, "$s@GOTPCREL(%rip)", LoadRelative # "@R_REX_GOTPCRELX">;
defm LoadTLSGOT : FromLinker<tls_got_offset, "$s@GOTTPOFF(%rip)", LoadRelative # "@R_GOTTPOFF">;
defm LoadTLSOffset : FromLinker<tls_offset, "$$$s@TPOFF", [{ rex(1), 0xc7, modrm(0, dst), s[31:0] @R_TPOFF32 }]>;

// A thread's control block starts with its own address.
def ReadThreadPointer : Instruction<(outs GR64:$dst), (ins), "movq %fs:0, $dst", [{ 0 }]>,
                        Encoded<[{ 0x64, 01001 dst[3] 00, 0x8b, 00 dst[2:0] 100, 0x25, 0x00000000 }]>;
def : Pat<(thread_pointer), (ReadThreadPointer)>;

// The linker rewrites these two instructions as one piece, which the idle prefixes make long enough for that.
def R_TLSGD : Fixup<19, "tls", "place">;
let isCall = true in
def CallTLS : Instruction<(outs FixedRegister<GR64, RDI>:$index), (ins symbol:$s, symbol:$target),
                          ".byte 0x66\n\tleaq $s@TLSGD(%rip), %rdi\n\t.byte 0x66, 0x66, 0x48\n\tcallq $target@PLT", [{ jump(target); s }]>,
              Encoded<[{ 0x66, 0x48, 0x8d, 0x3d, s[31:0] @R_TLSGD - 4, 0x66, 0x66, 0x48, 0xe8, target[31:0] @R_PLT32 }]>;
def : Pat<(call (tls_resolver symbol:$s, symbol:$f)), (CallTLS $s, $f)>;
