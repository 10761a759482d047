//! patsel's x86-64 target. The instructions and the rules that choose them are in `rules/`.

mod convention;
mod dialect;
mod frame;
mod object;
mod records;
mod vocabulary;

mod rules {
    patsel::rules!("rules/x86.pat", lock = "rules/x86.lock");
}

use patsel::Type;
use patsel::backend::{
    Architecture, CallingConvention, Configuration, Description, Dialect, FrameExpander, ObjectFormat,
    Syntax, Target, Tuning, Vocabulary,
};
use patsel::machine::FrameRules;

use rules::feature;

/// x86-64 with the System V ABI.
#[derive(Clone, Copy, Debug)]
pub struct X86;

impl Target for X86 {
    fn description(&self) -> &'static Description {
        &rules::DESCRIPTION
    }

    fn architectures(&self) -> &[Architecture] {
        &[Architecture {
            names: &["x86_64", "amd64"],
            data_layout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
            cpu: "x86-64",
            features: "",
        }]
    }

    fn vocabulary(&self) -> Option<Vocabulary> {
        Some(vocabulary::all())
    }

    fn convention(&self, configuration: &Configuration) -> Result<Box<dyn CallingConvention>, String> {
        Ok(Box::new(convention::SystemV::of(configuration)?))
    }

    fn frame(&self, configuration: &Configuration) -> Box<dyn FrameRules> {
        Box::new(frame::Frames {
            expander: FrameExpander::new(&rules::DESCRIPTION, configuration),
            is_position_independent: configuration.features.contains(feature::IsPIC),
        })
    }

    fn tuning(&self, configuration: &Configuration) -> Tuning {
        let mut tuning = Tuning::default();
        tuning.unaligned_integers = 64;
        tuning.unaligned_vectors = true;
        tuning.enough_alignment = 1;
        tuning.inline_stores = 16;
        tuning.copy_vector = Some(Type::I64.with_lanes(2));
        tuning.offset_bits = 32;
        tuning.takes_index = |_, shift| shift <= 3;
        tuning.offset_with_index = true;
        tuning.jump_table_cases = 4;
        tuning.splits_conditions = true;
        tuning.keeps_memory_order = true;
        tuning.long_double = Type::F80;
        tuning.stack_guard_offset = configuration.triple.contains("linux").then_some(0x28);
        tuning
    }

    fn dialect(&self, _: &Configuration) -> Option<Dialect> {
        Some(dialect::all())
    }

    fn object_format(&self, _: &Configuration) -> Option<ObjectFormat> {
        Some(object::format())
    }

    #[cfg(target_arch = "x86_64")]
    fn host_features(&self) -> Option<String> {
        Some(object::host_features())
    }

    fn syntax(&self) -> Syntax {
        let mut syntax = Syntax::default();
        syntax.function_align = 16;
        syntax.is_misread = vocabulary::is_misread;
        syntax
    }
}
