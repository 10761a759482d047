//! patsel's ARM target. The instructions and the rules that choose them are in `rules/`.

mod convention;
mod dialect;
mod frame;
mod it_blocks;
mod loops;
mod object;
mod vocabulary;

mod rules {
    patsel::rules!("rules/arm.pat", lock = "rules/arm.lock");
}

use patsel::Type;
use patsel::backend::{
    Architecture, CallingConvention, Configuration, Description, Dialect, FrameExpander, InstructionSet,
    ObjectFormat, Syntax, Target, Tuning, Vocabulary,
};
use patsel::machine::{FrameRules, UnwindFormat};

use rules::feature;

/// ARM from v7 on: the A profile in A32 and Thumb-2, and the M profile.
#[derive(Clone, Copy, Debug)]
pub struct Arm;

impl Target for Arm {
    fn description(&self) -> &'static Description {
        &rules::DESCRIPTION
    }

    fn architectures(&self) -> &[Architecture] {
        vocabulary::ARCHITECTURES
    }

    fn default_features(&self, triple: &str, cpu: &str) -> &'static str {
        vocabulary::default_features(triple, cpu)
    }

    fn vocabulary(&self) -> Option<Vocabulary> {
        Some(vocabulary::all())
    }

    fn convention(&self, configuration: &Configuration) -> Result<Box<dyn CallingConvention>, String> {
        Ok(Box::new(convention::Aapcs::of(configuration)?))
    }

    fn frame(&self, configuration: &Configuration) -> Box<dyn FrameRules> {
        let has = |feature| configuration.features.contains(feature);
        Box::new(frame::Frames {
            expander: FrameExpander::new(&rules::DESCRIPTION, configuration),
            is_position_independent: has(feature::IsPIC),
            reserves_r9: has(feature::ReservesR9),
            is_thumb: has(feature::IsThumb),
            unwind_format: match configuration.triple.contains("-netbsd") {
                true => UnwindFormat::Dwarf,
                false => UnwindFormat::Ehabi,
            },
        })
    }

    fn tuning(&self, configuration: &Configuration) -> Tuning {
        let mut tuning = Tuning::default();
        tuning.unaligned_integers =
            if configuration.features.contains(feature::NeedsAlignment) { 8 } else { 32 };
        tuning.atomic_bits = Some(if configuration.features.contains(feature::IsMClass) { 32 } else { 64 });
        tuning.splits_conditions = true;
        tuning.post_increment_reach = 256;
        tuning.anchor_reach = 1024;
        tuning.subtraction_compares = true;
        tuning.takes_index = |ty, shift| ty.is_int() && ty.size() <= 32 && (shift == 0 || ty != Type::I16);
        if configuration.features.contains(feature::IsThumb) {
            tuning.takes_index = |ty, shift| ty.is_int() && ty.size() <= 32 && shift < 4;
            tuning.inline_jump_tables = true;
            tuning.jump_table_cases = 4;
            tuning.pair_reach = 1020;
        }
        tuning.unaligned_vectors = true;
        tuning.enough_alignment = 4;
        tuning.offset_bits = 13;
        // `movw` and `movt` hold a symbol's offset in their 16 bits, with their own distance from `pc` if it is relative.
        tuning.symbol_offset_bits = if configuration.features.contains(feature::IsPIC) { 15 } else { 16 };
        // Four arguments and a large frame would leave no register for the address.
        tuning.indirect_tail_calls = false;
        // The linker makes a branch to an absent function do nothing, which is right only for a call.
        tuning.weak_tail_calls = false;
        tuning.long_double = Type::F64;
        tuning
    }

    fn syntax(&self) -> Syntax {
        let mut syntax = Syntax::default();
        syntax.type_prefix = '%';
        syntax.is_misread = |name, _| name.contains(['"', '\\']);
        syntax
    }

    fn dialect(&self, configuration: &Configuration) -> Option<Dialect> {
        Some(dialect::of(configuration))
    }

    fn object_format(&self, configuration: &Configuration) -> Option<ObjectFormat> {
        Some(object::format(configuration))
    }

    fn instruction_set(&self, own: &Configuration, file: &Configuration) -> Option<&'static InstructionSet> {
        object::instruction_set(own, file)
    }

    fn file_start(&self, configuration: &Configuration) -> String {
        object::directives(configuration)
    }
}
