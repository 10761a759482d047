//! LLVM's names for architectures, and for the processors and features that the rules do not declare.

use patsel::backend::{Alias, Architecture, Vocabulary};

const APPLICATION: Architecture = Architecture {
    names: &[
        "armv7a",
        "armv7",
        "armv7l",
        "armv7ve",
        "armv8a",
        "armv8",
        "arm",
        "thumbv7a",
        "thumbv7",
        "thumbv7neon",
        "thumbv7ve",
        "thumbv8a",
        "thumbv8",
        "thumb",
    ],
    data_layout: "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
    cpu: "generic",
    features: "",
};

pub const ARCHITECTURES: &[Architecture] = &[
    APPLICATION,
    Architecture {
        names: &[
            "thumbv7m",
            "thumbv7em",
            "thumbv8m.main",
            "thumbv8.1m.main",
            "armv7m",
            "armv7em",
            "armv8m.main",
            "armv8.1m.main",
        ],
        features: "+armv7-m",
        ..APPLICATION
    },
];

/// A microcontroller that is not named has only what its architecture and its ABI need.
pub fn default_features(triple: &str, cpu: &str) -> &'static str {
    let name = triple.split('-').next().unwrap_or(triple);
    let [soft, hard] = match name.trim_start_matches("thumb").trim_start_matches("arm") {
        "v7m" if cpu == "generic" => ["-fpregs,-fp64,-dsp", "-fp64,-dsp"],
        "v7em" if cpu == "generic" => ["-fpregs,-fp64", "-fp64"],
        "v8m.main" if cpu == "generic" => ["-fpregs,-fp64,-dsp,+armv8-m.main", "-fp64,-dsp,+armv8-m.main"],
        "v8.1m.main" if cpu == "generic" => {
            ["-fpregs,-fp64,-dsp,+armv8.1-m.main,+lob", "-fp64,-dsp,+armv8.1-m.main,+lob"]
        }
        _ if name.starts_with("thumb") => ["+thumb-mode"; 2],
        _ => [""; 2],
    };
    if triple.ends_with("hf") { hard } else { soft }
}

const ALIASES: &[Alias] = &[
    Alias { names: "cortex-a5 cortex-a8", processor: "cortex-a9", features: "" },
    Alias { names: "sc300", processor: "cortex-m3", features: "" },
    Alias { names: "cortex-m7", processor: "cortex-m4", features: "+vfp2" },
    Alias { names: "cortex-m33 cortex-m35p star-mc1", processor: "cortex-m4", features: "+armv8-m.main" },
    Alias { names: "cortex-m52 cortex-m85 star-mc3", processor: "cortex-m55", features: "" },
    Alias { names: "cortex-a7 cortex-a12 cortex-a17 krait swift", processor: "cortex-a15", features: "" },
    Alias {
        names: "cortex-a32 cortex-a35 cortex-a53 cortex-a55 cortex-a57 cortex-a72 cortex-a73 cortex-a75",
        processor: "cortex-a15",
        features: "",
    },
    Alias {
        names: "cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae cortex-a78c cortex-a510 cortex-a710",
        processor: "cortex-a15",
        features: "",
    },
    Alias {
        names: "cortex-x1 cortex-x1c cyclone exynos-m3 exynos-m4 exynos-m5 kryo neoverse-n1 neoverse-n2 neoverse-v1",
        processor: "cortex-a15",
        features: "",
    },
];

pub fn all() -> Vocabulary {
    let mut all = Vocabulary::default();
    all.aliases = ALIASES;
    all.implications = &[
        ("vfp3*sp vfp4*sp fp-armv8*sp", "+vfp2sp"),
        ("vfp4d16 fp-armv8 fp-armv8d16", "+vfp2"),
        ("v8m.main", "+armv8-m.main"),
        ("v8.1m.main", "+armv8.1-m.main"),
        ("noarm", "+thumb-mode"),
    ];
    all.required_features = "db v4t v5t v5te v6 v6k v6t2 v7 v7clrex";
    // Extensions that go unused, and tuning. Every address is within reach in any code model.
    all.harmless_features = "\
        aclass armv7-a armv7ve armv8*-a armv9*-a v6m v8* v9* thumb2 noarm 8msecext aapcs-frame-chain acquire-release \
        aes bf16 cde* clrbhb crc crypto d32 dfb dotprod fp-armv8* fp16 fp16fml fpregs16 fpregs64 fullfp16 i8mm mp \
        pacbti perfmon ras sb sha2 trustzone vfp3*sp vfp4d16* vfp4sp virtualization avoid-* branch-align-64 \
        cheap-predicable-cpsr fix-cmse-* fix-cortex-a57-* fuse-* loop-align m3 m55 m7 m85 muxed-units mve1beat \
        mve2beat mve4beat neon-fpmovs neonfp no-branch-predictor no-neg-immediates nonpipelined-vfp prefer-* \
        ret-addr-stack slow* use-mipipeliner use-misched vldn-align vmlx-* code-model-medium code-model-large";
    all.refused_features = "\
        armv4* armv5* armv6* armv7-r armv8-m.base armv8-r big-endian-instructions execute-only harden-sls-* \
        no-movt rclass read-tp-tpidrprw read-tp-tpidrurw";
    all
}
