//! What a target's description comes to for one set of features.

use super::description::{Description, Home};
use patsel_core::packed::Reader;
use patsel_core::plan::{self, Choice, LegalizeAction, Shape};
use patsel_core::{FeatureSet, Type};
use patsel_machine::{ClassId, PhysReg};
use patsel_rewrite::RuleId;
use std::ops::Range;

/// A target with its features chosen. Make it once, and share it between threads.
pub struct Subtarget {
    pub description: &'static Description,
    pub features: FeatureSet,
    /// The integer type of an address.
    pub pointer: Type,
    mode: usize,
    homes: Vec<Home>,
    /// Some of `homes`, each in the [`bucket`] of its type.
    nearest: [Option<Home>; BUCKETS],
}

const BUCKETS: usize = 64;

#[inline]
fn bucket(ty: Type) -> usize {
    (ty.to_bits().wrapping_mul(0x9e37_79b1) >> (u32::BITS - BUCKETS.ilog2())) as usize
}

/// How a value lies in registers: `count` of them, lowest first, each holding a `part`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parts {
    pub class: ClassId,
    pub part: Type,
    pub count: u32,
}

/// The ways in which one subtarget can compile each shape.
#[derive(Debug, Default)]
pub struct Coverage {
    pub shapes: Vec<Shape>,
    /// Rules come in the order in which they are tried.
    pub alternatives: Vec<Alternative>,
    needs: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Alternative {
    /// A place in [`Coverage::shapes`], as each of its [needs](Coverage::needs) is.
    pub shape: u32,
    pub action: LegalizeAction<RuleId>,
    pub cost: u32,
    /// Whether it takes only some operations of its shape. If so, it is no part of a plan.
    pub is_partial: bool,
    needs: Range<usize>,
}

impl Subtarget {
    /// `None` if no mode holds with `features`, which must include all that they imply.
    pub fn new(description: &'static Description, features: FeatureSet) -> Option<Subtarget> {
        let generated = &description.generated;
        let (mode, chosen) = generated.modes.iter().enumerate().find(|(_, mode)| (mode.holds)(features))?;
        let homes = chosen.homes.iter().filter(|home| generated.has_class[home.class.index()](features));
        let homes: Vec<Home> = homes.copied().collect();
        let nearest =
            std::array::from_fn(|place| homes.iter().find(|home| bucket(home.ty) == place).copied());
        Some(Subtarget { description, features, pointer: chosen.pointer, mode, homes, nearest })
    }

    /// Where a value of type `ty` lives, if one register holds it.
    #[inline]
    pub fn home(&self, ty: Type) -> Option<Home> {
        let first = self.nearest[bucket(ty)]?;
        if first.ty == ty { Some(first) } else { self.homes.iter().find(|home| home.ty == ty).copied() }
    }

    /// How a value of type `ty` lies in registers: whole, as the bits of a soft float, or split in halves.
    #[inline]
    pub fn parts(&self, ty: Type) -> Option<Parts> {
        let (mut part, mut count) = (ty, 1);
        loop {
            if let Some(home) = self.home(part) {
                return Some(Parts { class: home.class, part, count });
            } else if part.is_float() && !part.is_vector() {
                part = Type::int(part.width());
            } else {
                (part, count) = (part.half()?, count * 2);
            }
        }
    }

    /// A hard-wired register of `class` that reads as the constant, however a narrow one is extended.
    pub(super) fn constant_register(&self, class: ClassId, ty: Type, bits: u128) -> Option<PhysReg> {
        if bits != 0 && (ty.is_vector() || bits > ty.mask() >> 1) {
            return None;
        }
        let members = self.description.tables.class(class).registers;
        let mut constants = self.description.generated.constant_registers.iter();
        let found = constants
            .find(|(register, value)| Ok(bits) == u128::try_from(*value) && members.contains(register));
        found.map(|(register, _)| *register)
    }

    /// Unpacks the alternatives that hold here. The macro packs a count of shapes, the shapes, and then the alternatives.
    pub fn coverage(&self) -> Coverage {
        let generated = &self.description.generated;
        let holds: Vec<bool> = generated.conditions.iter().map(|holds| holds(self.features)).collect();
        let mut numbers = Reader::new(generated.coverage);
        let mut coverage = Coverage::default();
        coverage.shapes.extend((0..numbers.number()).map(|_| Shape::from_numbers(numbers.numbers())));
        while !numbers.is_empty() {
            let [shape, action, rule, instance, condition, modes, cost, is_partial, needs] =
                numbers.numbers();
            let start = coverage.needs.len();
            coverage.needs.extend((0..needs).map(|_| numbers.number()));
            if !holds[condition as usize] || modes >> self.mode & 1 == 0 {
                coverage.needs.truncate(start);
                continue;
            }
            let action = LegalizeAction::from_numbers([action, rule, instance], RuleId);
            let needs = start..coverage.needs.len();
            coverage.alternatives.push(Alternative {
                shape,
                action,
                cost,
                is_partial: is_partial != 0,
                needs,
            });
        }
        coverage
    }
}

impl Coverage {
    /// The shapes that `alternative` builds, once for each time that it builds them.
    pub fn needs(&self, alternative: &Alternative) -> &[u32] {
        &self.needs[alternative.needs.clone()]
    }

    /// The choice for each shape among the enabled rules. Its `alternative` is a place in [`Coverage::alternatives`].
    pub fn plan(&self, is_enabled: impl Fn(RuleId) -> bool) -> Vec<Option<Choice>> {
        let (places, usable): (Vec<u32>, Vec<plan::Alternative>) = (0..)
            .zip(&self.alternatives)
            .filter(|(_, alternative)| {
                !alternative.is_partial && alternative.action.rule().is_none_or(&is_enabled)
            })
            .map(|(place, alternative)| {
                (
                    place,
                    plan::Alternative {
                        shape: alternative.shape,
                        cost: alternative.cost,
                        needs: self.needs(alternative),
                    },
                )
            })
            .unzip();
        let mut choices = plan::cheapest(self.shapes.len(), &usable);
        choices
            .iter_mut()
            .flatten()
            .for_each(|choice| choice.alternative = places[choice.alternative as usize]);
        choices
    }
}
