//! Random loops over arrays, whose counters start near where they wrap. Line `n` of the output is what `@fn` gives.

use fastrand::Rng;

const FUNCTIONS: usize = 48;
/// The bytes of `@memory`. Every walk starts in its middle, and goes less than half of it.
const MEMORY: i64 = 1 << 15;
const VARIABLES: [u32; 4] = [8, 32, 16, 64];

pub fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let bytes: String = (0..MEMORY).map(|_| format!("\\{:02X}", rng.u8(..))).collect();
    let mut text =
        format!("@memory = global [{MEMORY} x i8] c\"{bytes}\", align 16\ndeclare void @show(i64)\n");
    for bits in VARIABLES {
        text += &format!("@small{bits} = internal global i{bits} {}, align {}\n", bits % 16, bits / 8);
    }
    let mut calls = String::new();
    for number in 0..FUNCTIONS {
        let (function, arguments) = Loop::new(&mut rng).function(number);
        text += &function;
        calls +=
            &format!("  %r{number} = call i64 @f{number}({arguments})\n  call void @show(i64 %r{number})\n");
    }
    text + &format!("\ndefine i32 @main() {{\n{calls}  ret i32 0\n}}\n")
}

struct Loop<'a> {
    rng: &'a mut Rng,
    /// The counter's width, its first value read as signed, and its step.
    bits: u32,
    start: i128,
    step: i128,
    trips: i128,
    /// The text of the entry block, of the header's phis, of the latch's steps, and of the block being written.
    setup: String,
    phis: String,
    steps: String,
    body: String,
    names: u32,
    hash: String,
}

impl<'a> Loop<'a> {
    fn new(rng: &'a mut Rng) -> Self {
        let (bits, step) = (pick(rng, [8, 32, 32, 32, 64, 64, 64]), pick(rng, [1, 1, 1, -1, -1, 2, -2, 3]));
        let edge = pick(rng, [0, 0, 1 << (bits - 1)]);
        let start = if rng.u8(..3) == 0 { edge } else { edge + rng.i128(-40..40) };
        let (trips, [setup, phis, steps, body]) = (pick(rng, [1, 2, 3, 7, 12]), Default::default());
        let start = start << (128 - bits) >> (128 - bits);
        Loop { rng, bits, start, step, trips, setup, phis, steps, body, names: 0, hash: "%hash".into() }
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn define(&mut self, instruction: String) -> String {
        let name = self.name();
        self.body += &format!("  {name} = {instruction}\n");
        name
    }

    fn define_before(&mut self, instruction: String) -> String {
        let name = self.name();
        self.setup += &format!("  {name} = {instruction}\n");
        name
    }

    fn extended(&mut self, value: &str, bits: u32, extend: &str) -> String {
        if bits == 64 { value.into() } else { self.define(format!("{extend} i{bits} {value} to i64")) }
    }

    fn mix(&mut self, value: &str, bits: u32) {
        let extend = pick(self.rng, ["zext", "sext"]);
        let wide = self.extended(value, bits, extend);
        let turned = self.define(format!("call i64 @llvm.fshl.i64(i64 {0}, i64 {0}, i64 7)", self.hash));
        self.hash = self.define(format!("add i64 {turned}, {wide}"));
    }

    /// Whether the counter plus `offset` stays in range, as signed, from iteration `first` until after the last.
    fn stays_signed(&self, offset: i128, first: i128) -> bool {
        let half = 1 << (self.bits - 1);
        let fits = |trip: i128| (-half..half).contains(&(self.start + offset + trip * self.step));
        fits(first) && fits(self.trips)
    }

    fn stays_unsigned(&self) -> bool {
        (self.start < 0) == (self.start + self.trips * self.step < 0)
    }

    /// A small multiple of the iteration's number, as an i64. In a `later` block, the first iteration never gets here.
    fn index(&mut self, start: &str, later: bool) -> String {
        let (bits, offset) = (self.bits, if later { -self.step.signum() } else { self.rng.i128(-2..3) });
        let (counter, first, extend) = match self.rng.u8(..4) {
            0 if self.stays_signed(0, 0) && self.stays_signed(offset, later.into()) => {
                (self.define(format!("add nsw i{bits} %i, {offset}")), start, "sext")
            }
            1 if self.stays_signed(0, 0) => ("%i".into(), start, "sext"),
            2 if self.stays_unsigned() => ("%i".into(), start, "zext"),
            _ => (self.define(format!("sub i{bits} %i, {start}")), "0", "sext"),
        };
        let wide = self.extended(&counter, bits, extend);
        let first = if bits == 64 {
            first.into()
        } else {
            self.define_before(format!("{extend} i{bits} {first} to i64"))
        };
        self.define(format!("sub i64 {wide}, {first}"))
    }

    /// An address that walks through memory by a multiple of `size`.
    fn address(&mut self, start: &str, size: i64, later: bool) -> String {
        let stride = size * pick(self.rng, [1, 1, 1, -1, 2, 3, 22]);
        let aside = self.rng.i64(-8..8) * 8;
        let base = self.define_before(format!("getelementptr i8, ptr %middle, i64 {aside}"));
        if self.rng.u8(..4) == 0 {
            let (pointer, next) = (self.name(), self.name());
            self.phis += &format!("  {pointer} = phi ptr [{base}, %entry], [{next}, %latch]\n");
            self.steps += &format!("  {next} = getelementptr i8, ptr {pointer}, i64 {stride}\n");
            return pointer;
        }
        let index = self.index(start, later);
        let factor = if self.rng.u8(..4) == 0 { "%stride".into() } else { stride.to_string() };
        let offset = self.define(format!("mul i64 {index}, {factor}"));
        self.define(format!("getelementptr i8, ptr {base}, i64 {offset}"))
    }

    fn statement(&mut self, start: &str, later: bool) {
        let (bits, counter) = (pick(self.rng, VARIABLES), self.bits);
        let (kind, size) = (self.rng.u8(..12), i64::from(bits / 8));
        match kind {
            0 => {
                let factor = self.rng.i8(..);
                let scaled = self.define(format!("mul i{counter} %i, {factor}"));
                self.mix(&scaled, counter);
            }
            1 if counter == 32 => {
                let op = pick(self.rng, ["urem", "srem"]);
                let remainder = self.define(format!("{op} i32 %i, %divisor"));
                self.mix(&remainder, 32);
            }
            _ => {
                let first =
                    if kind == 2 { format!("@small{bits}") } else { self.address(start, size, later) };
                for neighbour in 0..if kind == 2 { 1 } else { pick(self.rng, [1, 1, 2, 3]) } {
                    let address = self.define(format!("getelementptr i{bits}, ptr {first}, i64 {neighbour}"));
                    if kind >= 5 || kind == 2 {
                        let loaded = self.define(format!("load i{bits}, ptr {address}, align {size}"));
                        (0..self.rng.u8(1..3)).for_each(|_| self.mix(&loaded, bits));
                    }
                    if kind < 7 {
                        let stored = match bits {
                            64 => self.hash.clone(),
                            _ => self.define(format!("trunc i64 {} to i{bits}", self.hash)),
                        };
                        self.body += &format!("  store i{bits} {stored}, ptr {address}, align {size}\n");
                    }
                }
            }
        }
    }

    /// The condition on which the loop goes on and its opposite, and the bound, given the last value that is tested.
    fn test(&mut self, last: i128) -> (&'static str, &'static str, i128) {
        let (rises, before) = (self.step > 0, last - self.step);
        let is_inside = self.stays_signed(0, -1) && self.stays_unsigned() && (before < 0) == (self.start < 0);
        match (if is_inside { self.rng.u8(..7) } else { 6 }, rises) {
            (0, true) => ("slt", "sge", last),
            (1, true) => ("ult", "uge", last),
            (2, true) => ("sle", "sgt", before),
            (3, true) => ("ule", "ugt", before),
            (0, false) => ("sgt", "sle", last),
            (1, false) => ("ugt", "ule", last),
            (2, false) => ("sge", "slt", before),
            (3, false) => ("uge", "ult", before),
            _ => ("ne", "eq", last),
        }
    }

    /// The function, and the arguments to call it with.
    fn function(mut self, number: usize) -> (String, String) {
        let (bits, step, tests_next) = (self.bits, self.step, self.rng.u8(..4) != 0);
        let signed = |number: i128| number << (128 - bits) >> (128 - bits);
        let (stays, leaves, mut bound) =
            self.test(self.start + (self.trips - i128::from(!tests_next)) * step);
        // With another way out the bound may be far, though a multiple of the counter would soon seem to reach it.
        let breaks = self.rng.u8(..4) == 0;
        if breaks && stays == "ne" && self.rng.bool() {
            bound += ((1 << (bits - self.rng.u32(1..3))) - self.trips / 2) * step;
        }
        let start = if self.rng.bool() { "%start".into() } else { self.start.to_string() };
        let limit = if self.rng.u8(..3) != 0 { "%bound".into() } else { signed(bound).to_string() };
        let nsw = if self.stays_signed(0, 0) && self.rng.u8(..4) != 0 { " nsw" } else { "" };
        let nuw = if step > 0 && self.stays_unsigned() && self.rng.u8(..4) != 0 { " nuw" } else { "" };

        let (narrow, has_previous) = (pick(self.rng, [8, 16]), self.rng.u8(..3) == 0);
        if has_previous {
            self.mix("%previous", narrow);
        }
        (0..self.rng.u8(1..4)).for_each(|_| self.statement(&start, false));
        let address = if has_previous { self.address(&start, 2, false) } else { "%middle".into() };
        let loaded = self.define(format!("load i{narrow}, ptr {address}, align 2"));
        let head = self.hash.clone();
        let skips = if self.rng.u8(..3) == 0 {
            self.define(format!("icmp eq i{bits} %i, {start}"))
        } else {
            "true".into()
        };
        self.body += &format!("  br i1 {skips}, label %join, label %later\nlater:\n");
        self.statement(&start, true);
        let joined = format!("phi i64 [{head}, %header], [{}, %later]", self.hash);
        let done = if breaks { "icmp eq i32 %left, 0" } else { "icmp ne i32 0, 0" };
        let (cond, targets) = if self.rng.bool() {
            (stays, "label %header, label %exit")
        } else {
            (leaves, "label %exit, label %header")
        };
        let (tested, after) =
            (if tests_next { "%next" } else { "%i" }, pick(self.rng, ["0", "0", "0", "%i", "%next"]));
        let Loop { setup, phis, steps, body, trips, .. } = &self;
        let function = format!(
            "
define i64 @f{number}(i{bits} %start, i{bits} %bound, i64 %stride, i32 %divisor, ptr %middle) {{
entry:
{setup}  br label %header
header:
  %i = phi i{bits} [{start}, %entry], [%next, %latch]
  %left = phi i32 [{}, %entry], [%fewer, %latch]
  %hash = phi i64 [{number}, %entry], [%joined, %latch]
  %previous = phi i{narrow} [-3, %entry], [{loaded}, %latch]
{phis}{body}  br label %join
join:
  %joined = {joined}
  %done = {done}
  br i1 %done, label %early, label %latch
latch:
{steps}  %next = add{nuw}{nsw} i{bits} %i, {step}
  %fewer = add i32 %left, -1
  %test = icmp {cond} i{bits} {tested}, {limit}
  br i1 %test, {targets}
early:
  ret i64 %joined
exit:
  %after = zext i{bits} {after} to i128
  %low = trunc i128 %after to i64
  %result = xor i64 %joined, %low
  ret i64 %result
}}
",
            trips - 1
        );
        let (stride, divisor) = (self.rng.i64(-3..9) * 8, pick(self.rng, [1, 3, 5, -4]));
        let middle = format!("getelementptr (i8, ptr @memory, i64 {})", MEMORY / 2);
        (
            function,
            format!(
                "i{bits} {}, i{bits} {}, i64 {stride}, i32 {divisor}, ptr {middle}",
                self.start,
                signed(bound)
            ),
        )
    }
}

fn pick<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.usize(..N)]
}
