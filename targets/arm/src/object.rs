//! What assemblers and linkers are told of a file.

use patsel::backend::{BuildAttributes, Configuration, InstructionSet, ObjectFormat};

use crate::convention::has_hard_floats;
use crate::rules::feature;

const EM_ARM: u16 = 40;
const EABI_VERSION_5: u32 = 0x0500_0000;

const TAG_CPU_ARCH: u8 = 6;
const TAG_CPU_ARCH_PROFILE: u8 = 7;
const TAG_ARM_ISA_USE: u8 = 8;
const TAG_THUMB_ISA_USE: u8 = 9;
const TAG_FP_ARCH: u8 = 10;
const TAG_ABI_HARD_FP_USE: u8 = 27;
const TAG_ABI_VFP_ARGS: u8 = 28;
const TAG_DIV_USE: u8 = 44;
const TAG_DSP_EXTENSION: u8 = 46;
const TAG_MVE_ARCH: u8 = 48;

static ARM: InstructionSet = InstructionSet { directives: "\t.arm\n", mapping_symbol: "$a", address_bits: 0 };
static THUMB: InstructionSet =
    InstructionSet { directives: "\t.thumb\n\t.thumb_func\n", mapping_symbol: "$t", address_bits: 1 };

/// A file without Thumb says once that it is all A32.
pub fn instruction_set(own: &Configuration, file: &Configuration) -> Option<&'static InstructionSet> {
    let set = if own.features.contains(feature::IsThumb) { &THUMB } else { &ARM };
    file.features.contains(feature::IsThumb).then_some(set)
}

/// What a file needs of the processor. Each part has its name for assemblers, and its tags for linkers.
struct Needs {
    architecture: (&'static str, u8),
    unit: (&'static str, u8),
    /// With the tag and its value.
    extensions: Vec<(&'static str, [u8; 2])>,
}

impl Needs {
    fn of(configuration: &Configuration) -> Needs {
        let has = |feature| configuration.features.contains(feature);
        let is_small = has(feature::IsMClass);
        let architecture = match () {
            () if has(feature::HasV8_1M) => ("armv8.1-m.main", 21),
            () if has(feature::HasV8M) => ("armv8-m.main", 17),
            () if is_small && has(feature::HasDSP) => ("armv7e-m", 13),
            () if is_small => ("armv7-m", 10),
            () => ("armv7-a", 10),
        };
        let unit = match () {
            () if has(feature::HasVFP2) && is_small => ("fpv5-d16", 8),
            () if has(feature::HasVFP2) => ("vfpv3-d16", 4),
            () if has(feature::Has_vfp2sp) && has(feature::HasV8M) => ("fpv5-sp-d16", 8),
            () if has(feature::Has_vfp2sp) && is_small => ("fpv4-sp-d16", 6),
            () => ("softvfp", 0),
        };
        let divides = has(feature::HasArmDivide) || has(feature::HasThumbDivide);
        let extensions = [
            (divides && !is_small, ("idiv", [TAG_DIV_USE, 2])),
            (has(feature::HasV8M) && has(feature::HasDSP), ("dsp", [TAG_DSP_EXTENSION, 1])),
            (has(feature::HasMVE), ("mve", [TAG_MVE_ARCH, 1])),
        ];
        let extensions = extensions.into_iter().filter_map(|(has, it)| has.then_some(it)).collect();
        Needs { architecture, unit, extensions }
    }
}

/// The directives for the top of a file.
pub fn directives(configuration: &Configuration) -> String {
    let Needs { architecture: (architecture, _), unit: (unit, _), extensions } = Needs::of(configuration);
    // LLVM's assembler takes neither `dsp` nor `mve` as an extension, so what includes them stands in.
    let has = |feature| configuration.features.contains(feature);
    let start = match (has(feature::HasV8M) && has(feature::HasDSP), has(feature::HasV8_1M)) {
        (true, true) => format!(".arch {architecture}\n\t.fpu {unit}\n\t.arch_extension mve.fp"),
        (true, false) => format!(".cpu cortex-m33\n\t.fpu {unit}"),
        (false, _) => format!(".arch {architecture}\n\t.fpu {unit}"),
    };
    let extension = |(name, [tag, value]): &(&str, [u8; 2])| match has(feature::HasV8M) {
        true => format!("\t.eabi_attribute {tag}, {value}\n"),
        false => format!("\t.arch_extension {name}\n"),
    };
    let extensions: String = extensions.iter().map(extension).collect();
    let floats = u8::from(has_hard_floats(configuration));
    let set = if configuration.features.contains(feature::IsThumb) { "thumb" } else { "arm" };
    format!(
        "\t.syntax unified\n\t{start}\n{extensions}\t.eabi_attribute {TAG_ABI_VFP_ARGS}, {floats}\n\t.{set}\n"
    )
}

/// The same as those directives say.
fn attributes(configuration: &Configuration) -> BuildAttributes {
    let has = |feature| configuration.features.contains(feature);
    let Needs { architecture: (_, architecture), unit: (unit, version), extensions } =
        Needs::of(configuration);
    let tags = [
        [TAG_CPU_ARCH, architecture],
        [TAG_CPU_ARCH_PROFILE, if has(feature::IsMClass) { b'M' } else { b'A' }],
        [TAG_ARM_ISA_USE, (!has(feature::IsMClass)).into()],
        [TAG_THUMB_ISA_USE, if has(feature::HasV8M) { 3 } else { 2 }],
        [TAG_FP_ARCH, version],
        [TAG_ABI_HARD_FP_USE, unit.contains("-sp-").into()],
        [TAG_ABI_VFP_ARGS, has_hard_floats(configuration).into()],
    ];
    let tags = tags.into_iter().chain(extensions.into_iter().map(|(_, tag)| tag)).flatten().collect();
    BuildAttributes { section: ".ARM.attributes", vendor: "aeabi", tags }
}

pub fn format(configuration: &Configuration) -> ObjectFormat {
    let mut format = ObjectFormat::new(EM_ARM);
    format.flags = EABI_VERSION_5;
    format.has_addends = false;
    // R_ARM_ABS8, _ABS16 and _ABS32; _REL32.
    format.absolute = [8, 5, 2, 0];
    format.relative = [0, 0, 3, 0];
    format.mapping_symbols = Some(("$a", "$d"));
    format.attributes = Some(attributes(configuration));
    format
}
