//! What linkers and the JIT are told.

use patsel::backend::ObjectFormat;

const EM_AARCH64: u16 = 183;

pub fn format() -> ObjectFormat {
    let mut format = ObjectFormat::new(EM_AARCH64);
    // R_AARCH64_ABS16 to _ABS64, and _PREL16 to _PREL64.
    format.absolute = [0, 259, 258, 257];
    format.relative = [0, 262, 261, 260];
    format.mapping_symbols = Some(("$x", "$d"));
    // `ldr x16, .+8` and `br x16`.
    format.stub = &[0x50, 0x00, 0x00, 0x58, 0x00, 0x02, 0x1f, 0xd6];
    format
}

#[cfg(target_arch = "aarch64")]
pub fn host_features() -> Option<String> {
    Some(if std::arch::is_aarch64_feature_detected!("lse") { "+lse" } else { "" }.into())
}

#[cfg(not(target_arch = "aarch64"))]
pub fn host_features() -> Option<String> {
    None
}
