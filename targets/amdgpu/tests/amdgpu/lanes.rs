//! Nothing that differs between lanes is taken for the same in all.

use crate::{PROCESSORS, compile, with_gpu};

/// The allocator puts these halves in each other's registers. Its checker is on in tests.
#[test]
fn halves_that_change_places_keep_their_lanes() {
    let add_byte = |n: usize| {
        format!("%b{n} = extractelement <4 x i32> %bytes, i64 {n}\n%s{} = add i32 %b{n}, %s{n}\n", n + 1)
    };
    let text = format!(
        "define i32 @f(ptr addrspace(1) inreg %base, i32 %lane) {{
           %row = getelementptr [8 x i32], ptr addrspace(1) %base, i32 %lane
           %at = getelementptr i8, ptr addrspace(1) %row, i64 16
           %pair = load i64, ptr addrspace(1) %row
           %quad = load <4 x i32>, ptr addrspace(1) %at
           %narrow = trunc <4 x i32> %quad to <4 x i24>
           %low = trunc i64 %pair to i32
           %signed = sext <4 x i24> %narrow to <4 x i32>
           %second = extractelement <4 x i32> %signed, i64 1
           %third = extractelement <4 x i32> %signed, i64 2
           br label %rest
         rest:
           %both = add i32 %second, %third
           %s0 = add i32 %both, %low
           %bytes = and <4 x i32> %quad, splat (i32 255)
           {}ret i32 %s4
         }}",
        (0..4).map(add_byte).collect::<String>()
    );
    for cpu in PROCESSORS {
        with_gpu(&text, cpu, |gpu| {
            let rows = gpu.buffer(&[5, 0, 0, 0, 1, 2, 3, 4, 500, 0, 0, 0, 10, 20, 30, 40]);
            assert_eq!(gpu.wave("f", 0, &[vec![rows, 0], vec![rows, 1]]), [20, 650], "{cpu}");
        });
    }
}

#[test]
fn a_flat_access_is_divergent_even_at_a_uniform_address() {
    let narrows_exec = |pointer: &str, condition: &str| {
        let text = format!(
            "define void @f({pointer} inreg %p, i32 %own) {{\n%loaded = load i32, {pointer} %p\n\
             %c = icmp eq i32 %{condition}, 0\nbr i1 %c, label %a, label %b\n\
             a:\nstore i32 7, {pointer} %p\nbr label %b\nb:\nret void\n}}"
        );
        compile(&text, "gfx900").unwrap().contains("s_and_saveexec_b64")
    };
    for condition in ["loaded", "own"] {
        assert!(
            narrows_exec("ptr", condition) && !narrows_exec("ptr addrspace(1)", condition),
            "{condition}"
        );
    }
}
