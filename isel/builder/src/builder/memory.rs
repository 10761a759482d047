//! Addresses, the stack, loads and stores.

use super::{Builder, Value, valid};
use crate::Symbol;
use crate::c_type::MAX_SIZE;
use crate::error::{Checked, alignment};
use patsel_core::{Op, Type};
use patsel_ir::{self as ir, Abi, Align, Base, Intrinsic, Slot, host};
use patsel_rewrite::Operation;

/// How a load or a store differs from the default, which is aligned as its type is, and may be merged or left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Access {
    align: Option<u64>,
    volatile: bool,
}

impl Access {
    /// The address is a multiple of `bytes`. With 1, it may be any.
    pub fn align(self, bytes: u64) -> Access {
        Access { align: Some(bytes), ..self }
    }

    /// It takes place just as it is written.
    pub fn volatile(self) -> Access {
        Access { volatile: true, ..self }
    }
}

/// # Memory
///
/// An address is an integer of [`Builder::pointer_type`], and any arithmetic applies to it.
impl Builder {
    /// The address of data or of a function.
    #[track_caller]
    pub fn address_of(&mut self, symbol: impl Into<Symbol>) -> Value {
        self.value("address_of", |b| b.symbol(symbol.into()))
    }

    /// `address` plus so many bytes.
    #[track_caller]
    pub fn offset_by(&mut self, address: Value, bytes: i64) -> Value {
        self.value("offset_by", |b| b.displace(b.address(address)?, bytes))
    }

    /// The address of element `index`, a signed integer, of an array whose elements are `stride` bytes apart.
    #[track_caller]
    pub fn element(&mut self, array: Value, index: Value, stride: i64) -> Value {
        self.value("element", |b| {
            let (operands, ty) = ([b.address(array)?, b.own(index)?], b.type_of(index));
            if !ty.is_int() || ty.is_vector() {
                return Err(format!("the index must be an integer, not {ty}"));
            }
            let address = b.append(host::GEP, b.pointer, &operands)?;
            b.ir.set_numbers(address, &[0, stride]);
            Ok(address)
        })
    }

    /// The address of `size` bytes in the frame. It is the same throughout one call, and any block may use it.
    #[track_caller]
    pub fn stack_slot(&mut self, size: u64, align: u64) -> Value {
        self.value("stack_slot", |b| match size {
            ..=MAX_SIZE => Ok(b.slot(size, alignment(align)?)),
            _ => Err(format!("a slot has at most {MAX_SIZE} bytes")),
        })
    }

    /// The address of `size` more bytes of stack, each time that this runs. They last until the function returns.
    #[track_caller]
    pub fn stack_allocate(&mut self, size: Value, align: u64) -> Value {
        self.value("stack_allocate", |b| {
            let (size, align) = (b.typed(size, b.pointer, "the size")?, alignment(align)?);
            let address = b.append(host::ALLOCA, b.pointer, &[size])?;
            b.ir.set_slot(address, Slot { size: 1, align });
            Ok(address)
        })
    }

    /// The state of the stack, for [`Builder::stack_restore`].
    #[track_caller]
    pub fn stack_save(&mut self) -> Value {
        self.value("stack_save", |b| b.intrinsic(Intrinsic::StackSave, b.pointer, &[]))
    }

    /// Frees what [`Builder::stack_allocate`] has given since `saved` was taken.
    #[track_caller]
    pub fn stack_restore(&mut self, saved: Value) {
        self.effect("stack_restore", |b| {
            b.intrinsic(Intrinsic::StackRestore, Type::VOID, &[b.address(saved)?]).map(drop)
        })
    }

    /// The value at an address that is aligned as `ty` is.
    #[track_caller]
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.load_with(ty, address, Access::default())
    }

    /// Stores at an address that is aligned as the value's type is.
    #[track_caller]
    pub fn store(&mut self, value: Value, address: Value) {
        self.store_with(value, address, Access::default())
    }

    /// A load that is unaligned or volatile.
    #[track_caller]
    pub fn load_with(&mut self, ty: Type, address: Value, access: Access) -> Value {
        self.value("load", |b| b.touch(Op::LOAD, ty, &[b.address(address)?], b.access(valid(ty)?, access)?))
    }

    /// A store that is unaligned or volatile.
    #[track_caller]
    pub fn store_with(&mut self, value: Value, address: Value, access: Access) {
        self.effect("store", |b| {
            let operands = [b.own(value)?, b.address(address)?];
            b.touch(Op::STORE, Type::VOID, &operands, b.access(b.type_of(value), access)?).map(drop)
        })
    }

    /// Copies `size` bytes between areas that do not overlap.
    #[track_caller]
    pub fn memcpy(&mut self, to: Value, from: Value, size: Value) {
        self.effect("memcpy", |b| b.transfer(Intrinsic::Memcpy { inline: false }, to, b.address(from)?, size))
    }

    /// Copies `size` bytes between areas that may overlap.
    #[track_caller]
    pub fn memmove(&mut self, to: Value, from: Value, size: Value) {
        self.effect("memmove", |b| b.transfer(Intrinsic::Memmove, to, b.address(from)?, size))
    }

    /// Fills `size` bytes with an i8.
    #[track_caller]
    pub fn memset(&mut self, to: Value, byte: Value, size: Value) {
        self.effect("memset", |b| {
            b.transfer(Intrinsic::Memset { inline: false }, to, b.typed(byte, Type::I8, "the byte")?, size)
        })
    }

    fn transfer(&mut self, kind: Intrinsic, to: Value, from: ir::Value, size: Value) -> Checked<()> {
        let (to, size) = (self.address(to)?, self.typed(size, self.pointer, "the size")?);
        let is_volatile = self.ir.intern_constant(Type::I1, 0);
        self.intrinsic(kind, Type::VOID, &[to, from, size, is_volatile]).map(drop)
    }

    /// Copies an object between addresses that both have its alignment.
    pub(super) fn copy(&mut self, to: ir::Value, from: ir::Value, size: u64, align: Align) -> Checked<()> {
        let (size, is_volatile) =
            (self.ir.intern_constant(self.pointer, size.into()), self.ir.intern_constant(Type::I1, 0));
        let copy = self.append(host::INTRINSIC, Type::VOID, &[to, from, size, is_volatile])?;
        self.ir.set_intrinsic(copy, Intrinsic::Memcpy { inline: false }, &[Abi::default().aligned(align); 4]);
        Ok(())
    }

    fn access(&self, ty: Type, Access { align, volatile }: Access) -> Checked<ir::Access> {
        let align = align.map_or_else(|| Ok(self.ir.types.align(ty)), alignment)?;
        Ok(ir::Access { volatile, ..ir::Access::plain(align) })
    }

    pub(super) fn touch(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[ir::Value],
        access: ir::Access,
    ) -> Checked<ir::Value> {
        let value = self.append(op, ty, operands)?;
        self.ir.set_access(value, access);
        Ok(value)
    }

    pub(super) fn symbol(&mut self, symbol: Symbol) -> Checked<ir::Value> {
        let id = symbol.id_in(self.function.0.symbol.module)?;
        Ok(self.ir.intern_symbol(self.pointer, Base::Global(id).into()))
    }

    pub(super) fn displace(&mut self, address: ir::Value, bytes: i64) -> Checked<ir::Value> {
        if bytes == 0 {
            return Ok(address);
        }
        let sum = self.append(host::GEP, self.pointer, &[address])?;
        self.ir.set_numbers(sum, &[bytes]);
        Ok(sum)
    }

    /// The back end gives a place in the frame to what the entry block allocates.
    pub(super) fn slot(&mut self, size: u64, align: Align) -> ir::Value {
        let one = self.ir.intern_constant(Type::I32, 1);
        let address = self.ir.create(Operation::new(host::ALLOCA, self.pointer), &[one], self.offset());
        self.ir.set_slot(address, Slot { size, align });
        self.ir.move_to_start(address, ir::Block::ENTRY);
        address
    }
}
