//! What to write for the names that a user of LLVM's TableGen will try.

pub const FOREIGN_NAMES: &[(&str, &str)] = &[
    (
        "set",
        "an instruction has a meaning and no pattern; select it with `def : Pat<(add $a, $b), (ADD $a, $b)>`",
    ),
    (
        "setcc seteq setne setlt setle setgt setge setult setule setugt setuge",
        "a compare is written `(icmp slt, $a, $b)`",
    ),
    ("setoeq setone setolt setole setogt setoge seto setuo", "a compare is written `(fcmp olt, $a, $b)`"),
    ("brcond brcc", "a conditional branch is written `(br_if $condition, $to)`"),
    ("brind", "it is called `br_indirect`"),
    ("bb", "a pattern names a block as `$to`, and an instruction as `block:$to`"),
    ("timm", "`imm:$c` matches any constant"),
    ("globaladdr tglobaladdr texternalsym", "`symbol:$s` matches an address"),
    ("frameindex tframeindex", "`frame_slot:$slot` matches a stack slot"),
    ("anyext", "there is only `zext` and `sext`"),
    ("sext_inreg", "it is written `(sext (i8 (trunc $x)))`"),
    (
        "sextloadi8 sextloadi16 sextloadi32 zextloadi8 zextloadi16 zextloadi32 extloadi8 extloadi16 extloadi32",
        "an extending load is written `(sext (i8 (load $p)))`, or with `zext`",
    ),
    ("truncstorei8 truncstorei16 truncstorei32", "a narrow store is written `(store i8:$v, $p)`"),
    ("rotl rotr", "a rotation is written `(fshl $x, $x, $n)`, or with `fshr`"),
    ("bitconvert", "it is called `bitcast`"),
    ("vselect", "`select` takes vectors too"),
];
