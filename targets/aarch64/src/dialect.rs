//! Inline assembly: its constraints, how its operands are written, and the aliases that have no records.

use patsel::backend::{Configuration, Constraint, Dialect, InlineOperand};
use patsel::machine::{Opcode, OperandInfo};
use patsel::{FeatureSet, Type};

use crate::rules::{TABLES, class, feature, opcode};

const CONDITIONS: [&str; 16] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "cs", "cc"];

const ALIASES: &[(&str, usize, &str)] = &[
    ("neg", 2, "sub $0, xzr, $1"),
    ("neg", 2, "sub $0, wzr, $1"),
    ("ror", 3, "extr $0, $1, $1, $2"),
    ("bcs b.cs", 1, "b.hs $0"),
    ("bcc b.cc", 1, "b.lo $0"),
    ("paciasp", 0, "hint #25"),
    ("autiasp", 0, "hint #29"),
    ("xpaclri", 0, "hint #7"),
    ("csdb", 0, "hint #20"),
];

pub fn of(configuration: &Configuration) -> Dialect {
    let mut all = Dialect::default();
    all.constraint = constraint;
    all.operand = operand;
    all.read_condition = |condition, register| {
        CONDITIONS.contains(&condition).then(|| format!("cset w{}, {condition}", &register[1..]))
    };
    all.register_alias = |name| match name {
        "fp" => Some("x29".into()),
        "lr" => Some("x30".into()),
        // No record has q8 to q15, since a call keeps only half of each.
        _ => name.strip_prefix('q')?.parse::<u8>().ok().map(|number| format!("v{number}")),
    };
    all.harmless_clobbers = "nzcv fpcr fpmr ffr p* za zt0";
    all.directives = &[(".inst", ".4byte"), (".arch", ""), (".arch_extension", "")];
    all.aliases = ALIASES;
    all.respell = respell;
    all.other_features = vec![configuration.features | feature::HasLSE];
    all
}

/// Whether the last operand of an instruction can be `number`.
fn takes(opcode: Opcode, number: i64) -> bool {
    matches!(TABLES.info(opcode).operands.last(), Some(OperandInfo::Imm(kind)) if (kind.fits)(number, FeatureSet::EMPTY))
}

fn constraint(code: &str, _: Type) -> Option<Constraint> {
    use Constraint::{Number, Registers};
    let floats = TABLES.class(class::FPR).registers;
    Some(match code {
        "r" => Registers(TABLES.class(class::GPR).registers),
        "w" => Registers(floats),
        "x" => Registers(&floats[..16]),
        "y" => Registers(&floats[..8]),
        "Q" => Constraint::Memory,
        "S" => Constraint::Symbol,
        "I" => Number(|n| takes(opcode::ADDXri, n)),
        "J" => Number(|n| takes(opcode::ADDXri, n.wrapping_neg())),
        "K" => Number(|n| takes(opcode::MOVWi, n)),
        "L" => Number(|n| takes(opcode::MOVXi, n)),
        "M" => Number(|n| u32::try_from(n).is_ok() && move_of("w0", n).is_some()),
        "N" => Number(|n| move_of("x0", n).is_some()),
        _ => return None,
    })
}

fn operand(operand: InlineOperand, modifier: Option<char>, _: bool) -> Option<String> {
    Some(match (operand, modifier) {
        (InlineOperand::Register(name, _) | InlineOperand::Symbol(name), None) => name.into(),
        (InlineOperand::Register(base, _) | InlineOperand::Memory(base), Some('a')) => format!("[{base}]"),
        (InlineOperand::Register(name, _), Some(part)) => {
            let parts = if name.starts_with('x') { "wx" } else { "bhsdq" };
            parts.contains(part).then(|| format!("{part}{}", &name[1..]))?
        }
        (InlineOperand::Memory(base), None) => format!("[{base}]"),
        (InlineOperand::Number(0), Some(part @ ('w' | 'x'))) => format!("{part}zr"),
        (InlineOperand::Number(number), None | Some('w' | 'x')) => number.to_string(),
        _ => return None,
    })
}

/// The one instruction that `mov` of a number stands for.
fn move_of(to: &str, number: i64) -> Option<String> {
    let (bits, zero, logical) =
        if to.starts_with('w') { (32, "wzr", opcode::MOVWi) } else { (64, "xzr", opcode::MOVXi) };
    let mask = u64::MAX >> (64 - bits);
    if bits == 32 && !(i32::MIN.into()..=u32::MAX.into()).contains(&number) {
        return None;
    }
    let wide = [("movz", number.cast_unsigned() & mask), ("movn", !number.cast_unsigned() & mask)];
    let found = wide.into_iter().find_map(|(mnemonic, value)| {
        let shift = (0..bits).step_by(16).find(|shift| value & !(0xffff << shift) == 0)?;
        let place = if shift == 0 { String::new() } else { format!(", lsl #{shift}") };
        Some(format!("{mnemonic} {to}, #{}{place}", value >> shift))
    });
    let value = wide[0].1.cast_signed();
    found.or_else(|| takes(logical, value).then(|| format!("orr {to}, {zero}, #{value}")))
}

fn respell(mnemonic: &str, operands: &[&str], _: FeatureSet) -> Vec<String> {
    let with_last = |last: &str| format!("{mnemonic} {}, {last}", operands[..operands.len() - 1].join(", "));
    Vec::from_iter(match (mnemonic, operands) {
        ("mov", [to, from]) if operands.contains(&"sp") => Some(format!("add {to}, {from}, #0")),
        ("mov", [to, from]) => {
            Dialect::number(from).and_then(|number| move_of(&to.to_ascii_lowercase(), number))
        }
        ("isb", ["sy"]) | ("ret", ["x30" | "lr"]) => Some(mnemonic.into()),
        ("bti", [kind]) => {
            ["c", "j", "jc"].iter().position(|it| it == kind).map(|place| format!("hint #{}", 34 + 2 * place))
        }
        (_, [target]) if mnemonic.strip_prefix('b').is_some_and(|rest| CONDITIONS.contains(&rest)) => {
            Some(format!("b.{} {target}", &mnemonic[1..]))
        }
        (_, [_, .., "cs"]) => Some(with_last("hs")),
        (_, [_, .., "cc"]) => Some(with_last("lo")),
        (_, [_, .., address]) if !address.contains(',') => address
            .strip_suffix(']')
            .filter(|base| base.starts_with('['))
            .map(|base| with_last(&format!("{base}, #0]"))),
        _ => None,
    })
}
