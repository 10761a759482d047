//! What assemblers and linkers are told of a file.

use patsel::backend::{BuildAttributes, Configuration, ObjectFormat};

use crate::convention::has_hard_floats;
use crate::rules::feature;

const EM_ARM: u16 = 40;
const EABI_VERSION_5: u32 = 0x0500_0000;

const TAG_CPU_ARCH: u8 = 6;
const TAG_CPU_ARCH_PROFILE: u8 = 7;
const TAG_ARM_ISA_USE: u8 = 8;
const TAG_THUMB_ISA_USE: u8 = 9;
const TAG_FP_ARCH: u8 = 10;
const TAG_ABI_VFP_ARGS: u8 = 28;
const TAG_DIV_USE: u8 = 44;

/// The directives for the top of a file.
pub fn directives(configuration: &Configuration) -> String {
    let has = |feature| configuration.features.contains(feature);
    let divide = if has(feature::HasDivide) { "\t.arch_extension idiv\n" } else { "" };
    let floats = u8::from(has_hard_floats(configuration));
    let unit = if has(feature::HasVFP2) { "vfpv3-d16" } else { "softvfp" };
    format!(
        "\t.syntax unified\n\t.arch armv7-a\n{divide}\t.fpu {unit}\n\t.eabi_attribute {TAG_ABI_VFP_ARGS}, {floats}\n\t.arm\n"
    )
}

/// The same as those directives say.
fn attributes(configuration: &Configuration) -> BuildAttributes {
    let if_present = |feature, value| if configuration.features.contains(feature) { value } else { 0 };
    let tags = [
        [TAG_CPU_ARCH, 10], // v7
        [TAG_CPU_ARCH_PROFILE, b'A'],
        [TAG_ARM_ISA_USE, 1],
        [TAG_THUMB_ISA_USE, 2],
        [TAG_FP_ARCH, if_present(feature::HasVFP2, 4)], // VFPv3-D16
        [TAG_ABI_VFP_ARGS, has_hard_floats(configuration).into()],
        [TAG_DIV_USE, if_present(feature::HasDivide, 2)],
    ];
    BuildAttributes { section: ".ARM.attributes", vendor: "aeabi", tags: tags.concat() }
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
