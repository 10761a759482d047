//! Object files, and this computer's own processor.

use patsel::backend::ObjectFormat;

const EM_X86_64: u16 = 62;
const INT3: u8 = 0xcc;

pub fn format() -> ObjectFormat {
    let mut format = ObjectFormat::new(EM_X86_64);
    // R_X86_64_8, _16, _32 and _64; _PC8, _PC16, _PC32 and _PC64.
    format.absolute = [14, 12, 10, 1];
    format.relative = [15, 13, 2, 24];
    format.padding = INT3;
    // jmp *2(%rip)
    format.stub = &[0xff, 0x25, 2, 0, 0, 0, INT3, INT3];
    format
}

#[cfg(target_arch = "x86_64")]
pub fn host_features() -> String {
    use std::arch::is_x86_feature_detected as has;
    let features = [
        (has!("sse3"), "+sse3"),
        (has!("ssse3"), "+ssse3"),
        (has!("sse4.1"), "+sse4.1"),
        (has!("sse4.2"), "+sse4.2"),
        (has!("avx"), "+avx"),
        (has!("avx2"), "+avx2"),
        (has!("fma"), "+fma"),
        (has!("popcnt"), "+popcnt"),
        (has!("lzcnt"), "+lzcnt"),
        (has!("bmi1"), "+bmi"),
        (has!("bmi2"), "+bmi2"),
        (has!("movbe"), "+movbe"),
    ];
    Vec::from_iter(features.into_iter().filter_map(|(is_present, name)| is_present.then_some(name))).join(",")
}
