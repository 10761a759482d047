//! LLVM's names for processors, features and attributes that the rules do not declare.

use patsel::backend::{Alias, Vocabulary};

const ALIASES: &[Alias] = &[
    Alias {
        names: "gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 hawaii kabini kaveri mullins",
        processor: "bonaire",
        features: "",
    },
    Alias {
        names: "gfx801 gfx802 gfx803 gfx805 gfx810 carrizo fiji iceland polaris10 polaris11 stoney tongapro",
        processor: "tonga",
        features: "",
    },
    Alias { names: "gfx902 gfx904 gfx906 gfx909 gfx90c", processor: "gfx900", features: "" },
];

pub fn all() -> Vocabulary {
    let mut all = Vocabulary::default();
    all.aliases = ALIASES;
    all.required_features = "ci-insts flat-address-space wavefrontsize64";
    all.harmless_features = "\
        16-bit-insts atomic-f* cube-insts cvt-pknorm-vop2-insts dl-insts dot*-insts dpp lerp-inst qsad-insts \
        s-memrealtime s-memtime-inst sad-insts sramecc";
    all.refused_features = "wavefrontsize32 xnack";
    all.harmless_attributes = "\
        amdgpu-no-* amdgpu-agpr-alloc amdgpu-flat-work-group-size amdgpu-max-num-workgroups \
        amdgpu-memory-bound amdgpu-wave-limiter amdgpu-waves-per-eu amdgpu_printf_kind";
    all.systems = "amdpal mesa3d";
    all
}
