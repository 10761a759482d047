//! From IR values to machine operands, and from a rule's result to its root's registers.

use super::state::NONE;
use super::{Host, Selector};
use crate::subtarget::Parts;
use patsel_code::{Opcode, Operand, Reg, Sink, Slot};
use patsel_core::{Op, Type};
use patsel_rewrite::Ir;

/// How deeply the rule for a constant may ask for further constants.
const MAX_DEPTH: u32 = 24;

/// Whether a value of `op` may have no registers of its own.
#[inline]
pub(super) fn is_looked_through(op: Op) -> bool {
    matches!(
        op,
        Op::CONSTANT | Op::SYMBOL | Op::FRAME_SLOT | Op::PAIR | Op::LOW_HALF | Op::HIGH_HALF | Op::BITCAST
    )
}

impl<H: Host<I, S>, I: Ir, S: Sink> Selector<'_, H, I, S> {
    /// Whether anything selected so far reads `value`. All its users are selected before it is.
    #[inline]
    pub fn is_read(&self, value: I::Value) -> bool {
        self.place(value) != NONE
    }

    /// The register that the instruction or argument `value` is to define; the first, if it has several.
    #[inline]
    pub fn result(&mut self, value: I::Value) -> Reg {
        match self.place(value) {
            NONE => self.new_result(value),
            place => Reg::virtual_at(place as usize),
        }
    }

    #[inline(never)]
    fn new_result(&mut self, value: I::Value) -> Reg {
        let Some(parts) = self.parts(self.host.ir().ty(value)) else { return Reg::virtual_at(0) };
        let first = self.emitter.new_reg(parts.class);
        (1..parts.count).for_each(|_| self.emitter.function.classes().push(parts.class));
        self.set_place(value, first.index() as u32);
        self.emitter.start_temporaries();
        first
    }

    /// A register that holds `value`. A constant or an address is put in one here and now.
    pub fn register(&mut self, value: I::Value) -> Reg {
        let operand = self.read(value);
        self.in_register(operand)
    }

    pub(super) fn in_register(&mut self, operand: Operand) -> Reg {
        let operand = self.emitter.out_of_frame(operand);
        operand.reg().unwrap_or_else(|| {
            self.fail("no register class holds an address");
            Reg::virtual_at(0)
        })
    }

    /// The operand that reads `value`: a register, or a frame slot.
    pub fn read(&mut self, value: I::Value) -> Operand {
        let ty = self.host.ir().ty(value);
        if self.emitter.subtarget.home(ty).is_some() {
            self.read_part(value, 0)
        } else {
            self.read_unheld(value, ty)
        }
    }

    #[inline(never)]
    fn read_unheld(&mut self, value: I::Value, ty: Type) -> Operand {
        if self.parts(ty).is_some_and(|parts| parts.count > 1) {
            return self.fail(format!("no one register holds a value of type {ty}"));
        }
        self.read_part(value, 0)
    }

    /// One of the registers of `value`. What only regroups the registers of other values is looked through.
    #[inline(always)]
    pub(super) fn read_part(&mut self, value: I::Value, index: u32) -> Operand {
        if is_looked_through(self.host.ir().op(value)) {
            return self.read_through(value, index);
        }
        Operand::Use(Reg::virtual_at(self.result(value).index() + index as usize))
    }

    #[inline(never)]
    fn read_through(&mut self, mut value: I::Value, mut index: u32) -> Operand {
        loop {
            let (op, ty) = (self.host.ir().op(value), self.host.ir().ty(value));
            match op {
                Op::CONSTANT => return self.read_constant(value, index),
                Op::SYMBOL => return self.materialise(value),
                Op::FRAME_SLOT => return self.read_slot(value),
                Op::PAIR if self.is_unheld(ty) => {
                    let half = (self.count(ty) / 2).max(1);
                    (value, index) = (self.host.ir().operand(value, (index / half) as usize), index % half);
                }
                Op::LOW_HALF | Op::HIGH_HALF if self.is_unheld(self.operand_type(value)) => {
                    index += if op == Op::HIGH_HALF { self.count(ty) } else { 0 };
                    value = self.host.ir().operand(value, 0);
                }
                Op::BITCAST if self.softens(ty, self.operand_type(value)) => {
                    value = self.host.ir().operand(value, 0)
                }
                _ => return Operand::Use(Reg::virtual_at(self.result(value).index() + index as usize)),
            }
        }
    }

    fn read_slot(&mut self, value: I::Value) -> Operand {
        if !self.is_read(value) {
            let Some(slot) = self.host.frame_slot(value, self.emitter.function) else {
                return self.fail("the host gives no slot for this `frame_slot`");
            };
            self.set_place(value, slot.0);
        }
        Operand::Slot(Slot(self.place(value)), 0)
    }

    fn read_constant(&mut self, mut value: I::Value, index: u32) -> Operand {
        let ty = self.host.ir().ty(value);
        let mut bits = self.host.ir().constant(value);
        let Some(Parts { class, part, .. }) = self.parts(ty) else { return Operand::Use(Reg::virtual_at(0)) };
        if part != ty {
            bits = if ty.is_vector() { bits } else { bits >> (index * part.width()) & part.mask() };
            value = self.host.build_constant(part, bits);
        }
        match self.emitter.subtarget.constant_register(class, part, bits) {
            // The copy goes wherever its reader can take the register itself.
            Some(register) => self.emitter.define_new(Opcode::COPY, class, &[Operand::read(register)]),
            None => self.materialise(value),
        }
    }

    /// Selects a constant or a symbol at the place of its use.
    fn materialise(&mut self, leaf: I::Value) -> Operand {
        self.depth += 1;
        let is_selected = self.error.is_none() && self.depth <= MAX_DEPTH && self.try_rules(leaf);
        self.depth -= 1;
        match self.materialised.take() {
            Some(operand) if is_selected => operand,
            _ => self.fail_to_select(leaf),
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
        self.fail(format!("no register holds a value of type {ty}"));
    }

    pub(super) fn count(&mut self, ty: Type) -> u32 {
        self.parts(ty).map_or(1, |parts| parts.count)
    }

    fn operand_type(&self, value: I::Value) -> Type {
        self.host.ir().ty(self.host.ir().operand(value, 0))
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
impl<H: Host<I, S>, I: Ir, S: Sink> Selector<'_, H, I, S> {
    /// A half of `value`, or a half of that, and so on: `path` says for each step whether it is the high one.
    pub fn read_half(&mut self, mut value: I::Value, mut path: &[bool]) -> Operand {
        while let Some((&is_high, rest)) = path.split_first() {
            let ty = self.host.ir().ty(value);
            value = match (self.host.ir().op(value), ty.half()) {
                (Op::PAIR, _) => self.host.ir().operand(value, is_high.into()),
                (Op::CONSTANT, Some(half)) => {
                    let shift = if is_high && !ty.is_vector() { half.width() } else { 0 };
                    self.host.build_constant(half, self.host.ir().constant(value) >> shift & half.mask())
                }
                _ => break,
            };
            path = rest;
        }
        let Some(Parts { mut class, mut count, .. }) = self.parts(self.host.ir().ty(value)) else {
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
                return self.fail(message);
            };
            (operand, class) = (self.emitter.half(half, operand, is_high), half);
        }
        operand
    }

    /// The parts of the address `value`, if one of the `AddressPat` rules that `try_rules` tries takes it.
    pub fn address<const PARTS: usize>(
        &mut self,
        value: I::Value,
        try_rules: fn(&mut Self, I::Value) -> bool,
    ) -> Option<[Operand; PARTS]> {
        let is_leaf = matches!(self.host.ir().op(value), Op::CONSTANT | Op::SYMBOL);
        if !is_leaf && !self.may_fold(value) || self.depth >= MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let is_selected = try_rules(self, value);
        self.depth -= 1;
        self.materialised.take().filter(|_| is_selected)?;
        // The rule has emitted the mode as if it were an instruction.
        let code = self.emitter.function.code();
        let mode = code.insts.pop()?;
        let parts = code.operands(mode)[1..].try_into().ok();
        code.operands.truncate(mode.operand_range().start);
        parts
    }

    /// The address of `symbol` under a relocation, or bare for 0.
    pub fn symbol(&mut self, symbol: I::Value, relocation: u8) -> Operand {
        let Some((symbol, offset)) = self.host.symbol(symbol, self.emitter.function) else {
            return self.fail("the host gives no symbol for this `symbol`");
        };
        match i32::try_from(offset) {
            Ok(offset) => Operand::Symbol { symbol, offset, relocation },
            Err(_) => self.fail("the offset of a symbol does not fit in 32 bits"),
        }
    }

    /// Where the branch that is being selected goes when it is taken.
    pub fn target(&mut self) -> Operand {
        self.successor(0)
    }

    /// Ends a rule whose result is in one register.
    pub fn finish(&mut self, result: Operand) -> bool {
        if self.depth > 0 {
            self.materialised = Some(result);
        } else if self.is_read(self.root) {
            if self.emitter.subtarget.home(self.host.ir().ty(self.root)).is_none() {
                return self.finish_parts(&[result]);
            }
            let output = Operand::Def(self.result(self.root));
            self.emitter.define(output, result);
        }
        true
    }

    /// Ends a rule for `root` whose result is the two registers of a split type, or the halves of one register.
    pub fn finish_pair(&mut self, root: I::Value, parts: &[Operand]) -> bool {
        match (self.emitter.subtarget.home(self.host.ir().ty(root)), parts) {
            (Some(home), &[low, high]) => {
                let whole = self.emitter.pair(home.class, low, high);
                self.finish(whole)
            }
            _ => self.finish_parts(parts),
        }
    }

    /// Ends a rule whose result is the IR value `result`, in however many registers.
    pub fn finish_as(&mut self, result: I::Value) -> bool {
        let count = self.count(self.host.ir().ty(result));
        if count == 1 {
            let result = self.read_part(result, 0);
            return self.finish(result);
        }
        let parts: Vec<Operand> = (0..count).map(|index| self.read_part(result, index)).collect();
        self.finish_parts(&parts)
    }

    pub(super) fn finish_parts(&mut self, parts: &[Operand]) -> bool {
        if self.depth > 0 || self.count(self.host.ir().ty(self.root)) as usize != parts.len() {
            self.fail("the rule for this gives the wrong number of registers");
        } else if self.is_read(self.root) {
            let first = self.result(self.root).index();
            for (index, &part) in parts.iter().enumerate() {
                self.emitter.copy(Operand::Def(Reg::virtual_at(first + index)), part);
            }
        }
        true
    }
}
