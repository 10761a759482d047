// What works on each lane alone. A short vector takes the same instructions, since the lanes above it do not matter.

class EachLane<Op op, Instruction instruction, list<TypeSpec> types> : Pat<(op $a, $b), (instruction $a, $b)> {
  let Types = types;
}
multiclass EachLaneOrLoaded<Op op, Flavour f, string name, list<TypeSpec> types, list<TypeSpec> loaded> {
  def : EachLane<op, Flavoured<f, name>.I, types>;
  let Types = loaded, When = !if(f.isVex, "true", "alignment(v) >= 16") in
  def : Pat<(op $a, (load:$v $p)), (Flavoured<f, name # "rm">.I $a, $p)>;
}

foreach f = Flavours in {
  defvar And = Flavoured<f, "PAND">.I;
  defvar AndNot = Flavoured<f, "PANDN">.I;
  defvar Or = Flavoured<f, "POR">.I;
  defvar Xor = Flavoured<f, "PXOR">.I;

  defvar Logical = !listconcat(IntegerVectors, MaskVectors);
  defvar FullIntegers = !foreach(t, IntegerLanes, t.Full);
  foreach op = [and, or, xor] in defm : EachLaneOrLoaded<op, f, "P" # !toupper(!cast<string>(op)), Logical, FullIntegers>;
  def : Pat<(and (not $a), $b), (AndNot $a, $b)> { let Types = Logical; }

  foreach t = IntegerLanes in {
    defm : EachLaneOrLoaded<add, f, "PADD" # t.Suffix, t.Types, [t.Full]>;
    def : EachLane<sub, ForLanes<f, "PSUB", t>.I, t.Types>;
  }
  foreach t = [Bytes, Words, Longs] in {
    def : EachLane<smin, ForLanes<f, "PMINS", t>.I, t.Types>;
    def : EachLane<smax, ForLanes<f, "PMAXS", t>.I, t.Types>;
    def : EachLane<umin, ForLanes<f, "PMINU", t>.I, t.Types>;
    def : EachLane<umax, ForLanes<f, "PMAXU", t>.I, t.Types>;
    def : Pat<(abs $a), (ForLanes<f, "PABS", t>.I $a)> { let Types = t.Types; }
  }
  foreach t = [Bytes, Words] in {
    def : EachLane<sadd_sat, ForLanes<f, "PADDS", t>.I, t.Types>;
    def : EachLane<uadd_sat, ForLanes<f, "PADDUS", t>.I, t.Types>;
    def : EachLane<ssub_sat, ForLanes<f, "PSUBS", t>.I, t.Types>;
    def : EachLane<usub_sat, ForLanes<f, "PSUBUS", t>.I, t.Types>;
  }

  defvar MultiplyWords = Flavoured<f, "PMULLW">.I;
  def : EachLane<mul, MultiplyWords, Words.Types>;
  def : EachLane<mulhs, Flavoured<f, "PMULHW">.I, Words.Types>;
  def : EachLane<mulhu, Flavoured<f, "PMULHUW">.I, Words.Types>;
  def : EachLane<mul, Flavoured<f, "PMULLD">.I, Longs.Types>;

  // The even bytes and the odd ones are multiplied apart, as words.
  defvar LowBytes = (v8i16 0xff);
  let Types = Bytes.Types in
  def : Pat<(mul $a, $b), (Or (And (MultiplyWords $a, $b), LowBytes),
                              (MultiplyWords (Flavoured<f, "PSRLW">.I $a, 8), (AndNot LowBytes, $b)))>;

  defvar MultiplyLow = Flavoured<f, "PMULUDQ">.I;
  defvar Add = Flavoured<f, "PADDQ">.I;
  defvar Down = Flavoured<f, "PSRLQ">.I;
  def : Pat<(mul v2i64:$a, $b), (Add (Flavoured<f, "PSLLQ">.I (Add (MultiplyLow (Down $a, 32), $b), (MultiplyLow (Down $b, 32), $a)), 32),
                                     (MultiplyLow $a, $b))>;
  let When = [{ known_zero(a, 0xffffffff << 32) && known_zero(b, 0xffffffff << 32) }] in
  def : Pat<(mul v2i64:$a, $b), (MultiplyLow $a, $b)>;

  foreach t = FloatLanes in {
    defm : EachLaneOrLoaded<fadd, f, "ADD" # t.Suffix, t.Types, [t.Full]>;
    defm : EachLaneOrLoaded<fmul, f, "MUL" # t.Suffix, t.Types, [t.Full]>;
    def : EachLane<fsub, ForLanes<f, "SUB", t>.I, t.Types>;
    def : EachLane<fdiv, ForLanes<f, "DIV", t>.I, t.Types>;

    defvar Sign = (t.Full [{ sign_mask(a) }]);
    let Types = t.Types in {
      def : Pat<(sqrt $a), (ForLanes<f, "SQRT", t>.I $a)>;
      def : Pat<(fneg $a), (Xor $a, Sign)>;
      def : Pat<(fabs $a), (AndNot Sign, $a)>;
      def : Pat<(copysign $a, $b), (Or (AndNot Sign, $a), (And $b, Sign))>;
    }
    def : Pat<(select (fcmp olt, t.Full:$a, $b), $a, $b), (ForLanes<f, "MIN", t>.I $a, $b)>;
    def : Pat<(select (fcmp ogt, t.Full:$a, $b), $a, $b), (ForLanes<f, "MAX", t>.I $a, $b)>;
  }

  def : Pat<(v4f32 (sitofp v4i32:$a)), (Flavoured<f, "CVTDQ2PS">.I $a)>;
  def : Pat<(v2f32 (sitofp v2i32:$a)), (Flavoured<f, "CVTDQ2PS">.I $a)>;
  def : Pat<(v2f64 (sitofp v2i32:$a)), (Flavoured<f, "CVTDQ2PD">.I $a)>;
  def : Pat<(v4i32 (fptosi v4f32:$a)), (Flavoured<f, "CVTTPS2DQ">.I $a)>;
  def : Pat<(v2i32 (fptosi v2f32:$a)), (Flavoured<f, "CVTTPS2DQ">.I $a)>;
  def : Pat<(v2i32 (fptosi v2f64:$a)), (Flavoured<f, "CVTTPD2DQ">.I $a)>;
  def : Pat<(v2f64 (fpext v2f32:$a)), (Flavoured<f, "CVTPS2PD">.I $a)>;
  def : Pat<(v2f32 (fptrunc v2f64:$a)), (Flavoured<f, "CVTPD2PS">.I $a)>;
}

foreach instruction = [PAND, POR, PXOR, PADDB, PADDW, PADDD, PADDQ, PMULLW, PMULUDQ, PCMPEQB, PCMPEQW, PCMPEQD] in
def : Retie<(instruction $a, $b), (instruction $b, $a)>;

// SSE2 multiplies only the even longs.
let Types = Longs.Types in
def : Pat<(mul $a, $b), (PSHUFD (SHUFPS (PMULUDQ $a, $b), (PMULUDQ (PSHUFD $a, 0xf5), (PSHUFD $b, 0xf5)), 0x88), 0xd8)>;

foreach t = FloatLanes in def : Pat<(fma $a, $b, $c), (ForLanes<Avx, "FMADD231", t>.I $c, $a, $b)> { let Types = t.Types; }

// Narrow integers convert by way of longs.
foreach Narrow = [v4i8, v4i16] in {
  def : Lower<(v4f32 (sitofp Narrow:$a)), (sitofp (v4i32 (sext $a)))>;
  def : Lower<(v4f32 (uitofp Narrow:$a)), (sitofp (v4i32 (zext $a)))>;
  foreach Convert = [fptosi, fptoui] in def : Lower<(Narrow (Convert v4f32:$a)), (trunc (v4i32 (fptosi $a)))>;
}
