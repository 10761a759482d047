//! Tokens to forms, as they were written.

use patsel_meaning::{Code, ExprType, Input};
use patsel_tablegen::{Diagnostic, Span};

use super::completion::Draft;
use super::tokens::Token;
use super::{Declared, Setting};
use crate::elaborate::fields::error;
use crate::elaborate::scope::Place;
use crate::elaborate::vocabulary::Entity;
use crate::elaborate::{Context, Result};
use crate::model::encoding::{Derived, FixupField, Site, Slice, Source, Test, Word, WordKind, ones};
use crate::model::{Instruction, OperandKind, encoding::Form};

pub(super) fn forms<'a>(
    cx: &'a Context<'a>,
    declared: &'a Declared,
    instruction: &'a Instruction,
    mut tokens: &'a [(Token, Span)],
    setting: &Setting,
) -> Result<Vec<Form>> {
    let mut forms = Vec::new();
    loop {
        let draft = Draft::new(&cx.program.machine, declared, instruction, tokens[0].1, setting);
        let mut parser = Parser { cx, tokens, draft, is_high_half_first: setting.is_high_half_first };
        parser.form()?;
        let is_last = !parser.eat(";");
        if is_last && !matches!(parser.peek(), Token::End) {
            return Err(parser.expected("the end of the form"));
        }
        tokens = parser.tokens;
        // Spliced text may be empty.
        if !parser.draft.form.words.is_empty() {
            forms.push(parser.draft.complete()?);
        }
        if is_last {
            return if forms.is_empty() {
                Err(error(tokens[0].1, "this encoding has no bits", ""))
            } else {
                Ok(forms)
            };
        }
    }
}

struct Parser<'a> {
    cx: &'a Context<'a>,
    tokens: &'a [(Token, Span)],
    draft: Draft<'a>,
    is_high_half_first: bool,
}

/// A part of a word.
enum Piece {
    Constant(u64, u32),
    /// With the lowest bit and the width.
    Slice(Source, u32, u32),
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a Token {
        &self.tokens[0].0
    }

    fn span(&self) -> Span {
        self.tokens[0].1
    }

    /// It must not be at the end.
    fn advance(&mut self) {
        self.tokens = &self.tokens[1..];
    }

    fn is_at(&self, symbol: &str) -> bool {
        matches!(self.peek(), Token::Symbol(found) if *found == symbol)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.is_at(symbol).then(|| self.advance()).is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        error(self.span(), format!("expected {what}"), "")
    }

    fn number(&mut self, most: i64) -> Result<i64> {
        match *self.peek() {
            Token::Literal(Some(number), _) if (0..=most).contains(&number) => {
                self.advance();
                Ok(number)
            }
            _ => Err(self.expected(&format!("a number from 0 to {most}"))),
        }
    }

    /// `+ n`, `- n`, or nothing.
    fn offset(&mut self, most: i64) -> Result<i64> {
        let sign = if self.eat("+") { 1 } else { -i64::from(self.eat("-")) };
        if sign == 0 { Ok(0) } else { Ok(sign * self.number(most)?) }
    }

    fn kind(&self, operand: usize) -> OperandKind {
        self.draft.instruction.operands[operand].kind
    }

    fn operand(&mut self, what: &str, is_right: fn(OperandKind) -> bool) -> Result<usize> {
        match *self.peek() {
            Token::Operand(operand) if is_right(self.kind(operand)) => {
                self.advance();
                Ok(operand)
            }
            _ => Err(self.expected(what)),
        }
    }

    fn register(&mut self) -> Result<usize> {
        self.operand("a register operand", |kind| kind.class().is_some())
    }

    fn immediate(&mut self) -> Result<usize> {
        self.operand("an immediate operand", |kind| matches!(kind, OperandKind::Immediate(_)))
    }

    fn form(&mut self) -> Result<()> {
        self.word()?;
        while self.eat(",") {
            self.word()?;
        }
        if self.eat("where") {
            self.test()?;
            while self.eat("&&") {
                self.test()?;
            }
        }
        Ok(())
    }

    fn word(&mut self) -> Result<()> {
        let span = self.span();
        let mut word = match *self.peek() {
            Token::Function(name @ ("rex" | "vex" | "modrm" | "plus")) => {
                self.advance();
                self.expect("(")?;
                let word = match name {
                    "rex" => self.rex(),
                    "vex" => self.vex(),
                    "modrm" => self.modrm(),
                    _ => self.plus(),
                }?;
                self.expect(")")?;
                word
            }
            _ => {
                let mut pieces = Vec::new();
                while !matches!(self.peek(), Token::Symbol(_) | Token::End) {
                    self.piece(&mut pieces)?;
                }
                if pieces.is_empty() {
                    return Ok(());
                }
                self.check_width(&pieces, span)?;
                let word = bits(&pieces);
                if self.is_high_half_first && word.size() == 4 { with_halves_swapped(&word) } else { word }
            }
        };
        while self.eat("@") {
            let site = self.site(&word)?;
            word.sites.push(site);
        }
        self.draft.form.words.push(word);
        Ok(())
    }

    fn check_width(&self, pieces: &[Piece], span: Span) -> Result<()> {
        let (width, widths) =
            (pieces.iter().map(Piece::width).sum::<u32>(), &self.draft.declared.encodings.widths);
        if widths.contains(&width) {
            return Ok(());
        }
        let list =
            |numbers: Vec<u32>, between| Vec::from_iter(numbers.iter().map(u32::to_string)).join(between);
        let message = format!("this word has {width} bits, and must have {}", list(widths.clone(), " or "));
        Err(error(
            span,
            message,
            format!("its pieces have {}", list(pieces.iter().map(Piece::width).collect(), " + ")),
        ))
    }

    fn piece(&mut self, pieces: &mut Vec<Piece>) -> Result<()> {
        let (token, span) = (self.peek(), self.span());
        self.advance();
        let (whole, width) = match token {
            Token::Literal(_, Some((bits, width))) => (Piece::Constant(*bits, *width), Some(*width)),
            Token::Literal(Some(number), None) => (Piece::Constant(*number as u64, 64), None),
            Token::Operand(operand) => self.whole_operand(*operand, span)?,
            Token::Expression(code) => (self.expression(code)?, None),
            Token::Function("set") => {
                self.expect("(")?;
                let width = self.number(63)? as u32;
                let registers =
                    std::iter::from_fn(|| self.eat(",").then(|| self.register())).collect::<Result<_>>()?;
                self.expect(")")?;
                (Piece::Slice(self.draft.derive(Derived::Set(registers, width)), 0, width), Some(width))
            }
            Token::Function("number") => {
                self.expect("(")?;
                let operand = self.immediate()?;
                self.expect(")")?;
                (Piece::Slice(Source::Operand(operand), 0, 64), Some(self.draft.width(operand)))
            }
            Token::Function(name) => {
                return Err(error(span, format!("`{name}` cannot be a part of a word"), ""));
            }
            _ => return Err(error(span, "expected bits, an operand or an expression", "")),
        };
        let ranges = match width {
            _ if self.is_at("[") => self.ranges(whole.width())?,
            Some(width) => vec![(0, width)],
            None => {
                return Err(
                    error(span, "this has no width of its own", "").help("take a slice, as with `[7:0]`")
                );
            }
        };
        pieces.extend(ranges.into_iter().filter(|range| range.1 > 0).map(|(from, width)| match whole {
            Piece::Constant(bits, _) => Piece::Constant(bits >> from & ones(width), width),
            Piece::Slice(source, ..) => Piece::Slice(source, from, width),
        }));
        Ok(())
    }

    /// All that may be sliced of it, and the width that it has when it is bare.
    fn whole_operand(&mut self, operand: usize, span: Span) -> Result<(Piece, Option<u32>)> {
        let (plain, decodings) =
            (Piece::Slice(Source::Operand(operand), 0, 64), &self.draft.declared.encodings.decodings);
        Ok(match self.kind(operand) {
            OperandKind::Flags(_) => return Err(error(span, "flags have no bits in an encoding", "")),
            OperandKind::Symbol | OperandKind::Block => (plain, None),
            OperandKind::Immediate(id) if let Some(decoding) = decodings.get(&id) => {
                let field = self.draft.derive(Derived::Field(operand, id));
                (Piece::Slice(field, 0, decoding.field_width), Some(decoding.field_width))
            }
            _ => (plain, Some(self.draft.width(operand))),
        })
    }

    fn expression(&mut self, code: &Code<Place>) -> Result<Piece> {
        let has_number = |kind| matches!(kind, OperandKind::Register(_) | OperandKind::Immediate(_));
        let operands = self.draft.instruction.operands.iter();
        let bindings: Vec<_> =
            operands.map(|operand| (operand.name.as_str(), has_number(operand.kind))).collect();
        let expr = self.cx.computable(code, &bindings, ExprType::Int)?;
        let inputs = expr.inputs();
        if inputs.iter().any(|input| matches!(input, Input::Fact(..) | Input::Lanes(_))) {
            return Err(error(code.span, "an encoding knows only the numbers of its operands", ""));
        }
        if inputs.is_empty() {
            let number = expr.evaluate(|_| None).map_err(|_| error(code.span, "this has no value", ""))?;
            return Ok(Piece::Constant(number.as_u64(), 64));
        }
        Ok(Piece::Slice(self.draft.derive(Derived::Computed(expr)), 0, 64))
    }

    /// `[12|10:5]`, as the lowest bit and the width of each.
    fn ranges(&mut self, width: u32) -> Result<Vec<(u32, u32)>> {
        self.expect("[")?;
        let mut ranges = Vec::new();
        while ranges.is_empty() || self.eat("|") {
            let high = self.number(i64::from(width) - 1)?;
            let low = if self.eat(":") { self.number(high)? } else { high };
            ranges.push((low as u32, (high - low + 1) as u32));
        }
        self.expect("]")?;
        Ok(ranges)
    }

    fn rex(&mut self) -> Result<Word> {
        let kind = WordKind::Rex { extended: [None; 3], bytes: Vec::new() };
        Ok(Word { kind, constant: self.number(1)? as u64, sites: Vec::new() })
    }

    fn vex(&mut self) -> Result<Word> {
        let mut constant = self.number(1)? << 10;
        for (most, shift) in [(3, 8), (31, 0), (1, 15)] {
            self.expect(",")?;
            constant |= self.number(most)? << shift;
        }
        let register = self.eat(",").then(|| self.register()).transpose()?;
        Ok(Word {
            kind: WordKind::Vex { extended: [None; 3], register },
            constant: constant as u64,
            sites: Vec::new(),
        })
    }

    fn modrm(&mut self) -> Result<Word> {
        let is_digit = matches!(self.peek(), Token::Literal(..));
        let (digit, register) =
            if is_digit { (self.number(7)? as u64, None) } else { (0, Some(self.register()?)) };
        self.expect(",")?;
        let base = self.register()?;
        if !self.eat(",") {
            self.draft.extend([register, None, Some(base)])?;
            let middle = register.map_or(Piece::Constant(digit, 3), low_bits);
            return Ok(bits(&[Piece::Constant(0b11, 2), middle, low_bits(base)]));
        }
        let index = self.register()?;
        self.expect(",")?;
        let shift = self.immediate()?;
        self.expect(",")?;
        let parts = [base, index, shift, self.immediate()?];
        self.draft.extend([register, Some(index), Some(base)])?;
        Ok(Word { kind: WordKind::Address { register, parts }, constant: digit, sites: Vec::new() })
    }

    fn plus(&mut self) -> Result<Word> {
        let (span, opcode) = (self.span(), self.number(0xff)? as u64);
        if opcode % 8 != 0 {
            return Err(error(span, "the low three bits of this opcode are the register's", ""));
        }
        self.expect(",")?;
        let register = self.register()?;
        self.draft.extend([None, None, Some(register)])?;
        Ok(bits(&[Piece::Constant(opcode >> 3, 5), low_bits(register)]))
    }

    fn site(&mut self, word: &Word) -> Result<Site> {
        let fixup = if let Token::Record(value) = self.peek() { value.as_record() } else { None };
        let fixup = *fixup
            .and_then(|id| self.draft.declared.fixups.get(&id))
            .ok_or_else(|| self.expected("a fixup"))?;
        let span = self.span();
        self.advance();
        let operand = self.draft.served_by(word);
        let operand =
            operand.ok_or_else(|| error(span, "this word has no operand that could be an address", ""))?;
        Ok(Site { operand, fixup, addend: self.offset(1 << 30)? as i32, field: FixupField::default() })
    }

    fn test(&mut self) -> Result<()> {
        let (token, span) = (self.peek(), self.span());
        let is_number = |kind| !matches!(kind, OperandKind::Flags(_));
        match token {
            Token::Function(name @ ("signed" | "unsigned")) => {
                self.advance();
                self.expect("(")?;
                let operand = self.operand("an operand", is_number)?;
                self.draft.is_signed[operand] = *name == "signed";
                self.expect(")")
            }
            Token::Record(predicate) => {
                self.advance();
                self.draft.form.condition =
                    self.draft.form.condition.and(&self.cx.condition(predicate, span)?);
                Ok(())
            }
            _ => {
                let operand = self.operand("an operand or a predicate", is_number)?;
                let test = self.comparison(operand)?;
                self.draft.form.tests.push(test);
                Ok(())
            }
        }
    }

    fn comparison(&mut self, operand: usize) -> Result<Test> {
        let (span, width) = (self.span(), self.draft.width(operand));
        let range = match self.is_at("[").then(|| self.ranges(width)).transpose()?.as_deref() {
            None => None,
            Some(&[range]) => Some(range),
            Some(_) => return Err(error(span, "compare one slice at a time", "")),
        };
        let are_equal = self.eat("==");
        if !are_equal && !self.eat("!=") {
            return Err(self.expected("`==` or `!=`"));
        }
        if let (Token::Operand(_), true, None) = (self.peek(), are_equal, range) {
            let other =
                if self.kind(operand).class().is_some() { self.register() } else { self.immediate() }?;
            return Ok(Test::Follows { operand, other, by: self.offset(127)? as i8 });
        }
        let (is_negative, span) = (self.eat("-"), self.span());
        let number = match self.peek() {
            Token::Literal(Some(number), _) => {
                if is_negative {
                    number.wrapping_neg()
                } else {
                    *number
                }
            }
            Token::Record(value) if let Some(Entity::Register(id)) = self.cx.entity(value) => {
                self.draft.declared.encodings.numbers[*id]
                    .ok_or_else(|| error(span, "this has no number", ""))?
                    .into()
            }
            _ => return Err(self.expected("a number or a register")),
        };
        self.advance();
        let (from, width) = range.unwrap_or((0, width));
        if width < 64 && !(-1 << (width - 1)..=ones(width) as i64).contains(&number) {
            return Err(error(span, format!("{number} does not fit in {width} bits"), ""));
        }
        Ok(Test::Bits {
            operand,
            mask: ones(width) << from,
            bits: (number as u64 & ones(width)) << from,
            are_equal,
        })
    }
}

impl Piece {
    fn width(&self) -> u32 {
        let (Piece::Constant(_, width) | Piece::Slice(_, _, width)) = *self;
        width
    }
}

fn low_bits(register: usize) -> Piece {
    Piece::Slice(Source::Operand(register), 0, 3)
}

/// The word that has these pieces, highest first.
fn bits(pieces: &[Piece]) -> Word {
    let (mut constant, mut slices, mut to) = (0, Vec::<Slice>::new(), 0);
    for piece in pieces.iter().rev() {
        match (piece, slices.last_mut()) {
            (Piece::Constant(bits, _), _) => constant |= bits << to,
            (&Piece::Slice(source, from, width), Some(last))
                if (source, from, to) == (last.source, last.from + last.width, last.to + last.width) =>
            {
                last.width += width;
            }
            (&Piece::Slice(source, from, width), _) => slices.push(Slice { source, from, width, to }),
        }
        to += piece.width();
    }
    Word { kind: WordKind::Bits { size: to / 8, slices }, constant, sites: Vec::new() }
}

fn with_halves_swapped(word: &Word) -> Word {
    let halves = |slice: &Slice| {
        let low = 16u32.saturating_sub(slice.to).min(slice.width);
        [
            Slice { width: low, to: slice.to + 16, ..*slice },
            Slice { from: slice.from + low, width: slice.width - low, to: (slice.to + low) % 16, ..*slice },
        ]
    };
    let slices = word.slices().iter().flat_map(halves).filter(|slice| slice.width != 0).collect();
    let constant = (word.constant as u32).rotate_left(16).into();
    Word { kind: WordKind::Bits { size: 4, slices }, constant, sites: Vec::new() }
}
