//! Nothing that differs between lanes is taken for the same in all.

use crate::{PROCESSORS, compile, with_gpu};

/// The allocator's checker is on in tests. Under this pressure, halves of tuples change places.
#[test]
fn halves_that_change_places_keep_their_lanes() {
    for words in 0..4 {
        let mut text = "define i32 @f(ptr addrspace(1) inreg %base, i32 %lane) {
            %row = getelementptr [8 x i32], ptr addrspace(1) %base, i32 %lane
            %pair = load i64, ptr addrspace(1) %row
            %at = getelementptr i8, ptr addrspace(1) %row, i64 16
            %quad = load <4 x i32>, ptr addrspace(1) %at
            %narrow = trunc <4 x i32> %quad to <4 x i24>
            %signed = sext <4 x i24> %narrow to <4 x i32>
            %bytes = and <4 x i32> %quad, splat (i32 255)
            %s0 = trunc i64 %pair to i32\n"
            .to_owned();
        let picks =
            [("signed", words), ("signed", 2), ("bytes", 0), ("bytes", 1), ("bytes", 2), ("bytes", 3)];
        for (n, (vector, word)) in picks.into_iter().enumerate() {
            text += &format!("%e{n} = extractelement <4 x i32> %{vector}, i64 {word}\n");
            text += &format!("%s{} = add i32 %s{n}, %e{n}\n", n + 1);
        }
        text += "ret i32 %s6\n}";
        for cpu in PROCESSORS {
            with_gpu(&text, cpu, |gpu| {
                let rows = gpu.buffer(&[5, 0, 0, 0, 1, 2, 3, 4, 500, 0, 0, 0, 10, 20, 30, 40]);
                let sums = [18 + (words + 1), 630 + 10 * (words + 1)];
                assert_eq!(gpu.wave("f", 0, &[vec![rows, 0], vec![rows, 1]]), sums, "{cpu}");
            });
        }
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
