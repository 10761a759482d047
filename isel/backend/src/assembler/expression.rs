//! Expressions, with the operators and precedence of GNU's assembler, and the symbols that they name.

use super::statements::{first_word, token_length};
use super::unit::Symbol;
use rustc_hash::FxHashMap;

const MOST_DEPTH: u32 = 64;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["+", "-"], &["|", "&", "^"], &["*", "/", "%", "<<", ">>"]];

/// A symbol, less another, plus a number.
#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    pub plus: Option<usize>,
    pub minus: Option<usize>,
    pub number: i64,
}

impl Value {
    pub fn constant(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.number)
    }

    fn of(number: i64) -> Value {
        Value { number, ..Value::default() }
    }

    fn negated(self) -> Value {
        Value { plus: self.minus, minus: self.plus, number: self.number.wrapping_neg() }
    }

    fn apply(self, operator: &str, other: Value) -> Option<Value> {
        if matches!(operator, "+" | "-") {
            let other = if operator == "-" { other.negated() } else { other };
            let one = |a: Option<usize>, b: Option<usize>| a.and(b).is_none().then_some(a.or(b));
            let (plus, minus) = (one(self.plus, other.plus)?, one(self.minus, other.minus)?);
            return Some(Value { plus, minus, number: self.number.wrapping_add(other.number) });
        }
        let (a, b) = (self.constant()?, other.constant()?);
        Some(Value::of(match operator {
            "|" => a | b,
            "&" => a & b,
            "^" => a ^ b,
            "*" => a.wrapping_mul(b),
            "/" => a.checked_div(b)?,
            "%" => a.checked_rem(b)?,
            "<<" => a.checked_shl(b.try_into().ok()?)?,
            _ => a.cast_unsigned().checked_shr(b.try_into().ok()?)?.cast_signed(),
        }))
    }
}

/// The symbols of one text.
#[derive(Default)]
pub(super) struct Scope {
    pub symbols: Vec<Symbol>,
    /// The names that are set to numbers.
    pub constants: FxHashMap<String, i64>,
    /// What `.` is in this statement, once it has been named.
    pub here: Option<usize>,
    named: FxHashMap<String, usize>,
    /// For each label that is a number: its last definition, and its next.
    numbered: FxHashMap<u64, [Option<usize>; 2]>,
}

/// The value of an expression that names no symbol.
pub(super) fn constant(text: &str) -> Option<i64> {
    Scope::default().evaluate(text)?.constant()
}

/// The bytes of a string in quotes.
pub(super) fn string(text: &str) -> Option<Vec<u8>> {
    let mut rest =
        text.strip_prefix('"')?.strip_suffix('"').filter(|_| token_length(text) == text.len())?.as_bytes();
    let mut bytes = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        let (radix, skipped, most) = match (byte, rest.first()) {
            (b'\\', Some(b'0'..=b'7')) => (8, 0, 3),
            (b'\\', Some(b'x')) => (16, 1, usize::MAX),
            (b'\\', _) => {
                let letter = rest.split_off_first()?;
                bytes.push(b"\x08\x0c\n\r\t\"\\'"[b"bfnrt\"\\'".iter().position(|known| known == letter)?]);
                continue;
            }
            _ => {
                bytes.push(byte);
                continue;
            }
        };
        let digits = rest[skipped..].iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        let (value, count) =
            digits.fold((0, 0), |(value, count), digit| ((value * radix + digit) % 256, count + 1));
        bytes.push(value as u8);
        rest = &rest[skipped + count..];
    }
    Some(bytes)
}

/// A name, without any quotes.
pub(super) fn name(written: &str) -> Option<String> {
    let name = match first_word(written) {
        _ if written.starts_with('"') => String::from_utf8(string(written)?).ok()?,
        (word, "") if !word.starts_with(|first: char| first.is_ascii_digit() || first == '$') => word.into(),
        _ => return None,
    };
    (!name.is_empty() && name != "." && !name.contains(char::is_control)).then_some(name)
}

fn number(word: &str) -> Option<i64> {
    let (radix, digits) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &word[2..]),
        [b'0', b'b' | b'B', ..] => (2, &word[2..]),
        [b'0', ..] => (8, word),
        _ => (10, word),
    };
    u64::from_str_radix(digits, radix).ok().map(u64::cast_signed)
}

impl Scope {
    fn add(&mut self, name: Option<String>) -> usize {
        self.symbols.push(Symbol { name, ..Symbol::default() });
        self.symbols.len() - 1
    }

    pub fn named(&mut self, name: String) -> usize {
        self.named.get(&name).copied().unwrap_or_else(|| {
            self.named.insert(name.clone(), self.symbols.len());
            self.add(Some(name))
        })
    }

    /// The symbol for a new definition of the label that is this number.
    pub fn redefine(&mut self, number: u64) -> usize {
        let symbol = self.next(number);
        self.numbered.insert(number, [Some(symbol), None]);
        symbol
    }

    fn next(&mut self, number: u64) -> usize {
        let [last, next] = self.numbered.get(&number).copied().unwrap_or_default();
        let next = next.unwrap_or_else(|| self.add(None));
        self.numbered.insert(number, [last, Some(next)]);
        next
    }

    /// The value of `text`, all of which is an expression.
    pub fn evaluate(&mut self, mut text: &str) -> Option<Value> {
        self.read(&mut text).filter(|_| text.trim().is_empty())
    }

    /// Reads the longest expression that `text` starts with.
    pub fn read(&mut self, text: &mut &str) -> Option<Value> {
        self.operation(text, 0, 0)
    }

    fn operation(&mut self, text: &mut &str, level: usize, depth: u32) -> Option<Value> {
        let Some(operators) = OPERATORS.get(level) else { return self.term(text, depth) };
        let mut value = self.operation(text, level + 1, depth)?;
        while let Some(operator) = operators.iter().find(|&&operator| text.trim_start().starts_with(operator))
        {
            *text = &text.trim_start()[operator.len()..];
            value = value.apply(operator, self.operation(text, level + 1, depth)?)?;
        }
        Some(value)
    }

    fn term(&mut self, text: &mut &str, depth: u32) -> Option<Value> {
        let start = Some(text.trim_start()).filter(|_| depth < MOST_DEPTH)?;
        match *start.as_bytes() {
            [b'\'', letter, b'\'', ..] => {
                *text = &start[3..];
                Some(Value::of(letter.into()))
            }
            [b'(', ..] => {
                *text = &start[1..];
                let value = self.operation(text, 0, depth + 1)?;
                *text = text.trim_start().strip_prefix(')')?;
                Some(value)
            }
            [sign @ (b'+' | b'-' | b'~'), ..] => {
                *text = &start[1..];
                let value = self.term(text, depth + 1)?;
                match sign {
                    b'+' => Some(value),
                    b'-' => Some(value.negated()),
                    _ => Some(Value::of(!value.constant()?)),
                }
            }
            _ => {
                let (word, rest) = first_word(start);
                *text = rest;
                self.word(word)
            }
        }
    }

    fn word(&mut self, word: &str) -> Option<Value> {
        let label = |suffix: char| word.strip_suffix(suffix)?.parse::<u64>().ok();
        let symbol = match word {
            "." => {
                let here = self.here.unwrap_or_else(|| self.add(None));
                *self.here.insert(here)
            }
            _ if let Some(number) = label('f') => self.next(number),
            _ if let Some(number) = label('b') => self.numbered.get(&number)?[0]?,
            _ if let Some(number) = number(word) => return Some(Value::of(number)),
            _ => match name(word)? {
                name if let Some(&number) = self.constants.get(&name) => return Some(Value::of(number)),
                name => self.named(name),
            },
        };
        Some(Value { plus: Some(symbol), ..Value::default() })
    }
}
