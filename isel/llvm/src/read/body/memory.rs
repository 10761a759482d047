//! Instructions that make addresses or use them.

use super::Body;
use crate::read::constants::{GepIndex, Walk};
use crate::read::tokens::shown;
use crate::read::unsupported;
use patsel_core::{Op, Type};
use patsel_ir::{
    Access, Aggregate, Align, AtomicOp, Error, Ordering, PointerType, Result, Slot, Value, host,
};
use patsel_rewrite::Operation;
use patsel_rewrite::arithmetic::signed;
use smallvec::{SmallVec, smallvec};

fn ordering(word: &[u8]) -> Option<Ordering> {
    Some(match word {
        b"unordered" | b"monotonic" => Ordering::Relaxed,
        b"acquire" => Ordering::Acquire,
        b"release" => Ordering::Release,
        b"acq_rel" => Ordering::AcquireRelease,
        b"seq_cst" => Ordering::SequentiallyConsistent,
        _ => return None,
    })
}

fn atomic_op(word: &[u8]) -> Option<AtomicOp> {
    Some(AtomicOp::Apply(match word {
        b"xchg" => return Some(AtomicOp::Exchange),
        b"nand" => return Some(AtomicOp::Nand),
        b"uinc_wrap" => return Some(AtomicOp::IncrementWrap),
        b"udec_wrap" => return Some(AtomicOp::DecrementWrap),
        b"usub_cond" => return Some(AtomicOp::SubtractIfFits),
        b"fminimum" => return Some(AtomicOp::Minimum),
        b"fmaximum" => return Some(AtomicOp::Maximum),
        b"add" => Op::ADD,
        b"sub" => Op::SUB,
        b"and" => Op::AND,
        b"or" => Op::OR,
        b"xor" => Op::XOR,
        b"max" => Op::SMAX,
        b"min" => Op::SMIN,
        b"umax" => Op::UMAX,
        b"umin" => Op::UMIN,
        b"usub_sat" => Op::USUB_SAT,
        b"fadd" => Op::FADD,
        b"fsub" => Op::FSUB,
        b"fmax" => Op::MAXNUM,
        b"fmin" => Op::MINNUM,
        _ => return None,
    }))
}

impl Body<'_, '_> {
    pub(super) fn load(&mut self) -> Result<Value> {
        let (is_atomic, volatile) = (self.parser.eat_word("atomic"), self.parser.eat_word("volatile"));
        let (ty, address) = (self.parser.value_type()?, self.next_typed_operand()?);
        let op = if is_atomic { host::ATOMIC_LOAD } else { Op::LOAD };
        let ordering = if is_atomic { Some(self.ordering()?) } else { None };
        self.finish_access(Operation::new(op, ty), &[address], ty, volatile, ordering)
    }

    pub(super) fn store(&mut self) -> Result<Value> {
        let (is_atomic, volatile) = (self.parser.eat_word("atomic"), self.parser.eat_word("volatile"));
        let operands = [self.typed_operand()?, self.next_typed_operand()?];
        let op = if is_atomic { host::ATOMIC_STORE } else { Op::STORE };
        let ordering = if is_atomic { Some(self.ordering()?) } else { None };
        self.finish_access(
            Operation::new(op, Type::VOID),
            &operands,
            self.function.ty(operands[0]),
            volatile,
            ordering,
        )
    }

    pub(super) fn atomic_rmw(&mut self) -> Result<Value> {
        let volatile = self.parser.eat_word("volatile");
        let (offset, word) = (self.parser.offset(), self.parser.word());
        let op = atomic_op(word)
            .ok_or_else(|| unsupported(offset, format_args!("`atomicrmw` {}", shown(word))))?;
        let operands = [self.typed_operand()?, self.next_typed_operand()?];
        let (ty, ordering) = (self.function.ty(operands[1]), self.ordering()?);
        let value = self.finish_access(
            Operation::new(host::ATOMIC_RMW, ty),
            &operands,
            ty,
            volatile,
            Some(ordering),
        )?;
        self.function.set_atomic_op(value, op);
        Ok(value)
    }

    pub(super) fn cmpxchg(&mut self) -> Result<Value> {
        // A strong exchange serves as a weak one.
        self.parser.eat_word("weak");
        let volatile = self.parser.eat_word("volatile");
        let operands = [self.typed_operand()?, self.next_typed_operand()?, self.next_typed_operand()?];
        let ordering = match (self.ordering()?, self.ordering()?) {
            (Ordering::Release, Ordering::Acquire) => Ordering::AcquireRelease,
            (success, failure) => success.max(failure),
        };
        let ty = self.function.ty(operands[1]);
        let pair =
            self.parser.types.intern(Aggregate::Struct { fields: [ty, Type::I1].into(), packed: false });
        let pair = pair.ok_or_else(|| Error::new(self.start, "cannot exchange so large a value"))?;
        self.finish_access(Operation::new(host::CMPXCHG, pair), &operands, ty, volatile, Some(ordering))
    }

    pub(super) fn fence(&mut self) -> Result<Value> {
        let ordering = Some(self.ordering()?);
        let value = self.create(Operation::new(host::FENCE, Type::VOID), &[]);
        self.function.set_access(value, Access { ordering, ..Access::default() });
        Ok(value)
    }

    /// Every scope is taken for the whole system, which is never wrong.
    fn ordering(&mut self) -> Result<Ordering> {
        if self.parser.eat_word("syncscope") {
            self.parser.skip_group()?;
        }
        self.parser.keyword(ordering).ok_or_else(|| self.parser.expected("an atomic ordering"))
    }

    /// Reads the alignment of an access to an `accessed`, and makes the instruction.
    #[inline]
    fn finish_access(
        &mut self,
        operation: Operation,
        operands: &[Value],
        accessed: Type,
        volatile: bool,
        ordering: Option<Ordering>,
    ) -> Result<Value> {
        let align = if self.more() {
            self.parser.expect_word("align")?;
            self.parser.alignment()?
        } else if ordering.is_some() {
            Align::covering(self.parser.types.size(accessed))
        } else {
            self.parser.types.align(accessed)
        };
        let value = self.create(operation, operands);
        self.function.set_access(value, Access { volatile, ordering, ..Access::plain(align) });
        Ok(value)
    }

    pub(super) fn va_arg(&mut self) -> Result<Value> {
        let list = self.typed_operand()?;
        self.parser.expect(b',')?;
        let ty = self.parser.value_type()?;
        Ok(self.create(Operation::new(host::VA_ARG, ty), &[list]))
    }

    pub(super) fn alloca(&mut self) -> Result<Value> {
        let ty = self.parser.sized_type()?;
        let mut slot = Slot { size: self.parser.types.size(ty), align: self.parser.types.align(ty) };
        let (mut count, mut space) = (None, 0);
        while self.more() {
            if self.parser.eat_word("align") {
                slot.align = self.parser.alignment()?;
            } else if let Some(written) = self.parser.address_space()? {
                space = written;
            } else if count.replace(self.typed_operand()?).is_some() {
                return Err(Error::new(self.start, "`alloca` takes one count"));
            }
        }
        let count = count.unwrap_or_else(|| self.function.intern_constant(Type::I32, 1));
        let value = self.create(Operation::new(host::ALLOCA, Type::pointer(space)), &[count]);
        self.function.set_slot(value, slot);
        self.function.set_allocated_type(value, ty);
        Ok(value)
    }

    /// `getelementptr`, after its flags.
    pub(super) fn gep(&mut self) -> Result<Value> {
        let mut walk = Walk::new(self.parser.sized_type()?);
        let base = self.next_typed_operand()?;
        let mut ty = self.function.ty(base);
        if ty.address_space().is_none() {
            return Err(Error::new(self.start, format!("cannot index from {}", self.parser.types.brief(ty))));
        }
        let mut operands: SmallVec<[Value; 4]> = smallvec![base];
        let mut numbers: SmallVec<[i64; 4]> = smallvec![0];
        while self.more() {
            let (offset, spans, index) = (self.parser.offset(), self.span_count(), self.typed_operand()?);
            let index_type = self.function.ty(index);
            if !index_type.is_int() {
                return Err(Error::new(
                    offset,
                    format!("cannot index with {}", self.parser.types.brief(index_type)),
                ));
            }
            if index_type.is_vector() && ty.is_pointer() {
                ty = ty.vector_of(index_type.lanes());
            }
            let number = self.function.constant_bits(index).map(|bits| signed(bits, index_type.width()));
            let bytes = match (walk.step(self.parser.types, number, offset)?, number) {
                (GepIndex::Field(bytes), _) => bytes,
                (GepIndex::Stride(stride), Some(number)) => stride.wrapping_mul(number as i64),
                (GepIndex::Stride(stride), None) => {
                    operands.push(index);
                    numbers.push(stride);
                    continue;
                }
            };
            numbers[0] = numbers[0].wrapping_add(bytes);
            self.forget_spans(spans);
        }
        let value = self.create(Operation::new(host::GEP, ty), &operands);
        self.function.set_numbers(value, &numbers);
        Ok(value)
    }
}
