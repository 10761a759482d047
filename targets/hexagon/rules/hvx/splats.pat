// Splats. HVX v60 splats only a word; v62 also splats a byte or a halfword. So that a rule which needs a splat is
// written once, every rule emits a pseudo, and the pseudo is expanded for the subtarget straight after selection.

def splat : Fn<(ops $v, $n), [{ vector(8 * VLEN / n, n, |i| v) }]>;

def S2_vsplatrb : Word<XTYPE, R, "vsplatb($Rs)", [{ wrap(Rs, 8) * 0x01010101 }]>,
    Encoded<[{ 1000 1100 010 Rs 11 0 00000 111 Rd }]>;
def V6_lvsplatw : Vector<CVI_VX, R, "$Vd = vsplat($Rs)", [{ splat(Rs, 32) }]>,
    Encoded<[{ 0001 1001 101 Rs 11 0 00000 001 Vd }]>;
let Predicates = [UseHVXV62] in {
  def V6_lvsplatb : Vector<CVI_VX, R, "${Vd}.b = vsplat($Rs)", [{ splat(Rs, 8) }]>,
      Encoded<[{ 0001 1001 110 Rs 11 0 00000 010 Vd }]>;
  def V6_lvsplath : Vector<CVI_VX, R, "${Vd}.h = vsplat($Rs)", [{ splat(Rs, 16) }]>,
      Encoded<[{ 0001 1001 110 Rs 11 0 00000 001 Vd }]>;
}

// The pseudos.
class Vsplati<int n> : Pseudo<(outs HvxVR:$Vd), (ins s16_ext:$Val), [{ splat(Val, n) }]>;
class Vsplatr<int n> : Pseudo<(outs HvxVR:$Vd), (ins IntRegs:$Rs), [{ splat(Rs, n) }]>;
def PS_vsplatib : Vsplati<8>;
def PS_vsplatih : Vsplati<16>;
def PS_vsplatiw : Vsplati<32>;
def PS_vsplatrb : Vsplatr<8>;
def PS_vsplatrh : Vsplatr<16>;
def PS_vsplatrw : Vsplatr<32>;

// v62 and later: a rule needs the features of what it emits.
def : Expand<(PS_vsplatib $V), (V6_lvsplatb (A2_tfrsi $V))>;
def : Expand<(PS_vsplatih $V), (V6_lvsplath (A2_tfrsi $V))>;
def : Expand<(PS_vsplatrb $Rs), (V6_lvsplatb $Rs)>;
def : Expand<(PS_vsplatrh $Rs), (V6_lvsplath $Rs)>;

// v60: replicate in a scalar register, and splat the word.
def : Expand<(PS_vsplatib $V), (V6_lvsplatw (A2_tfrsi [{ signed(wrap(V, 8) * 0x01010101, 32) }]))>;
def : Expand<(PS_vsplatih $V), (V6_lvsplatw (A2_tfrsi [{ signed(wrap(V, 16) * 0x00010001, 32) }]))>;
def : Expand<(PS_vsplatrb $Rs), (V6_lvsplatw (S2_vsplatrb $Rs))>;
def : Expand<(PS_vsplatrh $Rs), (V6_lvsplatw (A2_combine_ll $Rs, $Rs))>;

// Every version.
def : Expand<(PS_vsplatiw $V), (V6_lvsplatw (A2_tfrsi $V))>;
def : Expand<(PS_vsplatrw $Rs), (V6_lvsplatw $Rs)>;

// The patterns. A constant splat is an `imm`.
def Rep : OutPatFrag<(ops $N), (Combinev $N, $N)>;

def : Pat<(VecI8   imm:$V), (PS_vsplatib $V)>;
def : Pat<(VecI16  imm:$V), (PS_vsplatih $V)>;
def : Pat<(VecI32  imm:$V), (PS_vsplatiw $V)>;
def : Pat<(VecPI8  imm:$V), (Rep (PS_vsplatib $V))>;
def : Pat<(VecPI16 imm:$V), (Rep (PS_vsplatih $V))>;
def : Pat<(VecPI32 imm:$V), (Rep (PS_vsplatiw $V))>;

def : Pat<(VecI8   (splat_vector $Rs)), (PS_vsplatrb $Rs)>;
def : Pat<(VecI16  (splat_vector $Rs)), (PS_vsplatrh $Rs)>;
def : Pat<(VecI32  (splat_vector $Rs)), (PS_vsplatrw $Rs)>;
def : Pat<(VecPI8  (splat_vector $Rs)), (Rep (PS_vsplatrb $Rs))>;
def : Pat<(VecPI16 (splat_vector $Rs)), (Rep (PS_vsplatrh $Rs))>;
def : Pat<(VecPI32 (splat_vector $Rs)), (Rep (PS_vsplatrw $Rs))>;

// Only v68 computes in half and float, but any version can copy their bits.
def : Pat<(VecF16 imm:$V), (PS_vsplatih $V)>;
def : Pat<(VecF32 imm:$V), (PS_vsplatiw $V)>;
def : Pat<(VecF16 (splat_vector $Rs)), (PS_vsplatrh $Rs)>;
def : Pat<(VecF32 (splat_vector $Rs)), (PS_vsplatrw $Rs)>;
