//! What a kernel is told, how it reaches memory, and what is refused.

use crate::{OUT, UNTOUCHED, assert_output, compile, fill_buffers, simulate};
use patsel_simulator::{Bits, Thread};

fn kernel(parameters: &str, body: &str) -> String {
    let text = format!("define amdgpu_kernel void @k(P %out{parameters}) {{; {body}; ret void\n}}\n");
    text.replace("; ", "\n  ").replace('P', "ptr addrspace(1)")
}

#[track_caller]
fn writes(text: &str, arguments: &[u128], (item, group): ([u32; 3], [u32; 3]), wanted: &[u8]) {
    let arguments = [OUT.into()].iter().chain(arguments).map(|&bits| Bits::new(bits, 128)).collect();
    simulate(text, |simulator, kernels| {
        fill_buffers(simulator.memory(), &[0]);
        simulator.launch(kernels[0], &[Thread { arguments, item, group }], &mut std::io::sink()).unwrap();
        assert_output(simulator.memory(), wanted.to_vec(), text);
    });
}

#[test]
fn an_argument_of_any_type_is_stored_at_any_alignment() {
    const BITS: u128 = 0xf0e1_d2c3_b4a5_9687_7869_5a4b_3c2d_1e8f;
    let types = [
        ("i8", 1),
        ("i16", 2),
        ("i32", 4),
        ("i64", 8),
        ("float", 4),
        ("<4 x i8>", 4),
        ("<2 x i32>", 8),
        ("<4 x i32>", 16),
    ];
    for ((ty, size), align) in types.into_iter().flat_map(|ty| [1, 4, 16].map(|align| (ty, align))) {
        let body =
            format!("%to = getelementptr i8, P %out, i32 {align}; store {ty} %x, P %to, align {align}");
        let wanted = [&vec![UNTOUCHED; align], &BITS.to_le_bytes()[..size]].concat();
        writes(&kernel(&format!(", i8 %first, {ty} %x"), &body), &[7, BITS], Default::default(), &wanted);
    }
}

#[test]
fn arguments_lie_where_llc_has_them() {
    let body = "%x = extractelement <4 x i32> %b, i32 2; %r = add i32 %x, %c; store i32 %r, P %out";
    let assembly = compile(&kernel(", i8 %a, <4 x i32> %b, i32 %c", body)).unwrap();
    assert!(["KC0[2].Y", "KC0[3].W", "KC0[4].Y"].iter().all(|word| assembly.contains(word)), "{assembly}");
}

#[test]
fn a_thread_knows_its_place_in_the_launch() {
    let answers = [
        ("tidig", [1, 2, 3]),
        ("tgid", [4, 5, 6]),
        ("local.size", [2, 3, 4]),
        ("ngroups", [5, 6, 7]),
        ("global.size", [10, 18, 28]),
    ];
    for (name, answers) in answers {
        for (axis, answer) in ["x", "y", "z"].into_iter().zip(answers) {
            let text =
                kernel("", &format!("%r = call i32 @llvm.r600.read.{name}.{axis}(); store i32 %r, P %out"));
            writes(&text, &[], ([1, 2, 3], [4, 5, 6]), &[answer, 0, 0, 0]);
        }
    }
}

#[test]
fn lanes_move_by_any_index() {
    let body = "%e = extractelement <4 x i32> %v, i32 %i; %b = trunc i32 %e to i8; \
                %w = insertelement <4 x i8> <i8 1, i8 2, i8 3, i8 4>, i8 %b, i32 %i; br label %next; next:; \
                %r = shufflevector <4 x i8> %w, <4 x i8> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>; store <4 x i8> %r, P %out";
    writes(&kernel(", <4 x i32> %v, i32 %i", body), &[9 << 64, 2], Default::default(), &[4, 9, 2, 1]);
}

#[test]
fn a_float_becomes_a_vector_without_a_stack() {
    let body = "%v = bitcast float %x to <4 x i8>; %w = add <4 x i8> %v, %v; %y = bitcast <4 x i8> %w to float; \
                %r = fneg float %y; store float %r, P %out";
    writes(&kernel(", float %x", body), &[0x0403_0281], Default::default(), &[2, 4, 6, 0x88]);
}

#[test]
fn a_load_sees_the_store_before_it() {
    let body = "store i32 5, P %out; %x = load i32, P %same; store i32 6, P %out; %y = load i32, P %same; \
                %r = mul i32 %x, %y; store i32 %r, P %same";
    writes(&kernel(", P %same", body), &[OUT.into()], Default::default(), &[30, 0, 0, 0]);
}

#[test]
fn only_the_result_of_a_shift_of_halfwords_is_masked() {
    let assembly = compile(&kernel(
        ", <2 x i16> %a, <2 x i16> %n",
        "%r = shl <2 x i16> %a, %n; store <2 x i16> %r, P %out",
    ))
    .unwrap();
    assert_eq!(assembly.matches("AND_INT").count(), 1, "{assembly}");
}

#[test]
fn what_is_left_is_refused_by_name() {
    let many_loads: String = (0..400).map(|n| format!("%x{n} = load volatile i32, P %out; ")).collect();
    let many_stores: Vec<String> = (0..400).map(|n| format!("store volatile i32 %x{n}, P %out")).collect();
    for (parameters, body, name) in [
        (
            ", i1 %c",
            "br i1 %c, label %a, label %b; a:; store i32 1, P %out; br label %b; b:",
            "a conditional branch",
        ),
        ("", "br label %a; a:; store volatile i32 1, P %out; br label %a; b:", "a loop"),
        (", float %x", "%y = fadd float %x, %x; store float %y, P %out", "fadd"),
        (", i64 %x, i64 %y", "%z = udiv i64 %x, %y; store i64 %z, P %out", "udiv"),
        (", ptr addrspace(3) %p", "store i32 1, ptr addrspace(3) %p", "addrspace(3)"),
        ("", "%x = atomicrmw add P %out, i32 1 seq_cst", "atomic"),
        ("", "call void @k(P %out)", "call"),
        ("", "call void @llvm.trap()", "trap"),
        ("", "call void @llvm.r600.group.barrier()", "barrier"),
        (", [200 x i32] %a", "store i32 1, P %out", "bytes of arguments"),
        ("", &(many_loads + &many_stores.join("; ")), "registers"),
    ] {
        let error = compile(&kernel(parameters, body)).unwrap_err();
        assert!(error.contains(name), "{error} does not name {name}");
    }
    assert!(compile("define i32 @f() {\n  ret i32 1\n}\n").unwrap_err().contains("returning i32"));
}
