//! LLVM's names for processors and features that the rules do not declare.

use patsel::backend::{Alias, Vocabulary};

const ALIASES: &[Alias] = &[
    Alias { names: "k8 opteron athlon64 athlon-fx", processor: "x86-64", features: "" },
    Alias { names: "nocona k8-sse3 opteron-sse3 athlon64-sse3", processor: "x86-64", features: "+sse3" },
    Alias { names: "amdfam10 barcelona", processor: "x86-64", features: "+sse3,+popcnt,+lzcnt" },
    Alias { names: "core2 atom bonnell btver1", processor: "x86-64", features: "+ssse3" },
    Alias { names: "penryn", processor: "x86-64", features: "+sse4.1" },
    Alias {
        names: "nehalem corei7 westmere silvermont slm goldmont goldmont-plus tremont",
        processor: "x86-64-v2",
        features: "",
    },
    Alias {
        names: "sandybridge corei7-avx ivybridge core-avx-i btver2 bdver1 bdver2 bdver3",
        processor: "x86-64-v2",
        features: "+avx",
    },
    Alias {
        names: "x86-64-v4 haswell core-avx2 broadwell skylake skylake-avx512 skx cascadelake cooperlake cannonlake \
            icelake-client icelake-server rocketlake tigerlake sapphirerapids emeraldrapids graniterapids \
            graniterapids-d diamondrapids alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake \
            pantherlake wildcatlake novalake gracemont sierraforest grandridge clearwaterforest knl knm \
            bdver4 znver1 znver2 znver3 znver4 znver5",
        processor: "x86-64-v3",
        features: "",
    },
];

pub fn all() -> Vocabulary {
    let mut all = Vocabulary::default();
    all.aliases = ALIASES;
    all.property = (0xc000_0002, &["cf-protection-branch", "cf-protection-return"]);
    all.thread_register = "fs";
    all.required_features = "64bit 64bit-mode cmov sse sse2 x87";
    // Extensions that go unused, and tuning.
    all.harmless_features = "\
        adx aes amx-* avx10* avx512* avxifma avxneconvert avxvnni* ccmp cf cldemote clflushopt clwb clzero cmpccxadd \
        crc32 cx16 cx8 egpr enqcmd ermsb evex512 f16c fma4 fsgsbase fsrm fxsr gfni hreset invpcid kl lwp mmx movdir* \
        movrs mwaitx ndd nf nopl pclmul pconfig pku ppx prefetchi prfchw ptwrite push2pop2 raoint rdpid rdpru rdrnd \
        rdseed rtm sahf serialize sgx sha sha512 shstk sm3 sm4 sse4a tbm tsxldtrk uintr usermsr vaes vpclmulqdq \
        waitpkg wbnoinvd widekl xop xsave* zu allow-light-256-bit branch-hint branchfusion false-deps-* fast* idiv* \
        inline-asm-use-gpr32 lea-* macrofusion no-bypass-delay* pad-short-functions prefer-* sbb-dep-breaking slow-* \
        sse-unaligned-mem tuning-* use-*-costs vzeroupper";
    all.implications = &[
        ("avx10* avx512*", "+avx2,+fma"),
        ("avxifma avxneconvert avxvnni* vaes sha512 sm4", "+avx2"),
        ("f16c fma4 sm3 vpclmulqdq xop", "+avx"),
        ("sse4a", "+sse3"),
    ];
    all.refused_features =
        "16bit-mode 32bit-mode x32 harden-sls-* lvi-* retpoline* seses soft-float tagged-globals";
    all
}

/// Whether GNU as 2.40 may misread a name in quotes: it looks for registers and specifiers before it heeds them.
pub fn is_misread(name: &str, has_specifier: bool) -> bool {
    const SPECIFIERS: [&str; 8] = ["dtpoff", "got", "indntpoff", "ntpoff", "plt", "size", "tls", "tpoff"];
    let is_specifier =
        |rest: &str| SPECIFIERS.iter().any(|known| rest.to_ascii_lowercase().starts_with(known));
    name.starts_with('%')
        || name.contains(['"', '\\'])
        || name.split('@').skip(1).any(is_specifier)
        || has_specifier && name.contains(['@', ';', ','])
}
