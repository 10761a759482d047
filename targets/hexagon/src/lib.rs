//! patsel's Hexagon target. The instructions and the rules that choose them are in `rules/`.

mod convention;
mod encoding;
mod frame;
mod object;
mod packets;
mod registers;
mod vocabulary;

mod rules {
    patsel::rules!("rules/hexagon.pat", lock = "rules/hexagon.lock");
}

use patsel::Type;
use patsel::backend::{
    Architecture, CallingConvention, Configuration, Description, FrameExpander, ObjectFormat, Target, Tuning,
    Vocabulary,
};
use patsel::machine::FrameRules;

/// Hexagon V60 and later, with HVX.
#[derive(Clone, Copy, Debug)]
pub struct Hexagon;

impl Target for Hexagon {
    fn description(&self) -> &'static Description {
        &rules::DESCRIPTION
    }

    fn architectures(&self) -> &[Architecture] {
        &[Architecture {
            names: &["hexagon"],
            data_layout: "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-\
                          v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048",
            cpu: "hexagonv60",
            features: "",
        }]
    }

    fn vocabulary(&self) -> Option<Vocabulary> {
        Some(vocabulary::all())
    }

    fn convention(&self, configuration: &Configuration) -> Result<Box<dyn CallingConvention>, String> {
        Ok(Box::new(convention::Abi::of(configuration)?))
    }

    fn frame(&self, configuration: &Configuration) -> Box<dyn FrameRules> {
        Box::new(frame::Frames {
            expander: FrameExpander::new(&rules::DESCRIPTION, configuration),
            reserves_r19: configuration.features.contains(rules::feature::ReservesR19),
            is_position_independent: configuration.features.contains(rules::feature::IsPIC),
        })
    }

    fn tuning(&self, _: &Configuration) -> Tuning {
        let mut tuning = Tuning::default();
        tuning.unaligned_loads = &[Type::I32, Type::I64];
        tuning.unaligned_vectors = true;
        tuning.atomic_bits = Some(64);
        tuning.long_double = Type::F64;
        tuning
    }

    fn object_format(&self, configuration: &Configuration) -> Option<ObjectFormat> {
        Some(object::format(configuration.features))
    }
}
