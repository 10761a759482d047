//! LLVM's names for processors and features that the rules do not declare.

use patsel::backend::{Alias, Vocabulary};

const ALIASES: &[Alias] = &[
    Alias { names: "rocket-rv32", processor: "generic-rv32", features: "" },
    Alias { names: "rocket-rv64", processor: "generic-rv64", features: "" },
    Alias { names: "syntacore-scr1-base", processor: "generic-rv32", features: "+c" },
    Alias {
        names: "sifive-e20 syntacore-scr1-max syntacore-scr3-rv32",
        processor: "generic-rv32",
        features: "+m,+c",
    },
    Alias { names: "sifive-e21", processor: "generic-rv32", features: "+m,+a,+c" },
    Alias { names: "sifive-e24 sifive-e34 sifive-e76", processor: "generic-rv32", features: "+m,+a,+f,+c" },
    Alias { names: "rp2350-hazard3", processor: "generic-rv32", features: "+m,+a,+c,+b" },
    Alias {
        names: "andes-a25 andes-a45 andes-n45 syntacore-scr5-rv32",
        processor: "generic-rv32",
        features: "+m,+a,+d,+c",
    },
    Alias {
        names: "sifive-s21 sifive-s51 syntacore-scr3-rv64",
        processor: "generic-rv64",
        features: "+m,+a,+c",
    },
    Alias {
        names: "andes-ax25 andes-ax45 andes-ax45mpv andes-nx45 sifive-s54 sifive-s76 sifive-u54",
        processor: "sifive-u74",
        features: "",
    },
    Alias { names: "syntacore-scr4-rv64 syntacore-scr5-rv64", processor: "sifive-u74", features: "" },
    Alias { names: "mips-p8700 sifive-x280", processor: "sifive-u74", features: "+zba,+zbb" },
    Alias {
        names: "sifive-p450 sifive-p470 sifive-p670 sifive-p870 sifive-x390 spacemit-x60",
        processor: "sifive-u74",
        features: "+b",
    },
    Alias { names: "sifive-p550", processor: "sifive-u74", features: "+zba,+zbb" },
    Alias {
        names: "syntacore-scr7 tt-ascalon-d8 veyron-v1 xiangshan-kunminghu xiangshan-nanhu",
        processor: "sifive-u74",
        features: "+b",
    },
];

pub fn all() -> Vocabulary {
    let mut all = Vocabulary::default();
    all.aliases = ALIASES;
    all.thread_register = "tp";
    all.required_features = "i";
    // Extensions that go unused, tuning, and registers that are never allocated anyway.
    all.harmless_features = "\
        32bit h q v rva2* rvb2* rvi20* sd* sh* sm* ss* supm sv* za*rs zabha zacas zalasr zama16b zbc zbk* \
        zc* zdinx zf* zhinx* zi* zk* ztso zv* xandes* xcv* xmips* xq* xsf* xsifive* xsmtvdot xthead* \
        xventanacondops xwchc experimental experimental-zv* *-fusion andes45 disable-* dlen-factor-2 \
        enable-vsetvli-* exact-asm log-vrgather mips-p8700 no-default-unroll no-sink-splat-operands \
        no-trailing-seq-cst-fence optimized-* permissive-zalrsc predictable-select-expensive prefer-* \
        save-restore sifive7 single-element-vec-fp64 unaligned-*-mem use-postra-scheduler ventana-veyron \
        vl-dependent-latency vxrm-pipeline-flush reserve-x2 reserve-x3 reserve-x4";
    // The default ABI follows from these.
    all.implications = &[
        ("rva2* rvb2*", "+m,+a,+d,+c"),
        ("q v zcd zve64d", "+d"),
        ("zcf zfa zfbfmin zfh zfhmin zve32f zve64f zvfbf* zvfh*", "+f"),
    ];
    all.refused_features = "\
        e experimental-zicfi* reserve-x1 reserve-x10 reserve-x11 reserve-x12 reserve-x13 reserve-x14 \
        reserve-x15 reserve-x16 reserve-x17 reserve-x31 tagged-globals";
    all
}

/// The extensions that all of some ISA strings name, each like `rv64i2p1_m2p0_zicsr2p0`.
pub fn features_of_isa(strings: &str) -> String {
    fn extensions(isa: &str) -> impl Iterator<Item = &str> {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let parts = isa.get("rv64".len()..).unwrap_or_default().split('_');
        parts.map(move |part| {
            part.trim_end_matches(is_digit).strip_suffix('p').unwrap_or(part).trim_end_matches(is_digit)
        })
    }
    let is_in_all = |name: &&str| strings.split(',').all(|isa| extensions(isa).any(|other| other == *name));
    let first = strings.split(',').next().unwrap_or_default();
    extensions(first).filter(is_in_all).map(|name| format!("+{name},")).collect()
}
