//! The bytes of each instruction.

use patsel_encoding_tests::{Subtarget, compare};

#[test]
#[ignore = "needs LLVM"]
fn encodings_are_the_assemblers() {
    let subtargets = [Subtarget { features: &["lse"], flags: &["--triple=aarch64", "--mattr=+lse"] }];
    compare(&patsel_aarch64::AArch64, &subtargets, |_| false);
}
