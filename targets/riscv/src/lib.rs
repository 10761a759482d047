//! patsel's RISC-V target. The instructions and the rules that choose them are in `rules/`.

mod convention;
mod dialect;
mod frame;
mod object;
mod vocabulary;

mod rules {
    patsel::rules!("rules/riscv.pat", lock = "rules/riscv.lock");
}

use patsel::backend::{
    Architecture, CallingConvention, Configuration, Description, Dialect, ObjectFormat, Target, Tuning,
    Vocabulary,
};
use patsel::machine::FrameRules;

use convention::Abi;
use rules::{feature, reg};

/// RV32 and RV64.
#[derive(Clone, Copy, Debug)]
pub struct RiscV;

impl Target for RiscV {
    fn description(&self) -> &'static Description {
        &rules::DESCRIPTION
    }

    fn architectures(&self) -> &[Architecture] {
        &[
            Architecture {
                names: &["riscv32"],
                data_layout: "e-m:e-p:32:32-i64:64-n32-S128",
                cpu: "generic-rv32",
                features: "-64bit",
            },
            Architecture {
                names: &["riscv64"],
                data_layout: "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
                cpu: "generic-rv64",
                features: "+64bit",
            },
        ]
    }

    fn vocabulary(&self) -> Option<Vocabulary> {
        Some(vocabulary::all())
    }

    fn features_of_flag(&self, name: &str, value: &str) -> Option<String> {
        (name == "riscv-isa").then(|| vocabulary::features_of_isa(value))
    }

    fn convention(&self, configuration: &Configuration) -> Result<Box<dyn CallingConvention>, String> {
        Ok(Box::new(Abi::of(configuration)?))
    }

    fn frame(&self, configuration: &Configuration) -> Box<dyn FrameRules> {
        Box::new(frame::Frames::of(configuration))
    }

    fn tuning(&self, configuration: &Configuration) -> Tuning {
        let has = |feature| configuration.features.contains(feature);
        let mut tuning = Tuning::default();
        tuning.splits_conditions = true;
        tuning.branches_compare = true;
        tuning.anchor_reach = 2048;
        tuning.thread_pointer = Some(reg::X4);
        tuning.stack_guard_offset = (configuration.environment == "android").then_some(-0x18);
        tuning.relative_symbols = has(feature::IsMedany);
        // llvm-mc takes only a bare name after `call` and `tail`.
        tuning.calls_quoted_names = false;
        // `tail` overwrites t1.
        tuning.tail_calls = !has(feature::ReservesX6);
        if !has(feature::HasZalrsc) && !has(feature::ForcesAtomics) {
            tuning.atomic_bits = Some(0);
        }
        tuning
    }

    fn dialect(&self, _: &Configuration) -> Option<Dialect> {
        Some(dialect::all())
    }

    fn object_format(&self, configuration: &Configuration) -> Option<ObjectFormat> {
        object::format(configuration)
    }

    fn file_start(&self, configuration: &Configuration) -> String {
        object::directive(configuration.features)
    }

    fn function_brackets(&self, own: &Configuration, file: &Configuration) -> (&'static str, &'static str) {
        // The linker too would compress, where it relaxes.
        match file.features.contains(feature::HasC) && !own.features.contains(feature::HasC) {
            true => ("\t.option push\n\t.option norvc\n\t.option norelax\n", "\t.option pop\n"),
            false => ("", ""),
        }
    }
}
