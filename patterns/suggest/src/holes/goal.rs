//! What an operation takes and gives, as the contents of registers.

use patsel_core::plan::Shape;
use patsel_core::{FeatureSet, Type};
use patsel_meaning::{Expr, Fact, I256, Input};
use patsel_patterns::model::{ClassId, Extension, ModeId, Operation, Program, Slot};
use patsel_patterns::sampling::Dice;

/// Enough that few wrong programs pass them all.
const SAMPLES: usize = 48;
const NAMES: [&str; 3] = ["a", "b", "c"];

pub struct Goal {
    pub left_side: String,
    pub features: FeatureSet,
    pub mode: ModeId,
    /// Each operand's name and class, and its register on each sample.
    pub operands: Vec<(&'static str, ClassId, Vec<u128>)>,
    /// The widths of the result and the operands, which immediates are often made from.
    pub widths: Vec<u32>,
    pub class: ClassId,
    /// On each sample, what the result's register must hold under `mask`.
    pub results: Vec<u128>,
    pub mask: u128,
}

/// Where a value of some type lives.
#[derive(Clone, Copy)]
struct Home {
    ty: Type,
    class: ClassId,
    full: Type,
    extension: Extension,
}

impl Home {
    fn of(program: &Program, ty: Type, features: FeatureSet, mode: ModeId) -> Option<Home> {
        let class = program.home_class(ty, features).filter(|_| ty.is_int() && !ty.is_vector())?;
        let (full, extension) = (
            program.machine.classes[class].full_type(mode),
            program.machine.classes[class].extension(ty, mode)?,
        );
        (!full.is_vector()).then_some(Home { ty, class, full, extension })
    }

    fn register(self, bits: u128, noise: u128) -> u128 {
        let above = match self.extension {
            Extension::Unknown => noise,
            Extension::Sign if bits >> (self.ty.width() - 1) != 0 => u128::MAX,
            _ => 0,
        };
        (bits | above & !self.ty.mask()) & self.full.mask()
    }
}

impl Goal {
    /// `None` unless it is a pure operation on integers that registers hold.
    pub fn of(program: &Program, shape: Shape, features: FeatureSet) -> Option<Goal> {
        let (operation, mode) = (program.operations.get(shape.op)?, program.subtargets.mode_of(features)?);
        let slots = &operation.signature.operands;
        let type_of = |slot: &Slot| match slot {
            Slot::Fixed(types) => types[mode],
            _ if *slot == slots[0].1 => shape.operand,
            _ => shape.result,
        };
        let homes: Vec<Home> = slots
            .iter()
            .map(|(_, slot)| Home::of(program, type_of(slot), features, mode))
            .collect::<Option<_>>()?;
        let result =
            Home::of(program, shape.result, features, mode).filter(|_| homes.len() <= NAMES.len())?;

        let cond = (!operation.conditions().is_empty()).then(|| shape.cond.name().to_owned());
        let parts: Vec<String> = cond
            .into_iter()
            .chain(homes.iter().zip(NAMES).map(|(home, name)| format!("{}:${name}", home.ty)))
            .collect();
        let mut left_side = format!("({} {})", operation.name, parts.join(", "));
        if slots.iter().all(|(_, slot)| *slot != operation.signature.result)
            && matches!(operation.signature.result, Slot::Variable(_))
        {
            left_side = format!("({} {left_side})", shape.result);
        }
        let mut goal = Goal {
            left_side,
            features,
            mode,
            operands: homes.iter().zip(NAMES).map(|(home, name)| (name, home.class, Vec::new())).collect(),
            widths: homes.iter().chain([&result]).map(|home| home.ty.width()).collect(),
            class: result.class,
            results: Vec::new(),
            mask: if result.extension == Extension::Unknown { result.ty } else { result.full }.mask(),
        };
        goal.sample(operation, shape, &homes, result).then_some(goal)
    }

    fn sample(&mut self, operation: &Operation, shape: Shape, homes: &[Home], result: Home) -> bool {
        let mut dice = Dice::default();
        for _ in 0..SAMPLES * 100 {
            let mut bits: Vec<u128> = Vec::new();
            for home in homes {
                let (width, first) = (home.ty.width(), bits.first().copied().filter(|_| dice.one_in(4)));
                let drawn = first.map_or(dice.integer(width, &[]), |first| dice.near(first));
                bits.push(drawn & home.ty.mask());
            }
            let evaluate = |expr: &Expr| {
                let input = |input| match input {
                    Input::Value(binding) if binding == operation.condition_binding() => {
                        Some(shape.cond.to_bits().into())
                    }
                    Input::Value(binding) => bits.get(binding as usize).map(|bits| I256::from(*bits)),
                    Input::Width(binding) => {
                        Some(homes.get(binding as usize).unwrap_or(&result).ty.width().into())
                    }
                    Input::Fact(Fact::IsPoison | Fact::Has(_), _) => Some(I256::ZERO),
                    _ => None,
                };
                expr.evaluate(input).ok()
            };
            let is_defined = [&operation.undefined, &operation.poison]
                .into_iter()
                .all(|test| evaluate(test) == Some(I256::ZERO));
            let Some(value) = evaluate(&operation.semantics).filter(|_| is_defined) else { continue };
            self.results.push(result.register(value.as_u128() & result.ty.mask(), 0));
            for (((.., registers), home), bits) in self.operands.iter_mut().zip(homes).zip(&bits) {
                registers.push(home.register(*bits, u128::from(dice.word()) << 64 | u128::from(dice.word())));
            }
            if self.results.len() == SAMPLES {
                return true;
            }
        }
        false
    }
}
