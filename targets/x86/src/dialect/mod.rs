//! Inline assembly: its constraints, and how its operands are written.

mod intel;
mod spellings;

use patsel::backend::{Constraint, Dialect, InlineOperand};
use patsel::{FeatureSet, Type};

use crate::rules::reg::*;
use crate::rules::{TABLES, class, feature};

pub fn all() -> Dialect {
    let mut all = Dialect::default();
    all.constraint = constraint;
    all.operand = operand;
    all.read_condition = |condition, register| {
        let is_condition = spellings::condition(condition).is_some();
        is_condition.then_some(format!("set{condition} %{}", sized(&register[1..], 'b')?))
    };
    all.register_alias = |name| match name.as_bytes() {
        [b'y' | b'z', b'm', b'm', ..] => Some(format!("x{}", &name[1..])),
        [letter @ b'a'..=b'd', b'h'] => Some(format!("r{}x", char::from(*letter))),
        _ => None,
    };
    all.harmless_clobbers = "eflags fpcr fpsw mxcsr st st(* mm* k* tmm* xmm* ymm* zmm*";
    all.upper_parts = "ah bh ch dh";
    all.displacement_modifiers = "P";
    all.comment = Some('#');
    all.longest = |_| 16;
    all.directives = &[(".word", ".2byte"), (".align", ".balign"), (".code64", "")];
    all.aliases = &[
        ("cdq", 0, "cltd"),
        ("cqo", 0, "cqto"),
        ("cdqe", 0, "cltq"),
        ("repe repz", 0, "rep"),
        ("repnz", 0, "repne"),
        ("leaveq", 0, "leave"),
    ];
    all.respell = spellings::respell;
    all.from_intel = Some(intel::translate);
    let scalar =
        [feature::HasPOPCNT, feature::HasLZCNT, feature::HasBMI, feature::HasBMI2, feature::HasMOVBE];
    let sse = [feature::HasSSE3, feature::HasSSSE3, feature::HasSSE41, feature::HasSSE42];
    let legacy = scalar.into_iter().chain(sse).fold(FeatureSet::EMPTY, |all, one| all | one);
    all.other_features = vec![legacy, legacy | feature::HasAVX | feature::HasAVX2 | feature::HasFMA];
    all
}

fn constraint(code: &str, _: Type) -> Option<Constraint> {
    use Constraint::{Number, Registers};
    Some(match code {
        "r" | "q" | "l" => Registers(TABLES.class(class::GPR).registers),
        "R" => Registers(&[RAX, RCX, RDX, RSI, RDI, RBX, RBP]),
        "Q" => Registers(&[RAX, RCX, RDX, RBX]),
        "a" => Registers(&[RAX]),
        "b" => Registers(&[RBX]),
        "c" => Registers(&[RCX]),
        "d" => Registers(&[RDX]),
        "S" => Registers(&[RSI]),
        "D" => Registers(&[RDI]),
        "x" | "v" => Registers(TABLES.class(class::XMM).registers),
        "Yz" => Registers(&[XMM0]),
        "I" => Number(|n| (0..32).contains(&n)),
        "J" => Number(|n| (0..64).contains(&n)),
        "K" => Number(|n| i8::try_from(n).is_ok()),
        "L" => Number(|n| matches!(n, 0xff | 0xffff | 0xffff_ffff)),
        "M" => Number(|n| (0..4).contains(&n)),
        "N" => Number(|n| u8::try_from(n).is_ok()),
        "O" => Number(|n| (0..128).contains(&n)),
        "e" => Number(|n| i32::try_from(n).is_ok()),
        "Z" => Number(|n| u32::try_from(n).is_ok()),
        "Ws" => Constraint::Symbol,
        _ => return None,
    })
}

/// The part of a whole general register that a modifier names. Neither name has a `%`.
fn sized(whole: &str, modifier: char) -> Option<String> {
    let stem = whole.strip_prefix('r')?;
    Some(match (modifier, stem.parse::<u8>().is_ok(), stem.strip_suffix('x')) {
        ('q', ..) => whole.into(),
        ('k', true, _) => format!("{whole}d"),
        ('w' | 'b', true, _) => format!("{whole}{modifier}"),
        ('k', ..) => format!("e{stem}"),
        ('w', ..) => stem.into(),
        ('b', _, letter) => format!("{}l", letter.unwrap_or(stem)),
        ('h', _, Some(letter)) => format!("{letter}h"),
        _ => return None,
    })
}

/// The suffix of an instruction that works on the general register with this name, which has no `%`.
fn suffix_of(name: &str) -> Option<char> {
    let mut wholes =
        TABLES.class(class::GPR).registers.iter().map(|&register| &TABLES.register(register).name[1..]);
    let is_part =
        |whole, modifier| sized(whole, modifier).is_some_and(|part| part.eq_ignore_ascii_case(name));
    wholes
        .find_map(|whole| "bhwkq".chars().zip("bbwlq".chars()).find(|part| is_part(whole, part.0)))
        .map(|part| part.1)
}

fn operand(operand: InlineOperand, modifier: Option<char>, is_intel: bool) -> Option<String> {
    let (percent, dollar) = if is_intel || modifier == Some('V') { ("", "") } else { ("%", "$") };
    let is_size = modifier.is_none_or(|modifier| "bhwkq".contains(modifier));
    Some(match (operand, modifier) {
        (_, Some('a' | 'A' | 'H')) if is_intel => return None,
        (InlineOperand::Register(..), Some('a')) => format!("({})", self::operand(operand, None, false)?),
        (InlineOperand::Register(..), Some('A')) => format!("*{}", self::operand(operand, None, false)?),
        (InlineOperand::Register(name, _), _) if let Some(rest) = name.strip_prefix("%x") => {
            let width = [('x', 'x'), ('t', 'y'), ('g', 'z')]
                .into_iter()
                .find(|it| it.0 == modifier.unwrap_or('x'))?;
            format!("{percent}{}{rest}", width.1)
        }
        (InlineOperand::Register(name, ty), _) => {
            let own = [(8, 'b'), (16, 'w'), (32, 'k')]
                .into_iter()
                .find(|it| ty.size() <= it.0)
                .map_or('q', |it| it.1);
            let part = match modifier {
                None | Some('P') => own,
                Some('V') => 'q',
                Some(part) => part,
            };
            format!("{percent}{}", sized(&name[1..], part)?)
        }
        (InlineOperand::Memory(base), Some('H')) => format!("8({base})"),
        (InlineOperand::Symbol(name), Some('p')) => name.into(),
        (InlineOperand::Symbol(name), Some('a')) => format!("{name}(%rip)"),
        (InlineOperand::Pair(..), _) => return None,
        _ if !is_size && modifier != Some('P') => return None,
        (InlineOperand::Memory(base), _) if is_intel => format!("[{}]", &base[1..]),
        (InlineOperand::Memory(base), _) => format!("({base})"),
        (InlineOperand::Number(number), _) => format!("{}{number}", if is_size { dollar } else { "" }),
        (InlineOperand::Symbol(name), _) if is_size && is_intel => format!("offset {name}"),
        (InlineOperand::Symbol(name), _) => format!("{}{name}", if is_size { dollar } else { "" }),
    })
}
