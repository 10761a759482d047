//! What assemblers and linkers are told of a file.

use patsel::FeatureSet;
use patsel::backend::{BuildAttributes, Configuration, ObjectFormat};

use crate::convention::Abi;
use crate::rules::feature;

const EM_RISCV: u16 = 243;
const TAG_ARCH: u8 = 5;

/// In the order that linkers want, each with its version.
const EXTENSIONS: [(FeatureSet, &str, &str); 11] = [
    (feature::HasM, "m", "2p0"),
    (feature::HasA, "a", "2p1"),
    (feature::HasF, "f", "2p2"),
    (feature::HasD, "d", "2p2"),
    (feature::HasC, "c", "2p0"),
    (feature::HasZmmul, "zmmul", "1p0"),
    (feature::HasZaamo, "zaamo", "1p0"),
    (feature::HasZalrsc, "zalrsc", "1p0"),
    (feature::HasZba, "zba", "1p0"),
    (feature::HasZbb, "zbb", "1p0"),
    (feature::HasZbs, "zbs", "1p0"),
];

/// The name of the instruction set, given how the base and each extension are spelled.
fn architecture(features: FeatureSet, base: &str, spell: impl Fn(&str, &str) -> String) -> String {
    // Older tools know the parts of A only as a whole.
    let is_part =
        |own| features.contains(feature::HasA) && [feature::HasZaamo, feature::HasZalrsc].contains(&own);
    let present = EXTENSIONS.iter().filter(|&&(own, ..)| features.contains(own) && !is_part(own));
    let names: String = present.map(|(_, name, version)| spell(name, version)).collect();
    format!("rv{}{base}{names}", if features.contains(feature::Has64Bit) { 64 } else { 32 })
}

/// The directive for the top of a file. The assembler supplies the versions that it knows.
pub fn directive(features: FeatureSet) -> String {
    let name =
        architecture(features, "i", |name, _| if name.len() == 1 { name.into() } else { format!("_{name}") });
    format!("\t.attribute arch, \"{name}\"\n")
}

pub fn format(configuration: &Configuration) -> Option<ObjectFormat> {
    let features = configuration.features;
    let name = architecture(features, "i2p1", |name, version| format!("_{name}{version}"));
    let mut format = ObjectFormat::new(EM_RISCV);
    // Bit 0 says that the code is compressed, and the next two how many words of a float a register passes.
    format.flags =
        u32::from(features.contains(feature::HasC)) | (Abi::of(configuration).ok()?.float_bits / 32) << 1;
    // R_RISCV_32 and _64; _32_PCREL; _ADD8 and _SUB8 to _ADD64 and _SUB64.
    format.absolute = [0, 0, 1, 2];
    format.relative = [0, 0, 57, 0];
    format.difference = [(33, 37), (34, 38), (35, 39), (36, 40)];
    format.mapping_symbols = Some(("$x", "$d"));
    let tags = [&[TAG_ARCH], name.as_bytes(), &[0]].concat();
    format.attributes = Some(BuildAttributes { section: ".riscv.attributes", vendor: "riscv", tags });
    Some(format)
}
