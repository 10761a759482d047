//! The text of an encoding as tokens, with each name looked up and each nested text spliced in.

use std::ops::Range;

use patsel_meaning::{Code, Name};
use patsel_tablegen::{Bit, Record, Span, Value};

use crate::elaborate::fields::error;
use crate::elaborate::scope::{Place, code_of};
use crate::elaborate::{Context, Result};
use crate::model::Instruction;

const MOST_NESTED: usize = 16;
const MOST_TEXTS: usize = 1000;
const SYMBOLS: [&str; 15] =
    ["==", "!=", "&&", ",", ";", "[", "]", "(", ")", ":", "|", "@", "+", "-", "where"];
const FUNCTIONS: [&str; 8] = ["rex", "vex", "modrm", "plus", "set", "number", "signed", "unsigned"];

pub(super) enum Token {
    /// What it is as a number, and what as bits with their count. `10` is ten, and also two bits.
    Literal(Option<i64>, Option<(u64, u32)>),
    Operand(usize),
    Record(Value),
    Expression(Code<Place>),
    Function(&'static str),
    Symbol(&'static str),
    End,
}

/// The last is `End`.
pub(super) fn read(
    cx: &Context,
    instruction: &Instruction,
    record: &Record,
    code: &Code<Place>,
) -> Result<Vec<(Token, Span)>> {
    let mut reader = Reader { cx, instruction, record, tokens: Vec::new(), texts: 0 };
    reader.text(code, 0)?;
    reader.tokens.push((Token::End, code.span));
    Ok(reader.tokens)
}

struct Reader<'a> {
    cx: &'a Context<'a>,
    instruction: &'a Instruction,
    record: &'a Record,
    tokens: Vec<(Token, Span)>,
    texts: usize,
}

impl Reader<'_> {
    fn text(&mut self, code: &Code<Place>, depth: usize) -> Result<()> {
        self.texts += 1;
        if depth > MOST_NESTED || self.texts > MOST_TEXTS {
            return Err(error(code.span, "this encoding holds itself, or too many others", ""));
        }
        let span =
            |bytes: Range<usize>| code.place.code.as_ref().map_or(code.span, |code| code.span_of(bytes));
        let (text, mut start) = (&*code.text, 0);
        while let Some(&first) = text.as_bytes().get(start) {
            let rest = &text[start..];
            let word = &rest[..rest.bytes().take_while(is_in_word).count()];
            start += match first {
                _ if first.is_ascii_whitespace() => 1,
                b'/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
                b'{' => {
                    let end = closing_brace(rest);
                    let end =
                        end.ok_or_else(|| error(span(start..start + 1), "this `{` is not closed", ""))?;
                    let (text, span) = (rest[1..end].into(), span(start + 1..start + end));
                    self.tokens
                        .push((Token::Expression(Code { text, span, place: code.place.clone() }), span));
                    end + 1
                }
                _ if word.is_empty() || word == "where" => {
                    let symbol = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol));
                    let size = symbol.map_or_else(|| rest.chars().next().map_or(1, char::len_utf8), str::len);
                    let span = span(start..start + size);
                    let symbol =
                        symbol.ok_or_else(|| error(span, "this has no meaning in an encoding", ""))?;
                    self.tokens.push((Token::Symbol(symbol), span));
                    size
                }
                _ => {
                    let is_called = rest[word.len()..].starts_with('(');
                    self.word(word, is_called, span(start..start + word.len()), &code.place, depth)?;
                    word.len()
                }
            };
        }
        Ok(())
    }

    fn word(&mut self, word: &str, is_called: bool, span: Span, place: &Place, depth: usize) -> Result<()> {
        let token = if word.as_bytes()[0].is_ascii_digit() {
            literal(word).ok_or_else(|| error(span, "this is not a number of at most 64 bits", ""))?
        } else if is_called {
            let unknown =
                || error(span, format!("an encoding has no function `{word}`"), "").suggest(word, FUNCTIONS);
            Token::Function(FUNCTIONS.into_iter().find(|name| *name == word).ok_or_else(unknown)?)
        } else if let Some(operand) = self.operand(word) {
            Token::Operand(operand)
        } else {
            return self.name(word, span, place, depth);
        };
        self.tokens.push((token, span));
        Ok(())
    }

    fn operand(&self, name: &str) -> Option<usize> {
        self.instruction.operands.iter().position(|operand| operand.name == name)
    }

    fn name(&mut self, name: &str, span: Span, place: &Place, depth: usize) -> Result<()> {
        // A memory operand stands for the list of its parts.
        let (operands, before) = (self.instruction.operands.iter().enumerate(), self.tokens.len());
        for (part, _) in
            operands.filter(|(_, part)| part.name.split_once('.').is_some_and(|split| split.0 == name))
        {
            self.tokens.extend([(Token::Operand(part), span), (Token::Symbol(","), span)]);
        }
        if self.tokens.len() > before {
            self.tokens.pop();
            return Ok(());
        }
        let (cx, record) = (self.cx, self.record);
        let value = (record.value(name).cloned())
            .or_else(|| place.code.as_ref()?.capture(name).cloned())
            .or_else(|| Some(record.template_argument(name)?.value.clone()))
            .or_else(|| Some(Value::Record(cx.records.get(name)?.id())));
        let Some(value) = value else {
            let operands = self.instruction.operands.iter().map(|operand| operand.name.as_str());
            let fields = record.fields().iter().chain(record.template_arguments()).map(|field| &*field.name);
            let error = error(span, format!("`{name}` is not an operand, a field or a record"), "");
            return Err(error.suggest(name, operands.chain(fields)));
        };
        if let Some(code) = code_of(&value, span, Some(0), record.id()) {
            return self.text(&code, depth + 1);
        }
        let token = match (&value, value.as_int()) {
            (Value::Bits(bits), None) => return self.bits(name, bits, span),
            (Value::Bits(bits), Some(number)) => {
                Token::Literal(Some(number), Some((number as u64, bits.len() as u32)))
            }
            (Value::Bit(bit), number) => Token::Literal(number, Some((u64::from(*bit), 1))),
            (Value::Record(_), _) => match cx.name_of(&value, span, place) {
                Some(Name::Int(number)) => Token::Literal(Some(number.as_i64()), None),
                _ => Token::Record(value),
            },
            (_, Some(number)) => Token::Literal(Some(number), None),
            _ => return Err(error(span, format!("`{name}` is {}", value.kind()), "expected bits or text")),
        };
        self.tokens.push((token, span));
        Ok(())
    }

    /// A `bits` field of which some are the bits of fields that are named after operands.
    fn bits(&mut self, name: &str, bits: &[Bit], span: Span) -> Result<()> {
        for (place, bit) in bits.iter().enumerate().rev() {
            let tokens = match bit {
                Bit::Known(bit) => vec![Token::Literal(None, Some((u64::from(*bit), 1)))],
                Bit::Of { field, index } if let Some(operand) = self.operand(field) => {
                    let index = Token::Literal(Some(index.unwrap_or(0).into()), None);
                    vec![Token::Operand(operand), Token::Symbol("["), index, Token::Symbol("]")]
                }
                _ => {
                    return Err(error(
                        span,
                        format!("bit {place} of `{name}` is neither set nor an operand's"),
                        "",
                    ));
                }
            };
            self.tokens.extend(tokens.into_iter().map(|token| (token, span)));
        }
        Ok(())
    }
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')
}

fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })
}

fn literal(word: &str) -> Option<Token> {
    let word = word.replace('_', "");
    let bits = |digits: &str, each: u32| {
        let width = u32::try_from(digits.len()).ok()?.checked_mul(each).filter(|width| *width <= 64)?;
        Some((u64::from_str_radix(digits, 1 << each).ok()?, width))
    };
    let (number, bits) = match word.split_at_checked(2) {
        Some((prefix @ ("0x" | "0b"), digits)) => {
            let bits = bits(digits, if prefix == "0x" { 4 } else { 1 })?;
            (Some(bits.0 as i64), Some(bits))
        }
        _ => (word.parse().ok(), bits(&word, 1)),
    };
    (number.is_some() || bits.is_some()).then_some(Token::Literal(number, bits))
}
