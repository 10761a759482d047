//! Hexagon's floats, and its shared libraries.

use crate::machines::{hexagon_pic::MACHINE, llvm, run_on_host};
use crate::output_of;
use crate::running::{compare, folder};

/// It runs `BODY` on each pair of some edge values. A NaN is shown as 0.
const FLOATS: &str = "
declare void @show(i64)
@bits = global [8 x i64] [i64 0, i64 u0x8000000080000000, i64 u0x3ff800003fc00000, i64 u0xc1d23456cb123457,
                          i64 1, i64 u0x7ff000007f800000, i64 u0x7ff800007fc00000, i64 u0x43e000014f000001]

define void @put(i32 %unused, double %x) noinline {
  %is_number = fcmp ord double %x, 0.0
  %shown = select i1 %is_number, double %x, double 0.0
  %bits = bitcast double %shown to i64
  call void @show(i64 %bits)
  ret void
}

define i32 @main() {
  br label %round
round:
  %n = phi i32 [ 0, %0 ], [ %next, %round ]
  %i = and i32 %n, 7
  %j = lshr i32 %n, 3
  %p = getelementptr i64, ptr @bits, i32 %i
  %q = getelementptr i64, ptr @bits, i32 %j
  %a = load float, ptr %p
  %b = load float, ptr %q
  %x = load double, ptr %p
  %y = load double, ptr %q
  %long = load i64, ptr %p
  %short = load i16, ptr %q
  %whole = sitofp i16 %short to double
  %near = fsub double %whole, 1.75
BODY
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %round, label %end
end:
  ret i32 0
}
";

/// Nothing that could compute with floats is linked, so each of these must be instructions.
#[test]
#[ignore = "needs LLVM 22 and QEMU"]
fn floats_need_no_library() {
    let floats = [
        "fadd float %a, %b",
        "fsub float %a, %b",
        "fmul float %a, %b",
        "fneg float %a",
        "call float @llvm.fma(float %a, float %b, float 0.1e1)",
        "call float @llvm.maximum(float %a, float %b)",
        "fptrunc double %x to float",
        "uitofp i64 %long to float",
        "sitofp i16 %short to float",
    ];
    let doubles = [
        "fadd double %x, 0.1",
        "fsub double %x, %y",
        "call double @llvm.copysign(double %x, double %y)",
        "sitofp i64 %long to double",
    ];
    let conditions = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split(' ');
    let compares =
        conditions.flat_map(|p| [format!("fcmp {p} float %a, %b"), format!("fcmp {p} double %x, %y")]);
    let values = (floats.map(|it| (it.into(), "fpext float")).into_iter())
        .chain(doubles.map(|it| (it.into(), "bitcast double")))
        .chain([("fptosi double %near to i32".into(), "uitofp i32")])
        .chain(compares.map(|it: String| (it, "uitofp i1")));
    let shown = |(n, (value, cast))| {
        format!(
            "  %v{n} = {value}\n  %d{n} = {cast} %v{n} to double\n  call void @put(i32 0, double %d{n})\n"
        )
    };
    let folder = folder(&MACHINE, "floats");
    let modules = [folder.join("floats.ll"), crate::here("show.ll")];
    std::fs::write(&modules[0], FLOATS.replace("BODY", &values.enumerate().map(shown).collect::<String>()))
        .unwrap();
    let objects = modules.each_ref().map(|module| MACHINE.object(module, &folder));
    compare(&MACHINE.run(&objects, &folder), &run_on_host(&modules, &folder), &folder);
}

const LIBRARY: &str = "
@foreign = external global i32
@own = internal global [4 x i32] zeroinitializer
@any = external thread_local global i32
@early = external thread_local(initialexec) global i32
declare void @take(ptr, ptr, ptr, ptr)

define void @f(i32 %i) {
  %at = getelementptr i32, ptr @own, i32 %i
  store i32 %i, ptr %at
  store i32 %i, ptr getelementptr (i32, ptr @own, i32 2)
  call void @take(ptr @foreign, ptr @own, ptr @any, ptr @early)
  ret void
}
";

/// The linker refuses code that the loader would have to change.
#[test]
#[ignore = "needs LLVM 22"]
fn a_shared_library_leaves_the_loader_only_its_tables() {
    let folder = folder(&MACHINE, "shared");
    let (module, library) = (folder.join("library.ll"), folder.join("library.so"));
    std::fs::write(&module, LIBRARY).unwrap();
    for object in [MACHINE.object(&module, &folder), MACHINE.assemble(&MACHINE.with_patsel(&module, &folder))]
    {
        output_of(llvm("ld.lld").args(["-shared", "-z", "text", "-o"]).args([&library, &object]));
        let listing = output_of(llvm("llvm-readelf").arg("--relocations").arg(&library));
        for (kind, symbol) in
            [("GLOB_DAT", "foreign"), ("DTPMOD_32", "any"), ("TPREL_32", "early"), ("JMP_SLOT", "take")]
        {
            let is_it = |line: &str| line.contains(&format!("R_HEX_{kind}")) && line.contains(symbol);
            assert!(listing.lines().any(is_it), "{listing}");
        }
    }
}
