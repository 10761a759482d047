//! The bytes of each instruction, alone in its packet.

use patsel_encoding_tests::{Subtarget, compare};

#[test]
#[ignore = "needs LLVM"]
fn encodings_are_the_assemblers() {
    let flags = &["--triple=hexagon", "--mcpu=hexagonv68", "--mattr=+hvxv66"];
    let subtargets = [
        Subtarget { features: &["v68", "hvxv66", "hvx-length128b"], flags },
        Subtarget { features: &["v66", "hvxv66", "hvx-length64b"], flags },
    ];
    // What reads a new value needs its producer beside it. The tests of whole packets have those.
    compare(&patsel_hexagon::Hexagon, &subtargets, |name| name.contains("new"));
}
