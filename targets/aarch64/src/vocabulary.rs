//! LLVM's names for processors and features that the rules do not declare.

use patsel::backend::{Alias, Vocabulary};

const ALIASES: &[Alias] = &[
    Alias {
        names: "apple-a7 apple-a8 apple-a9 apple-a10 cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 \
                cortex-a73 cyclone exynos-m3 falkor kryo thunderx thunderxt81 thunderxt83 thunderxt88",
        processor: "generic",
        features: "",
    },
    Alias {
        names: "a64fx ampere1 ampere1a ampere1b ampere1c apple-a11 apple-a12 apple-a13 apple-a14 apple-a15 \
                apple-a16 apple-a17 apple-a18 apple-a19 apple-m1 apple-m2 apple-m3 apple-m4 apple-m5 c1-nano \
                c1-premium c1-pro c1-ultra carmel cobalt-100 cortex-a55 cortex-a65 cortex-a65ae cortex-a75 \
                cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae cortex-a78c cortex-a320 cortex-a510 \
                cortex-a520 cortex-a520ae cortex-a710 cortex-a715 cortex-a720 cortex-a720ae cortex-a725 \
                cortex-x1 cortex-x1c cortex-x2 cortex-x3 cortex-x4 cortex-x925 exynos-m4 exynos-m5 \
                fujitsu-monaka gb10 grace neoverse-512tvb neoverse-e1 neoverse-n2 neoverse-n3 neoverse-v1 \
                neoverse-v2 neoverse-v3 neoverse-v3ae olympus oryon-1 saphira thunderx2t99 thunderx3t110 tsv110",
        processor: "neoverse-n1",
        features: "",
    },
];

pub fn all() -> Vocabulary {
    let mut all = Vocabulary::default();
    all.aliases = ALIASES;
    all.property =
        (0xc000_0000, &["branch-target-enforcement", "sign-return-address", "guarded-control-stack"]);
    // It is read where functions are prepared.
    all.harmless_attributes = "sign-return-address-all";
    all.required_features = "fp-armv8 neon v8a";
    // Extensions that go unused, and tuning. No code has data in it, so all may be execute-only.
    all.harmless_features = "\
        CONTEXTIDREL2 aes altnzcv am amvs bf16 brbe bti btie ccdp ccidx ccpp chk clrbhb cmh cmpbr complxnum cpa \
        crc crypto cssc d128 dit dotprod ecv el2vmsa el3 ete execute-only f16* f32mm f64mm f8* faminmax fgt \
        flagm fmv fp16fml fp8* fpac fprcvt fptoint fullfp16 gcie gcs hbc hcx i8mm ite jsconv lor ls64 lscp \
        lse128 lse2 lsfe lsui lut mec mops* mpam* mte* nmi nv occmo outline-atomics pan* pauth* pcdphint \
        perfmon poe2 pops predres prfm-slc-target rand ras* rcpc* rdm rme sb sel2 sha2 sha3 sm4 sme* spe* ssbs \
        ssve-* sve* tev the tlb* tracev8.4 trbe uaops vh wfxt xs *-fusion addr-lsl-slow-14 aggressive-* \
        alternate-sextload-cvt-f32-pattern alu-lsl-fast ascend-store-address avoid-ldapur balance-fp-ops \
        disable-* enable-select-opt exynos-cheap-as-move fuse-* *-aligned-only max-interleave-factor-4 \
        no-bti-at-return-twice no-neg-immediates no-sve-fp-ld1r no-zcz-fp* \
        predictable-select-expensive slow-* store-pair-suppress use-* zcm-* zcz-*";
    all.refused_features = "\
        call-saved-x* fix-cortex-a53-835769 harden-sls-* reserve-lr-for-ra reserve-x1 reserve-x2 reserve-x3 \
        reserve-x4 reserve-x5 reserve-x6 reserve-x7 tagged-globals tpidr*";
    all
}

/// Whether llvm-mc may read a symbol as a register, such as `lr`, `X3` or `v0.1`. It errs on the side of yes.
pub fn is_register_name(name: &str) -> bool {
    const LETTERS: &str = "b d ffr fp fpcr fpmr fpsr h lr nzcv p pn q s sp v vg vgx w wsp wzr x xzr z za zt";
    let stem =
        name.split('.').next().unwrap_or(name).trim_end_matches(|letter: char| letter.is_ascii_digit());
    stem.len() <= 4 && LETTERS.split(' ').any(|letters| letters.eq_ignore_ascii_case(stem))
}
