//! LLVM's names for processors and features that the rules do not declare.

use patsel::backend::{Alias, Vocabulary};

const ALIASES: &[Alias] = &[
    Alias { names: "cortex-a12 krait swift", processor: "cortex-a15", features: "" },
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
    all.required_features = "aclass armv7-a db dsp v4t v5t v5te v6 v6k v6t2 v7 v7clrex";
    // Extensions that go unused, and tuning. Every address is within reach in any code model.
    all.harmless_features = "\
        armv7ve armv8*-a armv9*-a v6m v8* v9* thumb2 aapcs-frame-chain acquire-release aes bf16 clrbhb crc \
        crypto d32 dfb dotprod fp-armv8* fp16 fp16fml fpregs16 fpregs64 fullfp16 i8mm mp perfmon ras \
        sb sha2 trustzone vfp3*sp vfp4d16* vfp4sp virtualization avoid-* \
        cheap-predicable-cpsr fix-cortex-a57-* fuse-* muxed-units neon-fpmovs neonfp no-neg-immediates \
        nonpipelined-vfp prefer-* ret-addr-stack slow* use-misched vldn-align vmlx-* code-model-medium \
        code-model-large";
    all.refused_features = "\
        8msecext armv4* armv5* armv6* armv7-m armv7-r armv7e-m armv8*-m* armv8-r big-endian-instructions \
        execute-only harden-sls-* mclass mve* no-movt noarm pacbti rclass read-tp-tpidrprw read-tp-tpidrurw \
        thumb-mode";
    all
}
