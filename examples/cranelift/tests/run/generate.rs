//! Random functions, as text, with branches, loops, loads, stores and traps.

use fastrand::Rng;

const WIDTHS: [u32; 4] = [8, 16, 32, 64];
const SLOT_BYTES: u32 = 32;
const CONDITIONS: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const UNARY: [&str; 9] = ["bnot", "ineg", "iabs", "clz", "cls", "ctz", "popcnt", "bitrev", "bswap"];
const BINARY: [&str; 12] =
    ["iadd", "isub", "imul", "umulhi", "smulhi", "band", "bor", "bxor", "smin", "smax", "umin", "umax"];

/// A number that is often at an edge.
pub fn number(rng: &mut Rng, width: u32) -> u64 {
    let bits = match rng.u32(..6) {
        0 => rng.u64(..4),
        1 => rng.u64(..70),
        2 => rng.u64(..3).wrapping_neg(),
        3 => (1u64 << rng.u32(..width)) - rng.u64(..2),
        4 => 1 << (width - 1),
        _ => rng.u64(..),
    };
    bits & u64::MAX >> (64 - width)
}

/// A function from three i64s to two: a digest of its values, and one of its memory.
pub fn function(seed: u64) -> String {
    let mut writer =
        Writer { rng: Rng::with_seed(seed), text: String::new(), values: Vec::new(), names: 3, blocks: 1 };
    writer.values.extend((0..3).map(|place| (format!("v{place}"), 64)));
    for offset in (0..SLOT_BYTES).step_by(8) {
        let (value, address) = (writer.any(64), writer.address());
        writer.line(format!("store notrap {value}, {address}+{offset}"));
    }
    writer.statements(2);
    let values = std::mem::take(&mut writer.values);
    let values = writer.digest(values.into_iter().rev().take(12).collect());
    let address = writer.address();
    let load = |offset| (writer.define(64, format!("load.i64 notrap {address}+{offset}")), 64);
    let words = (0..SLOT_BYTES).step_by(8).map(load).collect();
    let memory = writer.digest(words);
    format!(
        "function %f(i64, i64, i64) -> i64, i64 system_v {{\n    ss0 = explicit_slot {SLOT_BYTES}\n\
         block0(v0: i64, v1: i64, v2: i64):\n{}    return {values}, {memory}\n}}\n",
        writer.text
    )
}

struct Writer {
    rng: Rng,
    text: String,
    /// Those that dominate the present place, with their widths.
    values: Vec<(String, u32)>,
    names: u32,
    blocks: u32,
}

impl Writer {
    fn line(&mut self, line: String) {
        self.text += &format!("    {line}\n");
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names - 1)
    }

    fn new_blocks<const N: usize>(&mut self) -> [String; N] {
        [(); N].map(|()| {
            self.blocks += 1;
            format!("block{}", self.blocks - 1)
        })
    }

    /// Defines a value that later instructions do not find by chance.
    fn hidden(&mut self, instruction: String) -> String {
        let name = self.name();
        self.line(format!("{name} = {instruction}"));
        name
    }

    fn define(&mut self, width: u32, instruction: String) -> String {
        let name = self.hidden(instruction);
        self.values.push((name.clone(), width));
        name
    }

    fn constant(&mut self, width: u32, bits: u64) -> String {
        self.hidden(format!("iconst.i{width} {bits:#x}"))
    }

    /// An address differs between the interpreter and the machine, so it is never a number.
    fn address(&mut self) -> String {
        self.hidden("stack_addr.i64 ss0".to_owned())
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// A constant, or an earlier value, most often a recent one.
    fn any(&mut self, width: u32) -> String {
        if self.rng.u32(..4) == 0 {
            let bits = number(&mut self.rng, width);
            return self.constant(width, bits);
        }
        let reach = self.pick(&[1, 3, usize::MAX]).min(self.values.len());
        let (value, own) = self.values[self.values.len() - 1 - self.rng.usize(..reach)].clone();
        let extend = self.pick(&["uextend", "sextend"]);
        match own.cmp(&width) {
            std::cmp::Ordering::Less => self.hidden(format!("{extend}.i{width} {value}")),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.hidden(format!("ireduce.i{width} {value}")),
        }
    }

    fn any_width(&mut self) -> String {
        let width = self.pick(&WIDTHS);
        self.any(width)
    }

    fn condition(&mut self) -> String {
        if self.rng.u32(..4) == 0 {
            return self.any_width();
        }
        let (width, condition) = (self.pick(&WIDTHS), self.pick(&CONDITIONS));
        let (a, b) = (self.any(width), self.any(width));
        self.define(8, format!("icmp {condition} {a}, {b}"))
    }

    fn statements(&mut self, depth: u32) {
        let mut width = self.pick(&WIDTHS);
        for _ in 0..self.rng.u32(2..14) {
            if self.rng.u32(..3) == 0 {
                width = self.pick(&WIDTHS);
            }
            match self.rng.u32(..20) {
                0 if depth > 0 => self.diamond(width, depth - 1),
                1 if depth > 0 => self.repeat(width, depth - 1),
                2..=5 => self.access(width),
                6 => self.division(width),
                7 if self.rng.u32(..3) == 0 => self.trap(width),
                _ => self.arithmetic(width),
            }
        }
    }

    fn arithmetic(&mut self, width: u32) {
        let a = self.any(width);
        let instruction = match self.rng.u32(..12) {
            0 | 1 => format!("{} {a}", self.pick(&UNARY[..UNARY.len() - usize::from(width == 8)])),
            2..=4 => {
                format!("{} {a}, {}", self.pick(&["ishl", "ushr", "sshr", "rotl", "rotr"]), self.any_width())
            }
            5 | 6 => format!("select {}, {a}, {}", self.condition(), self.any(width)),
            7 if self.rng.bool() => format!("bmask.i{width} {}", self.condition()),
            7 => format!("bitselect {a}, {}, {}", self.any(width), self.any(width)),
            _ => format!("{} {a}, {}", self.pick(&BINARY), self.any(width)),
        };
        self.define(width, instruction);
    }

    fn division(&mut self, width: u32) {
        let (name, a, mut b) =
            (self.pick(&["udiv", "sdiv", "urem", "srem"]), self.any(width), self.any(width));
        if self.rng.u32(..4) != 0 {
            let one = self.constant(width, 1);
            b = self.hidden(format!("bor {b}, {one}"));
        }
        // The interpreter traps on the least number over -1, where Cranelift's documentation gives 0.
        if name == "srem" {
            let (all, two) = (self.constant(width, u64::MAX >> (64 - width)), self.constant(width, 2));
            let is_minus_one = self.hidden(format!("icmp eq {b}, {all}"));
            b = self.hidden(format!("select {is_minus_one}, {two}, {b}"));
        }
        let result = self.define(width, format!("{name} {a}, {b}"));
        // One that nothing uses must still trap.
        if self.rng.u32(..3) == 0 {
            self.values.retain(|value| value.0 != result);
        }
    }

    fn trap(&mut self, width: u32) {
        match self.rng.u32(..4) {
            0 if width >= 32 => {
                let (a, b) = (self.any(width), self.any(width));
                self.define(width, format!("uadd_overflow_trap {a}, {b}, user1"));
            }
            1 => {
                // Nothing uses this load, and it faults if the condition holds.
                let (condition, near, far) = (self.condition(), self.address(), self.constant(64, 1 << 60));
                let address = self.hidden(format!("select {condition}, {far}, {near}"));
                self.hidden(format!("load.i{width} {address}+8"));
            }
            _ => {
                let line = format!("{} {}, user2", self.pick(&["trapz", "trapnz"]), self.condition());
                self.line(line);
            }
        }
    }

    fn access(&mut self, width: u32) {
        let (mut address, offset) = (self.address(), self.pick(&[0, 0, 1, 8, 16]));
        if self.rng.bool() {
            let (index, mask) = (self.any(64), self.constant(64, 7));
            let index = self.hidden(format!("band {index}, {mask}"));
            address = self.hidden(format!("iadd {address}, {index}"));
        }
        let (flags, narrow) = (self.pick(&["", "notrap", "notrap"]), self.pick(&WIDTHS));
        let is_narrow = narrow < width && (narrow < 32 || width == 64);
        if self.rng.bool() {
            let name = if is_narrow { format!("istore{narrow}") } else { "store".to_owned() };
            let line = format!("{name} {flags} {}, {address}+{offset}", self.any(width));
            return self.line(line);
        }
        let name = match self.pick(&["u", "s"]) {
            sign if is_narrow && narrow == 32 => format!("{sign}load32"),
            sign if is_narrow => format!("{sign}load{narrow}.i{width}"),
            _ => format!("load.i{width}"),
        };
        self.define(width, format!("{name} {flags} {address}+{offset}"));
    }

    /// One arm computes a value, and the other passes one straight to the join, or traps.
    fn diamond(&mut self, width: u32, depth: u32) {
        let ([arm, join, fault], known) = (self.new_blocks(), self.values.len());
        let (condition, direct, traps) = (self.condition(), self.any(width), self.rng.u32(..8) == 0);
        let other = if traps { fault.clone() } else { format!("{join}({direct})") };
        self.text += &format!("    brif {condition}, {arm}, {other}\n{fault}:\n    trap user3\n{arm}:\n");
        self.statements(depth);
        let (result, joined) = (self.any(width), self.name());
        self.text += &format!("    jump {join}({result})\n{join}({joined}: i{width}):\n");
        self.values.truncate(known);
        self.values.push((joined, width));
    }

    /// A loop whose two carried values change places each time round.
    fn repeat(&mut self, width: u32, depth: u32) {
        let ([body, exit], [count, a, b]) = (self.new_blocks(), [(); 3].map(|()| self.name()));
        let rounds = self.rng.u64(1..4);
        let (rounds, first, second) = (self.constant(32, rounds), self.any(width), self.any(width));
        self.line(format!("jump {body}({rounds}, {first}, {second})"));
        self.text += &format!("{body}({count}: i32, {a}: i{width}, {b}: i{width}):\n");
        self.values.extend([(a.clone(), width), (b, width)]);
        self.statements(depth);
        let (one, next) = (self.constant(32, 1), self.any(width));
        let left = self.hidden(format!("isub {count}, {one}"));
        self.text += &format!("    brif {left}, {body}({left}, {next}, {a}), {exit}\n{exit}:\n");
    }

    fn digest(&mut self, values: Vec<(String, u32)>) -> String {
        let (start, factor) = (self.constant(64, 0), self.constant(64, 0x9e37_79b9_7f4a_7c15));
        values.into_iter().fold(start, |digest, (value, width)| {
            let value = if width < 64 { self.hidden(format!("uextend.i64 {value}")) } else { value };
            let product = self.hidden(format!("imul {digest}, {factor}"));
            self.hidden(format!("iadd {product}, {value}"))
        })
    }
}
