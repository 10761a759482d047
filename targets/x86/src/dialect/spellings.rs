//! AT&T's syntax as people write it, in the one spelling that the records have.

use patsel::FeatureSet;
use patsel::backend::Dialect;

use super::suffix_of;

pub const PREFIXES: [&str; 6] = ["lock", "rep", "repe", "repz", "repne", "repnz"];

/// Each with the records' name first.
const CONDITIONS: [&str; 16] = [
    "o", "no", "b c nae", "ae nc nb", "e z", "ne nz", "be na", "a nbe", "s", "ns", "p pe", "np po", "l nge",
    "ge nl", "le ng", "g nle",
];

/// The records' name for a condition.
pub fn condition(name: &str) -> Option<&'static str> {
    CONDITIONS.into_iter().find(|names| names.split(' ').any(|known| known == name))?.split(' ').next()
}

/// The mnemonic with the records' name for its operation and its condition.
fn usual(mnemonic: &str) -> String {
    let conditional = ["j", "set", "cmov"].into_iter().find_map(|stem| {
        let rest = mnemonic.strip_prefix(stem)?;
        let with_suffix = || rest.split_at_checked(rest.len().checked_sub(1)?).filter(|_| stem == "cmov");
        let (name, suffix) = if condition(rest).is_some() { (rest, "") } else { with_suffix()? };
        Some(format!("{stem}{}{suffix}", condition(name)?))
    });
    conditional
        .unwrap_or_else(|| mnemonic.strip_prefix("sal").map_or(mnemonic.into(), |rest| format!("shl{rest}")))
}

/// An immediate that fills its operand, as the signed number that the records have.
fn signed(operand: &str, suffix: Option<char>) -> Option<String> {
    let bits = 8 << "bwl".find(suffix?)?;
    let number = Dialect::number(operand.strip_prefix('$')?)?;
    (number >> (bits - 1) == 1).then(|| format!("${}", number - (1 << bits)))
}

pub fn respell(mnemonic: &str, operands: &[&str], _: FeatureSet) -> Vec<String> {
    let written = operands.join(", ");
    if PREFIXES.contains(&mnemonic) && !operands.is_empty() {
        return vec![format!("{mnemonic}; {written}")];
    } else if let Some(segment) = ["%fs:", "%gs:"].into_iter().find(|segment| written.contains(segment)) {
        return vec![format!("{}; {mnemonic} {}", &segment[1..3], written.replacen(segment, "", 1))];
    }
    let mut operands: Vec<String> =
        operands.iter().map(|operand| operand.replace("@PLT", "").replace("@plt", "")).collect();
    let stem = usual(mnemonic);
    let is_shift =
        ["shl", "shr", "sar", "rol", "ror"].iter().any(|shift| stem.starts_with(shift) && stem.len() < 5);
    if is_shift && operands.len() == 1 {
        operands.insert(0, "$1".into());
    }
    // The count of a shift does not tell its size.
    let sizes = operands[usize::from(is_shift && !operands.is_empty())..].iter();
    let sizes: Vec<char> = sizes.filter_map(|operand| suffix_of(operand.strip_prefix('%')?)).collect();
    let with_suffix = match (stem.as_str(), &sizes[..]) {
        ("movzx" | "movsx" | "movsxd", [from, to]) => Some(format!("{}{from}{to}", &stem[..4])),
        ("call" | "jmp" | "ret" | "push" | "pop" | "pushf" | "popf", []) => Some(format!("{stem}q")),
        (_, [.., last]) => Some(format!("{stem}{last}")),
        _ => None,
    };
    let mut all = Vec::new();
    for name in with_suffix.into_iter().chain([stem.clone()]) {
        let mut operands = operands.clone();
        let suffix = name.chars().last().filter(|suffix| sizes.last().is_none_or(|size| size == suffix));
        if let Some(first) = operands.first_mut().filter(|_| !is_shift) {
            *first = signed(first, suffix).unwrap_or_else(|| first.clone());
        }
        all.push(format!("{name} {}", operands.join(", ")));
        match (name.as_str(), &operands[..]) {
            ("movq", [number, to]) if number.starts_with('$') => all.push(format!("movabsq {number}, {to}")),
            (_, [from, to]) if name.starts_with("xchg") && !from.starts_with('%') => {
                all.push(format!("{name} {to}, {from}"))
            }
            _ => {}
        }
    }
    all.retain(|other| other.split_once(' ') != Some((mnemonic, written.as_str())));
    all
}
