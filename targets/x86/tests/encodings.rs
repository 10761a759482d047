//! The bytes of each instruction.

use patsel_encoding_tests::{Subtarget, compare};

#[test]
#[ignore = "needs LLVM"]
fn encodings_are_the_assemblers() {
    let flags = &["--triple=x86_64-linux-gnu"];
    let subtargets = [
        Subtarget { features: &["sse4.2"], flags },
        Subtarget { features: &["avx2", "fma", "popcnt", "lzcnt", "bmi", "bmi2", "movbe"], flags },
    ];
    compare(&patsel_x86::X86, &subtargets, |_| false);
}
