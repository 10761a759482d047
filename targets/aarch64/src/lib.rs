//! patsel's AArch64 target. The instructions and the rules that choose them are in `rules/`.

mod convention;
mod dialect;
mod frame;
mod object;
mod vocabulary;

mod rules {
    patsel::rules!("rules/aarch64.pat", lock = "rules/aarch64.lock");
}

use patsel::backend::{
    Architecture, CallingConvention, Configuration, Description, Dialect, ObjectFormat, Syntax, Target,
    Tuning, Vocabulary,
};
use patsel::machine::FrameRules;

use rules::feature;

/// The 64-bit state of Armv8-A and later.
#[derive(Clone, Copy, Debug)]
pub struct AArch64;

impl Target for AArch64 {
    fn description(&self) -> &'static Description {
        &rules::DESCRIPTION
    }

    fn architectures(&self) -> &[Architecture] {
        &[Architecture {
            names: &["aarch64", "arm64"],
            data_layout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
            cpu: "generic",
            features: "",
        }]
    }

    fn vocabulary(&self) -> Option<Vocabulary> {
        Some(vocabulary::all())
    }

    fn convention(&self, configuration: &Configuration) -> Result<Box<dyn CallingConvention>, String> {
        Ok(Box::new(convention::Aapcs64::of(configuration)?))
    }

    fn frame(&self, configuration: &Configuration) -> Box<dyn FrameRules> {
        Box::new(frame::Frames::of(configuration))
    }

    fn tuning(&self, configuration: &Configuration) -> Tuning {
        let mut tuning = Tuning::default();
        if !configuration.features.contains(feature::NeedsAlignment) {
            (tuning.unaligned_integers, tuning.unaligned_vectors) = (128, true);
        }
        tuning.enough_alignment = 16;
        tuning.inline_stores = 16;
        tuning.pair_reach = 512;
        tuning.takes_index = |ty, shift| shift == 0 || shift == (ty.size() / 8).trailing_zeros();
        tuning.post_increment_reach = 256;
        tuning.anchor_reach = 4096;
        (tuning.splits_conditions, tuning.chains_compares) = (true, true);
        tuning.subtraction_compares = true;
        tuning.relative_symbols = true;
        tuning.symbol_offset_bits = 21;
        // The reach of an offset depends on the size of the access, so one that is too far becomes an index.
        tuning.offset_bits = 64;
        // The linker makes a branch to an absent function fall through.
        tuning.weak_tail_calls = false;
        tuning.stack_guard_offset = (configuration.environment == "android").then_some(0x28);
        tuning
    }

    fn syntax(&self) -> Syntax {
        let mut syntax = Syntax::default();
        syntax.is_register_name = vocabulary::is_register_name;
        syntax.is_misread = |name, _| name.contains(['"', '\\']);
        syntax
    }

    fn dialect(&self, configuration: &Configuration) -> Option<Dialect> {
        Some(dialect::of(configuration))
    }

    fn object_format(&self, _: &Configuration) -> Option<ObjectFormat> {
        Some(object::format())
    }

    fn host_features(&self) -> Option<String> {
        object::host_features()
    }

    fn file_start(&self, configuration: &Configuration) -> String {
        let has_lse = configuration.features.contains(feature::HasLSE);
        format!("\t.arch armv8-a{}\n", if has_lse { "+lse" } else { "" })
    }
}
