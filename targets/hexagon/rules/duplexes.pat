// A duplex is one word that holds two common instructions, in 13 bits each. A form here is those bits, after three for
// the group that the instruction is in. Its registers lack bit 3, which leaves r0 to r7 and r16 to r23.

defvar L1 = "000";
defvar L2 = "001";
defvar S1 = "010";
defvar S2 = "011";
defvar A = "100";

defvar Rd4 = "Rd[4|2:0]";
defvar Rs4 = "Rs[4|2:0]";
defvar Rt4 = "Rt[4|2:0]";
defvar Rd3 = "Rd[4|2:1]";
defvar Rt3 = "Rt[4|2:1]";

let Predicates = [InDuplex], isAlias = true in class SubInstruction<Instruction of, code encoding> : ShortForm<of, encoding>;

def : SubInstruction<L2_loadri_io, [{ L1 0 imm[5:2] Rs4 Rd4 where unsigned(imm);
                                      L2 1110 imm[6:2] Rd4 where unsigned(imm) && Rs == R29 }]>;
def : SubInstruction<L2_loadrub_io, [{ L1 1 imm[3:0] Rs4 Rd4 where unsigned(imm) }]>;
def : SubInstruction<L2_loadrh_io, [{ L2 00 imm[3:1] Rs4 Rd4 where unsigned(imm) }]>;
def : SubInstruction<L2_loadruh_io, [{ L2 01 imm[3:1] Rs4 Rd4 where unsigned(imm) }]>;
def : SubInstruction<L2_loadrb_io, [{ L2 10 imm[2:0] Rs4 Rd4 where unsigned(imm) }]>;
def : SubInstruction<L2_loadrd_io, [{ L2 11110 imm[7:3] Rd3 where unsigned(imm) && Rs == R29 }]>;
def : SubInstruction<L2_deallocframe, [{ L2 1111100 000000 }]>;
def : SubInstruction<L4_return, [{ L2 1111101 000000 }]>;
def : SubInstruction<PS_jmpret, [{ L2 1111111 000000 }]>;

def : SubInstruction<S2_storeri_io, [{ S1 0 imm[5:2] Rs4 Rt4 where unsigned(imm);
                                       S2 0100 imm[6:2] Rt4 where unsigned(imm) && Rs == R29 }]>;
def : SubInstruction<S2_storerb_io, [{ S1 1 imm[3:0] Rs4 Rt4 where unsigned(imm) }]>;
def : SubInstruction<S2_storerh_io, [{ S2 00 imm[3:1] Rs4 Rt4 where unsigned(imm) }]>;
def : SubInstruction<S2_storerd_io, [{ S2 0101 imm[8:3] Rt3 where Rs == R29 }]>;
def : SubInstruction<S2_storeri_imm, [{ S2 1000 Rt[0] Rs4 imm[5:2] where unsigned(Rt) }]>;
def : SubInstruction<S2_storerb_imm, [{ S2 1001 Rt[0] Rs4 imm[3:0] where unsigned(Rt) }]>;
def : SubInstruction<S2_allocframe, [{ S2 1110 size[7:3] 0000 }]>;

// Only these two may be extended.
defvar Extends = Extender<>.Word # " @abs32_32_6_X";
def : SubInstruction<A2_addi, [{ A 10001 Rs4 Rd4 where imm == 1;
                                 A 10011 Rs4 Rd4 where imm == -1;
                                 A 00 imm[6:0] Rd4 where Rs == Rd;
                                 A 011 imm[7:2] Rd4 where unsigned(imm) && Rs == R29;
                                 Extends, A 000 imm[5:0] Rd4 @abs32_8_X where Rs == Rd }]>;
def : SubInstruction<A2_tfrsi, [{ A 010 imm[5:0] Rd4 where unsigned(imm);
                                  A 11010 0000 Rd4 where imm == -1;
                                  Extends, A 010 imm[5:0] Rd4 @abs32_6_X }]>;

def : SubInstruction<A2_tfr, [{ A 10000 Rs4 Rd4 }]>;
def : SubInstruction<A2_andir, [{ A 10010 Rs4 Rd4 where imm == 1;
                                  A 10111 Rs4 Rd4 where imm == 255 }]>;
def : SubInstruction<A2_sxth, [{ A 10100 Rs4 Rd4 }]>;
def : SubInstruction<A2_sxtb, [{ A 10101 Rs4 Rd4 }]>;
def : SubInstruction<A2_zxth, [{ A 10110 Rs4 Rd4 }]>;
def : SubInstruction<A2_add, [{ A 11000 Rt4 Rd4 where Rs == Rd;
                                A 11000 Rs4 Rd4 where Rt == Rd }]>;
def : SubInstruction<C2_cmpeqi, [{ A 11001 Rs4 00 Rt[1:0] where unsigned(Rt) && Pd == P0 }]>;
def : SubInstruction<A2_combineii, [{ A 11100 0 low[1:0] high[1:0] Rd3 where unsigned(low) && unsigned(high) }]>;
def : SubInstruction<A4_combineir, [{ A 11101 low[4|2:0] 0 Rd3 where high == 0 }]>;
def : SubInstruction<A4_combineri, [{ A 11101 high[4|2:0] 1 Rd3 where low == 0 }]>;
