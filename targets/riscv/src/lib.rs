//! patsel's RISC-V target. The instructions and the rules that choose them are in `rules/`.

mod convention;
mod frame;
mod vocabulary;

mod rules {
    patsel::rules!("rules/riscv.pat", lock = "rules/riscv.lock");
}

use patsel::backend::{
    Architecture, CallingConvention, Configuration, Description, Target, Tuning, Vocabulary,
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
        tuning.thread_pointer = Some(reg::X4);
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

    fn file_start(&self, configuration: &Configuration) -> String {
        let extensions = [
            (feature::HasM, "m"),
            (feature::HasA, "a"),
            (feature::HasF, "f"),
            (feature::HasD, "d"),
            (feature::HasC, "c"),
            (feature::HasZmmul, "_zmmul"),
            (feature::HasZaamo, "_zaamo"),
            (feature::HasZalrsc, "_zalrsc"),
            (feature::HasZba, "_zba"),
            (feature::HasZbb, "_zbb"),
            (feature::HasZbs, "_zbs"),
        ];
        let has = |feature| configuration.features.contains(feature);
        // Older assemblers know the parts of A only as a whole.
        let is_named =
            |own| has(own) && !(has(feature::HasA) && [feature::HasZaamo, feature::HasZalrsc].contains(&own));
        let names: String =
            extensions.iter().filter(|(feature, _)| is_named(*feature)).map(|(_, name)| *name).collect();
        format!("\t.attribute arch, \"rv{}i{names}\"\n", if has(feature::Has64Bit) { 64 } else { 32 })
    }
}
