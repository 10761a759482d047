//! Every attribute, module flag, feature, processor and triple is acted on, harmless, or refused by name.

use crate::flags::{check, compile};

const RV64: &str = "--mtriple riscv64-linux-gnu --mattr +m,+a,+d";
const ARM: &str = "--mtriple armv7a-linux-gnueabihf";
const HEXAGON: &str = "--mtriple hexagon";

const CALLER: &str = "declare void @g()\ndefine void @f() #0 {\n  call void @g()\n  ret void\n}\n";
const LEAF: &str = "define void @f() #0 {\n  ret void\n}\n";
const SUM: &str =
    "define double @f(double %a, double %b) #0 {\n  %c = fadd double %b, %b\n  ret double %c\n}\n";
const ADDRESS: &str = "@v = global i32 1\ndefine ptr @f() #0 {\n  ret ptr @v\n}\n";

fn with(text: &str, attributes: &str) -> String {
    format!("{text}attributes #0 = {{ {attributes} }}\n")
}

fn with_features(text: &str, features: &str) -> String {
    with(text, &format!("\"target-features\"=\"{features}\""))
}

fn with_flags(text: &str, flags: &[&str]) -> String {
    let nodes: String =
        flags.iter().enumerate().map(|(n, flag)| format!("!{n} = !{{i32 1, {flag}}}\n")).collect();
    let list: Vec<String> = (0..flags.len()).map(|n| format!("!{n}")).collect();
    format!("{text}!llvm.module.flags = !{{{}}}\n{nodes}", list.join(", "))
}

/// It compiles, and the assembly has all of `present` and none of `absent`.
#[track_caller]
fn gives(text: &str, flags: &str, present: &[&str], absent: &[&str]) {
    let (status, printed) = compile(text, flags);
    let is_right = present.iter().all(|word| printed.contains(word))
        && !absent.iter().any(|word| printed.contains(word));
    assert!(status == 0 && is_right, "status {status}: {printed}");
}

#[track_caller]
fn refuses(text: &str, flags: &str, name: &str) {
    check(text, flags, 1, &[name, "in.ll:"]);
}

#[test]
fn reserved_registers_are_left_alone() {
    let loads: String = (0..30).map(|n| format!("  %v{n} = load volatile i32, ptr %p\n")).collect();
    let stores: String = (0..30).map(|n| format!("  store volatile i32 %v{n}, ptr %p\n")).collect();
    let busy = format!("define void @f(ptr %p) #0 {{\n{loads}{stores}  ret void\n}}\n");
    for (target, feature, register) in [
        ("--mtriple aarch64", "+reserve-x18", "w18"),
        (ARM, "+reserve-r9", "r9"),
        (RV64, "+reserve-x18", "s2"),
        (HEXAGON, "+reserved-r19", "r19"),
    ] {
        gives(&busy, target, &[register], &[]);
        gives(&with_features(&busy, feature), target, &[], &[register]);
    }
    gives(&with(&busy, "\"frame-pointer\"=\"reserved\""), ARM, &["r10"], &["r11"]);
    refuses(&with_features(LEAF, "+reserve-x10"), RV64, "reserve-x10");
}

#[test]
fn frame_pointers_are_kept_where_asked() {
    let non_leaf = "\"frame-pointer\"=\"non-leaf\"";
    gives(&with(CALLER, non_leaf), RV64, &["addi s0, sp, 16"], &[]);
    gives(&with(LEAF, non_leaf), RV64, &[], &["s0"]);
    gives(LEAF, &format!("{RV64} -frame-pointer=all"), &["addi s0, sp, 16"], &[]);
    // It points at its own saved value.
    gives(&with(CALLER, non_leaf), ARM, &["push {r11, lr}\n\tadd r11, sp, #0\n"], &[]);
    refuses(&with(LEAF, "\"frame-pointer\"=\"sometimes\""), RV64, "frame-pointer");
}

#[test]
fn arm_floats_follow_the_triple_and_the_features() {
    gives(SUM, ARM, &["vadd.f64 d0, d1, d1", "28, 1"], &[]);
    for base in
        ["--mtriple armv7a-linux-android21", "--mtriple armv7a-none-eabi", &format!("{ARM} -float-abi=soft")]
    {
        gives(SUM, base, &["r2, r3", "vadd", "28, 0"], &[]);
    }
    for soft in ["\"use-soft-float\"=\"true\"", "\"target-features\"=\"-fp64\""] {
        gives(&with(SUM, soft), "--mtriple armv7a-none-eabi", &["__adddf3"], &["vadd", "vmov"]);
        refuses(&with(SUM, soft), ARM, "hard-float");
    }
    gives("define float @f(half %a, float %b) {\n  ret float %b\n}\n", ARM, &["vmov.f32 s0, s1"], &[]);
}

#[test]
fn alignment_and_reach_are_heeded() {
    let load = "define i32 @f(ptr %p) #0 {\n  %v = load i32, ptr %p, align 1\n  ret i32 %v\n}\n";
    gives(&with_features(load, "+strict-align"), ARM, &["ldrb"], &["ldr "]);
    gives(&with_features(CALLER, "+long-calls"), ARM, &["blx"], &["bl g"]);
    gives(&with_features(CALLER, "+long-calls"), HEXAGON, &["callr"], &["call g"]);
    gives(&with_flags(ADDRESS, &["!\"Code Model\", i32 3"]), RV64, &["lla a0, v"], &["%hi"]);
    let weak = "@v = extern_weak global i32\ndefine ptr @f() {\n  ret ptr @v\n}\n";
    gives(weak, &format!("{RV64} -code-model=medium"), &[".option pic\n\tla a0, v"], &[]);
    refuses(&with_flags(ADDRESS, &["!\"Code Model\", i32 4"]), RV64, "code model `large`");
    let jump = "declare extern_weak void @g()\ndefine void @f() {\n  tail call void @g()\n  ret void\n}\n";
    gives(jump, ARM, &["bl g"], &[]);
}

#[test]
fn arm_reads_the_thread_register_only_if_it_may() {
    let own =
        "@t = thread_local global i32 0\ndefine i32 @f() #0 {\n  %v = load i32, ptr @t\n  ret i32 %v\n}\n";
    gives(&with_features(own, "+read-tp-tpidruro"), ARM, &["mrc p15"], &["__aeabi_read_tp"]);
    gives(&with_features(own, "-read-tp-tpidruro"), ARM, &["bl __aeabi_read_tp"], &["mrc"]);
}

#[test]
fn profilers_are_called() {
    gives(
        &with(LEAF, "\"instrument-function-entry-inlined\"=\"_mcount\""),
        RV64,
        &["mv a0, ra", "call _mcount"],
        &[],
    );
    let exit = with(LEAF, "\"instrument-function-exit-inlined\"=\"__cyg_profile_func_exit\"");
    gives(&exit, RV64, &["%lo(f)", "call __cyg_profile_func_exit"], &[]);
    refuses(&with(LEAF, "\"instrument-function-entry-inlined\"=\"other\""), RV64, "instrument-function");
}

#[test]
fn jump_tables_can_be_forbidden() {
    let cases: String = (0..9).map(|n| format!(" i32 {n}, label %b{n}")).collect();
    let blocks: String =
        (0..9).map(|n| format!("b{n}:\n  store volatile i32 {n}, ptr %p\n  ret void\n")).collect();
    let switch =
        format!("define void @f(i32 %n, ptr %p) #0 {{\n  switch i32 %n, label %b0 [{cases} ]\n{blocks}}}\n");
    gives(&switch, &format!("{RV64} -function-sections"), &[".text.f,", ".rodata.f,", ".LJTI"], &[]);
    gives(&with(&switch, "\"no-jump-tables\"=\"true\""), RV64, &[], &[".LJTI"]);
}

#[test]
fn only_the_functions_that_may_be_are_compressed() {
    let both = format!("define void @g() {{\n  ret void\n}}\n{}", with_features(LEAF, "+c"));
    let held_back =
        "g:\n\t.cfi_startproc\n\t.option push\n\t.option norvc\n\t.option norelax\n\tret\n\t.option pop\n";
    gives(&both, "--mtriple riscv32", &["rv32ic", held_back, "f:\n\t.cfi_startproc\n\tret"], &[]);
}

#[test]
fn sections_are_as_asked() {
    let variables = "@zero = global i32 0 #0\n@one = global i32 1 #0\n@fixed = constant i32 2 #0\n";
    let pragmas = with(variables, "\"bss-section\"=\"zeros\" \"rodata-section\"=\"rom\"");
    gives(&pragmas, RV64, &["zeros,\"aw\",@nobits", ".data,", "rom,\"a\",@progbits"], &[]);
    gives(variables, &format!("{RV64} -data-sections"), &[".bss.zero,", ".data.one,", ".rodata.fixed,"], &[]);
    let used = format!(
        "{variables}@llvm.used = appending global [1 x ptr] [ptr @fixed], section \"llvm.metadata\"\n"
    );
    gives(&used, RV64, &[".rodata,\"aR\",@progbits,unique,", ".data,\"aw\""], &[]);
    gives("@v = global i32 1, section \".rodata\"\n", RV64, &[".rodata,\"a\",@progbits"], &[]);
    gives("@v = constant i32 1, section \".note.v\"\n", RV64, &[".note.v,\"a\",@note"], &[]);
    gives("@v = private constant i8 1, section \"llvm.metadata\"\n", RV64, &[], &["llvm.metadata", ".ascii"]);
    refuses("@v = global i32 1, section \".bss\"\n", RV64, "holds only zeros");
    refuses("@v = global i32 1, section \".tdata\"\n", RV64, "holds only thread-local");
    refuses("define void @f() section \".data\" { ret void }\n", RV64, "cannot hold code");
    refuses("@rom = global i32 1, section \"rom\"\n", RV64, "\"rom\"");
    refuses("@v = global i32 1\n@\"\\01v\" = global i32 2\n", RV64, "two definitions");
}

#[test]
fn what_would_be_dropped_is_refused() {
    for (attribute, name) in [
        ("shadowcallstack", "shadowcallstack"),
        ("safestack", "safestack"),
        ("alignstack=32", "alignstack"),
        ("from_the_future", "from_the_future"),
        ("\"probe-stack\"=\"__probe\"", "probe-stack"),
        ("\"sign-return-address\"=\"all\"", "sign-return-address"),
        ("\"patchable-function-entry\"=\"4\"", "patchable-function-entry"),
        ("\"zero-call-used-regs\"=\"all\"", "zero-call-used-regs"),
        ("\"target-features\"=\"+e\"", "`e`"),
        ("\"target-features\"=\"+nonesuch\"", "nonesuch"),
        ("\"target-cpu\"=\"nonesuch\"", "nonesuch"),
    ] {
        refuses(&with(LEAF, attribute), RV64, name);
    }
    refuses(&with_features(LEAF, "+armv6-m"), ARM, "armv6-m");
    refuses(&with_features(LEAF, "-packets"), HEXAGON, "packets");
    refuses(&with(LEAF, "\"target-cpu\"=\"gfx1100\""), "--mtriple amdgcn", "gfx1100");
    refuses(
        &CALLER.replace("@g()\n  ret", "@g() \"cmse_nonsecure_call\"\n  ret"),
        ARM,
        "cmse_nonsecure_call",
    );
    refuses(&with_flags(LEAF, &["!\"cf-protection-return\", i32 1"]), RV64, "cf-protection-return");
    refuses("@v = thread_local global i32 0\n", "--mtriple armv7a-linux-android21", "emulated");
    for (triple, name) in [
        ("armv7-apple-ios", "ios"),
        ("riscv64-unknown-linux-gnuu", "gnuu"),
        ("riscv64-unknown-none-coff", "coff"),
    ] {
        refuses(&format!("target triple = \"{triple}\"\n"), "", name);
    }
    let quad =
        "define fp128 @f(fp128 %a) {\n  %b = call fp128 @llvm.floor.f128(fp128 %a)\n  ret fp128 %b\n}\n";
    refuses(quad, ARM, "long double");
}

#[test]
fn what_is_harmless_is_taken() {
    gives(&with_flags(LEAF, &["!\"probe-stack\", !\"inline-asm\""]), RV64, &["ret"], &[]);
    let attributes =
        "uwtable \"tune-cpu\"=\"x\" \"zero-call-used-regs\"=\"skip\" \"target-features\"=\"+v,+zicond,-e\"";
    let text =
        with_flags(&with(LEAF, attributes), &["!\"wchar_size\", i32 4", "!\"cf-protection-return\", i32 0"]);
    gives(&text, RV64, &["ret"], &[]);
    gives(
        "declare i32 @p(...)\ndefine void @f() #7 personality ptr @p {\n  ret void\n}\n",
        RV64,
        &["ret"],
        &[],
    );
}

#[test]
fn a_file_of_data_takes_its_features_from_its_flags() {
    let flags = with_flags("@v = global i32 1\n", &["!\"target-abi\", !\"lp64d\"", "!\"riscv-isa\", !9"]);
    let text = flags + "!9 = !{!\"rv64i2p1_m2p0_a2p1_f2p2_d2p2_zve32x1p0\", !\"rv64i2p1_m2p0_f2p2_d2p2\"}\n";
    gives(&text, "--mtriple riscv64", &["rv64imfd"], &[]);
}

#[test]
fn llc_flags_and_aliases_work() {
    gives(SUM, "-O2 -march=riscv64 -mcpu=sifive-u54 -filetype=asm", &["fadd.d fa0"], &[]);
    gives(SUM, "-march=riscv32 -mcpu=andes-a25 -float-abi=soft", &["fadd.d", "a2"], &[]);
    gives(&format!("target triple = \"aarch64-none-eabi\"\n{SUM}"), "-march=arm", &["28, 0"], &[]);
    gives("", "-march=arm -mcpu=help", &["cortex-a9\n", "cortex-a53\n", "strict-align\n"], &[]);
    gives("target triple = \"hexagon\"\n", "-mattr=help", &["hexagonv73\n"], &[]);
    check(LEAF, &format!("{ARM} -mattr=+execute-only"), 2, &["`execute-only` is not supported"]);
}

#[test]
fn atomics_are_inline_where_the_processor_allows() {
    let add = |ty: &str| {
        format!("define {ty} @f(ptr %p) {{\n  %v = atomicrmw add ptr %p, {ty} 1 acquire\n  ret {ty} %v\n}}\n")
    };
    gives(&add("i8"), RV64, &["lr.w"], &["call"]);
    gives(&add("i64"), ARM, &["ldrexd"], &["bl "]);
    gives(&add("i16"), HEXAGON, &["memw_locked"], &["call"]);
    gives(&add("i32"), "--mtriple riscv32", &["li a2, 2", "__atomic_fetch_add_4"], &[]);
    gives(&add("i32"), "--mtriple riscv32 --mattr +forced-atomics", &["__sync_val_compare_and_swap_4"], &[]);
    let load = |align| {
        format!(
            "define i64 @f(ptr %p) {{\n  %v = load atomic i64, ptr %p seq_cst, align {align}\n  ret i64 %v\n}}\n"
        )
    };
    gives(&load(8), ARM, &["ldrexd"], &["strex"]);
    gives(&load(4), RV64, &["call __atomic_load\n"], &[]);
}

#[test]
fn volatile_accesses_are_whole_and_no_wider() {
    let copy = |ty: &str, align| {
        let access = format!("ptr %p, align {align}");
        format!(
            "define void @f(ptr %p) {{\n  %v = load volatile {ty}, {access}\n  store volatile {ty} %v, {access}\n  ret void\n}}\n"
        )
    };
    gives(&copy("i64", 8), ARM, &["ldrd", "strd"], &["#4]"]);
    gives(&copy("<4 x i16>", 8), ARM, &["ldrd", "strd"], &["ldrh", "strh"]);
    gives(&copy("<4 x i8>", 4), RV64, &["lw ", "sw "], &["lb", "sb"]);
    gives(&copy("i32", 2), HEXAGON, &["memuh"], &["memw"]);
}

#[test]
fn a_program_goes_on_after_a_breakpoint() {
    let text = "define i32 @f() {\n  call void @llvm.debugtrap()\n  ret i32 77\n}\n";
    for (target, instruction) in [(RV64, "ebreak"), (ARM, "bkpt"), (HEXAGON, "brkpt")] {
        gives(text, target, &[instruction, "77"], &[]);
    }
}

#[test]
fn a_feature_that_goes_unused_still_implies_others() {
    for feature in ["+v", "+q", "+rva22u64"] {
        gives(SUM, &format!("--mtriple riscv64 --mattr {feature}"), &["fadd.d fa0, fa1, fa1"], &[]);
    }
}

#[test]
fn false_is_harmless_only_where_it_is_the_default() {
    gives(&with(LEAF, "\"no-jump-tables\"=\"false\" \"use-soft-float\"=\"false\""), RV64, &["ret"], &[]);
    refuses(&with(LEAF, "\"amdgpu-ieee\"=\"false\""), "--mtriple amdgcn", "amdgpu-ieee");
}

#[test]
fn a_target_with_one_abi_refuses_a_name_for_another() {
    for target in [HEXAGON, "--mtriple amdgcn"] {
        refuses(LEAF, &format!("{target} --target-abi lp64"), "lp64");
    }
}

#[test]
fn a_kernel_has_its_descriptor_without_a_vendor_in_the_triple() {
    let kernel = "define amdgpu_kernel void @k() {\n  ret void\n}\n";
    gives(kernel, "--mtriple amdgcn-amdhsa", &[".amdhsa_kernel k"], &[]);
}

#[test]
fn a_call_into_the_middle_of_a_function_goes_through_a_register() {
    let text = CALLER.replace("call void @g()", "call void getelementptr (i8, ptr @g, i64 8)()");
    gives(&text, RV64, &["jalr"], &["call g"]);
}
