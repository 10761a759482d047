//! Inline assembly: its constraints, how its operands are written, and the pseudo-instructions that have no records.

use patsel::backend::{Constraint, Dialect, InlineOperand};
use patsel::{FeatureSet, Type};

use crate::rules::reg::*;
use crate::rules::{TABLES, class, feature};

const ALIASES: &[(&str, usize, &str)] = &[
    ("not", 2, "xori $0, $1, -1"),
    ("neg", 2, "sub $0, zero, $1"),
    ("negw", 2, "subw $0, zero, $1"),
    ("sext.w", 2, "addiw $0, $1, 0"),
    ("zext.b", 2, "andi $0, $1, 255"),
    ("seqz", 2, "sltiu $0, $1, 1"),
    ("snez", 2, "sltu $0, zero, $1"),
    ("sltz", 2, "slt $0, $1, zero"),
    ("sgtz", 2, "slt $0, zero, $1"),
    ("beqz", 2, "beq $0, zero, $1"),
    ("bnez", 2, "bne $0, zero, $1"),
    ("bltz", 2, "blt $0, zero, $1"),
    ("blez", 2, "ble $0, zero, $1"),
    ("bgtz", 2, "bgt $0, zero, $1"),
    ("bgez", 2, "bge $0, zero, $1"),
    ("add and or xor sll srl sra slt", 3, "$mi $0, $1, $2"),
    ("addw", 3, "addiw $0, $1, $2"),
    ("fence", 0, "fence iorw, iorw"),
    ("pause", 0, "fence w, 0"),
    ("csrrw csrrs csrrc", 3, "$mi $0, $1, $2"),
    ("csrr", 2, "csrrs $0, $1, zero"),
    ("csrw csrwi", 2, "csrrw zero, $0, $1"),
    ("csrs csrsi", 2, "csrrs zero, $0, $1"),
    ("csrc csrci", 2, "csrrc zero, $0, $1"),
    ("rdcycle", 1, "csrrs $0, cycle, zero"),
    ("rdtime", 1, "csrrs $0, time, zero"),
    ("rdinstret", 1, "csrrs $0, instret, zero"),
    ("frflags", 1, "csrrs $0, fflags, zero"),
    ("frrm", 1, "csrrs $0, frm, zero"),
    ("frcsr", 1, "csrrs $0, fcsr, zero"),
    ("fsflags", 1, "csrrw zero, fflags, $0"),
    ("fsrm", 1, "csrrw zero, frm, $0"),
    ("fscsr", 1, "csrrw zero, fcsr, $0"),
];

/// Those that a user's program may read.
const CONTROL_REGISTERS: [(&str, u16); 6] =
    [("fflags", 1), ("frm", 2), ("fcsr", 3), ("cycle", 0xc00), ("time", 0xc01), ("instret", 0xc02)];

pub fn all() -> Dialect {
    let mut all = Dialect::default();
    all.constraint = constraint;
    all.operand = operand;
    all.register_alias = |name| {
        let (first, number) = match name.split_at_checked(1)? {
            ("f", "p") => (X0, 8),
            ("x", number) => (X0, number.parse().ok()?),
            ("f", number) => (F0, number.parse().ok()?),
            _ => return None,
        };
        TABLES.registers[first.index()..][..32].get::<usize>(number).map(|register| register.name.into())
    };
    all.harmless_clobbers = "fflags frm v*";
    all.comment = Some('#');
    all.longest = |mnemonic| if mnemonic == "li" { 32 } else { 8 };
    // No relocation of ours invites the linker to relax, and no option that would need restoring is taken.
    all.directives =
        &[(".option push", ""), (".option pop", ""), (".option norelax", ""), (".option relax", "")];
    all.aliases = ALIASES;
    all.respell = respell;
    all
}

fn constraint(code: &str, _: Type) -> Option<Constraint> {
    use Constraint::{Number, Registers};
    Some(match code {
        "r" => Registers(TABLES.class(class::GPR).registers),
        "cr" => Registers(&[X10, X11, X12, X13, X14, X15, X8, X9]),
        "f" => Registers(TABLES.class(class::FPR32).registers),
        "cf" => Registers(&[F10, F11, F12, F13, F14, F15, F8, F9]),
        "A" => Constraint::Memory,
        "S" => Constraint::Symbol,
        "I" => Number(|n| (-2048..2048).contains(&n)),
        "J" => Number(|n| n == 0),
        "K" => Number(|n| (0..32).contains(&n)),
        _ => return None,
    })
}

fn operand(operand: InlineOperand, modifier: Option<char>, _: bool) -> Option<String> {
    Some(match (operand, modifier) {
        (InlineOperand::Register(..), Some('i')) => String::new(),
        (InlineOperand::Number(_) | InlineOperand::Symbol(_), Some('i')) => "i".into(),
        (InlineOperand::Number(0), Some('z')) => "zero".into(),
        (InlineOperand::Number(number), None | Some('z')) => number.to_string(),
        (InlineOperand::Register(name, _) | InlineOperand::Symbol(name), None | Some('z')) => name.into(),
        (InlineOperand::Memory(base), None) | (InlineOperand::Register(base, _), Some('a')) => {
            format!("0({base})")
        }
        _ => return None,
    })
}

/// What `li` stands for: twelve bits at a time are added to a shifted number.
fn load_number(to: &str, number: i64, is_64_bit: bool) -> String {
    let low = number << 52 >> 52;
    let (high, add) = (
        number.wrapping_sub(low) >> 12,
        if is_64_bit && i32::try_from(number).is_ok() { "addiw" } else { "addi" },
    );
    let start = match i32::try_from(number) {
        Ok(-2048..2048) => return format!("li {to}, {number}"),
        Ok(_) => format!("lui {to}, {}", high & 0xfffff),
        Err(_) => {
            let zeros = high.trailing_zeros();
            format!("{}; slli {to}, {to}, {}", load_number(to, high >> zeros, true), 12 + zeros)
        }
    };
    if low == 0 { start } else { format!("{start}; {add} {to}, {to}, {low}") }
}

fn respell(mnemonic: &str, operands: &[&str], features: FeatureSet) -> Vec<String> {
    let is_64_bit = features.contains(feature::Has64Bit);
    let with_last = |last: &str| format!("{mnemonic} {}, {last}", operands[..operands.len() - 1].join(", "));
    Vec::from_iter(match (mnemonic, operands) {
        ("li", [to, number]) => Dialect::number(number)
            .filter(|number| is_64_bit || (i32::MIN.into()..=u32::MAX.into()).contains(number))
            .map(|number| if is_64_bit { number } else { (number as i32).into() })
            .map(|number| load_number(to, number, is_64_bit)),
        ("la", [to, symbol]) if !features.contains(feature::IsPIC) => Some(format!("lla {to}, {symbol}")),
        ("call" | "tail", [callee]) => {
            callee.strip_suffix("@plt").map(|callee| format!("{mnemonic} {callee}"))
        }
        (_, [to, name, from]) if mnemonic.starts_with("csrr") => (CONTROL_REGISTERS.iter())
            .find(|known| known.0 == *name)
            .map(|(_, number)| format!("{mnemonic} {to}, {number}, {from}")),
        (_, [_, .., address]) if address.starts_with('(') => Some(with_last(&format!("0{address}"))),
        (_, [_, .., address]) if address.starts_with("0(") => Some(with_last(&address[1..])),
        _ => None,
    })
}
