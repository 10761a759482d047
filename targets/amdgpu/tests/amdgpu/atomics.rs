//! Atomic operations, on which the lanes of a wave contend.

use crate::kernels::assert_loads_are_awaited;
use crate::{PROCESSORS, compile, with_gpu};

/// Only the odd lanes of `contend` take part. Words 0 to 5 are its cells, and each lane leaves its ticket after them.
pub const MODULE: &str = r#"
define amdgpu_kernel void @contend(ptr addrspace(1) %cells) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %take, label %done
take:
  %ticket = atomicrmw add ptr addrspace(1) %cells, i32 1 monotonic
  %most = getelementptr i32, ptr addrspace(1) %cells, i32 1
  atomicrmw umax ptr addrspace(1) %most, i32 %lane acq_rel
  %wide = getelementptr i32, ptr addrspace(1) %cells, i32 2
  atomicrmw sub ptr addrspace(1) %wide, i64 1 seq_cst
  %byte = getelementptr i8, ptr addrspace(1) %cells, i32 17
  atomicrmw add ptr addrspace(1) %byte, i8 100 monotonic
  %total = getelementptr i32, ptr addrspace(1) %cells, i32 5
  atomicrmw fadd ptr addrspace(1) %total, float 0.5 monotonic
  fence release
  %index = add i32 %lane, 6
  %own = getelementptr i32, ptr addrspace(1) %cells, i32 %index
  %before = load atomic i32, ptr addrspace(1) %own acquire, align 4
  %after = add i32 %before, %ticket
  store atomic i32 %after, ptr addrspace(1) %own release, align 4
  br label %done
done:
  ret void
}
define i64 @claim(ptr %cell, i64 %name) {
  %pair = cmpxchg ptr %cell, i64 7, i64 %name seq_cst monotonic
  %found = extractvalue { i64, i1 } %pair, 0
  ret i64 %found
}"#;

#[test]
fn each_lane_that_is_there_takes_its_turn() {
    for cpu in PROCESSORS {
        with_gpu(MODULE, cpu, |gpu| {
            let cells = gpu.buffer(&[0, 0, 1, 0, 0xaa00bb, 0, 10, 20, 30, 40, 50, 60]);
            gpu.wave("contend", 0, &vec![vec![cells]; 6]);
            let wanted = [3, 5, !1, !0, 0xaa2cbb, 1.5f32.to_bits(), 10, 20, 30, 41, 50, 62];
            assert_eq!(gpu.words(cells, 12), wanted, "{cpu}");

            let (cell, name) = (gpu.buffer(&[7, 0]), 5 << 32 | 9);
            assert_eq!(gpu.wave("claim", 0, &[vec![cell, name], vec![cell, 1]]), [7, name], "{cpu}");
            assert_eq!(gpu.words(cell, 2), [9, 5], "{cpu}");
        });
    }
}

#[test]
fn an_ordered_update_lies_between_two_fences_that_wait() {
    let assembly = compile(MODULE, "tonga").unwrap();
    assert_loads_are_awaited(&assembly);
    let claim = assembly.split("\nclaim:").nth(1).unwrap();
    let fence = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n\tbuffer_wbinvl1_vol";
    let (before, after) = claim.split_once("flat_atomic_cmpswap_x2").unwrap();
    assert!(before.contains(fence) && after.contains(fence), "{claim}");
}
