//! From IR values to machine operands, and from a rule's result to its root's registers.

use super::selector::NONE;
use super::{Parts, Selector};
use patsel_core::{Op, Type};
use patsel_ir::Value;
use patsel_machine::{self as machine, Opcode, Operand, Reg};

/// How deeply the rule for a constant may ask for further constants.
const MAX_DEPTH: u32 = 24;

impl Selector<'_> {
    /// Whether anything selected so far reads `value`.
    #[inline]
    pub(super) fn is_read(&self, value: Value) -> bool {
        self.state(value).place != NONE
    }

    /// The register that the instruction or argument `value` is to define; the first, if it has several.
    #[inline]
    pub(super) fn result(&mut self, value: Value) -> Reg {
        match self.state(value).place {
            NONE => self.new_result(value),
            place => Reg::virtual_at(place as usize),
        }
    }

    #[inline(never)]
    fn new_result(&mut self, value: Value) -> Reg {
        let Some(parts) = self.parts(self.function.ty(value)) else { return Reg::virtual_at(0) };
        let first = self.emitter.function.new_reg(parts.class);
        (1..parts.count).for_each(|_| self.emitter.function.classes.push(parts.class));
        self.state_mut(value).place = first.index() as u32;
        self.emitter.first_temporary = self.emitter.function.classes.len();
        first
    }

    /// A register that holds `value`. A constant or an address is put in one here and now.
    pub(super) fn register(&mut self, value: Value) -> Reg {
        let operand = self.read(value);
        self.in_register(operand)
    }

    pub(super) fn in_register(&mut self, operand: Operand) -> Reg {
        let operand = self.emitter.out_of_frame(operand);
        operand.reg().unwrap_or_else(|| {
            self.fail(self.function.error(self.root, "no register class holds an address"));
            Reg::virtual_at(0)
        })
    }

    /// The operand that reads `value`: a register, or a frame slot.
    pub fn read(&mut self, value: Value) -> Operand {
        let ty = self.function.ty(value);
        if self.emitter.subtarget.home(ty).is_some() {
            self.read_part(value, 0)
        } else {
            self.read_unheld(value, ty)
        }
    }

    #[inline(never)]
    fn read_unheld(&mut self, value: Value, ty: Type) -> Operand {
        if self.parts(ty).is_some_and(|parts| parts.count > 1) {
            return self
                .fail(self.function.error(self.root, format!("no one register holds a value of type {ty}")));
        }
        self.read_part(value, 0)
    }

    /// One of the registers of `value`. What only regroups the registers of other values is looked through.
    #[inline]
    pub(super) fn read_part(&mut self, value: Value, index: u32) -> Operand {
        match self.function.op(value) {
            Op::CONSTANT
            | Op::SYMBOL
            | Op::FRAME_SLOT
            | Op::PAIR
            | Op::LOW_HALF
            | Op::HIGH_HALF
            | Op::BITCAST => self.read_through(value, index),
            _ => Operand::Use(Reg::virtual_at(self.result(value).index() + index as usize)),
        }
    }

    #[inline(never)]
    fn read_through(&mut self, mut value: Value, mut index: u32) -> Operand {
        loop {
            let (op, ty) = (self.function.op(value), self.function.ty(value));
            match op {
                Op::CONSTANT => return self.read_constant(value, index),
                Op::SYMBOL => return self.materialise(value),
                Op::FRAME_SLOT => return self.read_slot(value),
                Op::PAIR if self.is_unheld(ty) => {
                    let half = (self.count(ty) / 2).max(1);
                    (value, index) = (self.function.operand(value, (index / half) as usize), index % half);
                }
                Op::LOW_HALF | Op::HIGH_HALF if self.is_unheld(self.operand_type(value)) => {
                    index += if op == Op::HIGH_HALF { self.count(ty) } else { 0 };
                    value = self.function.operand(value, 0);
                }
                Op::BITCAST if self.softens(ty, self.operand_type(value)) => {
                    value = self.function.operand(value, 0)
                }
                _ => return Operand::Use(Reg::virtual_at(self.result(value).index() + index as usize)),
            }
        }
    }

    fn read_slot(&mut self, value: Value) -> Operand {
        if !self.is_read(value) {
            if let Some(slot) = self.boundary.fixed_slot(value) {
                return Operand::Slot(slot, 0);
            }
            let room = self.function.slot(value);
            let align = 1u32.checked_shl(room.align.log2().into()).unwrap_or(1 << 31);
            self.state_mut(value).place = self.emitter.function.new_slot(room.size, align).0;
        }
        Operand::Slot(machine::Slot(self.state(value).place), 0)
    }

    fn read_constant(&mut self, mut value: Value, index: u32) -> Operand {
        let ty = self.function.ty(value);
        let mut bits = self.function.constant_bits(value).unwrap_or_default();
        let Some(Parts { class, part, .. }) = self.parts(ty) else { return Operand::Use(Reg::virtual_at(0)) };
        if part != ty {
            bits = if ty.is_vector() { bits } else { bits >> (index * part.width()) & part.mask() };
            value = self.function.intern_constant(part, bits);
        }
        match self.emitter.subtarget.constant_register(class, part, bits) {
            // The copy goes wherever its reader can take the register itself.
            Some(register) => self.emitter.define_new(Opcode::COPY, class, &[Operand::read(register)]),
            None => self.materialise(value),
        }
    }

    /// Selects a constant or a symbol at the place of its use.
    fn materialise(&mut self, leaf: Value) -> Operand {
        self.depth += 1;
        let is_selected = self.error.is_none() && self.depth <= MAX_DEPTH && self.try_rules(leaf);
        self.depth -= 1;
        match self.materialised.take() {
            Some(operand) if is_selected => operand,
            _ => self.fail(self.unselectable(leaf)),
        }
    }

    #[inline]
    pub(super) fn parts(&mut self, ty: Type) -> Option<Parts> {
        let parts = self.emitter.subtarget.parts(ty);
        if parts.is_none() {
            self.fail_to_hold(ty);
        }
        parts
    }

    #[cold]
    fn fail_to_hold(&mut self, ty: Type) {
        self.fail(self.function.error(self.root, format!("no register holds a value of type {ty}")));
    }

    pub(super) fn count(&mut self, ty: Type) -> u32 {
        self.parts(ty).map_or(1, |parts| parts.count)
    }

    fn operand_type(&self, value: Value) -> Type {
        self.function.ty(self.function.operand(value, 0))
    }

    fn is_unheld(&self, ty: Type) -> bool {
        self.emitter.subtarget.home(ty).is_none()
    }

    /// Whether a cast between these types is one between a soft float and its bits.
    fn softens(&self, to: Type, from: Type) -> bool {
        !to.is_vector()
            && !from.is_vector()
            && [to, from].iter().any(|&ty| ty.is_float() && self.is_unheld(ty))
    }
}

/// The right sides of rules.
#[doc(hidden)]
impl Selector<'_> {
    pub fn build_constant(&mut self, ty: Type, bits: u128) -> Value {
        self.function.intern_constant(ty, bits)
    }

    /// A half of `value`, or a half of that, and so on: `path` says for each step whether it is the high one.
    pub fn read_half(&mut self, mut value: Value, mut path: &[bool]) -> Operand {
        while let Some((&is_high, rest)) = path.split_first() {
            let ty = self.function.ty(value);
            value = match (self.function.op(value), self.function.constant_bits(value), ty.half()) {
                (Op::PAIR, ..) => self.function.operand(value, is_high.into()),
                (_, Some(bits), Some(half)) if is_high && !ty.is_vector() => {
                    self.build_constant(half, bits >> half.width())
                }
                (_, Some(bits), Some(half)) => self.build_constant(half, bits),
                _ => break,
            };
            path = rest;
        }
        let Some(Parts { mut class, mut count, .. }) = self.parts(self.function.ty(value)) else {
            return Operand::Use(Reg::virtual_at(0));
        };
        let mut index = 0;
        while let (2.., [is_high, rest @ ..]) = (count, path) {
            (count, path) = (count / 2, rest);
            index += u32::from(*is_high) * count;
        }
        let mut operand = if count == 1 { self.read_part(value, index) } else { self.read(value) };
        for &is_high in path {
            let Some(half) = self.emitter.tables.class(class).half else {
                let message =
                    format!("the registers of {} have no halves", self.emitter.tables.class(class).name);
                return self.fail(self.function.error(self.root, message));
            };
            (operand, class) = (self.emitter.half(half, operand, is_high), half);
        }
        operand
    }

    /// The address of `symbol` under a relocation, or bare for 0.
    pub fn symbol(&mut self, symbol: Value, relocation: u8) -> Operand {
        match self.function.address(symbol).map(|address| (address.base, i32::try_from(address.offset))) {
            Some((base, Ok(offset))) => Operand::Symbol {
                symbol: self.boundary.symbol(base, self.emitter.function),
                offset,
                relocation,
            },
            _ => self.fail(self.function.error(self.root, "the offset of a symbol does not fit in 32 bits")),
        }
    }

    /// Where the branch that is being selected goes when it is taken.
    pub fn target(&self) -> Operand {
        self.successor(0)
    }

    /// Ends a rule whose result is in one register.
    pub fn finish(&mut self, result: Operand) -> bool {
        if self.depth > 0 {
            self.materialised = Some(result);
        } else if self.is_read(self.root) {
            if self.emitter.subtarget.home(self.function.ty(self.root)).is_none() {
                return self.finish_parts(&[result]);
            }
            let output = Operand::Def(self.result(self.root));
            self.emitter.define(output, result);
        }
        true
    }

    /// Ends a rule for `root` whose result is the two registers of a split type, or the halves of one register.
    pub fn finish_pair(&mut self, root: Value, parts: &[Operand]) -> bool {
        match (self.emitter.subtarget.home(self.function.ty(root)), parts) {
            (Some(home), &[low, high]) => {
                let whole = self.emitter.pair(home.class, low, high);
                self.finish(whole)
            }
            _ => self.finish_parts(parts),
        }
    }

    /// Ends a rule whose result is the IR value `result`, in however many registers.
    pub fn finish_as(&mut self, result: Value) -> bool {
        let count = self.count(self.function.ty(result));
        if count == 1 {
            let result = self.read_part(result, 0);
            return self.finish(result);
        }
        let parts: Vec<Operand> = (0..count).map(|index| self.read_part(result, index)).collect();
        self.finish_parts(&parts)
    }

    fn finish_parts(&mut self, parts: &[Operand]) -> bool {
        if self.depth > 0 || self.count(self.function.ty(self.root)) as usize != parts.len() {
            self.fail(
                self.function.error(self.root, "the rule for this gives the wrong number of registers"),
            );
        } else if self.is_read(self.root) {
            let first = self.result(self.root).index();
            for (index, &part) in parts.iter().enumerate() {
                self.emitter.copy(Operand::Def(Reg::virtual_at(first + index)), part);
            }
        }
        true
    }
}
