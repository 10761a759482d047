//! Types.

use super::tokens::shown;
use super::{MAX_DEPTH, Parser, too_deep, unsupported};
use patsel_core::Type;
use patsel_ir::{Aggregate, Error, PointerType, Result, Types};
use smallvec::SmallVec;

/// An opaque struct, or whatever holds one. No value has this type.
pub(super) const UNSIZED: Type = Type::opaque((1 << 30) - 1);
/// A function type, which [`Parser::last_function_type`] describes. No value has this type.
pub(super) const FUNCTION: Type = Type::opaque((1 << 30) - 2);
/// The type of the arguments of some intrinsics.
pub(super) const METADATA: Type = Type::opaque((1 << 30) - 3);

/// The most members, at all depths, of an aggregate that is a value.
const MAX_MEMBERS: u64 = 4096;

#[derive(Default)]
pub(super) struct FunctionType {
    pub result: Option<Type>,
    pub parameters: SmallVec<[Type; 8]>,
    pub is_variadic: bool,
}

pub(super) fn has_size(ty: Type) -> bool {
    !matches!(ty, Type::VOID | UNSIZED | FUNCTION | METADATA)
}

impl Parser<'_, '_> {
    /// Any type.
    #[inline(always)]
    pub(super) fn ty(&mut self) -> Result<Type> {
        self.common_type().map_or_else(|| self.any_type(), Ok)
    }

    /// One of the few types that nine in ten are, where plainly no suffix follows.
    #[inline(always)]
    pub(super) fn common_type(&mut self) -> Option<Type> {
        let (ty, length, next, second) = match self.bytes(self.at)? {
            [b'p', b't', b'r', next, second] => (Type::POINTER, 3, next, second),
            [b'i', b'3', b'2', next, second] => (Type::I32, 3, next, second),
            [b'i', b'6', b'4', next, second] => (Type::I64, 3, next, second),
            [b'i', b'1', b'6', next, second] => (Type::I16, 3, next, second),
            [b'i', b'8', next, second, _] => (Type::I8, 2, next, second),
            [b'i', b'1', next, second, _] => (Type::I1, 2, next, second),
            _ => return None,
        };
        let blank = match (next, second) {
            (b',', _) => 0,
            (b' ', b'%' | b'0'..=b'9' | b'@' | b'[' | b'n' | b'-') => 1,
            _ => return None,
        };
        (self.end, self.at) = (self.at + length, self.at + length + blank);
        Some(ty)
    }

    #[inline(never)]
    fn any_type(&mut self) -> Result<Type> {
        let missing = self.missing.len();
        let ty = match self.peek() {
            b'i' if let Some((width @ 1..=128, end)) = self.digits_at(self.at + 1) => {
                self.advance_to(end);
                Type::int(width as u32)
            }
            b'v' if self.eat_word("void") => Type::VOID,
            b'p' if self.eat_word("ptr") => Type::pointer(self.address_space()?.unwrap_or(0)),
            _ => self.rarer_type()?,
        };
        if matches!(self.peek(), b'*' | b'(' | b'a') { self.suffixes(ty, missing) } else { Ok(ty) }
    }

    /// The type of something in memory.
    #[inline]
    pub(super) fn sized_type(&mut self) -> Result<Type> {
        let offset = self.offset();
        let ty = self.ty()?;
        if has_size(ty) { Ok(ty) } else { Err(self.has_no_size(offset)) }
    }

    #[cold]
    fn has_no_size(&self, offset: u32) -> Error {
        Error::new(offset, format!("the type {} has no size", shown(self.since(offset))))
    }

    /// The type of a value.
    #[inline]
    pub(super) fn value_type(&mut self) -> Result<Type> {
        self.common_type().map_or_else(|| self.rarer_value_type(), Ok)
    }

    #[inline(never)]
    fn rarer_value_type(&mut self) -> Result<Type> {
        let offset = self.offset();
        let ty = self.any_type()?;
        self.check_value_type(ty, offset)
    }

    #[inline]
    pub(super) fn check_value_type(&self, ty: Type, offset: u32) -> Result<Type> {
        if !ty.is_aggregate() && ty != Type::VOID {
            Ok(ty)
        } else if !has_size(ty) {
            Err(self.has_no_size(offset))
        } else if self.types.all_members(ty) > MAX_MEMBERS {
            Err(unsupported(
                offset,
                format_args!("a value of an aggregate type with over {MAX_MEMBERS} members"),
            ))
        } else {
            Ok(ty)
        }
    }

    /// `addrspace(N)`, if it is next.
    #[inline]
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if self.peek() != b'a' || !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.expect(b'(')?;
        let (offset, space) = (self.offset(), self.number()?);
        self.expect(b')')?;
        if space > Type::MAX_ADDRESS_SPACE || self.types.layout().pointer_width(space) > 64 {
            return Err(unsupported(offset, format_args!("address space {space}")));
        }
        Ok(Some(space))
    }

    fn rarer_type(&mut self) -> Result<Type> {
        let offset = self.offset();
        match self.peek() {
            b'%' => return self.named_type(),
            b'[' | b'{' | b'<' => return self.nested(Self::composite_type),
            _ => {}
        }
        let word = self.peek_word();
        let ty = match word {
            b"half" => Type::F16,
            b"float" => Type::F32,
            b"double" => Type::F64,
            b"fp128" => Type::F128,
            b"x86_fp80" => Type::F80,
            b"metadata" => METADATA,
            b"ppc_fp128" | b"bfloat" | b"x86_mmx" | b"x86_amx" | b"token" | b"target" => {
                return Err(unsupported(offset, format_args!("the type {}", shown(word))));
            }
            [b'i', b'1'..=b'9', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => {
                self.wide_integer_type(word)?
            }
            _ => return Err(self.expected("a type")),
        };
        self.pass(word);
        Ok(ty)
    }

    fn wide_integer_type(&mut self, word: &[u8]) -> Result<Type> {
        const MOST: u32 = Types::MAX_INTEGER_WIDTH;
        let width = self.digits_at(self.at + 1).map(|(width, _)| width).filter(|&width| width <= MOST.into());
        width.and_then(|width| self.types.intern(Aggregate::Integer { width: width as u32 })).ok_or_else(
            || {
                self.error(format!(
                    "the type {} is not supported: integers have at most {MOST} bits",
                    shown(word)
                ))
            },
        )
    }

    fn named_type(&mut self) -> Result<Type> {
        let (offset, name) = (self.offset(), self.name(b'%')?);
        match self.names.types.get(&name) {
            Some(&Some(ty)) => Ok(ty),
            Some(None) => {
                self.missing.push((name, offset));
                Ok(UNSIZED)
            }
            None => Err(Error::new(offset, format!("unknown type `%{name}`"))),
        }
    }

    fn composite_type(&mut self) -> Result<Type> {
        let offset = self.offset();
        let is_angled = self.eat(b'<');
        let aggregate = if self.eat(b'{') {
            let mut fields = Vec::new();
            self.list(b'}', |parser| parser.member_type().map(|field| fields.push(field)))?;
            if is_angled {
                self.expect(b'>')?;
            }
            (!fields.contains(&UNSIZED))
                .then(|| Aggregate::Struct { fields: fields.into(), packed: is_angled })
        } else if is_angled {
            return self.vector_type(offset);
        } else {
            self.expect(b'[')?;
            let length = self.number()?;
            self.expect_word("x")?;
            let element = self.member_type()?;
            self.expect(b']')?;
            (element != UNSIZED).then_some(Aggregate::Array { element, length })
        };
        let Some(aggregate) = aggregate else { return Ok(UNSIZED) };
        match self.types.intern(aggregate) {
            Some(ty) if self.types.depth(ty) > MAX_DEPTH => Err(too_deep(offset)),
            Some(ty) => Ok(ty),
            None => Err(Error::new(offset, format!("this type is over 2^{} bytes", Types::MAX_SIZE.ilog2()))),
        }
    }

    fn member_type(&mut self) -> Result<Type> {
        let (offset, ty) = (self.offset(), self.ty()?);
        if has_size(ty) || ty == UNSIZED { Ok(ty) } else { Err(self.has_no_size(offset)) }
    }

    fn vector_type(&mut self, offset: u32) -> Result<Type> {
        if self.eat_word("vscale") {
            return Err(unsupported(offset, "a scalable vector (`vscale`)"));
        }
        let lanes = self.number()?;
        self.expect_word("x")?;
        let lane = self.sized_type()?;
        self.expect(b'>')?;
        if self.types.is_wide_integer(lane) {
            return Err(unsupported(offset, "a vector of integers of more than 128 bits"));
        }
        if !(1..=Type::MAX_LANES).contains(&lanes) || lane.is_aggregate() || lane.vector_length().is_some() {
            let text = shown(self.since(offset));
            return Err(Error::new(
                offset,
                format!("{text} is no vector of 1 to {} scalars", Type::MAX_LANES),
            ));
        }
        Ok(lane.vector_of(lanes))
    }

    /// Parameter lists, and the stars of typed pointers. `missing` is how many types were missing before `ty`.
    fn suffixes(&mut self, mut ty: Type, missing: usize) -> Result<Type> {
        loop {
            if self.peek() == b'(' {
                self.last_function_type = self.nested(|parser| parser.function_type(ty))?;
                ty = FUNCTION;
            } else if self.peek() == b'*' || self.peek_word() == b"addrspace" {
                ty = Type::pointer(self.address_space()?.unwrap_or(0));
                self.expect(b'*')?;
                self.missing.truncate(missing);
            } else {
                return Ok(ty);
            }
        }
    }

    fn function_type(&mut self, result: Type) -> Result<FunctionType> {
        let mut function = FunctionType { result: Some(result), ..FunctionType::default() };
        self.expect(b'(')?;
        function.is_variadic =
            self.parameters(|parser| parser.ty().map(|ty| function.parameters.push(ty)))?;
        Ok(function)
    }

    /// The rest of a list of parameters. The result is whether it ends in `...`.
    pub(super) fn parameters(&mut self, mut parameter: impl FnMut(&mut Self) -> Result<()>) -> Result<bool> {
        let mut first = true;
        while self.list_continues(b')', &mut first)? {
            if self.eat_word("...") {
                return self.expect(b')').map(|()| true);
            }
            parameter(self)?;
        }
        Ok(false)
    }

    /// Fails unless a type that the text repeats is the one wanted.
    #[inline]
    pub(super) fn expect_type(&mut self, wanted: Type) -> Result<()> {
        let (offset, found) = (self.offset(), self.sized_type()?);
        if found == wanted { Ok(()) } else { Err(self.mismatch(offset, wanted, found)) }
    }

    #[cold]
    pub(super) fn mismatch(&self, offset: u32, wanted: Type, found: Type) -> Error {
        Error::new(
            offset,
            format!("expected the type {}, found {}", self.types.brief(wanted), self.types.brief(found)),
        )
    }
}
