//! patsel's AMDGPU target. The instructions and the rules that choose them are in `rules/`.

mod convention;
mod descriptor;
mod frame;
mod metadata;
mod vocabulary;
mod waits;

mod rules {
    patsel::rules!("rules/amdgpu.pat", lock = "rules/amdgpu.lock");
}

use patsel::Type;
use patsel::backend::{
    Architecture, CallingConvention, Configuration, Description, Summary, Syntax, Target, Tuning, Vocabulary,
};
use patsel::ir::{Convention, Signature};
use patsel::machine::{FrameRules, Function};

use convention::{Abi, KERNEL, SHADER, is_hsa};
use descriptor::Resources;

/// Graphics Core Next, from Sea Islands to GFX9.
#[derive(Clone, Copy, Debug)]
pub struct AmdGpu;

impl Target for AmdGpu {
    fn description(&self) -> &'static Description {
        &rules::DESCRIPTION
    }

    fn architectures(&self) -> &[Architecture] {
        &[Architecture {
            names: &["amdgcn"],
            data_layout: "e-p:64:64-p2:32:32-p3:32:32-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128\
                          -v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1",
            cpu: "gfx900",
            features: "-kernel,-shader",
        }]
    }

    fn features_of(&self, signature: &Signature) -> &'static str {
        match signature.convention {
            Convention::Named(KERNEL) => "+kernel",
            Convention::Named(SHADER) if signature.result.ty == Type::VOID => "+shader",
            Convention::Named(SHADER) => "+shader-epilog",
            _ => "",
        }
    }

    fn vocabulary(&self) -> Option<Vocabulary> {
        Some(vocabulary::all())
    }

    /// Earlier versions lay the hidden arguments out otherwise.
    fn features_of_flag(&self, name: &str, value: &str) -> Option<String> {
        match (name, value) {
            ("amdhsa_code_object_version", "500") => Some("+code-object-v5".into()),
            ("amdhsa_code_object_version", "600") => Some(String::new()),
            _ => None,
        }
    }

    fn convention(&self, configuration: &Configuration) -> Result<Box<dyn CallingConvention>, String> {
        match &configuration.abi {
            Some(name) => Err(format!("the ABI `{name}` is not supported here; there is only one")),
            None => Ok(Box::new(Abi::of(configuration))),
        }
    }

    fn frame(&self, configuration: &Configuration) -> Box<dyn FrameRules> {
        Box::new(frame::Frameless::of(configuration))
    }

    fn tuning(&self, _: &Configuration) -> Tuning {
        const FLAT_GLOBAL_AND_CONSTANT: &[u8] = &[0, 1, 4];
        let mut tuning = Tuning::default();
        tuning.address_spaces = Some(FLAT_GLOBAL_AND_CONSTANT);
        // A flat address may lie in the window onto private memory.
        tuning.per_lane_spaces = &[0];
        tuning.relaxed_updates = true;
        // The assembler reads a relocation's name only straight after the symbol's.
        tuning.symbol_offset_bits = 1;
        tuning.enough_alignment = 4;
        tuning.jump_table_cases = u32::MAX;
        tuning.offset_bits = 13;
        tuning
    }

    fn syntax(&self) -> Syntax {
        let mut syntax = Syntax::default();
        syntax.function_align = 256;
        syntax
    }

    fn file_start(&self, configuration: &Configuration) -> String {
        let version = if configuration.features.contains(rules::feature::IsCodeObjectV5) { 5 } else { 6 };
        if is_hsa(configuration) {
            format!("\t.amdhsa_code_object_version {version}\n")
        } else {
            String::new()
        }
    }

    fn function_end(&self, configuration: &Configuration, name: &str, code: &Function) -> String {
        Resources::of(configuration, code).map(|resources| resources.descriptor(name)).unwrap_or_default()
    }

    fn function_note(&self, configuration: &Configuration, function: Summary) -> Option<String> {
        Some(metadata::kernel(function, &Resources::of(configuration, function.code)?))
    }

    fn file_end(&self, configuration: &Configuration, kernels: &[String]) -> String {
        if kernels.is_empty() { String::new() } else { metadata::note(configuration, kernels) }
    }
}
