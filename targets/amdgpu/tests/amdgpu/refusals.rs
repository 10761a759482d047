//! What the target does not do, it names.

use crate::compile;

#[test]
fn an_argument_beyond_the_registers_is_refused() {
    let text = "define i32 @f([40 x i32] %a) {\n%x = extractvalue [40 x i32] %a, 39\nret i32 %x\n}";
    assert!(compile(text, "tonga").unwrap_err().contains("a stack"));
}

#[test]
fn what_is_left_is_refused_by_name() {
    let loads: String = (0..300).map(|n| format!("%x{n} = load volatile i32, ptr %p\n")).collect();
    let stores: String = (0..300).map(|n| format!("store volatile i32 %x{n}, ptr %p\n")).collect();
    let tangle = "br i1 %c, label %a, label %b\na:\nstore i8 1, ptr %p\nbr label %b\nb:\nstore i8 2, ptr %p\n\
        br i1 %c, label %a, label %end\nend:";
    let down = (0..70).map(|n| {
        format!("%c{n} = load volatile i1, ptr %p\nbr i1 %c{n}, label %in{n}, label %out{n}\nin{n}:\n")
    });
    let ladder: String = down.chain((0..70).rev().map(|n| format!("br label %out{n}\nout{n}:\n"))).collect();
    let tops = (0..130).map(|n| format!("br label %top{n}\ntop{n}:\n"));
    let bottoms = (0..130).rev().map(|n| format!("br i1 %c, label %top{n}, label %past{n}\npast{n}:\n"));
    let nest: String = tops.chain(bottoms).collect();
    for (body, words) in [
        ("call void @other()", "call"),
        ("store i32 1, ptr addrspace(3) @shared", "addrspace(3)"),
        ("%a = alloca i32, addrspace(5)\nstore volatile i32 1, ptr addrspace(5) %a", "addrspace(5)"),
        ("%x = load atomic i128, ptr %p monotonic, align 16", "__atomic_load"),
        ("%x = load float, ptr %p\n%y = fdiv float 1.0, %x\nstore float %y, ptr %p", "fdiv"),
        ("call void @llvm.amdgcn.s.barrier()", "llvm.amdgcn.s.barrier"),
        ("%a = alloca i32\nstore ptr %a, ptr %p", "a stack"),
        (&ladder, "waiting in more than"),
        (&nest, "loops nest over 128 deep"),
        (tangle, "irreducible"),
        (&(loads + &stores), "more live values than VGPR32"),
    ] {
        let declarations = "declare void @other()\n@shared = addrspace(3) global i32 poison";
        let text = format!("{declarations}\ndefine void @f(ptr %p, i1 %c) {{\n{body}\nret void\n}}");
        let refusal = compile(&text, "gfx900").expect_err(body);
        assert!(refusal.contains(words), "{refusal}");
    }
}
