//! A target, as the macro writes it down from `.pat`.

use super::{Emitter, Selector};
use patsel_core::{FeatureSet, Op, Type};
use patsel_ir::{Function, Value};
use patsel_machine::{ClassId, Opcode, Operand, PhysReg, Tables};
use patsel_rewrite::{Context, Rewrite, RuleId, RuleInfo};

/// Tries `Combine` rules on a value of the bundled IR.
pub type Combines = fn(&mut dyn Context<Function>, Value) -> Option<Rewrite<Value>>;

/// Applies one instance of a `Lower` rule, if it matches, and gives the replacement.
pub type Lowerer = fn(&mut dyn Context<Function>, Value, RuleId, u32) -> Option<Value>;

/// All that a `.pat` file with a `Target` record says. The `rules!` macro makes one, called `DESCRIPTION`.
///
/// Nothing else does, so it and its parts may gain fields in any release.
pub struct Description {
    /// The name in the `Target` record.
    pub name: &'static str,
    /// In the order of a [`FeatureSet`].
    pub features: &'static [Feature],
    /// In the file's order.
    pub processors: &'static [Processor],
    /// The registers and instructions.
    pub tables: &'static Tables,
    /// Indexed by [`RuleId`].
    pub rules: &'static [RuleInfo],
    /// The path and text of each `.pat` file that is not built in. The first is the root.
    #[doc(hidden)]
    pub sources: &'static [(&'static str, &'static [u8])],
    #[doc(hidden)]
    pub generated: Generated,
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

/// The part of a [`Description`] that only the back end reads.
pub struct Generated {
    /// Where the macro looked for included files, as [`Description::sources`] spells paths.
    pub include_dirs: &'static [&'static str],
    pub modes: &'static [Mode],
    /// Indexed by [`ClassId`]: whether a subtarget has the class.
    pub has_class: &'static [fn(FeatureSet) -> bool],
    /// What each hard-wired register reads as.
    pub constant_registers: &'static [(PhysReg, i64)],
    /// The operations that are not built in, by rising [`Op`].
    pub operations: &'static [DeclaredOp],
    /// The conditions that `coverage` refers to.
    pub conditions: &'static [fn(FeatureSet) -> bool],
    /// See [`Subtarget::coverage`](super::Subtarget::coverage).
    pub coverage: &'static [u8],
    /// The target's own `Combine` rules, if it has any.
    pub combine: Option<Combines>,
    pub lower: Lowerer,
    /// Tries the `Pat` rules.
    pub select: fn(&mut Selector<'_>, Value) -> bool,
    /// Tries the `Expand` rules on a pseudo, and then its hook.
    pub expand: fn(&mut Emitter<'_>, Opcode, &[Operand]) -> bool,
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
    /// As [`RuleSet::is_pure`](patsel_rewrite::RuleSet::is_pure).
    pub is_pure: bool,
}

impl Description {
    /// The processor that `--mcpu` calls `name`.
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
        let operations = self.generated.operations;
        operations.binary_search_by_key(&op, |declared| declared.op).ok().map(|place| &operations[place])
    }

    /// The name of a built-in or declared operation, or of one of the bundled IR's own.
    #[doc(hidden)]
    pub fn name_of(&self, op: Op) -> &'static str {
        self.declared(op)
            .map(|declared| declared.name)
            .or(crate::boundary::own_name(op))
            .or(patsel_ir::host::name(op))
            .unwrap_or("an operation")
    }
}
