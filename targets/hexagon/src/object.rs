//! What linkers are told of a file.

use patsel::FeatureSet;
use patsel::backend::ObjectFormat;

use crate::rules::feature;

const EM_HEXAGON: u16 = 164;

/// Each version of the core, latest first, as the flags of a file name it.
const VERSIONS: [(FeatureSet, u32); 4] =
    [(feature::HasV68, 0x68), (feature::HasV66, 0x66), (feature::HasV65, 0x65), (feature::HasV62, 0x62)];

pub fn format(features: FeatureSet) -> ObjectFormat {
    let mut format = ObjectFormat::new(EM_HEXAGON);
    format.flags =
        VERSIONS.iter().find(|(version, _)| features.contains(*version)).map_or(0x60, |found| found.1);
    // R_HEX_8, _16 and _32; _32_PCREL.
    format.absolute = [8, 7, 6, 0];
    format.relative = [0, 0, 31, 0];
    format
}
