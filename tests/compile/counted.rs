//! Counted loops of every kind of exit test, on bounds at which their variables wrap, against a model of the IR.

use crate::here;
use crate::machines::{Machine, cortex_m55, hexagon};
use crate::running::{compare, folder};
use fastrand::Rng;
use std::fmt::Write;
use std::fs;

const LOOPS: usize = 300;
/// A loop with a second exit takes it after so many trips. One without gets only inputs on which it is as short.
const MOST_TRIPS: u32 = 12;
const EDGES: [u32; 3] = [0, 1 << 31, 100];

struct Loop {
    cond: &'static str,
    step: i32,
    flag: &'static str,
    tests_next: bool,
    /// The loop is skipped unless its start and its bound compare so.
    guard: Option<&'static str>,
    has_second_exit: bool,
    start: Option<u32>,
    bound: Option<u32>,
}

fn holds(cond: &str, a: u32, b: u32) -> bool {
    let order = if cond.starts_with('s') { a.cast_signed().cmp(&b.cast_signed()) } else { a.cmp(&b) };
    match &cond[cond.len() - 2..] {
        "ne" => order.is_ne(),
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        "gt" => order.is_gt(),
        _ => order.is_ge(),
    }
}

fn near(rng: &mut Rng, center: u32) -> u32 {
    center.wrapping_add_signed(if rng.bool() { rng.i32(-1..=0) } else { rng.i32(-14..=14) })
}

impl Loop {
    fn draw(rng: &mut Rng) -> Loop {
        let step = [1, 1, 1, -1, -1, 2, -2, 4, 3, -6][rng.usize(..10)];
        let orders = if step > 0 { ["ult", "slt", "ule", "sle"] } else { ["ugt", "sgt", "uge", "sge"] };
        let condition = |rng: &mut Rng| {
            if rng.u8(..3) == 0 { "ne" } else { orders[rng.usize(..4) * rng.usize(1..3) % 4] }
        };
        let (cond, edge) = (condition(rng), EDGES[rng.usize(..3)]);
        let [start, bound] = [(); 2].map(|()| (rng.u8(..3) == 0).then(|| near(rng, edge)));
        Loop {
            cond,
            step,
            flag: ["", "nuw", "nsw"][rng.usize(..3)],
            tests_next: rng.u8(..3) > 0,
            guard: [None, Some(cond), Some(condition(rng))][rng.usize(..3)],
            has_second_exit: rng.bool(),
            start,
            bound,
        }
    }

    fn text(&self, name: &str) -> String {
        let Loop { cond, step, flag, .. } = self;
        let [start, bound] = [(self.start, "%start"), (self.bound, "%bound")]
            .map(|(constant, name)| constant.map_or(name.into(), |bits| bits.cast_signed().to_string()));
        let enters = self.guard.map_or("eq i32 0, 0".into(), |guard| format!("{guard} i32 {start}, {bound}"));
        let stays =
            if self.has_second_exit { format!("ult i32 %trips, {MOST_TRIPS}") } else { "eq i32 0, 0".into() };
        let tested = if self.tests_next { "%next" } else { "%i" };
        format!(
            "define i32 @{name}(i32 %start, i32 %bound) {{
entry:
  %enters = icmp {enters}
  br i1 %enters, label %top, label %done
top:
  %i = phi i32 [ {start}, %entry ], [ %next, %latch ]
  %before = phi i32 [ 0, %entry ], [ %trips, %latch ]
  %trips = add i32 %before, 1
  %stays = icmp {stays}
  br i1 %stays, label %latch, label %done
latch:
  %next = add {flag} i32 %i, {step}
  %more = icmp {cond} i32 {tested}, {bound}
  br i1 %more, label %top, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %trips, %top ], [ %trips, %latch ]
  ret i32 %result
}}
"
        )
    }

    /// `None` if it would branch on poison, or run for long.
    fn trips(&self, start: u32, bound: u32) -> Option<u32> {
        let (start, bound) = (self.start.unwrap_or(start), self.bound.unwrap_or(bound));
        if self.guard.is_some_and(|guard| !holds(guard, start, bound)) {
            return Some(0);
        }
        let mut variable = Some(start);
        for trips in 1..MOST_TRIPS {
            let next = variable.and_then(|value| match self.flag {
                "nuw" => value.checked_add(self.step.cast_unsigned()),
                "nsw" => value.cast_signed().checked_add(self.step).map(i32::cast_unsigned),
                _ => Some(value.wrapping_add_signed(self.step)),
            });
            if !holds(self.cond, if self.tests_next { next? } else { variable? }, bound) {
                return Some(trips);
            }
            variable = next;
        }
        self.has_second_exit.then_some(MOST_TRIPS)
    }
}

const DRIVER: &str = "@room = global [300 x i32] zeroinitializer

declare void @show(i64)

define void @try(ptr %function, ptr %inputs, i32 %count) {
entry:
  br label %each
each:
  %k = phi i32 [ 0, %entry ], [ %next, %each ]
  %hash = phi i32 [ 0, %entry ], [ %sum, %each ]
  %at = getelementptr [2 x i32], ptr %inputs, i32 %k
  %after = getelementptr i32, ptr %at, i32 1
  %start = load i32, ptr %at
  %bound = load i32, ptr %after
  %trips = call i32 %function(i32 %start, i32 %bound)
  %scaled = mul i32 %hash, 17
  %sum = add i32 %scaled, %trips
  %next = add nuw i32 %k, 1
  %more = icmp ne i32 %next, %count
  br i1 %more, label %each, label %done
done:
  %wide = zext i32 %sum to i64
  call void @show(i64 %wide)
  ret void
}
";

/// A loop of `%n` trips, unless that is 0, with so many stores before it and in it.
fn padded_loop(name: &str, stores: [usize; 2]) -> String {
    let [before, within] = stores.map(|count| "  store volatile i32 %n, ptr %far\n".repeat(count));
    format!(
        "define i32 @{name}(i32 %n, ptr %room) {{
entry:
  %far = getelementptr i8, ptr %room, i32 1000
  %none = icmp eq i32 %n, 0
  br i1 %none, label %done, label %before
before:
{before}  br label %top
top:
  %left = phi i32 [ %n, %before ], [ %next, %top ]
  %total = phi i32 [ 0, %before ], [ %sum, %top ]
{within}  %sum = add i32 %total, 3
  %next = add i32 %left, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %top, label %done
done:
  %result = phi i32 [ 7, %entry ], [ %sum, %top ]
  ret i32 %result
}}
"
    )
}

/// A program, and what it prints: a line for each loop.
fn program() -> (String, String) {
    let (mut text, mut calls, mut expected) = (DRIVER.to_owned(), String::new(), String::new());
    let rng = &mut Rng::with_seed(1);
    for number in 0..LOOPS {
        let (shape, mut inputs, mut hash) = (Loop::draw(rng), Vec::new(), 0u32);
        for _ in 0..100 {
            let center = shape.start.or(shape.bound).unwrap_or(EDGES[rng.usize(..3)]);
            let (start, bound) = (near(rng, center), near(rng, center));
            if let Some(trips) = shape.trips(start, bound) {
                inputs.push(format!("[2 x i32] [i32 {}, i32 {}]", start.cast_signed(), bound.cast_signed()));
                hash = hash.wrapping_mul(17).wrapping_add(trips);
            }
        }
        if !inputs.is_empty() {
            let count = inputs.len();
            text += &shape.text(&format!("f{number}"));
            writeln!(text, "@inputs{number} = constant [{count} x [2 x i32]] [{}]", inputs.join(", "))
                .unwrap();
            writeln!(calls, "  call void @try(ptr @f{number}, ptr @inputs{number}, i32 {count})").unwrap();
            writeln!(expected, "{hash:016x}").unwrap();
        }
    }
    for (name, stores) in [("short", [1, 1]), ("long", [100, 1200])] {
        text += &padded_loop(name, stores);
        for (trips, result) in [(0, 7), (1, 3), (5, 15)] {
            let value = format!("%{name}{trips}");
            writeln!(calls, "  {value} = call i32 @{name}(i32 {trips}, ptr @room)").unwrap();
            writeln!(calls, "  {value}.wide = zext i32 {value} to i64\n  call void @show(i64 {value}.wide)")
                .unwrap();
            writeln!(expected, "{result:016x}").unwrap();
        }
    }
    (text + &format!("define i32 @main() {{\n{calls}  ret i32 0\n}}\n"), expected)
}

/// Gives the assembly, in which `end` is what ends a counted loop.
fn run(machine: &Machine, end: &str) -> String {
    let (folder, (text, expected)) = (folder(machine, "counted"), program());
    let modules = [folder.join("loops.ll"), here("show.ll")];
    fs::write(&modules[0], text).unwrap();
    let assemblies = modules.each_ref().map(|module| machine.with_patsel(module, &folder));
    compare(&machine.run(&assemblies, &folder), &expected, &folder);
    let objects = modules.each_ref().map(|module| machine.object(module, &folder));
    compare(&machine.run(&objects, &folder), &expected, &folder);

    let assembly = fs::read_to_string(&assemblies[0]).unwrap();
    assert!(assembly.matches(end).count() > LOOPS / 5, "few loops are counted in {}", folder.display());
    assert!(!body(&assembly, "try").contains(end), "a loop with a call is counted");
    fs::remove_dir_all(folder).unwrap();
    assembly
}

fn body<'a>(assembly: &'a str, function: &str) -> &'a str {
    assembly.split_once(&format!("\n{function}:")).unwrap().1.split_once(".size").unwrap().0
}

#[test]
#[ignore = "needs LLVM 22 and QEMU"]
fn hexagon_counts_every_trip() {
    assert!(body(&run(&hexagon::MACHINE, ":endloop0"), "long").contains(":endloop0"));
}

#[test]
#[ignore = "needs LLVM 22 and QEMU"]
fn cortex_m55_counts_every_trip() {
    let assembly = run(&cortex_m55::MACHINE, "\tle lr");
    assert!(body(&assembly, "short").contains("\twls lr") && assembly.contains("\tdls lr"));
    assert!(body(&assembly, "long").contains("\tbhi "));
}

#[test]
fn inline_assembly_keeps_the_link_register() {
    let function =
        padded_loop("f", [0, 1]).replace("entry:", "entry:\n  call void asm sideeffect \"nop\", \"~{lr}\"()");
    let folder = folder(&cortex_m55::MACHINE, "clobber");
    fs::write(folder.join("f.ll"), function).unwrap();
    let assembly =
        fs::read_to_string(cortex_m55::MACHINE.with_patsel(&folder.join("f.ll"), &folder)).unwrap();
    assert!(assembly.contains("nop") && !assembly.contains("\tle lr"), "{assembly}");
}
