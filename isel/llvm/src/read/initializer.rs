//! The first value of a variable, flattened as it is read.

use super::constants::Scalar;
use super::tokens::unescape;
use super::{Parser, unsupported};
use patsel_core::Type;
use patsel_ir::{Aggregate, Chunk, Error, PointerType, Result};
use std::borrow::Cow;

/// A shorter run of zeros between other bytes is not worth a chunk.
const LONG_RUN: u64 = 16;

#[derive(Default)]
struct Image {
    chunks: Vec<Chunk>,
    /// The bytes in `chunks`. Zeros are implied from there up to whatever is put next.
    size: u64,
}

impl Image {
    fn pad_to(&mut self, place: u64) {
        match (place - self.size, self.chunks.last_mut()) {
            (0, _) => {}
            (gap @ ..LONG_RUN, Some(Chunk::Bytes(bytes))) => bytes.resize(bytes.len() + gap as usize, 0),
            (gap, _) => self.chunks.push(Chunk::Zeros(gap)),
        }
        self.size = place;
    }

    fn put(&mut self, place: u64, bytes: &[u8]) {
        if bytes.iter().any(|&byte| byte != 0) {
            self.pad_to(place);
            match self.chunks.last_mut() {
                Some(Chunk::Bytes(last)) => last.extend_from_slice(bytes),
                _ => self.chunks.push(Chunk::Bytes(bytes.to_vec())),
            }
            self.size += bytes.len() as u64;
        }
    }
}

/// Walks the members of a constant struct, array or vector.
pub(super) struct Members {
    ty: Type,
    next: u64,
    count: u64,
    close: &'static [u8],
}

impl Members {
    pub fn open(parser: &mut Parser, ty: Type) -> Result<Members> {
        let (open, close): (&[u8], &[u8]) = match parser.types.aggregate(ty) {
            Some(Aggregate::Array { .. }) => (b"[", b"]"),
            Some(Aggregate::Struct { packed: false, .. }) => (b"{", b"}"),
            Some(Aggregate::Struct { packed: true, .. }) => (b"<{", b"}>"),
            _ => (b"<", b">"),
        };
        if !open.iter().all(|&bracket| parser.eat(bracket)) {
            return Err(parser.expected(format_args!("a value of type {}", parser.types.brief(ty))));
        }
        let count = ty.vector_length().map_or_else(|| parser.types.member_count(ty), u64::from);
        Ok(Members { ty, next: 0, count, close })
    }

    /// Reads up to the next member's value, and gives its type and its offset in bytes.
    #[inline]
    pub fn next(&mut self, parser: &mut Parser) -> Result<Option<(Type, u64)>> {
        let (offset, index) = (parser.offset(), self.next);
        if parser.list_continues(self.close[0], &mut (index == 0))? != (index < self.count) {
            let (ty, count) = (parser.types.brief(self.ty), self.count);
            return Err(Error::new(offset, format!("a constant of type {ty} has {count} members")));
        }
        if index == self.count {
            return self.close[1..].iter().try_for_each(|&bracket| parser.expect(bracket)).map(|()| None);
        }
        self.next += 1;
        let lane = || (self.ty.scalar(), index * parser.types.layout().store_size(self.ty.scalar()));
        let member = parser.types.member(self.ty, index).unwrap_or_else(lane);
        parser.expect_type(member.0)?;
        Ok(Some(member))
    }
}

impl<'s> Parser<'_, 's> {
    pub(super) fn initializer(&mut self, ty: Type) -> Result<Vec<Chunk>> {
        let mut image = Image::default();
        self.flatten(ty, 0, &mut image)?;
        image.pad_to(self.types.size(ty));
        Ok(image.chunks)
    }

    fn flatten(&mut self, ty: Type, place: u64, image: &mut Image) -> Result<()> {
        let (offset, lanes) = (self.offset(), ty.vector_length());
        if lanes.is_none() && !ty.is_aggregate() {
            let scalar = self.scalar(ty)?;
            return self.put_scalar(ty, scalar, place, image).ok_or_else(|| unrelocatable(offset));
        }
        if self.eat_zero() {
            return Ok(());
        }
        if let Some(width) = self.types.integer_width(ty) {
            let limbs = self.wide_literal(ty)?.into_iter().flat_map(|(_, limb)| (limb as u64).to_le_bytes());
            image.put(place, &Vec::from_iter(limbs.take(width.div_ceil(8) as usize)));
            return Ok(());
        }
        if let Some(bytes) = self.byte_string(ty)? {
            image.put(place, &bytes);
            return Ok(());
        }
        if !ty.width().is_multiple_of(8) {
            return Err(unsupported(offset, format_args!("an initialiser of type {}", self.types.brief(ty))));
        }
        if self.open_splat(ty)? {
            let (scalar, stride) = (self.scalar(ty.scalar())?, self.types.layout().store_size(ty.scalar()));
            for lane in 0..u64::from(lanes.unwrap_or(0)) {
                self.put_scalar(ty.scalar(), scalar, place + lane * stride, image)
                    .ok_or_else(|| unrelocatable(offset))?;
            }
            return self.expect(b')');
        }
        // The depth of the type bounds this recursion.
        let mut members = Members::open(self, ty)?;
        while let Some((member, offset)) = members.next(self)? {
            self.flatten(member, place + offset, image)?;
        }
        Ok(())
    }

    fn put_scalar(&self, ty: Type, scalar: Scalar, place: u64, image: &mut Image) -> Option<()> {
        let layout = self.types.layout();
        let size = layout.store_size(ty);
        if let Some(number) = scalar.as_number() {
            let bytes = &mut (number as u128 & layout.as_integer(ty).mask()).to_le_bytes()[..size as usize];
            if layout.big_endian {
                bytes.reverse();
            }
            image.put(place, bytes);
        } else {
            let address =
                scalar.address().filter(|_| matches!(layout.as_integer(ty).width(), 8 | 16 | 32 | 64))?;
            image.pad_to(place);
            image.chunks.push(Chunk::Address { address, relative_to: scalar.minus, size: size as u8 });
            image.size += size;
        }
        Some(())
    }

    /// Reads `splat (type`, if it is next and `ty` is a vector.
    pub(super) fn open_splat(&mut self, ty: Type) -> Result<bool> {
        if ty.vector_length().is_none() || !self.eat_word("splat") {
            return Ok(false);
        }
        self.expect(b'(')?;
        self.expect_type(ty.scalar()).map(|()| true)
    }

    /// `c"..."`, if it is next.
    pub(super) fn byte_string(&mut self, ty: Type) -> Result<Option<Cow<'s, [u8]>>> {
        let offset = self.offset();
        if !self.eat_word("c") {
            return Ok(None);
        }
        let bytes = unescape(self.string()?);
        if self.types.aggregate(ty)
            != Some(&Aggregate::Array { element: Type::I8, length: bytes.len() as u64 })
        {
            let wanted = self.types.brief(ty);
            return Err(Error::new(
                offset,
                format!("expected the type {wanted}, found [{} x i8]", bytes.len()),
            ));
        }
        Ok(Some(bytes))
    }
}

fn unrelocatable(offset: u32) -> Error {
    Error::new(offset, "no relocation can express this constant")
}
