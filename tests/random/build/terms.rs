//! Finds equations by growing random terms, and pairing those that agree on some samples.
//!
//! The samples know nothing of poison, traps or stores. Whether an equation survives those is for patsel to say.

use crate::operations::{
    Fault, OPERATORS, Operands, Operator, POINTER, Shape, interesting_bits, operator, pick,
};
use fastrand::Rng;
use patsel_core::{Cond, Type};
use std::collections::HashMap;
use std::rc::Rc;

const SAMPLES: usize = 24;
const ATTEMPTS: usize = 500;
const LARGEST: usize = 4;

pub struct Term {
    pub ty: Type,
    pub kind: Kind,
    /// On each sample.
    pub values: Vec<u128>,
}

pub enum Kind {
    /// `x`, `y` and `z` are values, `k` is a constant, `t` a truth value and `m` an address.
    Leaf(&'static str),
    Literal(i64),
    Apply(&'static Operator, Cond, Vec<Rc<Term>>),
}

impl Term {
    pub fn operands(&self) -> &[Rc<Term>] {
        if let Kind::Apply(_, _, operands) = &self.kind { operands } else { &[] }
    }

    /// Itself, and all that is in it.
    pub fn parts(&self) -> Vec<&Term> {
        [self].into_iter().chain(self.operands().iter().flat_map(|operand| operand.parts())).collect()
    }

    pub fn operators(&self) -> Vec<&'static Operator> {
        let applied =
            |part: &Term| if let Kind::Apply(operator, ..) = part.kind { Some(operator) } else { None };
        self.parts().into_iter().filter_map(applied).collect()
    }

    pub fn has_leaf(&self, name: &str) -> bool {
        self.parts().iter().any(|part| matches!(part.kind, Kind::Leaf(leaf) if leaf == name))
    }

    /// The combiner folds an operation on constants before it tries a rule.
    fn can_be_matched(&self) -> bool {
        let is_folded = |part: &&Term| !part.operands().is_empty() && part.leaves() == ["k"];
        !self.operands().is_empty() && !self.parts().iter().any(is_folded)
    }

    pub fn leaves(&self) -> Vec<&'static str> {
        ["x", "y", "z", "k", "t", "m"].into_iter().filter(|leaf| self.has_leaf(leaf)).collect()
    }
}

/// What a rule may ask before it fires, and how to make a sample satisfy that.
pub struct Guard {
    pub text: &'static str,
    pub leaves: &'static [&'static str],
    /// From `x`, `k` and the type's mask to new values of the two.
    fit: fn(u128, u128, u128) -> (u128, u128),
    /// The bits of the result that matter.
    demanded: u128,
}

const fn guard(
    text: &'static str,
    leaves: &'static [&'static str],
    fit: fn(u128, u128, u128) -> (u128, u128),
) -> Guard {
    Guard { text, leaves, fit, demanded: u128::MAX }
}

const UNGUARDED: Guard = guard("", &[], |x, k, _| (x, k));
const GUARDS: &[Guard] = &[
    guard("known_zero(x, ones(x) ^ 15)", &["x"], |x, k, _| (x & 15, k)),
    guard("known_zeros(x) & sign_mask(x) != 0", &["x"], |x, k, ones| (x & ones >> 1, k)),
    guard("known_ones(x) & 1 == 1", &["x"], |x, k, _| (x | 1, k)),
    guard("known_zero(x, k)", &["x", "k"], |x, k, _| (x & !k, k)),
    guard("sign_bits(x) > width(x) - 4", &["x"], |x, k, ones| {
        (if x & 8 == 0 { x & 7 } else { x | ones ^ 7 }, k)
    }),
    guard("known_ones(k) == 0", &["k"], |x, _, _| (x, 0)),
    guard("known_zeros(k) == 0", &["k"], |x, _, ones| (x, ones)),
    guard("k < width(k)", &["k"], |x, k, ones| (x, k % u128::from(ones.count_ones()))),
    guard("is_power_of_two(k)", &["k"], |x, k, ones| (x, 1 << (k % u128::from(ones.count_ones())))),
];
const LOW_BITS_ONLY: Guard = Guard { text: "demanded(result) < 16", demanded: 15, ..UNGUARDED };

/// A few operators, two types and a guard. Few operators make for many equations.
pub struct Theory {
    pub guard: &'static Guard,
    /// One of each value, in order of discovery.
    pub terms: Vec<Rc<Term>>,
    /// The left side is an operation, and has every leaf of the right side and of the guard.
    pub equations: Vec<(Rc<Term>, Rc<Term>)>,
}

/// What a kind of rule may use.
pub struct Vocabulary {
    pub operators: Vec<&'static Operator>,
    /// Each is the type of `x`, `y` and `k`, and that of `z`.
    pub types: &'static [[Type; 2]],
    pub reads_demanded: bool,
}

impl Vocabulary {
    /// Stores have no value, and the rules put `freeze` in for themselves.
    pub fn built_in_operators() -> impl Iterator<Item = &'static Operator> {
        let is_usable = |it: &&Operator| it.declaration.is_none() && !["store", "freeze"].contains(&it.name);
        OPERATORS.iter().filter(is_usable)
    }
}

impl Theory {
    pub fn explore(rng: &mut Rng, vocabulary: &Vocabulary) -> Theory {
        let types = pick(rng, vocabulary.types);
        let guard = match rng.u32(..8) {
            0 if vocabulary.reads_demanded => &LOW_BITS_ONLY,
            0..4 => &UNGUARDED,
            _ => &GUARDS[rng.usize(..GUARDS.len())],
        };
        let mut operators: Vec<_> = (0..4).map(|_| pick(rng, &vocabulary.operators)).collect();
        // The solver is slow to divide wide numbers.
        operators.retain(|it| types == [Type::I8, Type::I16] || !["udiv", "urem"].contains(&it.name));
        let themes: [&[&str]; 4] = [&["load", "trunc", "zext"], &["icmp", "select"], &["and"], &["add"]];
        let theme = pick(rng, &themes);
        operators.extend(theme.iter().map(|name| operator(name)));

        let mut grower = Grower::new(rng, types, guard);
        let mut known: HashMap<(Type, Vec<u128>), Rc<Term>> = HashMap::new();
        let key = |term: &Term| (term.ty, term.values.iter().map(|value| value & guard.demanded).collect());
        for term in grower.terms.iter().rev() {
            known.insert(key(term), term.clone());
        }
        let mut equations = Vec::new();
        for _ in 0..ATTEMPTS {
            let operator = pick(grower.rng, &operators);
            let Some(term) = grower.apply(operator) else { continue };
            match known.get(&key(&term)) {
                Some(equal) => equations.extend([(term.clone(), equal.clone()), (equal.clone(), term)]),
                None => {
                    known.insert(key(&term), term.clone());
                    grower.terms.push(term);
                }
            }
        }
        equations.retain(|(left, right)| {
            right.operators().len() <= left.operators().len() + 1
                && left.can_be_matched()
                && right.leaves().iter().chain(guard.leaves).all(|leaf| left.has_leaf(leaf))
        });
        Theory { guard, terms: grower.terms, equations }
    }

    /// Every operation that has the guard's leaves.
    pub fn operations(&self) -> Vec<Rc<Term>> {
        let fits = |term: &&Rc<Term>| {
            term.can_be_matched() && self.guard.leaves.iter().all(|leaf| term.has_leaf(leaf))
        };
        self.terms.iter().filter(fits).cloned().collect()
    }

    /// Most equations are trifles that end in a leaf or a constant, so the best of a few is taken.
    pub fn some_equation(&self, rng: &mut Rng) -> Option<(Rc<Term>, Rc<Term>)> {
        let drawn: Vec<_> = (0..rng.usize(1..5)).filter_map(|_| rng.choice(&self.equations)).collect();
        drawn.into_iter().max_by_key(|(_, right)| right.leaves().len() + right.operators().len()).cloned()
    }
}

struct Grower<'r> {
    rng: &'r mut Rng,
    types: [Type; 2],
    terms: Vec<Rc<Term>>,
    addresses: Vec<Rc<Term>>,
    /// For each sample.
    memories: Vec<Vec<u8>>,
}

impl<'r> Grower<'r> {
    fn new(rng: &'r mut Rng, types: [Type; 2], guard: &Guard) -> Grower<'r> {
        let [ty, other] = types;
        let mut draw = |ty| (0..SAMPLES).map(|_| interesting_bits(rng, ty)).collect::<Vec<_>>();
        let (x, k) = draw(ty).into_iter().zip(draw(ty)).map(|(x, k)| (guard.fit)(x, k, ty.mask())).unzip();
        let leaf = |name, ty, values| Rc::new(Term { ty, kind: Kind::Leaf(name), values });
        let literal = |ty: Type, number: i64| {
            let values = vec![i128::from(number).cast_unsigned() & ty.mask(); SAMPLES];
            Rc::new(Term { ty, kind: Kind::Literal(number), values })
        };
        let mut terms = vec![literal(Type::I1, 0), literal(Type::I1, -1)];
        for ty in types {
            let numbers = [0, 1, -1, 15, i64::from(ty.width()) - 1];
            let bytes = [8, 255].into_iter().filter(|_| ty.width() > 8);
            terms.extend(numbers.into_iter().chain(bytes).map(|number| literal(ty, number)));
        }
        terms.extend([leaf("x", ty, x), leaf("y", ty, draw(ty)), leaf("k", ty, k)]);
        terms.extend([leaf("z", other, draw(other)), leaf("t", Type::I1, draw(Type::I1))]);

        let base = leaf("m", POINTER, vec![0; SAMPLES]);
        let above = |offset: i64| {
            let kind =
                Kind::Apply(operator("add"), Cond::FALSE, vec![base.clone(), literal(POINTER, offset)]);
            Rc::new(Term { ty: POINTER, kind, values: vec![offset as u128; SAMPLES] })
        };
        let addresses = vec![base.clone(), base.clone(), above(1)];
        let memories = (0..SAMPLES).map(|_| (0..17).map(|_| rng.u8(..)).collect()).collect();
        Grower { rng, types, terms, addresses, memories }
    }

    /// Early terms are small, and are preferred.
    fn term(&mut self, fits: impl Fn(&Term) -> bool) -> Option<Rc<Term>> {
        (0..20).find_map(|_| {
            let end = self.terms.len().min(pick(self.rng, &[22, 32, 64, usize::MAX]));
            Some(pick(self.rng, &self.terms[..end])).filter(|term| fits(term))
        })
    }

    /// A term that decides its own type.
    fn typed(&mut self, ty: Type) -> Option<Rc<Term>> {
        self.term(|term| term.ty == ty && !matches!(term.kind, Kind::Literal(_)))
    }

    fn apply(&mut self, operator: &'static Operator) -> Option<Rc<Term>> {
        let [main, other] = self.types;
        let ty = pick(self.rng, &[main, main, main, other]);
        let (narrow, wide) = if main.width() < other.width() { (main, other) } else { (other, main) };
        let narrow = pick(self.rng, &[narrow, narrow, Type::I1]);
        let is_logic = ["and", "or", "xor"].contains(&operator.name);
        let ty = if is_logic && self.rng.u32(..6) == 0 { Type::I1 } else { ty };
        let (result, mut operands) = match operator.shape {
            Shape::Unary => (ty, vec![self.typed(ty)?]),
            Shape::Binary | Shape::Conditional => (ty, vec![self.typed(ty)?, self.term(|it| it.ty == ty)?]),
            Shape::Compare => (Type::I1, vec![self.typed(ty)?, self.term(|it| it.ty == ty)?]),
            Shape::Select => (ty, vec![self.typed(Type::I1)?, self.typed(ty)?, self.term(|it| it.ty == ty)?]),
            Shape::Narrow => (narrow, vec![self.typed(wide)?]),
            Shape::Widen => (wide, vec![self.typed(narrow)?]),
            Shape::Load => (ty, vec![pick(self.rng, &self.addresses)]),
            Shape::Store | Shape::Update => (ty, vec![self.typed(ty)?, pick(self.rng, &self.addresses)]),
        };
        if operator.shape == Shape::Binary && self.rng.u32(..6) == 0 {
            operands.swap(0, 1);
        }
        let has_cond = matches!(operator.shape, Shape::Compare | Shape::Conditional);
        let cond = if has_cond { pick(self.rng, &Cond::INTEGER) } else { Cond::FALSE };
        let mut faults = 0;
        let value = |sample: usize| {
            let mut values: Vec<u128> = operands.iter().map(|operand| operand.values[sample]).collect();
            if operator.shape == Shape::Load {
                let bytes = &self.memories[sample][values[0] as usize..][..16];
                values[0] = u128::from_le_bytes(bytes.try_into().unwrap()) & result.mask();
            }
            let operands = Operands::new(&values, operands[0].ty.width(), result.width(), cond);
            faults += usize::from((operator.fault)(&operands).is_some_and(|fault| fault != Fault::Trap));
            (operator.value)(&operands).as_u128() & result.mask()
        };
        let values = (0..SAMPLES).map(value).collect();
        let term = Term { ty: result, kind: Kind::Apply(operator, cond, operands), values };
        // Anything refines a term that never has a value. One of constants may stand on a right side.
        let is_useful = faults < SAMPLES && term.leaves().iter().any(|leaf| *leaf != "k");
        let is_computed = faults == 0 && term.leaves() == ["k"];
        ((is_useful || is_computed) && term.operators().len() <= LARGEST).then(|| Rc::new(term))
    }
}
