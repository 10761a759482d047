//! Unnamed arguments behind a `va_list` that is a structure.

use super::assign::Assignment;
use super::incoming::arrival;
use crate::VariadicList;
use crate::context::editor::Editor;
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Access, Align, Slot, Value};
use patsel_machine::PhysReg;

/// The room that a float register has in the save area.
const FLOAT_STRIDE: u32 = 16;

/// Where a list has its fields.
pub(crate) struct ListLayout {
    pub size: u64,
    /// The address of the next argument on the stack.
    pub stack: u64,
    /// The integer registers, then the float ones.
    banks: [Bank; 2],
    aligns_pairs: bool,
}

/// One kind of argument registers.
struct Bank {
    registers: &'static [PhysReg],
    saved_as: Type,
    stride: u32,
    /// Where its first register is in the save area.
    start: u32,
    /// The place in the save area that its offset counts from.
    origin: u32,
    /// The fields that hold the address of that place, and the offset of the next argument.
    fields: [u64; 2],
}

impl Bank {
    fn end(&self) -> u32 {
        self.start + self.stride * self.registers.len() as u32
    }

    /// What the offset is when `taken` registers are used up.
    fn offset_after(&self, taken: usize) -> i64 {
        i64::from(self.start + self.stride * taken as u32) - i64::from(self.origin)
    }
}

/// The registers that were stored on entry.
#[derive(Clone, Copy)]
pub(crate) struct SaveArea {
    address: Value,
    /// How many of each bank the named arguments took.
    taken: [usize; 2],
}

impl ListLayout {
    /// `None` if a list is a plain pointer.
    pub fn of(e: &Editor) -> Option<ListLayout> {
        let (registers, is_from_end) = match e.subtarget.convention.variadic_list() {
            VariadicList::Pointer => return None,
            VariadicList::FromStart(registers) => (registers, false),
            VariadicList::FromEnd(registers) => (registers, true),
        };
        let word = e.pointer.width() / 8;
        let bank = |registers, saved_as, stride, start| Bank {
            registers,
            saved_as,
            stride,
            start,
            origin: 0,
            fields: [0; 2],
        };
        let mut integers = bank(registers.integers, e.pointer, word, 0);
        let start = integers.end().next_multiple_of(FLOAT_STRIDE);
        let mut floats = bank(registers.floats, registers.float, FLOAT_STRIDE, start);
        let word = u64::from(word);
        let (stack, size) = if is_from_end {
            (integers.origin, floats.origin) = (integers.end(), floats.end());
            (integers.fields, floats.fields) = ([word, 3 * word], [2 * word, 3 * word + 4]);
            (0, 3 * word + 8)
        } else {
            (integers.fields, floats.fields) = ([8 + word, 0], [8 + word, 4]);
            (8, 8 + 2 * word)
        };
        Some(ListLayout { size, stack, banks: [integers, floats], aligns_pairs: is_from_end })
    }

    /// Stores the registers that the named arguments leave free.
    pub(super) fn save(&self, e: &mut Editor, arguments: &Assignment) -> SaveArea {
        let align = Align::covering(FLOAT_STRIDE.into());
        let address = e.ir.add_frame_slot(e.pointer, Slot { size: self.banks[1].end().into(), align });
        let taken = self.banks.each_ref().map(|bank| {
            let last = bank.registers.iter().rposition(|&register| !arguments.assigner.is_free(register));
            let taken = last.map_or(0, |last| last + 1);
            for (index, &register) in (0..).zip(bank.registers).skip(taken) {
                let value = arrival(e, bank.saved_as, register);
                e.store(value, address, (bank.start + index * bank.stride).into(), Access::plain(align));
            }
            taken
        });
        SaveArea { address, taken }
    }

    /// Makes `list` point to the first unnamed argument of each bank.
    pub(super) fn start(&self, e: &mut Editor, list: Value, area: SaveArea) {
        let access = e.natural(e.pointer);
        for (bank, taken) in self.banks.iter().zip(area.taken) {
            let origin = e.apply(Op::ADD, area.address, bank.origin);
            let offset = e.constant(Type::I32, bank.offset_after(taken));
            e.store(origin, list, bank.fields[0], access);
            e.store(offset, list, bank.fields[1], access);
        }
    }

    /// Takes the next argument of type `ty` from the save area. Gives whether it was there, and its address if so.
    pub fn take(&self, e: &mut Editor, list: Value, ty: Type) -> [Value; 2] {
        let (bank, access) =
            (&self.banks[usize::from(ty.is_float() || ty.is_vector())], e.natural(e.pointer));
        let size = (e.ir.types.size(ty) as u32).next_multiple_of(bank.stride);
        let before = e.load(Type::I32, list, bank.fields[1], access);
        let mut offset = before;
        if self.aligns_pairs && size > bank.stride {
            offset = e.apply(Op::ADD, offset, size - 1);
            offset = e.apply(Op::AND, offset, -i64::from(size));
        }
        let after = e.apply(Op::ADD, offset, size);
        let is_there = e.compare(Cond::SLE, after, bank.offset_after(bank.registers.len()));
        // Where pairs are aligned, an argument that does not fit leaves no register for a later one.
        let otherwise = if self.aligns_pairs { e.constant(Type::I32, 0) } else { before };
        let after = e.build(Op::SELECT, Type::I32, &[is_there, after, otherwise]);
        e.store(after, list, bank.fields[1], access);
        let origin = e.load(e.pointer, list, bank.fields[0], access);
        let offset = e.resize(offset, e.pointer, Op::SEXT);
        [is_there, e.binary(Op::ADD, origin, offset)]
    }
}
