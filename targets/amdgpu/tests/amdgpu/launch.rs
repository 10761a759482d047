//! What a run time tells a kernel, and what it is told of one.

use crate::{PROCESSORS, TRIPLE, compile, llvm, with_gpu};

/// In the shape that clang gives OpenCL: each kernel's body is also there as a plain function.
const MODULE: &str = r#"
define amdgpu_kernel void @y(i8 %a, ptr addrspace(1) %out, <4 x i32> %b, i32 %c) "amdgpu-flat-work-group-size"="1,256" {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 12
  %size = load i16, ptr addrspace(4) %at
  store i16 %size, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @bare() {
  ret void
}
define i32 @body(i32 %scale) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, %scale
  %both = add i32 %x, %y
  %id = add i32 %first, %both
  ret i32 %id
}"#;

#[test]
fn a_plain_function_has_its_ids_where_a_caller_leaves_them() {
    for cpu in PROCESSORS {
        with_gpu(MODULE, cpu, |gpu| assert_eq!(gpu.wave("body", 3, &vec![vec![100]; 3]), [300, 301, 302]));
        let assembly = compile(MODULE, cpu).unwrap();
        let body = assembly.split("\nbody:").nth(1).unwrap();
        assert!(body.contains("v31") && body.contains("s12"), "{body}");
    }
}

#[test]
fn a_shader_has_no_ids() {
    let shader = "define amdgpu_cs i32 @f() {\n%x = call i32 @llvm.amdgcn.workitem.id.x()\nret i32 %x\n}";
    assert!(compile(shader, "tonga").unwrap_err().contains("asking about the launch"));
}

#[test]
fn the_note_gives_each_argument_its_place() {
    let assembly = compile(MODULE, "tonga").unwrap();
    for line in [
        ".offset: 0, .size: 1, .value_kind: by_value",
        ".offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global",
        ".offset: 16, .size: 16, .value_kind: by_value",
        ".offset: 32, .size: 4, .value_kind: by_value",
        ".offset: 52, .size: 2, .value_kind: hidden_group_size_x",
        ".kernarg_segment_size: 296\n    .kernarg_segment_align: 16",
        ".amdhsa_kernarg_size 296",
        ".max_flat_workgroup_size: 256",
        "amdhsa.target: amdgcn-amd-amdhsa--gfx802",
    ] {
        assert!(assembly.contains(line), "{line} is not in\n{assembly}");
    }
    let reads_group_size =
        |line: &str| line.contains("_add") && line.split([' ', ',']).any(|word| word == "52");
    assert!(assembly.lines().any(reads_group_size), "{assembly}");
    assert_eq!(assembly.matches(".symbol:").count(), 2);
}

#[test]
fn a_code_object_version_with_other_hidden_arguments_is_refused() {
    let with_version = |version: u32| {
        let flag = format!("!0 = !{{i32 1, !\"amdhsa_code_object_version\", i32 {version}}}");
        compile(&format!("{MODULE}\n!llvm.module.flags = !{{!0}}\n{flag}\n"), "gfx900")
    };
    assert!(with_version(500).is_ok() && with_version(600).is_ok());
    assert!(with_version(400).unwrap_err().contains("amdhsa_code_object_version"));
}

#[test]
fn a_group_is_no_larger_than_its_registers_allow() {
    let loads: String = (0..100).map(|n| format!("%x{n} = load volatile i32, ptr %p\n")).collect();
    let stores: String = (0..100).map(|n| format!("store volatile i32 %x{n}, ptr %p\n")).collect();
    let kernel = format!("define amdgpu_kernel void @k(ptr %p) {{\n{loads}{stores}ret void\n}}");
    assert!(compile(&kernel, "gfx900").unwrap().contains(".max_flat_workgroup_size: 512"));
}

#[test]
#[ignore = "needs llvm-mc"]
fn the_assembler_verifies_the_note() {
    let flags = [&format!("-triple={TRIPLE}"), "-mcpu=gfx900"];
    let echoed = llvm("llvm-mc", &flags, &compile(MODULE, "gfx900").unwrap());
    assert!(echoed.contains("hidden_grid_dims") && echoed.contains("y.kd"), "{echoed}");
}
