//! Inline assembly: its constraints, how its operands are written, and the aliases that have no records.

use patsel::backend::{Configuration, Constraint, Dialect, InlineOperand};
use patsel::machine::{Opcode, Operand};
use patsel::{FeatureSet, Type};

use crate::rules::reg::*;
use crate::rules::{TABLES, class, feature, field, opcode};

const ALIASES: &[(&str, usize, &str)] = &[
    ("add adds sub subs and orr eor bic adc sbc mul lsl lsr asr ror", 2, "$m $0, $0, $1"),
    ("neg", 2, "rsb $0, $1, #0"),
    ("bcs", 1, "bhs $0"),
    ("bcc", 1, "blo $0"),
    ("dmb dsb isb", 0, "$m sy"),
    ("swi", 1, "svc $0"),
];

pub fn of(configuration: &Configuration) -> Dialect {
    let mut all = Dialect::default();
    all.constraint = constraint;
    all.operand = operand;
    all.register_alias = register_alias;
    all.harmless_clobbers = "apsr cpsr fpscr d1* d2* d3* q8 q9 q1*";
    // A32's accesses to two words take an even register and the next.
    all.pairs = &[[R0, R1], [R2, R3], [R4, R5], [R6, R7], [R8, R9], [R10, R11]];
    all.comment = Some('@');
    // An assembler may add an `it`, or a word to load.
    all.longest = |_| 8;
    all.directives =
        &[(".syntax unified", ""), (".arch", ""), (".fpu", ""), (".arm", ""), (".inst", ".4byte")];
    if configuration.features.contains(feature::IsThumb) {
        all.directives =
            &[(".syntax unified", ""), (".arch", ""), (".fpu", ""), (".thumb", ""), (".thumb_func", "")];
        all.misplaced = disagrees_with_it;
    }
    all.aliases = ALIASES;
    all.respell = respell;
    all
}

/// In Thumb only an `it` holds the conditions, so those that the instructions name must be the same.
fn disagrees_with_it(instructions: &[(Opcode, Vec<Operand>)]) -> Option<usize> {
    // The next one is last.
    let mut conditions = Vec::new();
    for (place, (opcode, operands)) in instructions.iter().enumerate() {
        let mut numbers =
            operands.iter().filter_map(|it| if let Operand::Imm(number) = *it { Some(number) } else { None });
        let first = numbers.next();
        if conditions.pop() != first.filter(|_| field::isConditional[opcode.index()] != 0) {
            return Some(place);
        }
        if let (opcode::IT, Some(pattern), Some(own)) = (*opcode, first, numbers.next()) {
            conditions.extend((pattern.trailing_zeros() + 1..=4).map(|bit| own ^ (pattern >> bit & 1)));
        }
    }
    (!conditions.is_empty()).then(|| instructions.len() - 1)
}

fn register_alias(name: &str) -> Option<String> {
    let others = [
        ("sb", "r9"),
        ("sl", "r10"),
        ("fp", "r11"),
        ("ip", "r12"),
        ("r13", "sp"),
        ("r14", "lr"),
        ("vpr", "p0"),
    ];
    match name.strip_prefix('q').and_then(|number| number.parse::<u8>().ok()) {
        Some(number @ 0..8) => Some(format!("d{} d{}", 2 * number, 2 * number + 1)),
        _ => others.into_iter().find(|other| other.0 == name).map(|other| other.1.into()),
    }
}

/// Whether a number is a byte that is shifted by an even count, which both instruction sets take.
fn is_shifted_byte(number: i64) -> bool {
    i32::try_from(number)
        .is_ok_and(|word| word == 0 || word.cast_unsigned() >> (word.trailing_zeros() & 30) < 256)
}

fn constraint(code: &str, ty: Type) -> Option<Constraint> {
    use Constraint::{Number, Registers};
    let floats = TABLES.class(if ty.size() <= 32 { class::SPR } else { class::DPR }).registers;
    Some(match code {
        "r" => Registers(TABLES.class(class::GPR).registers),
        "l" => Registers(&[R0, R1, R2, R3, R4, R5, R6, R7]),
        "h" => Registers(&[R12, LR, R8, R9, R10, R11]),
        "w" | "t" if ty.is_vector() && ty.size() == 128 => Registers(TABLES.class(class::QPR).registers),
        "w" | "t" => Registers(floats),
        "x" => Registers(&floats[..floats.len() / 2]),
        "Q" | "Um" | "Un" | "Uq" | "Us" | "Ut" | "Uv" | "Uy" => Constraint::Memory,
        "I" => Number(is_shifted_byte),
        "J" => Number(|n| (-4095..4096).contains(&n)),
        "K" => Number(|n| is_shifted_byte(!n)),
        "L" => Number(|n| is_shifted_byte(n.wrapping_neg())),
        "M" => Number(|n| (0..=32).contains(&n) || u32::try_from(n).is_ok_and(u32::is_power_of_two)),
        "j" => Number(|n| u16::try_from(n).is_ok()),
        _ => return None,
    })
}

fn operand(operand: InlineOperand, modifier: Option<char>, _: bool) -> Option<String> {
    Some(match (operand, modifier) {
        (InlineOperand::Register(name, _), None | Some('P')) => name.into(),
        (InlineOperand::Register(name, _), Some('q')) if name.starts_with('q') => name.into(),
        (InlineOperand::Symbol(name), None) | (InlineOperand::Memory(name), Some('m')) => name.into(),
        (InlineOperand::Pair(low, _), None | Some('Q')) => low.into(),
        (InlineOperand::Pair(_, high), Some('H' | 'R')) => high.into(),
        (InlineOperand::Pair(low, high), Some('M')) => format!("{{{low}, {high}}}"),
        (InlineOperand::Memory(base), None | Some('a')) | (InlineOperand::Register(base, _), Some('a')) => {
            format!("[{base}]")
        }
        (InlineOperand::Number(number), None) => format!("#{number}"),
        (InlineOperand::Number(number), Some('B')) => (!number).to_string(),
        (InlineOperand::Number(number), Some('L')) => (number & 0xffff).to_string(),
        _ => return None,
    })
}

fn respell(mnemonic: &str, operands: &[&str], _: FeatureSet) -> Vec<String> {
    let [others @ .., last] = operands else { return Vec::new() };
    let with_last = |mnemonic: &str, last: String| format!("{mnemonic} {}, {last}", others.join(", "));
    // The second register of a pair may be left out.
    if let ("ldrd" | "strd" | "ldrexd", [low]) | ("strexd", [_, low]) = (mnemonic, others) {
        let number = low.strip_prefix('r').and_then(|number| number.parse::<u8>().ok());
        return Vec::from_iter(
            number.map(|it| with_last(mnemonic, format!("r{}, {last}", u32::from(it) + 1))),
        );
    }
    let (Some(number), Some(_)) = (Dialect::number(last), others.first()) else {
        let base = last.strip_suffix(']').filter(|base| base.starts_with('[') && !base.contains(','));
        return Vec::from_iter(base.map(|base| with_last(mnemonic, format!("{base}, #0]"))));
    };
    // The records' numbers are unsigned, and some instructions have a twin that takes the opposite.
    let Ok(word) = u32::try_from(number).or(i32::try_from(number).map(i32::cast_unsigned)) else {
        return Vec::new();
    };
    let twins = match mnemonic {
        "mov" => vec![("mvn", !word), ("movw", word)],
        "mvn" => vec![("mov", !word)],
        "and" => vec![("bic", !word)],
        "bic" => vec![("and", !word)],
        "add" => vec![("sub", word.wrapping_neg())],
        "sub" => vec![("add", word.wrapping_neg())],
        "cmp" => vec![("cmn", word.wrapping_neg())],
        _ => Vec::new(),
    };
    let all = (number < 0).then_some((mnemonic, word)).into_iter().chain(twins);
    all.map(|(mnemonic, word)| with_last(mnemonic, format!("#{word}"))).collect()
}
