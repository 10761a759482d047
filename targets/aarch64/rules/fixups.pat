// What the linker fills in. An address is its page of 4 KiB, which `adrp` finds, and 12 bits more.

def page_of : Fn<(ops $address), [{ address >> 12 << 12 }]>;

def lo12 : Relocation<":lo12:$symbol", [{ wrap(symbol, 12) }]>;

def R_TSTBR14 : Fixup<279, "symbol", "place">;
def R_CONDBR19 : Fixup<280, "symbol", "place">;
def R_JUMP26 : Fixup<282, "callee", "place">;
def R_CALL26 : Fixup<283, "callee", "place">;
def R_ADR_PREL_PG_HI21 : Fixup<275, "symbol", "page">;

class LowBits<int elf, string referent> : Fixup<elf, referent, "absolute", [{ wrap(value, 12) }]>;
let Of = lo12 in {
  def R_ADD_ABS_LO12_NC : LowBits<277, "symbol">;
  def R_LDST8_ABS_LO12_NC : LowBits<278, "symbol">;
  def R_LDST16_ABS_LO12_NC : LowBits<284, "symbol">;
  def R_LDST32_ABS_LO12_NC : LowBits<285, "symbol">;
  def R_LDST64_ABS_LO12_NC : LowBits<286, "symbol">;
  def R_LDST128_ABS_LO12_NC : LowBits<299, "symbol">;
}

def R_ADR_GOT_PAGE : Fixup<311, "got", "page">;
def R_LD64_GOT_LO12_NC : LowBits<312, "got">;
def R_TLSIE_ADR_GOTTPREL_PAGE21 : Fixup<541, "tls", "page">;
def R_TLSIE_LD64_GOTTPREL_LO12_NC : LowBits<542, "tls">;
def R_TLSLE_MOVW_TPREL_G1 : Fixup<545, "tls", "absolute", [{ value >> 16 }]>;
def R_TLSLE_MOVW_TPREL_G0_NC : Fixup<548, "tls", "absolute", [{ wrap(value, 16) }]>;
def R_TLSDESC_ADR_PAGE21 : Fixup<562, "tls", "page">;
def R_TLSDESC_LD64_LO12 : LowBits<563, "tls">;
def R_TLSDESC_ADD_LO12 : LowBits<564, "tls">;
def R_TLSDESC_CALL : Fixup<569, "tls", "absolute">;
