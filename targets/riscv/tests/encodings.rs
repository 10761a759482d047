//! The bytes of each instruction.

use patsel_encoding_tests::{Subtarget, compare};

#[test]
#[ignore = "needs LLVM"]
fn encodings_are_the_assemblers() {
    let subtargets = [
        Subtarget { features: &["m", "a", "d", "b"], flags: &["--triple=riscv32", "--mattr=+m,+a,+d,+b"] },
        Subtarget { features: &["m", "a", "d", "c"], flags: &["--triple=riscv32", "--mattr=+m,+a,+d,+c"] },
        Subtarget {
            features: &["64bit", "m", "a", "d", "b"],
            flags: &["--triple=riscv64", "--mattr=+m,+a,+d,+b"],
        },
        Subtarget {
            features: &["64bit", "m", "a", "d", "c"],
            flags: &["--triple=riscv64", "--mattr=+m,+a,+d,+c"],
        },
    ];
    compare(&patsel_riscv::RiscV, &subtargets, |_| false);
}
