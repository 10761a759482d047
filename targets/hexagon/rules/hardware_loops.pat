// Hardware loops. `loop0` sets a count and an address, and a packet that is marked `:endloop0` goes back there.

def LC0 : Register<"lc0">, RegisterNumber<1>;
def LoopRegs : RegisterClass<[i32], [LC0]>;
defvar Counter = FixedRegister<LoopRegs, LC0>;

def ControlTransfer : IType<[0b1000]>;
def A2_tfrrcr : HInst<ControlTransfer, (outs LoopRegs:$Cd), R, "$Cd = $Rs", [{ Rs }]>,
    Encoded<[{ 0110 0010 001 Rs 11 000000000 0000 Cd }]>;
def A2_tfrcrr : Word<ControlTransfer, (ins LoopRegs:$Cs), "$Cs", [{ Cs }]>,
    Encoded<[{ 0110 1010 000 0000 Cs 11 000000000 Rd }]>;
def : Copy<LoopRegs, IntRegs, (A2_tfrrcr $source)>;
def : Copy<IntRegs, LoopRegs, (A2_tfrcrr $source)>;

def NearTop : Fixup<0, "symbol", "place">;
def FarTopUpper : Fixup<0, "symbol", "place", [{ value & 0xffffffc0 }]>;
def FarTopLower : Fixup<0, "symbol", "previous", [{ value & 63 }]>;

// Rules choose the form with an extender, which reaches everywhere. Once there are packets, most do without it.
multiclass LoopStart<dag count, string text, code high, code middle, code low> {
  defvar inputs = !con((ins block:$top), count);
  let Reach = 0x100 in
  def "" : HInst<ControlTransfer, (outs Counter:$counter), inputs, "loop0($top," # text # ")", [{ trips }]>,
      Encoded<[{ high 11 0 top[8:4] middle top[3:2] low @NearTop }]>;
  let ExtendedOperand = 1, Size = 8 in
  def ext : HInst<ControlTransfer, (outs Counter:$counter), inputs, "loop0(##$top," # text # ")", [{ trips }]>,
      Encoded<[{ 0000 top[31:20] 01 top[19:6] @FarTopUpper, high 11 0 0 top[5:2] middle top[1:0] low @FarTopLower }]>;
}
def u10 : UImm<10>;
defm J2_loop0r : LoopStart<(ins IntRegs:$trips), "$trips", [{ 0110 0000 000 trips }], [{ 000 }], [{ 000 }]>;
defm J2_loop0i : LoopStart<(ins u10:$trips), "#$trips", [{ 0110 1001 000 trips[9:5] }], [{ trips[4:2] }], [{ 0 trips[1:0] }]>;

// It is only a mark on its packet, whose first word then has 10 in bits 15 and 14. Alone, it needs two `nop`s to
// carry that. It jumps to where `loop0` said, which the engine makes `top`.
def NoSlot : IType<[0]>;
let Size = 8 in
def ENDLOOP0 : HInst<NoSlot, (outs Counter:$next), (ins Counter:$counter, block:$top), "{ nop }:endloop0",
                     [{ if counter > 1 { jump(top) }; counter - int(counter > 1) }]>,
    Encoded<[{ 0x7f008000, 0x7f00c000 }]>;

def : Pat<(loop_start $trips, $top), (J2_loop0rext $top, $trips)>;
def : Pat<(loop_start u10:$trips, $top), (J2_loop0iext $top, $trips)>;
def : Pat<(loop_end $counter, $top), (ENDLOOP0 $counter, $top)>;
