//! Scalar constants: literals, and the expressions that a linker can work out.

use super::tokens::shown;
use super::{Parser, unsupported};
use patsel_core::Type;
use patsel_ir::{Address, Aggregate, Base, Error, PointerType, Result, Types};
use patsel_rewrite::arithmetic::signed;

/// `plus - minus + number`, cut to its type.
#[derive(Clone, Copy, Default)]
pub(super) struct Scalar {
    pub plus: Option<Base>,
    pub minus: Option<Base>,
    /// Sign-extended.
    pub number: i128,
}

impl Scalar {
    pub fn as_number(self) -> Option<i128> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.number)
    }

    pub fn address(self) -> Option<Address> {
        Some(Address { base: self.plus?, offset: self.number as i64 })
    }

    fn negated(self) -> Scalar {
        Scalar { plus: self.minus, minus: self.plus, number: self.number.wrapping_neg() }
    }

    fn sum(self, other: Scalar) -> Option<Scalar> {
        let (mut plus, mut minus) = ([self.plus, other.plus], [self.minus, other.minus]);
        for added in &mut plus {
            if let Some(taken) = minus.iter_mut().find(|taken| **taken == *added) {
                (*added, *taken) = (None, None);
            }
        }
        let single = |[a, b]: [Option<Base>; 2]| a.and(b).is_none().then_some(a.or(b));
        Some(Scalar {
            plus: single(plus)?,
            minus: single(minus)?,
            number: self.number.wrapping_add(other.number),
        })
    }
}

impl From<i128> for Scalar {
    fn from(number: i128) -> Scalar {
        Scalar { number, ..Scalar::default() }
    }
}

/// Whether `word` starts a constant expression, in any version of LLVM.
pub(super) fn starts_expression(word: &[u8]) -> bool {
    matches!(word, b"getelementptr" | b"icmp" | b"select")
        || matches!(word, b"bitcast" | b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" | b"addrspacecast")
        || matches!(word, b"trunc" | b"zext" | b"sext" | b"add" | b"sub" | b"mul")
        || matches!(word, b"and" | b"or" | b"xor" | b"shl" | b"lshr" | b"ashr")
}

/// One index of a `getelementptr`.
pub(super) enum GepIndex {
    /// Each unit of the index moves this many bytes.
    Stride(i64),
    Field(i64),
}

/// Follows the indices of a `getelementptr` through its type.
pub(super) struct Walk {
    ty: Type,
    is_first: bool,
}

impl Walk {
    pub fn new(ty: Type) -> Walk {
        Walk { ty, is_first: true }
    }

    /// `index` is the index's value, if that is a number, and `offset` is its place in the source.
    #[inline]
    pub fn step(&mut self, types: &Types, index: Option<i128>, offset: u32) -> Result<GepIndex> {
        let outer = self.ty;
        let fault = |what| Error::new(offset, format!("{what} {}", types.brief(outer)));
        match types.aggregate(outer) {
            _ if std::mem::take(&mut self.is_first) => {}
            Some(&Aggregate::Array { element, .. }) => self.ty = element,
            Some(Aggregate::Struct { .. }) => {
                let field = index.and_then(|index| types.member(outer, u64::try_from(index).ok()?));
                let (ty, bytes) = field.ok_or_else(|| fault("this index names no field of"))?;
                self.ty = ty;
                return Ok(GepIndex::Field(bytes as i64));
            }
            None if outer.vector_length().is_some() => self.ty = outer.scalar(),
            _ => return Err(fault("nothing can be indexed in")),
        }
        Ok(GepIndex::Stride(types.size(self.ty) as i64))
    }
}

impl Parser<'_, '_> {
    /// Passes a word that is read as all zeros, whatever the type.
    #[inline]
    pub(super) fn eat_zero(&mut self) -> bool {
        matches!(self.peek(), b'z' | b'u' | b'p')
            && self
                .keyword(|word| matches!(word, b"zeroinitializer" | b"undef" | b"poison").then_some(()))
                .is_some()
    }

    /// A constant integer, float or pointer.
    #[inline]
    pub(super) fn scalar(&mut self, ty: Type) -> Result<Scalar> {
        let base = match self.peek() {
            b'0'..=b'9' | b'-' => return self.literal_scalar(ty),
            b'@' if ty.is_pointer() => self.global()?,
            b'n' if ty.is_pointer() && self.eat_word("null") => return Ok(Scalar::default()),
            _ if self.eat_zero() => return Ok(Scalar::default()),
            _ if ty.is_pointer() && self.eat_word("blockaddress") => self.block_address()?,
            _ if ty.is_pointer() && (self.eat_word("dso_local_equivalent") || self.eat_word("no_cfi")) => {
                self.global()?
            }
            _ if starts_expression(self.peek_word()) => return self.nested(|parser| parser.expression(ty)),
            _ => return self.literal_scalar(ty),
        };
        Ok(Scalar { plus: Some(base), ..Scalar::default() })
    }

    #[inline]
    fn literal_scalar(&mut self, ty: Type) -> Result<Scalar> {
        Ok(signed(self.literal(ty)?, ty.width()).into())
    }

    pub(super) fn global(&mut self) -> Result<Base> {
        let (offset, name) = (self.offset(), self.name(b'@')?);
        let unknown = || Error::new(offset, format!("unknown global `@{name}`"));
        self.names.globals.get(&name).map(|&id| Base::Global(id)).ok_or_else(unknown)
    }

    fn block_address(&mut self) -> Result<Base> {
        let offset = self.offset();
        let (function, block) = self.block_address_operands()?;
        let label = self.names.globals.get(&function).and_then(|&id| self.names.labels.get(&(id, block)));
        let unknown = || Error::new(offset, format!("`@{function}` is no function that this file defines"));
        label.map(|&label| Base::Label(label)).ok_or_else(unknown)
    }

    /// The bits of a number.
    #[inline(always)]
    pub(super) fn literal(&mut self, ty: Type) -> Result<u128> {
        let is_negative = self.peek() == b'-';
        if ty.is_int()
            && let Some((magnitude, end)) = self.digits_at(self.at + usize::from(is_negative))
        {
            self.advance_to(end);
            let magnitude = u128::from(magnitude);
            return Ok(if is_negative { magnitude.wrapping_neg() } else { magnitude } & ty.mask());
        }
        self.rarer_literal(ty)
    }

    #[inline(never)]
    fn rarer_literal(&mut self, ty: Type) -> Result<u128> {
        if self.types.is_wide_integer(ty) {
            return Err(unsupported(self.offset(), "a case of more than 128 bits"));
        }
        let mut end = self.at + self.peek_word().len();
        if self.byte(end) == b'+' {
            end += 1 + self.word_at(end + 1).len();
        }
        let text = std::str::from_utf8(&self.text[self.at..end]).unwrap_or_default();
        let bits = match text {
            "true" | "false" => (ty == Type::I1).then_some(u128::from(text == "true")),
            _ if ty.is_float() => float(text, ty),
            _ if !ty.is_int() => None,
            _ if let Some(digits) = text.strip_prefix("u0x") => u128::from_str_radix(digits, 16).ok(),
            _ => text.parse().ok().or_else(|| text.parse().ok().map(i128::cast_unsigned)),
        };
        let bits =
            bits.ok_or_else(|| self.expected(format_args!("a value of type {}", self.types.brief(ty))))?;
        self.advance_to(end);
        Ok(bits & ty.mask())
    }

    /// The limbs of an integer of more than 128 bits, each with its type.
    pub(super) fn wide_literal(&mut self, ty: Type) -> Result<Vec<(Type, u128)>> {
        let word = self.peek_word();
        let (is_negative, radix, digits) = match word {
            [b'-', digits @ ..] => (true, 10, digits),
            [b'u', b'0', b'x', digits @ ..] => (false, 16, digits),
            digits => (false, 10, digits),
        };
        let fault = || self.expected(format_args!("a value of type {}", self.types.brief(ty)));
        if digits.is_empty() {
            return Err(fault());
        }
        let mut limbs = vec![0u64; self.types.member_count(ty) as usize];
        for &digit in digits {
            let digit = i128::from(char::from(digit).to_digit(radix).ok_or_else(fault)?);
            let mut carry = if is_negative { -digit } else { digit };
            for limb in &mut limbs {
                let sum = i128::from(*limb) * i128::from(radix) + carry;
                (*limb, carry) = (sum as u64, sum >> u64::BITS);
            }
        }
        self.pass(word);
        let types = (0..).map_while(|index| self.types.member(ty, index));
        Ok(types.zip(limbs).map(|((ty, _), limb)| (ty, u128::from(limb) & ty.mask())).collect())
    }

    fn typed_scalar(&mut self) -> Result<(Type, Scalar)> {
        let (offset, ty) = (self.offset(), self.sized_type()?);
        if ty.is_aggregate() || ty.vector_length().is_some() {
            return Err(unsupported(
                offset,
                format_args!("a constant expression on {}", self.types.brief(ty)),
            ));
        }
        Ok((ty, self.scalar(ty)?))
    }

    fn width(&self, ty: Type) -> u32 {
        self.types.layout().as_integer(ty).width()
    }

    fn expression(&mut self, ty: Type) -> Result<Scalar> {
        let (offset, word) = (self.offset(), self.word());
        self.skip_expression_flags()?;
        let refusal = || unsupported(offset, format_args!("this constant {} expression", shown(word)));
        if !self.eat(b'(') {
            return Err(refusal());
        }
        let (found, result) = match word {
            b"getelementptr" => self.constant_gep()?,
            b"add" | b"sub" | b"mul" | b"and" | b"or" | b"xor" => self.constant_arithmetic(word)?,
            b"bitcast" | b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" | b"trunc" | b"zext" | b"sext" => {
                self.constant_cast(word == b"sext")?
            }
            _ => return Err(refusal()),
        };
        self.expect(b')')?;
        if found != ty {
            return Err(self.mismatch(offset, ty, found));
        }
        let result = result.ok_or_else(refusal)?;
        Ok(Scalar { number: signed(result.number as u128, self.width(ty)), ..result })
    }

    /// Passes the flags of `getelementptr` and of constant expressions, which only promise things.
    #[inline]
    pub(super) fn skip_expression_flags(&mut self) -> Result<()> {
        loop {
            if self.eat_word("inbounds")
                || self.eat_word("nuw")
                || self.eat_word("nusw")
                || self.eat_word("nsw")
            {
                continue;
            }
            if !self.eat_word("inrange") {
                return Ok(());
            }
            self.skip_group()?;
        }
    }

    fn constant_gep(&mut self) -> Result<(Type, Option<Scalar>)> {
        let mut walk = Walk::new(self.sized_type()?);
        self.expect(b',')?;
        let (ty, base) = self.typed_scalar()?;
        let mut sum = Some(base).filter(|_| ty.is_pointer());
        while self.eat(b',') {
            let (offset, (_, index)) = (self.offset(), self.typed_scalar()?);
            let term = match walk.step(self.types, index.as_number(), offset)? {
                GepIndex::Field(bytes) => Some(i128::from(bytes)),
                GepIndex::Stride(bytes) => index.as_number().map(|index| index.wrapping_mul(bytes.into())),
            };
            sum = sum.zip(term).and_then(|(sum, term)| sum.sum(term.into()));
        }
        Ok((ty, sum))
    }

    fn constant_arithmetic(&mut self, word: &[u8]) -> Result<(Type, Option<Scalar>)> {
        let (ty, left) = self.typed_scalar()?;
        self.expect(b',')?;
        self.expect_type(ty)?;
        let right = self.scalar(ty)?;
        let on_numbers =
            |apply: fn(i128, i128) -> i128| Some(apply(left.as_number()?, right.as_number()?).into());
        let result = match word {
            b"add" => left.sum(right),
            b"sub" => left.sum(right.negated()),
            b"mul" => on_numbers(i128::wrapping_mul),
            b"and" => on_numbers(|a, b| a & b),
            b"or" => on_numbers(|a, b| a | b),
            _ => on_numbers(|a, b| a ^ b),
        };
        Ok((ty, result.filter(|_| ty.is_int())))
    }

    fn constant_cast(&mut self, is_signed: bool) -> Result<(Type, Option<Scalar>)> {
        let (from, value) = self.typed_scalar()?;
        self.expect_word("to")?;
        let to = self.sized_type()?;
        let result = match value.as_number() {
            Some(_) if is_signed => Some(value),
            Some(number) => Some((number & self.types.layout().as_integer(from).mask() as i128).into()),
            // A relocation can cut an address, but not extend it.
            None => Some(value).filter(|_| self.width(to) <= self.width(from) && !to.is_float()),
        };
        Ok((to, result))
    }
}

/// The bits of a float, if `text` is exactly a value of type `ty`.
fn float(text: &str, ty: Type) -> Option<u128> {
    let double = match (text.strip_prefix("0x").map(|digits| (digits, digits.split_at_checked(1))), ty) {
        (Some((_, Some(("H", digits)))), Type::F16) => {
            return u16::from_str_radix(digits, 16).ok().map(u128::from);
        }
        (Some((_, Some(("K", digits)))), Type::F80) if digits.len() == 20 => {
            return u128::from_str_radix(digits, 16).ok();
        }
        // The low half comes first.
        (Some((_, Some(("L", digits)))), Type::F128) if digits.len() == 32 => {
            return u128::from_str_radix(digits, 16).ok().map(|bits| bits.rotate_left(64));
        }
        (Some((digits, _)), _) => u64::from_str_radix(digits, 16).ok()?,
        (None, _) => text.parse::<f64>().ok().filter(|_| text.contains('.'))?.to_bits(),
    };
    match ty {
        Type::F64 => Some(double.into()),
        Type::F32 => narrow(double, 8, 23),
        Type::F16 => narrow(double, 5, 10),
        _ => None,
    }
}

/// A double in a smaller format, if it fits exactly. A NaN keeps its payload.
fn narrow(double: u64, exponent_bits: u32, fraction_bits: u32) -> Option<u128> {
    let (exponent, fraction) = ((double >> 52 & 0x7ff) as i32, double & ((1 << 52) - 1));
    let highest = (1 << exponent_bits) - 1;
    let rebiased = exponent - 1023 + highest / 2;
    let (exponent, fraction, extra_shift) = match exponent {
        0x7ff => (highest, fraction, 0),
        0 if fraction == 0 => (0, 0, 0),
        _ if rebiased >= highest => return None,
        _ if rebiased > 0 => (rebiased, fraction, 0),
        _ => (0, fraction | 1 << 52, (1 - rebiased) as u32),
    };
    let shift = 52 - fraction_bits + extra_shift;
    let head = double >> 63 << exponent_bits | exponent as u64;
    (fraction.trailing_zeros() >= shift).then(|| (head << fraction_bits | fraction >> shift).into())
}
