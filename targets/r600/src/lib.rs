//! patsel's R600 target. The instructions and the rules that choose them are in `rules/`.

mod clauses;
mod convention;
mod group;
mod listing;
mod operands;
mod temporaries;

mod rules {
    patsel::rules!("rules/r600.pat", lock = "rules/r600.lock");
}

use patsel::backend::{
    Alias, Architecture, CallingConvention, Configuration, Description, Syntax, Target, Tuning, Vocabulary,
};
use patsel::machine::{Code, Frame, FrameRules, Function, Machine, PhysReg, Roles};

/// The Evergreen generation of AMD's R600 family.
#[derive(Clone, Copy, Debug)]
pub struct R600;

impl Target for R600 {
    fn description(&self) -> &'static Description {
        &rules::DESCRIPTION
    }

    fn architectures(&self) -> &[Architecture] {
        &[Architecture {
            names: &["r600"],
            data_layout: "e-m:e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512\
                          -v1024:1024-v2048:2048-n32:64-S32-A5-G1",
            cpu: "redwood",
            features: "",
        }]
    }

    fn vocabulary(&self) -> Option<Vocabulary> {
        let mut all = Vocabulary::default();
        all.aliases = &[Alias { names: "cypress juniper", processor: "redwood", features: "" }];
        all.harmless_attributes = "amdgpu-no-* amdgpu-flat-work-group-size amdhsa_code_object_version";
        all.systems = "mesa3d";
        Some(all)
    }

    fn convention(&self, configuration: &Configuration) -> Result<Box<dyn CallingConvention>, String> {
        match &configuration.abi {
            Some(name) => Err(format!("the ABI `{name}` is not supported here; there is only one")),
            None => Ok(Box::new(convention::Kernels)),
        }
    }

    fn frame(&self, _: &Configuration) -> Box<dyn FrameRules> {
        Box::new(Frameless)
    }

    fn tuning(&self, _: &Configuration) -> Tuning {
        const GLOBAL_AND_CONSTANT: &[u8] = &[1, 4];
        let mut tuning = Tuning::default();
        tuning.address_spaces = Some(GLOBAL_AND_CONSTANT);
        tuning.has_atomics = false;
        tuning.enough_alignment = 4;
        tuning.jump_table_cases = u32::MAX;
        tuning.offset_bits = 17;
        tuning
    }

    fn syntax(&self) -> Syntax {
        let mut syntax = Syntax::default();
        syntax.function_align = 256;
        syntax
    }

    fn function_end(&self, _: &Configuration, _: &str, code: &Function) -> String {
        listing::configuration(code)
    }
}

struct Frameless;

impl FrameRules for Frameless {
    fn roles(&self) -> Roles {
        let mut roles = Roles::default();
        roles.reserved = operands::constants().to_vec();
        roles.stack_align = 4;
        roles
    }

    fn prologue(&self, _: &Machine, _: &Frame, _: &mut Code) {
        unreachable!("without a stack pointer, every frame is empty")
    }

    fn add_offset(&self, _: PhysReg, _: PhysReg, _: i64, _: &mut Code) {
        unreachable!("without a stack pointer, no slot has an address")
    }

    fn late_pass(&self, _: &Machine, function: &mut Function) {
        clauses::form(function);
    }

    fn body_text(&self, _: &Machine, function: &Function) -> Option<String> {
        Some(listing::body(function))
    }
}
