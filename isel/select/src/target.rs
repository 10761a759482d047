//! A target, as the macro writes it down from `.pat`.

use patsel_code::{ClassId, PhysReg, Tables};
use patsel_core::{FeatureSet, Op, Type};
use patsel_rewrite::RuleInfo;

/// What a `.pat` file says of its target. The `rules!` macro makes one, called `TARGET`.
///
/// Nothing else does, so it and its parts may gain fields in any release.
pub struct TargetInfo {
    /// The name in the `Target` or `Selector` record.
    pub name: &'static str,
    /// In the order of a [`FeatureSet`].
    pub features: &'static [Feature],
    /// In the file's order.
    pub processors: &'static [Processor],
    /// The registers and instructions.
    pub tables: &'static Tables,
    /// Indexed by [`RuleId`](patsel_rewrite::RuleId).
    pub rules: &'static [RuleInfo],
    #[doc(hidden)]
    pub modes: &'static [Mode],
    /// Indexed by [`ClassId`]: whether a subtarget has the class.
    #[doc(hidden)]
    pub has_class: &'static [fn(FeatureSet) -> bool],
    /// What each hard-wired register reads as.
    #[doc(hidden)]
    pub constant_registers: &'static [(PhysReg, i64)],
    /// The operations that are not built in, by rising [`Op`].
    #[doc(hidden)]
    pub operations: &'static [DeclaredOp],
    /// The operations whose meanings may trap.
    #[doc(hidden)]
    pub trapping: &'static [Op],
    /// The conditions that `coverage` refers to.
    #[doc(hidden)]
    pub conditions: &'static [fn(FeatureSet) -> bool],
    /// A packed count of shapes, the shapes, and then the alternatives for them.
    #[doc(hidden)]
    pub coverage: &'static [u8],
}

/// A record of class `SubtargetFeature`.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    /// What `--mattr` takes.
    pub name: &'static str,
    /// Itself and all that it implies.
    pub implied: FeatureSet,
}

/// A record of class `Processor`.
#[derive(Clone, Copy, Debug)]
pub struct Processor {
    /// What `--mcpu` takes.
    pub name: &'static str,
    /// With all that they imply.
    pub features: FeatureSet,
}

pub struct Mode {
    /// Empty where the target declares no modes.
    pub name: &'static str,
    pub holds: fn(FeatureSet) -> bool,
    pub pointer: Type,
    /// What each class holds, in the order of the classes.
    pub homes: &'static [Home],
}

/// How a class holds a type.
#[derive(Clone, Copy, Debug)]
pub struct Home {
    pub ty: Type,
    pub class: ClassId,
    pub upper_bits: UpperBits,
}

/// The bits of a register above a narrow value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpperBits {
    Unknown,
    Zero,
    Sign,
}

/// A record of class `Op` that [`Op`] has no constant for.
#[derive(Clone, Copy, Debug)]
pub struct DeclaredOp {
    pub op: Op,
    pub name: &'static str,
    /// For a `Libcall`, the function to call. Its arguments are the operands, at the types that they have.
    pub symbol: Option<&'static str>,
    /// The types of its result and then its operands, if they are always the same, and it is pure or has no result.
    pub signature: &'static [Type],
    /// As [`RuleSet::is_pure`](patsel_rewrite::RuleSet::is_pure).
    pub is_pure: bool,
}

impl TargetInfo {
    /// The processor called `name`.
    pub fn processor(&self, name: &str) -> Option<&'static Processor> {
        self.processors.iter().find(|processor| processor.name == name)
    }

    /// `features` with the one called `name` and all that it implies; `None` if there is no such feature.
    pub fn with_feature(&self, features: FeatureSet, name: &str) -> Option<FeatureSet> {
        Some(features | self.features.iter().find(|feature| feature.name == name)?.implied)
    }

    /// `features` without the one called `name` or any that implies it; `None` if there is no such feature.
    pub fn without_feature(&self, features: FeatureSet, name: &str) -> Option<FeatureSet> {
        let removed = FeatureSet::single(self.features.iter().position(|feature| feature.name == name)?);
        let dependent = features.indices().filter(|&index| self.features[index].implied.contains(removed));
        Some(dependent.fold(features, |rest, index| rest - FeatureSet::single(index)))
    }

    #[doc(hidden)]
    pub fn declared(&self, op: Op) -> Option<&'static DeclaredOp> {
        let operations = self.operations;
        operations.binary_search_by_key(&op, |declared| declared.op).ok().map(|place| &operations[place])
    }

    /// The name of a built-in or declared operation.
    pub fn name_of(&self, op: Op) -> Option<&'static str> {
        self.declared(op).map(|declared| declared.name).or(op.name())
    }
}
