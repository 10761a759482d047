use super::{Bench, Exception, compare_with_qemu, thread_local};

const FRAME: &str = "its text leaves out its operands, which are always the frame's registers";

const HVX128: Bench = Bench {
    triple: "hexagon",
    cpu: "hexagonv66",
    features: "+hvxv66,+hvx-length128b",
    qemu: &["qemu-hexagon"],
    start: "r29 = ##table",
    finish: "r0 = #1\nr1 = ##table\nr2 = ##table_size\nr6 = #64\ntrap0(#1)\nr0 = #0\nr6 = #93\ntrap0(#1)",
    flags: &[],
    unaligned: &["V6_vL32b_ai", "V6_vS32b_ai", "V6_vL32Ub_ai", "V6_vS32Ub_ai"],
    exceptions: &[
        Exception { instruction: "S2_allocframe", when: None, reason: FRAME },
        Exception { instruction: "L2_deallocframe", when: None, reason: FRAME },
        thread_local("ReadThreadPointer"),
        thread_local("LoadThreadOffset"),
    ],
    cases: 15,
};

/// QEMU has no 64-byte vectors.
const HVX64: Bench = Bench { features: "+hvxv66,+hvx-length64b", qemu: &[], cases: 2, ..HVX128 };

#[test]
#[ignore = "needs LLVM and QEMU"]
fn meanings_agree_with_qemu() {
    compare_with_qemu(&patsel_hexagon::Hexagon, &[HVX64, HVX128]);
}
