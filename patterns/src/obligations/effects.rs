//! Memory and control flow: both sides must leave the same bytes and go to the same place.

use patsel_core::Op;
use patsel_meaning::{Lowered, Number, Term, Unsupported};

use super::builder::{Builder, Built, Fault};
use super::{Notation, Role, Shown};
use crate::model::{Instruction, NodeId, NodeKind};

/// A stored value is searched for a byte in pieces of this many bits.
const PIECE: u32 = 64;

/// What one side does besides giving a value.
pub struct Effects {
    pub undefined: Term,
    pub has_jumped: Term,
    pub has_trapped: Term,
    pub target: Option<Term>,
    /// How control has left so far, beyond what a jump says.
    transfer: Transfer,
    loads: Vec<Access>,
    stores: Vec<Store>,
}

/// Which of the bits that a node stores are poison.
#[derive(Clone, Copy)]
pub enum Stored {
    /// Those that are in this value.
    Operand(NodeId),
    /// All or none.
    PoisonIf(Term),
}

#[derive(Clone, Copy)]
struct Access {
    node: NodeId,
    happens: Term,
    address: Term,
    bytes: u32,
}

#[derive(Clone)]
struct Store {
    access: Access,
    pieces: Vec<Term>,
    /// The bits that are poison.
    poison: Vec<Term>,
}

/// What one side leaves at one address.
struct Byte {
    is_written: Term,
    bits: Term,
    poison: Term,
}

impl Effects {
    pub fn new(never: Term) -> Effects {
        Effects {
            undefined: never,
            has_jumped: never,
            has_trapped: never,
            target: None,
            transfer: Transfer::Plain,
            loads: Vec::new(),
            stores: Vec::new(),
        }
    }

    pub fn places_read(&self) -> impl Iterator<Item = (Term, u32)> {
        self.loads.iter().map(|load| (load.address, load.bytes))
    }
}

/// How control leaves, beyond what a jump says.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Transfer {
    Plain,
    Call,
    TailCall,
    Return,
    Trap,
}

impl Transfer {
    fn of(instruction: &Instruction) -> Transfer {
        match (instruction.is_call, instruction.is_return) {
            (false, false) if instruction.is_trap => Transfer::Trap,
            (false, false) => Transfer::Plain,
            (true, false) => Transfer::Call,
            (true, true) => Transfer::TailCall,
            (false, true) => Transfer::Return,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Transfer::Plain => "neither a call nor a return",
            Transfer::Call => "a call",
            Transfer::TailCall => "a tail call",
            Transfer::Return => "a return",
            Transfer::Trap => "a trap",
        }
    }
}

impl Builder<'_> {
    /// Adds what `node` does to its side. It loads before it `traps`, and stores and jumps after.
    pub fn add_effects(&mut self, node: NodeId, lowered: &Lowered, stored: Stored, traps: Term) -> Built<()> {
        self.add_transfer(node, lowered, traps);
        let has_left = self.has_left(node);
        if !lowered.loads.is_empty() && !self.effects_of(node).stores.is_empty() {
            return Err(Unsupported("a load after a store in one rule is not modelled".to_owned()));
        }
        for load in &lowered.loads {
            let happens = self.and_not(load.guard, has_left);
            let access = Access { node, happens, address: load.address, bytes: load.width / 8 };
            self.effects_of(node).loads.push(access);
        }
        self.add_trap(node, traps);
        let has_left = self.has_left(node);
        for store in &lowered.stores {
            let happens = self.and_not(store.guard, has_left);
            let access = Access { node, happens, address: store.address, bytes: store.width / 8 };
            let value = self.lowering.slice(store.value, 0, store.width);
            let poison = self.poison_bits(stored)?;
            let (pieces, poison) = (self.pieces(value, access)?, self.pieces(poison, access)?);
            self.effects_of(node).stores.push(Store { access, pieces, poison });
        }
        for jump in &lowered.jumps {
            let Effects { has_jumped, has_trapped, target, .. } = *self.effects_of(node);
            let jumps = self.and_not(jump.guard, has_trapped);
            let target =
                target.map_or(jump.target, |earlier| self.terms().ite(has_jumped, earlier, jump.target));
            let has_jumped = self.terms().or(has_jumped, jumps);
            let effects = self.effects_of(node);
            (effects.has_jumped, effects.target) = (has_jumped, Some(target));
        }
        Ok(())
    }

    /// Whether the side of `node` has jumped or trapped so far.
    fn has_left(&mut self, node: NodeId) -> Term {
        let Effects { has_jumped, has_trapped, .. } = *self.effects_of(node);
        self.terms().or(has_jumped, has_trapped)
    }

    /// A call returns, having done anything to memory, and a return or a trap does not. So no effect may follow one.
    fn add_transfer(&mut self, node: NodeId, lowered: &Lowered, traps: Term) {
        let (earlier, transfer) = (self.effects_of(node).transfer, self.transfer(node));
        let is_pure = lowered.loads.is_empty() && lowered.stores.is_empty() && lowered.jumps.is_empty();
        if earlier == Transfer::Plain {
            self.effects_of(node).transfer = transfer;
        } else if !is_pure || traps != self.never || transfer != Transfer::Plain {
            self.fail(self.always, |_| {
                Fault::new(format!("it has an effect after {}", earlier.words())).at(node)
            });
        }
    }

    fn poison_bits(&mut self, stored: Stored) -> Built<Number> {
        let stored = match stored {
            Stored::Operand(stored) => stored,
            Stored::PoisonIf(is_poison) => return Ok(self.lowering.signed(is_poison)),
        };
        let (ty, mut lanes) = (self.ty(stored), Vec::new());
        for index in 0..ty.lanes() {
            let poison = self.lane(stored, index)?.poison;
            lanes.push(self.terms().sext(poison, ty.width()));
        }
        Ok(self.string(&lanes))
    }

    fn pieces(&mut self, number: Number, access: Access) -> Built<Vec<Term>> {
        (0..(access.bytes * 8).div_ceil(PIECE))
            .map(|piece| self.lowering.bits(number, piece * PIECE, PIECE))
            .collect()
    }

    /// The address of any one byte that `access` touches.
    fn any_byte_of(&mut self, access: Access) -> Term {
        if access.bytes == 1 {
            return access.address;
        }
        let (bits, width) = (access.bytes.next_power_of_two().ilog2(), self.address_width);
        let offset = self.unknown(bits, Role::Choice, access.node, 0);
        let terms = self.terms();
        let (offset, last) = (terms.zext(offset, width), terms.constant(width, access.bytes - 1));
        let is_within = terms.ule(offset, last);
        let offset = if access.bytes.is_power_of_two() { offset } else { terms.ite(is_within, offset, last) };
        terms.add(access.address, offset)
    }

    /// Whether `access` touches `address`, and at what offset.
    fn touches(&mut self, access: Access, address: Term) -> (Term, Term) {
        let width = self.address_width;
        let terms = self.terms();
        let (offset, count) = (terms.sub(address, access.address), terms.constant(width, access.bytes));
        let is_within = terms.ult(offset, count);
        (terms.and(access.happens, is_within), offset)
    }

    /// Whether `access` touches the aligned unit of the rule's size that holds `address`.
    fn touches_unit(&mut self, access: Access, address: Term) -> Term {
        let (width, unit) = (self.address_width, self.rule.read_unit);
        if unit == 1 {
            return self.touches(access, address).0;
        }
        let terms = self.terms();
        let (within, length) = (terms.constant(width, unit - 1), terms.constant(width, access.bytes - 1));
        let before = terms.and(access.address, within);
        let (start, last) = (terms.sub(access.address, before), terms.add(before, length));
        let (offset, last) = (terms.sub(address, start), terms.or(last, within));
        let is_within = terms.ule(offset, last);
        terms.and(access.happens, is_within)
    }

    fn byte_at(&mut self, pieces: &[Term], offset: Term) -> Term {
        let terms = self.terms();
        let index_width = pieces.len().next_power_of_two().ilog2().max(1);
        let (index, within) = (terms.extract(offset, 3, index_width), terms.extract(offset, 0, 3));
        let piece = (1u32..).zip(&pieces[1..]).fold(pieces[0], |so_far, (number, piece)| {
            let number = terms.constant(index_width, number);
            let is_this = terms.eq(index, number);
            terms.ite(is_this, *piece, so_far)
        });
        let zeros = terms.constant(3, 0u8);
        let shift = terms.concat(within, zeros);
        let shift = terms.zext(shift, PIECE);
        let shifted = terms.lshr(piece, shift);
        terms.extract(shifted, 0, 8)
    }

    fn left_at(&mut self, stores: &[Store], address: Term) -> Byte {
        let zero = self.terms().constant(8, 0u8);
        stores.iter().fold(Byte { is_written: self.never, bits: zero, poison: zero }, |old, store| {
            let (hits, offset) = self.touches(store.access, address);
            let (bits, poison) = (self.byte_at(&store.pieces, offset), self.byte_at(&store.poison, offset));
            let terms = self.terms();
            Byte {
                is_written: terms.or(old.is_written, hits),
                bits: terms.ite(hits, bits, old.bits),
                poison: terms.ite(hits, poison, old.poison),
            }
        })
    }

    pub fn compare_memory(&mut self) {
        for load in self.right.loads.clone() {
            let address = self.any_byte_of(load);
            let is_extra = self.left.loads.clone().into_iter().fold(load.happens, |so_far, allowed| {
                let hits = self.touches_unit(allowed, address);
                self.and_not(so_far, hits)
            });
            self.fail(is_extra, |_| {
                let shown = Shown::new("address", address, Notation::Hex);
                Fault::new("it reads memory that the left side does not").at(load.node).show(shown)
            });
        }
        let (left, right) = (self.left.stores.clone(), self.right.stores.clone());
        for store in &right {
            let address = self.any_byte_of(store.access);
            let is_allowed = self.left_at(&left, address).is_written;
            let is_extra = self.and_not(store.access.happens, is_allowed);
            self.fail(is_extra, |_| {
                let shown = Shown::new("address", address, Notation::Hex);
                Fault::new("it writes memory that the left side does not").at(store.access.node).show(shown)
            });
        }
        for store in &left {
            let address = self.any_byte_of(store.access);
            let (wanted, got) = (self.left_at(&left, address), self.left_at(&right, address));
            let is_missing = self.and_not(wanted.is_written, got.is_written);
            let place = || Shown::new("address", address, Notation::Hex);
            self.fail(is_missing, |_| {
                Fault::new("it leaves out a byte that the left side writes").show(place())
            });

            let changed = self.terms().xor(wanted.bits, got.bits);
            let changed = self.terms().or(changed, got.poison);
            let changed = self.and_not(changed, wanted.poison);
            let differs = self.is_nonzero(changed);
            let differs = self.terms().and(wanted.is_written, differs);
            self.fail(differs, |this| {
                let poison = Some(this.is_nonzero(got.poison));
                Fault::new("it writes a different byte")
                    .show(place())
                    .show(Shown::new("left side writes", wanted.bits, Notation::Hex))
                    .show(Shown { poison, ..Shown::new("right side writes", got.bits, Notation::Hex) })
            });
        }
    }

    /// The right side must jump exactly when the left does, or if `is_inverted`, when it does not.
    pub fn compare_jumps(&mut self, is_inverted: bool) {
        let (wanted, got) = (self.left.transfer, self.right.transfer);
        let is_trap = self.kind(self.rule.root).as_op().is_some_and(|root| root.op == Op::TRAP);
        // Any instruction with side effects may be the trap.
        if wanted != got && !(is_trap && got == Transfer::Plain) {
            self.fail(self.always, |_| {
                Fault::new(format!(
                    "the left side is {}, and the right side is {}",
                    wanted.words(),
                    got.words()
                ))
                .help("an instruction says which it is with `isCall`, `isReturn` and `isTrap`")
            });
        }
        if is_trap {
            return self.expect_side_effects("a trap");
        }
        if let NodeKind::Instruction { instruction, .. } = self.kind(self.rule.root)
            && self.program.machine.instructions[*instruction].has_side_effects
        {
            self.expect_side_effects("what replaces an instruction with side effects");
        }
        let (left, right) = (self.left.has_jumped, self.right.has_jumped);
        let never_jumps = self.terms().as_constant(right).is_some_and(|jumps| jumps == 0);
        let disagree = self.terms().xor(left, right);
        let is_wrong = if is_inverted { self.terms().not(disagree) } else { disagree };
        self.fail(is_wrong, |_| {
            let words = Notation::Words("falls through", "jumps");
            Fault::new(if is_inverted { "both branches go the same way" } else { "only one side jumps" })
                .show(Shown::new("left side", left, words))
                .show(Shown::new("right side", right, words))
                .advice(never_jumps.then_some("a branch or a call says where it goes, as in `jump(target)`"))
        });
        if let (Some(wanted), Some(got)) = (self.left.target, self.right.target) {
            let differs = self.terms().ne(wanted, got);
            let is_wrong = self.terms().and(right, differs);
            self.fail(is_wrong, |_| {
                Fault::new("it jumps to a different place")
                    .show(Shown::new("left side's target", wanted, Notation::Hex))
                    .show(Shown::new("right side's target", got, Notation::Hex))
            });
        }
    }

    fn transfer(&self, node: NodeId) -> Transfer {
        match self.kind(node) {
            NodeKind::Instruction { instruction, .. } => {
                Transfer::of(&self.program.machine.instructions[*instruction])
            }
            NodeKind::Op(node) if node.op == Op::CALL => Transfer::Call,
            NodeKind::Op(node) if node.op == Op::TAIL_CALL => Transfer::TailCall,
            NodeKind::Op(node) if node.op == Op::RET => Transfer::Return,
            NodeKind::Op(node) if node.op == Op::TRAP => Transfer::Trap,
            _ => Transfer::Plain,
        }
    }

    /// Side effects have no meaning to compare, but what has none certainly lacks them.
    fn expect_side_effects(&mut self, what: &str) {
        let has_effect = self.rule.right().any(|(_, node)| match &node.kind {
            NodeKind::Instruction { instruction, .. } => {
                self.program.machine.instructions[*instruction].has_side_effects
            }
            kind => kind.as_op().is_some_and(|node| self.program.operation(node.op).is_void()),
        });
        if !has_effect {
            self.fail(self.always, |_| {
                Fault::new(format!("{what} needs an instruction with `hasSideEffects`"))
            });
        }
    }
}
