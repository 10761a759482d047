//! The bytes of each instruction.

use patsel_encoding_tests::{Subtarget, compare};

#[test]
#[ignore = "needs LLVM"]
fn encodings_are_the_assemblers() {
    let subtarget = Subtarget {
        features: &["hwdiv-arm", "vfp2", "read-tp-tpidruro"],
        flags: &["--triple=armv7a-linux-gnueabihf", "--mcpu=cortex-a15"],
    };
    compare(&patsel_arm::Arm, &[subtarget], |_| false);
}
