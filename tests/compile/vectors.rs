//! Each operation on vectors and pairs of them, under QEMU against LLVM's build for this computer.

use crate::machines::{Machine, a64, cortex_m55, run_on_host, with_hvx, x64, x64_v3_pic};
use crate::running::{compare, folder};

/// In a body, `T` is the vector, `E` its lane, `M` its mask, and `N` the number of lanes. It makes `%r` from the
/// vectors `%a` and `%b`, their `%mask`, the number `%s`, a lane `%x` and an index `%i`.
const BODIES: &[&str] = &[
    "%r = add T %a, splat (E -77)",
    "%r = call T @splat_N_E(E %x)",
    "%v = insertelement T poison, E %x, i32 0; %r = shufflevector T %v, T poison, <N x i32> zeroinitializer",
    "%r = insertelement T %a, E %x, i32 %i",
    "%v = insertelement T %a, E %x, i32 0; %r = insertelement T %v, E 9, i32 LAST",
    "%e = extractelement T %a, i32 %i; %r = call T @splat_N_E(E %e)",
    "%e = extractelement T %a, i32 LAST; %r = call T @splat_N_E(E %e)",
    "%e = extractelement M %mask, i32 %i; %r = select i1 %e, T %a, T %b",
    "%c = icmp ult i32 %i, 9; %q = insertelement M %mask, i1 %c, i32 %i; %r = select M %q, T %a, T %b",
    "%r = sext M %mask to T",
    "%r = zext M %mask to T",
    "%q = trunc T %a to M; %both = and M %q, %mask; %r = select M %both, T %a, T %b",
    "%q = icmp ugt T %a, %b; %c = icmp ult i32 %i, 9; %m = select i1 %c, M %q, M %mask; %r = sext M %m to T",
    "%at = getelementptr i8, ptr @data, i32 %i; %r = load T, ptr %at, align 1",
    "%room = alloca [600 x i8], align 256; store T %a, ptr %room; %at = getelementptr i8, ptr %room, i32 %i; \
     store T %b, ptr %at, align 1; %r = load T, ptr %room",
    // Everything lives across a call, which preserves no vector or predicate register.
    "%v = call T @splat_N_E(E %x); %w = select M %mask, T %v, T %a; %r = sub T %w, %b",
    "%r = call T @last_N_E(T %a, T %a, T %a, T %a, T %a, T %a, T %a, T %a, i32 %s, T %a, T %b)",
    "br label %loop; loop:; %v = phi T [ %a, %0 ], [ %r, %loop ]; %q = phi M [ %mask, %0 ], [ %next, %loop ]; \
     %n = phi i32 [ 0, %0 ], [ %m, %loop ]; %sum = add T %v, %b; %r = select M %q, T %sum, T %v; \
     %next = icmp sgt T %r, %a; %m = add i32 %n, 1; %more = icmp ult i32 %n, 3; \
     br i1 %more, label %loop, label %done; done:",
];

const HELPERS: &str = "
define T @splat_N_E(E %x) noinline {
  %v = insertelement T poison, E %x, i32 0
  %r = shufflevector T %v, T poison, <N x i32> zeroinitializer
  ret T %r
}
define T @last_N_E(T %a, T, T, T, T, T, T, T, i32, T %y, T %z) noinline {
  %r = sub T %y, %z
  ret T %r
}
";

const DRIVER: &str = "
declare void @show(i64)
@out = global [256 x i8] zeroinitializer, align 256

define void @try(ptr %kernel) {
  br label %round
round:
  %n = phi i32 [ 0, %0 ], [ %next, %check ]
  %before = phi i64 [ 0, %0 ], [ %hash, %check ]
  %s = mul i32 %n, 1537228673
  %input = getelementptr [256 x i8], ptr @data, i32 %n
  call void %kernel(ptr %input, i32 %s)
  br label %word
word:
  %k = phi i32 [ 0, %round ], [ %after, %word ]
  %partial = phi i64 [ %before, %round ], [ %hash, %word ]
  %at = getelementptr i64, ptr @out, i32 %k
  %bits = load i64, ptr %at
  %turned = call i64 @llvm.fshl.i64(i64 %partial, i64 %partial, i64 7)
  %hash = add i64 %turned, %bits
  %after = add i32 %k, 1
  %words = icmp ult i32 %after, 32
  br i1 %words, label %word, label %check
check:
  %next = add i32 %n, 1
  %rounds = icmp ult i32 %next, 6
  br i1 %rounds, label %round, label %end
end:
  call void @show(i64 %hash)
  ret void
}
";

fn bodies(width: u32, lanes: u32) -> Vec<String> {
    let each = |names: &str, body: &str| -> Vec<String> {
        names.split(' ').map(|name| body.replace("op", name)).collect()
    };
    let amounts = format!("%n = and T %b, splat (E {0}); %k = and E %x, {0}", width - 1);
    let mut all = vec![
        BODIES.iter().map(|body| body.to_string()).collect(),
        each("add sub mul and or xor", "%r = op T %a, %b"),
        each(
            "smin smax umin umax sadd.sat ssub.sat uadd.sat usub.sat",
            "%r = call T @llvm.op.vNE(T %a, T %b)",
        ),
        each("abs ctlz cttz", "%r = call T @llvm.op.vNE(T %a, i1 false)"),
        each(
            if width > 8 { "ctpop bitreverse bswap" } else { "ctpop bitreverse" },
            "%r = call T @llvm.op.vNE(T %a)",
        ),
        each("fshl fshr", "%r = call T @llvm.op.vNE(T %a, T %b, T %b)"),
        each("eq ne slt sge ult uge", "%q = icmp op T %a, %b; %r = select M %q, T %a, T splat (E 5)"),
        each("shl lshr ashr", "%r = op T %a, splat (E 3)"),
        each("shl lshr ashr", &format!("{amounts}; %r = op T %a, %n")),
        each(
            "shl lshr ashr",
            &format!(
                "{amounts}; %v = insertelement T poison, E %k, i32 0; \
                 %by = shufflevector T %v, T poison, <N x i32> zeroinitializer; %r = op T %a, %by"
            ),
        ),
    ];
    if width * lanes <= 256 {
        all.push(shuffles(lanes));
    }
    if width * lanes <= 256 {
        all.push(floats(width));
        all.push(each(
            "add xor umax",
            "%e = call E @llvm.vector.reduce.op.vNE(T %a); %r = call T @splat_N_E(E %e)",
        ));
    }
    if lanes <= 64 {
        let body =
            "%v = bitcast M %mask to iN; %w = mul iN %v, 3; %q = bitcast iN %w to M; %r = sext M %q to T";
        let stored =
            "%room = alloca M; store M %mask, ptr %room; %q = load M, ptr %room; %r = zext M %q to T";
        all.push(vec![body.into(), stored.into()]);
    }
    let widths = if lanes <= 4 { &[16, 32, 64][..] } else { &[16, 32] };
    for wide in widths.iter().filter(|&&wide| wide > width && wide * lanes <= 4096) {
        let body = "%v = op T %a to W; %w = mul W %v, %v; %h = lshr W %w, splat (iX 9); %r = trunc W %h to T";
        all.push(each("zext sext", &body.replace('W', "<N x iX>").replace('X', &wide.to_string())));
    }
    all.concat()
}

/// `%f` and `%g` are the operands as numbers, and `%y` and `%z` as bits. No arithmetic meets a NaN.
fn floats(width: u32) -> Vec<String> {
    let (lane, other) = if width == 64 { ("double", "float") } else { ("float", "double") };
    let [there, back] = if width == 64 { ["fptrunc", "fpext"] } else { ["fpext", "fptrunc"] };
    let mut bodies = vec![
        "%h = fmul F %f, splat (L 0.25); %r = fptosi F %h to T".to_owned(),
        "%u = uitofp T %a to F; %h = fmul F %u, splat (L 0.5); %r = fptoui F %h to T".to_owned(),
    ];
    if width >= 32 {
        let results =
            ["fadd", "fsub", "fmul", "fdiv"].map(|op| format!("%h = {op} F %f, %g")).into_iter().chain([
                "%u = call F @llvm.fabs(F %f); %h = call F @llvm.sqrt(F %u)".to_owned(),
                "%u = fneg F %y; %h = call F @llvm.copysign(F %z, F %u)".to_owned(),
                "%e = extractelement F %f, i32 LAST; %u = insertelement F %g, L %e, i32 0; \
             %d = extractelement F %g, i32 0; %h = insertelement F %u, L %d, i32 LAST"
                    .to_owned(),
                format!("%u = {there} F %f to <N x {other}>; %h = {back} <N x {other}> %u to F"),
            ]);
        let conditions = "oeq olt oge one ord ueq ugt ule une uno".split(' ');
        let choices =
            conditions.map(|cond| format!("%q = fcmp {cond} F %y, %z; %h = select M %q, F %y, F %z"));
        let around =
            |body| format!("%y = bitcast T %a to F; %z = bitcast T %b to F; {body}; %r = bitcast F %h to T");
        bodies.extend(results.chain(choices).map(around));
    }
    let whole =
        |body| format!("%odd = or T %b, splat (E 1); %f = sitofp T %a to F; %g = sitofp T %odd to F; {body}");
    let typed = |body: String| {
        body.replace('F', "<N x L>").replace("L>", &format!("{lane}>")).replace("L ", &format!("{lane} "))
    };
    bodies.into_iter().map(whole).map(typed).collect()
}

/// The usual shuffles and an odd one: of two vectors, of one, and with poison in a lane that is then replaced.
fn shuffles(lanes: u32) -> Vec<String> {
    let picks: [fn(u32, u32) -> u32; 9] = [
        |i, n| i / 2 + i % 2 * n,
        |i, n| i / 2 + (i + 1) % 2 * n + n / 2,
        |i, _| 2 * i,
        |i, _| 2 * i + 1,
        |i, n| i / 2 * 2 + i % 2 * n + 1,
        |i, _| i + 3,
        |i, _| i ^ 1,
        |i, n| n - 1 - i,
        |i, _| i * i * 5 + i / 2 + 3,
    ];
    let mask = |pick: &dyn Fn(u32) -> Option<u32>| {
        let lane = |i| pick(i).map_or("i32 poison".into(), |lane| format!("i32 {}", lane % (2 * lanes)));
        format!("<N x i32> <{}>", (0..lanes).map(lane).collect::<Vec<_>>().join(", "))
    };
    let mend = mask(&|i| Some(if i == 0 { lanes } else { i }));
    let bodies = picks.map(|pick| {
        let (whole, holed) = (mask(&|i| Some(pick(i, lanes))), mask(&|i| (i > 0).then(|| pick(i, lanes))));
        format!(
            "%u = shufflevector T %a, T %b, {whole}; %v = shufflevector T %u, T %u, {whole}; \
             %w = shufflevector T %v, T %b, {holed}; %y = shufflevector T %w, T %a, {mend}; \
             %z = sub T %u, %v; %r = xor T %y, %z"
        )
    });
    bodies.into()
}

/// The inputs, and what runs a function on them.
fn prelude() -> String {
    let edges = [0, 0, 0x7f, 0x80, 0xff, 0xff];
    let noise = (0..2048u32).map(|at| (at * at).wrapping_mul(0x9e37_79b9) >> 20);
    let bytes = noise.map(|noise| edges.get(noise as usize >> 8).copied().unwrap_or(noise & 0xff));
    let data: String = bytes.map(|byte| format!("\\{byte:02X}")).collect();
    format!("@data = global [2048 x i8] c\"{data}\", align 256\n{DRIVER}")
}

/// Runs the first `count` functions.
fn main(count: usize) -> String {
    let calls: String = (0..count).map(|number| format!("  call void @try(ptr @f{number})\n")).collect();
    format!("define i32 @main() {{\n{calls}  ret i32 0\n}}\n")
}

/// Line `n` of its output is a hash of the results of `@fn`. It has vectors of each size, with lanes of each width.
fn program(widths: &[u32], sizes: &[u32]) -> String {
    let (mut text, mut count) = (prelude(), 0);
    let types = widths.iter().flat_map(|&width| sizes.iter().map(move |size| (width, size / width)));
    for (width, lanes) in types.filter(|&(_, lanes)| lanes > 1) {
        let mut functions = HELPERS.to_owned();
        for body in bodies(width, lanes) {
            functions += &format!(
                "define void @f{count}(ptr %p, i32 %s) {{; %a = load T, ptr %p; %second = getelementptr i8, ptr %p, i32 256; \
                 %b = load T, ptr %second; %mask = icmp slt T %a, %b; %long = zext i32 %s to i128; %x = trunc i128 %long to E; \
                 %top = lshr i32 %s, 22; %i = and i32 %top, LAST; {body}; store T %r, ptr @out; ret void\n}}\n"
            );
            count += 1;
        }
        let typed = functions.replace("; ", "\n  ").replace("LAST", &(lanes - 1).to_string());
        let typed = typed.replace('T', "<N x E>").replace('M', "<N x i1>");
        text += &typed.replace('N', &lanes.to_string()).replace('E', &format!("i{width}"));
    }
    text + &main(count)
}

/// Each conversion between 128 integers and as many floats.
fn conversions() -> String {
    // With only these bits and its sign, a float fits the integer.
    let pairs = [
        (8, "half", 16, 0x53ff),
        (16, "half", 16, 0x6fff),
        (32, "half", 16, 0x77ff),
        (8, "float", 32, 0x427f_ffff),
        (16, "float", 32, 0x45ff_ffff),
        (32, "float", 32, 0x4dff_ffff),
    ];
    let mut bodies = Vec::new();
    for ((width, float, size, small), sign) in pairs.into_iter().flat_map(|pair| [(pair, 's'), (pair, 'u')]) {
        let [integers, floats, bits] =
            [&format!("i{width}"), float, &format!("i{size}")].map(|lane| format!("<128 x {lane}>"));
        let mask: i64 = small - (i64::from(sign == 's') << (size - 1));
        bodies.push(format!("%a = load {integers}, ptr %p, align 256; %r = {sign}itofp {integers} %a to {floats}; store {floats}"));
        bodies.push(format!(
            "%b = load {bits}, ptr %p, align 256; %m = and {bits} %b, splat (i{size} {mask}); \
             %a = bitcast {bits} %m to {floats}; %r = fpto{sign}i {floats} %a to {integers}; store {integers}"
        ));
    }
    let function = |(number, body)| {
        format!(
            "define void @f{number}(ptr %p, i32 %s) {{; {body} %r, ptr @wide; %low = load <64 x i32>, ptr @wide; \
             %high = load <64 x i32>, ptr getelementptr (i8, ptr @wide, i32 256); %sum = add <64 x i32> %low, %high; \
             store <64 x i32> %sum, ptr @out; ret void\n}}\n"
        )
    };
    let functions = bodies.iter().enumerate().map(function).collect::<String>().replace("; ", "\n  ");
    format!(
        "{}@wide = global [512 x i8] zeroinitializer, align 512\n{functions}{}",
        prelude(),
        main(bodies.len())
    )
}

#[test]
#[ignore = "needs LLVM 22 and QEMU"]
fn hvx_converts_between_integers_and_floats() {
    let machines = [
        with_hvx("hvx60_lanes", "--mcpu=hexagonv60 --mattr=+hvxv60", "-mv60 -mhvx -mhvx-length=128B -G0"),
        with_hvx("hvx66_lanes", "--mcpu=hexagonv66 --mattr=+hvxv66", "-mv66 -mhvx -mhvx-length=128B -G0"),
    ];
    compute_as_the_host(&machines, &conversions());
}

#[test]
#[ignore = "needs LLVM 22 and QEMU"]
fn every_version_of_hvx_computes_the_same() {
    let machines: [Machine; 3] = [
        with_hvx("hvx60", "--mcpu=hexagonv60 --mattr=+hvxv60", "-mv60 -mhvx -mhvx-length=128B -G0"),
        with_hvx("hvx62", "--mcpu=hexagonv62 --mattr=+hvxv62", "-mv62 -mhvx -mhvx-length=128B -G0"),
        with_hvx("hvx66", "--mcpu=hexagonv66 --mattr=+hvxv66", "-mv66 -mhvx -mhvx-length=128B -G0"),
    ];
    compute_as_the_host(&machines, &program(&[8, 16, 32], &[1024, 2048]));
}

#[test]
#[ignore = "needs LLVM 22, QEMU and the cross libraries"]
fn neon_computes_the_same() {
    compute_as_the_host(&[a64::MACHINE], &program(&[8, 16, 32, 64], &[64, 128, 256]));
}

#[test]
#[ignore = "needs LLVM 22 and QEMU"]
fn mve_computes_the_same() {
    compute_as_the_host(&[cortex_m55::MACHINE], &program(&[8, 16, 32], &[128, 256]));
}

/// With AVX, a vector of 256 bits cannot be passed.
#[test]
#[ignore = "needs LLVM 22 and QEMU"]
fn sse_and_avx_compute_the_same() {
    compute_as_the_host(&[x64::MACHINE, x64_v3_pic::MACHINE], &program(&[8, 16, 32, 64], &[32, 64, 128]));
}

fn compute_as_the_host(machines: &[Machine], text: &str) {
    let mut reference = None;
    for machine in machines {
        let folder = folder(machine, "vectors");
        let modules = [folder.join("vectors.ll"), crate::here("show.ll")];
        std::fs::write(&modules[0], text).unwrap();
        let assemblies = modules.each_ref().map(|module| machine.with_patsel(module, &folder));
        let reference = reference.get_or_insert_with(|| run_on_host(&modules, &folder));
        compare(&machine.run(&assemblies, &folder), reference, &folder);
    }
}
