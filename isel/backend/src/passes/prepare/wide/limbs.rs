//! Schoolbook arithmetic. Each step is a generic operation on one limb or two.

use crate::boundary::JOIN;
use crate::context::editor::{Editor, Values};
use crate::context::{flow, parts};
use patsel_core::{Cond, Op, Type};
use patsel_ir::{Types, Value, host};
use patsel_rewrite::Operation;

pub(super) const LIMB: Type = Types::LIMB;
pub(super) const TWO_LIMBS: Type = Type::int(2 * LIMB.width());

/// A number in whole limbs, lowest first. The operands of an operation are equally long, and so is its result.
#[derive(Clone)]
pub(super) struct Limbs(pub Values);

impl Limbs {
    /// An integer of any width, cut to `count` limbs or extended to them.
    pub fn of(e: &mut Editor, value: Value, extend: Op, count: usize) -> Limbs {
        let ty = e.ir.ty(value);
        let mut limbs = match e.ir.op(value) {
            JOIN | host::AGGREGATE => e.operands(value),
            _ if !ty.is_int() => {
                let layout = Vec::from_iter((0..).map_while(|index| e.ir.types.member(ty, index)));
                parts::split(e, value, &layout)
            }
            _ if ty.width() <= LIMB.width() => Values::from_slice(&[value]),
            _ => {
                let whole = e.resize(value, TWO_LIMBS, extend);
                Values::from_slice(&e.halves(whole))
            }
        };
        let last = limbs.last_mut().expect("an integer has a limb");
        *last = e.resize(*last, LIMB, extend);
        Limbs(limbs).resized(e, extend, count)
    }

    pub fn resized(mut self, e: &mut Editor, extend: Op, count: usize) -> Limbs {
        let fill = if extend == Op::SEXT { self.sign(e) } else { e.constant(LIMB, 0) };
        self.0.resize(count, fill);
        self
    }

    /// The integer of type `ty` that has its lowest bits.
    pub fn into_value(self, e: &mut Editor, ty: Type) -> Value {
        if ty.is_int() {
            let whole = if ty.width() <= LIMB.width() { self.0[0] } else { e.pair([self.0[0], self.0[1]]) };
            return e.resize(whole, ty, Op::ZEXT);
        }
        let cut = |(index, limb)| e.ir.types.member(ty, index).map(|(ty, _)| e.resize(limb, ty, Op::ZEXT));
        let limbs: Values = (0..).zip(self.0).map_while(cut).collect();
        parts::join(e, ty, &limbs)
    }

    /// A limb of ones if it is negative, else zero.
    pub fn sign(&self, e: &mut Editor) -> Value {
        e.apply(Op::ASHR, self.0[self.0.len() - 1], LIMB.width() - 1)
    }

    pub fn size_and_sign(&self, e: &mut Editor) -> (Limbs, Value) {
        let sign = self.sign(e);
        (self.with_sign(e, sign), sign)
    }

    /// Its negative if `sign` is all ones.
    pub fn with_sign(&self, e: &mut Editor, sign: Value) -> Limbs {
        let signs = Limbs(Values::from_elem(sign, self.0.len()));
        self.logic(e, Op::XOR, &signs).subtract(e, &signs)
    }

    fn zip(&self, other: &Limbs, mut each: impl FnMut(Value, Value) -> Value) -> Limbs {
        Limbs(self.0.iter().zip(&other.0).map(|(&a, &b)| each(a, b)).collect())
    }

    pub fn logic(&self, e: &mut Editor, op: Op, other: &Limbs) -> Limbs {
        self.zip(other, |a, b| e.binary(op, a, b))
    }

    /// Itself if `condition` holds.
    pub fn select(&self, e: &mut Editor, condition: Value, otherwise: &Limbs) -> Limbs {
        self.zip(otherwise, |a, b| e.build(Op::SELECT, LIMB, &[condition, a, b]))
    }

    pub fn add(&self, e: &mut Editor, other: &Limbs) -> Limbs {
        let mut carry = e.constant(LIMB, 0);
        self.zip(other, |a, b| column(e, None, &[a, b], &mut carry))
    }

    pub fn subtract(&self, e: &mut Editor, other: &Limbs) -> Limbs {
        let mut carry = e.constant(LIMB, 1);
        self.zip(other, |a, b| {
            let complement = e.apply(Op::XOR, b, -1);
            column(e, None, &[a, complement], &mut carry)
        })
    }

    pub fn multiply(&self, e: &mut Editor, other: &Limbs) -> Limbs {
        let zero = e.constant(LIMB, 0);
        let mut product = Values::from_elem(zero, self.0.len());
        for (place, &a) in self.0.iter().enumerate().filter(|&(_, &a)| a != zero) {
            let mut carry = zero;
            for (sum, &b) in product[place..].iter_mut().zip(&other.0) {
                *sum = column(e, (b != zero).then_some([a, b]), &[*sum], &mut carry);
            }
        }
        Limbs(product)
    }

    /// The unsigned quotient and remainder, by a loop that finds one bit in each turn.
    pub fn divide(&self, e: &mut Editor, divisor: &Limbs) -> [Limbs; 2] {
        // The dividend moves up into the remainder, which has a spare limb, and the quotient follows it in.
        let (count, rest) = (self.0.len(), e.cursor);
        let start = self.clone().resized(e, Op::ZEXT, 2 * count + 1);
        let divisor = divisor.clone().resized(e, Op::ZEXT, count + 1);
        let (one, turns) = (e.constant(LIMB, 1), e.constant(Type::I32, count as u32 * LIMB.width()));
        e.cursor = flow::add_loop_before(e.ir, rest);
        let left = e.build(host::PHI, Type::I32, &[turns]);
        let phis = Limbs(start.0.iter().map(|&limb| e.build(host::PHI, LIMB, &[limb])).collect());

        let moved = phis.shift(e, Op::SHL, one);
        let [mut quotient, remainder] = [&moved.0[..count], &moved.0[count..]].map(|part| Limbs(part.into()));
        let less = remainder.subtract(e, &divisor);
        let fits = e.compare(Cond::SGE, less.0[count], 0);
        let (remainder, bit) = (less.select(e, fits, &remainder), e.build(Op::ZEXT, LIMB, &[fits]));
        quotient.0[0] = e.binary(Op::OR, quotient.0[0], bit);

        let next = e.apply(Op::ADD, left, -1);
        e.ir.push_operand(left, next);
        for (&phi, &limb) in phis.0.iter().zip(quotient.0.iter().chain(&remainder.0)) {
            e.ir.push_operand(phi, limb);
        }
        let is_done = e.compare(Cond::EQ, next, 0);
        flow::make_branch(e.ir, e.cursor, Op::BR_IF, is_done);
        e.cursor = rest;
        [quotient, remainder.resized(e, Op::ZEXT, count)]
    }

    /// The remainder of a division by a small constant, as one limb.
    pub fn modulo(&self, e: &mut Editor, divisor: u32) -> Value {
        let base = (1i128 << LIMB.width()) % i128::from(divisor);
        self.0.iter().rev().fold(e.constant(LIMB, 0), |higher, &limb| {
            let (scaled, own) = (e.apply(Op::MUL, higher, base), e.apply(Op::UREM, limb, divisor));
            let sum = e.binary(Op::ADD, scaled, own);
            e.apply(Op::UREM, sum, divisor)
        })
    }

    /// `shl`, `lshr` or `ashr` by an amount in one limb. Too large an amount gives some number, and no poison.
    pub fn shift(&self, e: &mut Editor, op: Op, amount: Value) -> Limbs {
        let (count, fill) = (self.0.len(), if op == Op::ASHR { self.sign(e) } else { e.constant(LIMB, 0) });
        // In this order, every shift moves bits toward the start.
        let turned =
            |limbs: Limbs| if op == Op::SHL { Limbs(limbs.0.into_iter().rev().collect()) } else { limbs };
        let skip = |limbs: &Limbs, places: usize| {
            Limbs((0..count).map(|index| limbs.0.get(index + places).copied().unwrap_or(fill)).collect())
        };
        let mut limbs = turned(self.clone());
        match e.ir.constant_bits(amount) {
            Some(bits) => limbs = skip(&limbs, (bits / u128::from(LIMB.width())).min(count as u128) as usize),
            None => {
                for places in (0..).map(|log| 1 << log).take_while(|&places| places < count) {
                    let bit = e.apply(Op::AND, amount, places as u32 * LIMB.width());
                    let is_set = e.compare(Cond::NE, bit, 0);
                    limbs = skip(&limbs, places).select(e, is_set, &limbs);
                }
            }
        }
        turned(limbs.zip(&skip(&limbs, 1), |own, next| match op {
            Op::SHL => e.build(Op::FSHL, LIMB, &[own, next, amount]),
            _ => e.build(Op::FSHR, LIMB, &[next, own, amount]),
        }))
    }

    /// The highest limbs that differ decide, and only the last has a sign.
    pub fn compare(&self, e: &mut Editor, cond: Cond, other: &Limbs) -> Value {
        let unsigned = match cond {
            Cond::SLT => Cond::ULT,
            Cond::SLE => Cond::ULE,
            Cond::SGT => Cond::UGT,
            Cond::SGE => Cond::UGE,
            _ => cond,
        };
        let test = |e: &mut Editor, cond, index: usize| {
            e.insert(Operation::new(Op::ICMP, Type::I1).with_cond(cond), &[self.0[index], other.0[index]])
        };
        (1..self.0.len()).fold(test(e, unsigned, 0), |below, index| {
            let own = test(e, if index + 1 == self.0.len() { cond } else { unsigned }, index);
            match cond {
                Cond::EQ => e.binary(Op::AND, below, own),
                Cond::NE => e.binary(Op::OR, below, own),
                _ => {
                    let is_equal = test(e, Cond::EQ, index);
                    e.build(Op::SELECT, Type::I1, &[is_equal, below, own])
                }
            }
        })
    }

    /// One more than the place of its highest set bit, as one limb.
    pub fn used_bits(&self, e: &mut Editor) -> Value {
        (1..).zip(&self.0).fold(e.constant(LIMB, 0), |below, (count, &limb)| {
            let (end, zeros) = (e.constant(LIMB, count * LIMB.width()), e.build(Op::CTLZ, LIMB, &[limb]));
            let (is_zero, own) = (e.compare(Cond::EQ, limb, 0), e.binary(Op::SUB, end, zeros));
            e.build(Op::SELECT, LIMB, &[is_zero, below, own])
        })
    }

    /// The place of its lowest set bit, or else `of_zero`, as one limb.
    pub fn trailing_zeros(&self, e: &mut Editor, of_zero: Value) -> Value {
        self.0.iter().enumerate().rfold(of_zero, |above, (index, &limb)| {
            let zeros = e.build(Op::CTTZ, LIMB, &[limb]);
            let (is_zero, own) =
                (e.compare(Cond::EQ, limb, 0), e.apply(Op::ADD, zeros, index as u32 * LIMB.width()));
            e.build(Op::SELECT, LIMB, &[is_zero, above, own])
        })
    }
}

/// The low limb of the sum of a product, the terms and `carry`, which becomes the high one.
fn column(e: &mut Editor, factors: Option<[Value; 2]>, terms: &[Value], carry: &mut Value) -> Value {
    let zero = e.constant(LIMB, 0);
    let mut sum = factors.map(|factors| {
        let [a, b] = factors.map(|factor| e.build(Op::ZEXT, TWO_LIMBS, &[factor]));
        e.binary(Op::MUL, a, b)
    });
    let terms: Values = terms.iter().copied().chain([*carry]).filter(|&term| term != zero).collect();
    if sum.is_none() && terms.len() < 2 {
        *carry = zero;
        return terms.first().copied().unwrap_or(zero);
    }
    for term in terms {
        let term = e.build(Op::ZEXT, TWO_LIMBS, &[term]);
        sum = Some(sum.map_or(term, |sum| e.binary(Op::ADD, sum, term)));
    }
    let [low, high] = e.halves(sum.expect("there is a product or a term"));
    *carry = high;
    low
}
