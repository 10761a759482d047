//! From Intel's syntax, in which Rust's inline assembly is written, to AT&T's.

use super::spellings::PREFIXES;
use super::suffix_of;

const SIZES: [(&str, &str); 5] =
    [("byte", "b"), ("word", "w"), ("dword", "l"), ("qword", "q"), ("xmmword", "")];

/// The starts of the mnemonics that take no suffix.
const UNSIZED: [&str; 7] = ["set", "prefetch", "clflush", "ldmx", "stmx", "f", "cmpxchg16"];

fn register(name: &str) -> Option<String> {
    let name = name.trim().to_ascii_lowercase();
    let is_vector = name.strip_prefix("xmm").is_some_and(|number| number.parse::<u8>().is_ok());
    (is_vector || name == "rip" || suffix_of(&name).is_some()).then(|| format!("%{name}"))
}

/// What follows a word at the start of `text`, in either case.
fn after<'t>(word: &str, text: &'t str) -> Option<&'t str> {
    let (first, rest) = text.split_at_checked(word.len())?;
    (first.eq_ignore_ascii_case(word) && !rest.starts_with(char::is_alphanumeric)).then(|| rest.trim_start())
}

/// Whether a shift or a bitwise operator stands beside another, with no parentheses to say which binds tighter. In
/// this syntax, assemblers do not agree on that.
fn is_ambiguous(operand: &str) -> bool {
    // For each open parenthesis: how many operators it has, and whether one is of that kind.
    let mut levels = vec![(0, false)];
    operand.replace("<<", "|").replace(">>", "|").chars().any(|letter| {
        match (letter, &mut levels[..]) {
            ('(', _) => levels.push((0, false)),
            (')', [_, _, ..]) => levels.truncate(levels.len() - 1),
            ('+' | '-' | '*' | '/' | '%', [.., (count, _)]) => *count += 1,
            ('|' | '&' | '^', [.., level]) => *level = (level.0 + 1, true),
            _ => {}
        }
        matches!(levels[..], [.., (2.., true)])
    })
}

/// `fs:[base + index*scale + displacement]`, in any order.
fn memory(text: &str) -> Option<String> {
    let (segment, sum) = text.strip_suffix(']')?.split_once('[')?;
    let segment = match segment.trim().to_ascii_lowercase().as_str() {
        "" => "",
        "fs:" => "%fs:",
        "gs:" => "%gs:",
        _ => return None,
    };
    let (mut base, mut index, mut displacement) = (None, None, String::new());
    for term in sum.replace('-', "+-").split('+').map(str::trim).filter(|term| !term.is_empty()) {
        let scaled = |name, scale: &str| Some(format!(",{},{}", register(name)?, scale.trim()));
        match (register(term), term.split_once('*').and_then(|(a, b)| scaled(a, b).or_else(|| scaled(b, a))))
        {
            (Some(name), _) if base.is_none() => base = Some(name),
            (Some(name), _) if index.is_none() => index = Some(format!(",{name}")),
            (_, Some(scaled)) if index.is_none() => index = Some(scaled),
            _ if term
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .any(|it| register(it).is_some()) =>
            {
                return None;
            }
            _ => displacement.extend([if displacement.is_empty() { "" } else { "+" }, term]),
        }
    }
    let registers: String = base.into_iter().chain(index).collect();
    Some(if registers.is_empty() {
        format!("{segment}{displacement}")
    } else {
        format!("{segment}{displacement}({registers})")
    })
}

pub fn translate(mnemonic: &str, operands: &[&str]) -> Option<String> {
    if let (true, [first, others @ ..]) = (PREFIXES.contains(&mnemonic), operands) {
        let (inner, first) = first.split_once(char::is_whitespace).unwrap_or((first, ""));
        let operands: Vec<&str> =
            [first.trim()].into_iter().filter(|it| !it.is_empty()).chain(others.iter().copied()).collect();
        let inner = Some(inner.to_ascii_lowercase()).filter(|inner| !PREFIXES.contains(&inner.as_str()))?;
        return Some(format!("{mnemonic} {}", translate(&inner, &operands)?));
    }
    if operands.iter().any(|operand| is_ambiguous(operand)) {
        return None;
    }
    let is_jump = mnemonic.starts_with('j') || mnemonic == "call";
    let (mut all, mut size) = (Vec::new(), "");
    for &(mut operand) in operands.iter().rev() {
        if let Some((suffix, rest)) =
            SIZES.iter().find_map(|(name, suffix)| Some((suffix, after("ptr", after(name, operand)?)?)))
        {
            (size, operand) = (suffix, rest);
        }
        all.push(match register(operand).or_else(|| memory(operand)) {
            Some(place) => format!("{}{place}", if is_jump { "*" } else { "" }),
            None if is_jump && !operand.contains('[') => operand.into(),
            // A bare symbol would be memory. No record takes one as an immediate, so that is refused too.
            None if !operand.contains('[') => format!("${}", after("offset", operand).unwrap_or(operand)),
            None => return None,
        });
    }
    let general = operands.iter().find_map(|operand| suffix_of(operand.trim()));
    let has_vectors = all.iter().any(|operand| operand.starts_with("%xmm"));
    let is_unsized = is_jump || has_vectors || UNSIZED.iter().any(|stem| mnemonic.starts_with(stem));
    let mnemonic = match mnemonic {
        // The two syntaxes disagree on which of these are reversed.
        _ if mnemonic.starts_with("fsub") || mnemonic.starts_with("fdiv") => return None,
        "movzx" | "movsx" | "movsxd" if !size.is_empty() => format!("{}{size}{}", &mnemonic[..4], general?),
        "movsd" | "stosd" if operands.is_empty() => format!("{}l", &mnemonic[..4]),
        // The size of such an operand is in the suffix, which must not be left to a guess.
        _ if has_vectors && mnemonic.contains("cvtsi") => format!("{mnemonic}{size}"),
        _ if is_unsized => mnemonic.into(),
        _ => format!("{mnemonic}{size}"),
    };
    Some(format!("{mnemonic} {}", all.join(", ")))
}
