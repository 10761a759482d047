//! The bytes of each instruction.

use patsel::machine::Operand;
use patsel_encoding_tests::{Subtarget, compare_after};

const CONDITIONS: [&str; 14] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];

/// Thumb's conditional instructions follow an `it`, and its literal words need no padding here.
fn prefix(subtarget: &Subtarget, name: &str, operands: &[Operand]) -> String {
    let condition =
        operands.iter().find_map(|operand| if let Operand::Imm(cc) = *operand { Some(cc) } else { None });
    match condition {
        _ if !subtarget.flags[0].contains("thumb") => String::new(),
        Some(cc) if name.starts_with("IF_") && !name.ends_with("_B") => {
            format!("it {}", CONDITIONS[cc as usize])
        }
        _ if name.starts_with("tLoad") => ".p2align 2".into(),
        _ => String::new(),
    }
}

#[test]
#[ignore = "needs LLVM"]
fn encodings_are_the_assemblers() {
    let subtargets = [
        Subtarget {
            features: &["hwdiv-arm", "dsp", "vfp2", "read-tp-tpidruro"],
            flags: &["--triple=armv7a-linux-gnueabihf", "--mcpu=cortex-a15"],
        },
        Subtarget {
            features: &["thumb-mode", "hwdiv", "dsp", "vfp2", "read-tp-tpidruro"],
            flags: &["--triple=thumbv7a-linux-gnueabihf", "--mcpu=cortex-a15"],
        },
        Subtarget {
            features: &["mve", "lob", "vfp2"],
            flags: &["--triple=thumbv8.1m.main-none-eabihf", "--mcpu=cortex-m55"],
        },
    ];
    // These are nothing without what follows them. Whole objects are compared with the assembler's too.
    compare_after(&patsel_arm::Arm, &subtargets, |name| ["IT", "TBB", "TBH"].contains(&name), prefix);
}
