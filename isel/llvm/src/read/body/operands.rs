//! Operands: locals and constants.

use super::locals::Local;
use super::{Body, Read};
use crate::read::constants::starts_expression;
use crate::read::initializer::Members;
use crate::read::{Name, unsupported};
use patsel_core::{Op, Type};
use patsel_ir::{Block, Error, PointerType, Result, Value, host};
use patsel_rewrite::Operation;

impl<'s> Body<'_, 's> {
    /// A value of the instruction being read, in no block yet.
    #[inline]
    pub(super) fn create(&mut self, operation: Operation, operands: &[Value]) -> Value {
        self.function.create(operation, operands, self.start)
    }

    #[inline]
    pub(super) fn typed_operand(&mut self) -> Result<Value> {
        let ty = self.parser.value_type()?;
        self.operand(ty)
    }

    /// `, type value`.
    #[inline]
    pub(super) fn next_typed_operand(&mut self) -> Result<Value> {
        self.parser.expect(b',')?;
        self.typed_operand()
    }

    #[inline]
    pub(super) fn operand(&mut self, ty: Type) -> Result<Value> {
        if self.parser.peek() == b'%'
            && let Some((number, end)) = self.parser.digits_at(self.parser.at + 1)
            && let Some(value) = self.scratch.locals.numbered_value(number)
            && self.function.ty(value) == ty
            && self.parser.depth == 0
            && self.transcript.is_none()
        {
            self.parser.advance_to(end);
            return Ok(value);
        }
        self.any_operand(ty)
    }

    #[inline(never)]
    fn any_operand(&mut self, ty: Type) -> Result<Value> {
        let offset = self.parser.offset();
        let value = if self.parser.peek() == b'%' { self.local(ty) } else { self.constant(ty) }?;
        if let Some(transcript) = &mut self.transcript
            && self.parser.depth == 0
        {
            transcript.spans.push(offset..self.parser.end as u32);
        }
        Ok(value)
    }

    #[inline(never)]
    fn local(&mut self, ty: Type) -> Result<Value> {
        let (offset, name) = (self.parser.offset(), self.parser.name(b'%')?);
        match self.scratch.locals.get(name) {
            _ if self.parser.depth > 0 => Err(Error::new(offset, format!("a constant cannot use `%{name}`"))),
            Local::Value(value) | Local::Awaited(value) => {
                self.check_type(name, value, ty, offset).map(|()| value)
            }
            Local::Block(_) => {
                Err(Error::new(offset, format!("`%{name}` is a block, but is used as a value")))
            }
            Local::Unknown => {
                let stand_in = self.function.create(Operation::new(Op::OPAQUE, ty), &[], offset);
                self.scratch.locals.await_value(name, stand_in, offset);
                Ok(stand_in)
            }
        }
    }

    #[inline]
    pub(super) fn check_type(&self, name: Name, value: Value, wanted: Type, offset: u32) -> Result<()> {
        if self.function.ty(value) == wanted {
            Ok(())
        } else {
            Err(self.misused(name, value, wanted, offset))
        }
    }

    #[cold]
    fn misused(&self, name: Name, value: Value, wanted: Type, offset: u32) -> Error {
        let [found, wanted] = [self.function.ty(value), wanted].map(|ty| self.parser.types.brief(ty));
        Error::new(offset, format!("`%{name}` has the type {found}, but is used as {wanted}"))
    }

    #[inline]
    fn constant(&mut self, ty: Type) -> Result<Value> {
        let bits = match self.parser.peek() {
            b'0'..=b'9' | b'-' if ty.is_int() && !ty.is_vector() => self.parser.literal(ty)?,
            b'n' if ty.is_pointer() && self.parser.eat_word("null") => 0,
            b'@' if ty.is_pointer() => {
                let (offset, base) = (self.parser.offset(), self.parser.global()?);
                let symbol = self.function.intern_symbol(ty, base.into());
                return Ok(self.note_spelling(symbol, offset));
            }
            _ => return self.rarer_constant(ty),
        };
        Ok(self.function.intern_constant(ty, bits))
    }

    #[inline(never)]
    fn rarer_constant(&mut self, ty: Type) -> Result<Value> {
        let place = (self.parser.at, self.parser.end);
        let is_scalar = !ty.is_aggregate() && ty.vector_length().is_none();
        let mut scalar = None;
        if is_scalar {
            match self.parser.scalar(ty) {
                Ok(read) if let Some(number) = read.as_number() => {
                    return Ok(self.function.intern_constant(ty, number as u128));
                }
                read => scalar = Some(read),
            }
        }
        if let Some(Ok(read)) = scalar
            && let (Some(address), None) = (read.address(), read.minus)
            && (ty.is_pointer() || ty.width() == self.parser.types.layout().pointer_width(0))
        {
            let symbol = self.function.intern_symbol(ty, address);
            return Ok(self.note_spelling(symbol, place.0 as u32));
        }
        (self.parser.at, self.parser.end) = place;
        let is_expression = starts_expression(self.parser.peek_word());
        if !is_expression && let Some(Err(error)) = scalar {
            return Err(error);
        }
        self.parser.descend()?;
        let value = if is_expression { self.expression(ty) } else { self.composite(ty) };
        self.parser.depth -= 1;
        value
    }

    /// A constant expression that is more than an address. It is computed at the start of the function.
    fn expression(&mut self, ty: Type) -> Result<Value> {
        let offset = self.parser.offset();
        let value = match self.constant_instruction()? {
            Read::Instruction(value) => {
                match self.last_hoisted.replace(value) {
                    Some(last) => self.function.move_after(value, last),
                    None => self.function.move_to_start(value, Block::ENTRY),
                }
                value
            }
            Read::Alias(value) => value,
            Read::DebugRecord | Read::Invoke(_) => unreachable!("no constant is a call"),
        };
        let found = self.function.ty(value);
        if found == ty { Ok(value) } else { Err(self.parser.mismatch(offset, ty, found)) }
    }

    /// A constant vector or aggregate.
    fn composite(&mut self, ty: Type) -> Result<Value> {
        let offset = self.parser.offset();
        let mut members = Vec::new();
        if self.parser.eat_zero() {
            return Ok(self.function.intern_constant(ty, 0));
        } else if self.parser.types.is_wide_integer(ty) {
            let limbs = self.parser.wide_literal(ty)?.into_iter();
            members.extend(limbs.map(|(ty, bits)| self.function.intern_constant(ty, bits)));
        } else if let Some(bytes) = self.parser.byte_string(ty)? {
            members.extend(bytes.iter().map(|&byte| self.function.intern_constant(Type::I8, byte.into())));
        } else if self.parser.open_splat(ty)? {
            members.push(self.constant(ty.scalar())?);
            self.parser.expect(b')')?;
        } else {
            let mut list = Members::open(&mut self.parser, ty)?;
            while let Some((member, _)) = list.next(&mut self.parser)? {
                members.push(self.constant(member)?);
            }
        }
        if members.iter().any(|&member| self.function.block_of(member).is_some()) {
            return Err(unsupported(offset, "this constant expression inside a vector or an aggregate"));
        }
        let Some(lanes) = ty.vector_length() else {
            let value = self.create(Operation::new(host::AGGREGATE, ty), &members);
            return Ok(self.note_spelling(value, offset));
        };
        match self.function.constant_bits(members[0]) {
            Some(bits) if members.iter().all(|&lane| lane == members[0]) => {
                Ok(self.function.intern_constant(ty, bits))
            }
            _ => {
                members.resize(lanes as usize, members[0]);
                Ok(self.create(Operation::new(host::VECTOR, ty), &members))
            }
        }
    }
}
