//! Operations that C seldom has, and Rust or C++ does. Each must give what LLVM's code for it gives on this computer.

use crate::here;
use crate::machines::{Machine, a64, arm, run_on_host, rv64, x64, x64_v3_pic};
use crate::running::{compare, folder};
use std::fmt::Write;

/// Functions from two operands in memory to a result in memory.
#[derive(Default)]
struct Cases {
    text: String,
    table: Vec<String>,
}

impl Cases {
    /// `body` makes `%r` from `%a` and `%b`, and has `;` between its instructions. `$T` is the type of the operands.
    fn add(&mut self, operands: &str, result: &str, body: &str) {
        let (number, body) = (self.table.len(), body.replace("$T", operands));
        let load = |name: &str| match operands.starts_with('i') {
            true => format!(
                "%{name}.all = load i512, ptr %p{name}; %{name} = trunc i512 %{name}.all to {operands}"
            ),
            false => format!("%{name} = load {operands}, ptr %p{name}"),
        };
        let store = match result {
            "half" | "float" | "double" | "fp128" => format!(
                "%is.nan = fcmp uno {result} %r, %r; \
                 %plain = select i1 %is.nan, {result} zeroinitializer, {result} %r; store {result} %plain, ptr %out"
            ),
            _ if result.starts_with('i') => {
                format!("%r.all = zext {result} %r to i512; store i512 %r.all, ptr %out")
            }
            _ => format!("store {result} %r, ptr %out"),
        };
        let instructions = [load("a"), load("b"), body.clone(), store].join(";").replace(';', "\n");
        writeln!(
            self.text,
            "define void @f{number}(ptr %pa, ptr %pb, ptr %out) {{\n{instructions}\nret void\n}}"
        )
        .unwrap();
        writeln!(self.text, "@name{number} = constant [{} x i8] c\"{body}\\00\"", body.len() + 1).unwrap();
        self.table.push(format!("[2 x ptr] [ptr @name{number}, ptr @f{number}], "));
    }

    fn check(self, name: &str, machines: &[Machine]) {
        let (count, entries) = (self.table.len() + 1, self.table.concat());
        let table = format!("@cases = constant [{count} x [2 x ptr]] [{entries}[2 x ptr] zeroinitializer]\n");
        let (shared, driver) = (folder(&machines[0], name), here("operations/driver.c"));
        let module = shared.join("cases.ll");
        std::fs::write(&module, self.text + &table).unwrap();
        let reference = run_on_host(&[module.clone(), driver.clone()], &shared);
        for machine in machines {
            let folder = folder(machine, name);
            compare(
                &machine.run(&[machine.with_patsel(&module, &folder), driver.clone()], &folder),
                &reference,
                &folder,
            );
        }
    }
}

const HOSTED: [Machine; 4] = [x64::MACHINE, a64::MACHINE, rv64::MACHINE, arm::MACHINE];

#[test]
#[ignore = "needs LLVM 22, QEMU and the cross libraries"]
fn wide_integers() {
    let mut cases = Cases::default();
    for width in [208, 256] {
        let ty = format!("i{width}");
        let mut add = |result: &str, body: &str| cases.add(&ty, result, body);
        for op in ["add", "sub", "mul", "xor"] {
            add(&ty, &format!("%r = {op} $T %a, %b"));
        }
        for op in ["udiv", "sdiv", "urem", "srem"] {
            add(&ty, &format!("%e = and $T %b, -4; %d = or $T %e, 2; %r = {op} $T %a, %d"));
        }
        for op in ["shl", "lshr", "ashr"] {
            add(
                &ty,
                &format!(
                    "%s = trunc $T %b to i32; %m = urem i32 %s, {width}; %n = zext i32 %m to $T; %r = {op} $T %a, %n"
                ),
            );
            add(&ty, &format!("%r = {op} $T %a, 131"));
        }
        for cond in ["eq", "ne", "ult", "uge", "sle", "sgt"] {
            add("i1", &format!("%r = icmp {cond} $T %a, %b"));
        }
        for name in ["smin", "umax", "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"] {
            add(&ty, &format!("%r = call $T @llvm.{name}($T %a, $T %b)"));
        }
        for name in ["sadd", "usub", "umul", "smul"] {
            add(
                "i1",
                &format!(
                    "%p = call {{$T, i1}} @llvm.{name}.with.overflow($T %a, $T %b); %r = extractvalue {{$T, i1}} %p, 1"
                ),
            );
        }
        for call in [
            "ctpop($T %a",
            "bswap($T %a",
            "bitreverse($T %a",
            "abs($T %a, i1 0",
            "ctlz($T %a, i1 0",
            "cttz($T %a, i1 0",
        ] {
            add(&ty, &format!("%r = call $T @llvm.{call})"));
        }
        // LLVM 22 fails on a variable amount unless the width is a power of two.
        let amount = if width == 256 { "%b" } else { "1234567890123456789012345678901234567890" };
        for name in ["fshl", "fshr"] {
            add(&ty, &format!("%r = call $T @llvm.{name}($T %a, $T %b, $T {amount})"));
        }
        add("i8", "%r = call i8 @llvm.scmp($T %a, $T %b)");
        add(&ty, "%r = mul $T %a, -98765432109876543210987654321098765432109876543210");
        add("i300", "%n = trunc $T %a to i100; %m = sext i100 %n to i129; %r = sext i129 %m to i300");
        let vector = format!("<{} x i16>", width / 16);
        add(
            &ty,
            &format!(
                "%v = bitcast $T %a to {vector}; %w = add {vector} %v, %v; %r = bitcast {vector} %w to $T"
            ),
        );
        add("double", "%r = sitofp $T %a to double");
        add("double", "%r = uitofp $T %a to double");
        add(
            &ty,
            "%n = ashr $T %a, 2; %f = sitofp $T %n to double; %g = fmul double %f, 0.125; %r = fptosi double %g to $T",
        );
    }
    cases.text += "@wide = constant i200 -12345678901234567890123456789012345678901234567890
        define i200 @triple(i8 %first, i200 %a) { %r = mul i200 %a, 3  ret i200 %r }\n";
    cases.add(
        "i200",
        "i200",
        "%k = load i200, ptr @wide; %x = xor $T %a, %k; %r = call $T @triple(i8 1, $T %x)",
    );
    cases.check("wide_integers", &HOSTED);
}

#[test]
#[ignore = "needs LLVM 22, QEMU and the cross libraries"]
fn halves_saturating_casts_and_atomic_updates() {
    let mut cases = Cases::default();
    for op in ["fadd", "fsub", "fmul", "fdiv", "frem"] {
        cases.add("half", "half", &format!("%r = {op} half %a, %b"));
    }
    cases.add("half", "half", "%r = call half @llvm.sqrt(half %a)");
    cases.add("half", "half", "%r = call half @llvm.fma(half %a, half %b, half %a)");
    cases.add("half", "i1", "%r = fcmp ule half %a, %b");
    cases.add("<4 x half>", "<4 x i8>", "%c = fcmp olt $T %a, %b; %r = sext <4 x i1> %c to <4 x i8>");
    cases.add("i17", "half", "%r = sitofp i17 %a to half");
    cases.add("i64", "half", "%r = uitofp i64 %a to half");
    cases.add("i11", "i16", "%h = sitofp i11 %a to half; %r = fptosi half %h to i16");
    for (int, sign) in ["i5", "i8", "i32", "i64", "i128"].into_iter().flat_map(|int| [(int, 's'), (int, 'u')])
    {
        let cast =
            |float: &str, name: &str| format!("%r = call {int} @llvm.fpto{sign}i.sat({float} %{name})");
        cases.add("half", int, &cast("half", "a"));
        cases.add("float", int, &cast("float", "a"));
        cases.add("float", int, &format!("%d = fpext float %a to double; {}", cast("double", "d")));
    }
    for (ty, op) in [
        ("i8", "uinc_wrap"),
        ("i16", "udec_wrap"),
        ("i32", "usub_cond"),
        ("float", "fminimum"),
        ("float", "fmaximum"),
    ] {
        cases.add(ty, ty, &format!("atomicrmw {op} ptr %pa, $T %b seq_cst; %r = load $T, ptr %pa"));
    }
    cases.check("floats_and_atomics", &HOSTED);
}

#[test]
#[ignore = "needs LLVM 22, QEMU and the cross libraries"]
fn masks_and_masked_accesses() {
    let mut cases = Cases::default();
    for (lanes, lane) in [(3, "i16"), (8, "i32"), (32, "i8")] {
        let (ty, mask, bits) =
            (format!("<{lanes} x {lane}>"), format!("<{lanes} x i1>"), format!("i{lanes}"));
        let mut add = |result: &str, body: &str| {
            cases.add(&ty, result, &format!("%m = icmp slt $T %a, %b; {}", body.replace("$M", &mask)))
        };
        add(&bits, &format!("%r = bitcast $M %m to {bits}"));
        add("i1", "%r = call i1 @llvm.vector.reduce.xor($M %m)");
        add(&ty, "store $M %m, ptr %pa; %n = load volatile $M, ptr %pa; %r = sext $M %n to $T");
        add(&ty, "%r = call $T @llvm.masked.load(ptr align 4 %pa, $M %m, $T %b)");
        add(&ty, "call void @llvm.masked.store($T %b, ptr %pa, $M %m); %r = load $T, ptr %pa");
        add(
            &ty,
            &format!(
                "%s = extractelement $T %a, i32 0; %d = extractelement $T %b, i32 0; %near = srem {lane} %d, 37; \
                 %e = add {lane} %s, %near; %n = call $M @llvm.get.active.lane.mask({lane} %s, {lane} %e); %r = sext $M %n to $T"
            ),
        );
        // The addresses of the other lanes are null.
        let addresses = format!(
            "%i = and $T %b, splat ({lane} 7); %all = getelementptr {lane}, ptr %pa, $T %i; \
             %p = select $M %m, <{lanes} x ptr> %all, <{lanes} x ptr> zeroinitializer"
        );
        add(&ty, &format!("{addresses}; %r = call $T @llvm.masked.gather(<{lanes} x ptr> %p, $M %m, $T %b)"));
        add(
            &ty,
            &format!(
                "{addresses}; call void @llvm.masked.scatter($T %b, <{lanes} x ptr> %p, $M %m); %r = load $T, ptr %pa"
            ),
        );
    }
    cases.check("masks", &HOSTED);
}

#[test]
#[ignore = "needs LLVM 22 and QEMU, and AVX2 on this computer"]
fn x86_intrinsics() {
    let mut cases = Cases::default();
    let mut add = |name: &str, operands: &str, result: &str| {
        cases.add(operands, result, &format!("%r = call {result} @llvm.x86.{name}($T %a, $T %b)"))
    };
    add("ssse3.pmul.hr.sw.128", "<8 x i16>", "<8 x i16>");
    add("sse.min.ps", "<4 x float>", "<4 x float>");
    add("sse2.max.pd", "<2 x double>", "<2 x double>");
    add("sse41.ptestz", "<2 x i64>", "i32");
    add("avx.ptestz.256", "<4 x i64>", "i32");
    add("avx2.pshuf.b", "<32 x i8>", "<32 x i8>");
    add("avx2.pmadd.ub.sw", "<32 x i8>", "<16 x i16>");
    add("avx2.psad.bw", "<32 x i8>", "<4 x i64>");
    add("avx2.packusdw", "<8 x i32>", "<16 x i16>");
    add("sse42.crc32.64.64", "i64", "i64");
    add("bmi.pdep.32", "i32", "i32");
    add("bmi.pext.64", "i64", "i64");
    cases.add(
        "i32",
        "i32",
        "%c = trunc i32 %b to i8; %r = call i32 @llvm.x86.sse42.crc32.32.8(i32 %a, i8 %c)",
    );
    cases.add(
        "<2 x i64>",
        "<2 x i64>",
        "call void @llvm.x86.sse2.pause(); %r = call $T @llvm.x86.pclmulqdq($T %a, $T %b, i8 16)",
    );
    cases.add("i8", "i64", "%all = call i64 @llvm.x86.xgetbv(i32 0); %r = and i64 %all, 7");
    cases.text =
        cases.text.replace("%out) {", "%out) \"target-features\"=\"+avx2,+bmi2,+crc32,+pclmul,+xsave\" {");
    cases.check("x86_intrinsics", &[x64_v3_pic::MACHINE]);
}
