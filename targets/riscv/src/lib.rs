//! patsel's RISC-V target. The instructions and the rules that choose them are in `rules/`.

mod convention;
mod frame;

mod rules {
    patsel::rules!("rules/riscv.pat");
}

use patsel::backend::{Architecture, CallingConvention, Configuration, Description, Target, Tuning};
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

    fn convention(&self, configuration: &Configuration) -> Result<Box<dyn CallingConvention>, String> {
        Ok(Box::new(Abi::of(configuration)?))
    }

    fn frame(&self, configuration: &Configuration) -> Box<dyn FrameRules> {
        Box::new(frame::Frames::of(configuration))
    }

    fn tuning(&self, _: &Configuration) -> Tuning {
        let mut tuning = Tuning::default();
        tuning.thread_pointer = Some(reg::X4);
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
            (feature::HasZba, "_zba"),
            (feature::HasZbb, "_zbb"),
            (feature::HasZbs, "_zbs"),
        ];
        let has = |feature| configuration.features.contains(feature);
        let names: String =
            extensions.iter().filter(|(feature, _)| has(*feature)).map(|(_, name)| *name).collect();
        format!("\t.attribute arch, \"rv{}i{names}\"\n", if has(feature::Has64Bit) { 64 } else { 32 })
    }
}
