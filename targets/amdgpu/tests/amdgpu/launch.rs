//! What a run time tells a kernel, and what it is told of one.

use crate::{PROCESSORS, TRIPLE, compile, llvm, with_gpu};

/// In the shape that clang gives OpenCL: each kernel's body is also there as a plain function.
const MODULE: &str = r#"
define amdgpu_kernel void @y(i8 %a, ptr addrspace(1) %out, <4 x i32> %b, i32 %c) "amdgpu-flat-work-group-size"="1,256" "target-features"="+ci-insts" {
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

pub const TABLES: &str = r#"
@digits = protected addrspace(4) constant [4 x i32] [i32 3, i32 1, i32 4, i32 1]
define amdgpu_kernel void @look_up(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @digits, i64 4), i32 %lane
  %digit = load i32, ptr addrspace(4) %from
  %third = load volatile i32, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @digits, i64 8), align 1
  %sum = add i32 %digit, %third
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}
define amdgpu_kernel void @by_value(i8 %a, ptr addrspace(4) byref({ i32, i64, i64 }) %s, ptr addrspace(1) %out) {
  %at = getelementptr i8, ptr addrspace(4) %s, i64 16
  %last = load i64, ptr addrspace(4) %at
  store i64 %last, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @grid(ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  store ptr addrspace(4) %packet, ptr addrspace(1) %out
  ret void
}"#;

#[test]
fn a_kernel_reads_a_table() {
    for cpu in PROCESSORS {
        with_gpu(TABLES, cpu, |gpu| {
            let out = gpu.buffer(&[0; 3]);
            gpu.wave("look_up", 0, &vec![vec![out]; 3]);
            assert_eq!(gpu.words(out, 3), [5, 8, 5]);
        });
    }
}

#[test]
fn a_table_of_another_module_is_found_through_the_linkers() {
    let source = patsel::ir::Source::new("test.ll", TABLES.replace("protected ", "").into_bytes());
    let mut options = crate::options("gfx900");
    options.relocation_model = patsel::backend::RelocationModel::Pic;
    let compiler = patsel::backend::Compiler::new(&source, &[&patsel_amdgpu::AmdGpu], &options).unwrap();
    let assembly = String::from_utf8(compiler.assembly(&mut Default::default()).unwrap().concat()).unwrap();
    assert!(assembly.contains("digits@gotpcrel32@lo+4") && !assembly.contains("digits@rel32"), "{assembly}");
    crate::kernels::assert_loads_are_awaited(&assembly);
}

#[test]
fn a_struct_lies_among_the_arguments_and_the_packet_comes_before_them() {
    let assembly = compile(TABLES, "gfx900").unwrap();
    let body =
        |name: &str| assembly.split(&format!("\n{name}:")).nth(1).unwrap().split(".size").next().unwrap();
    assert!(assembly.contains(".offset: 8, .size: 24, .value_kind: by_value"), "{assembly}");
    assert!(body("by_value").contains("s[2:3], 32") && body("by_value").contains("24"), "{assembly}");
    assert!(body("grid").contains("s[2:3], 0") && body("grid").contains(", s0\n"), "{assembly}");
    assert!(assembly.contains(".amdhsa_user_sgpr_dispatch_ptr 1"));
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
    assert!(with_version(500).unwrap().contains(".amdhsa_code_object_version 5"));
    assert!(with_version(600).unwrap().contains(".amdhsa_code_object_version 6"));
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
