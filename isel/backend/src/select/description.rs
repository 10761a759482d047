//! A target's rules, compiled for the bundled IR and machine code.

use super::RuleContext;
use patsel_core::{FeatureSet, Op};
use patsel_ir::{Function, Value};
use patsel_machine::{self as machine, Tables};
use patsel_rewrite::{Context, ExtraRules, RuleId, RuleInfo};
use patsel_select::{Error, Expander, Feature, Patterns, Processor, Selection, TargetInfo};

type Lowerer = fn(&mut dyn Context<Function>, Value, RuleId, u32) -> Option<Value>;
type Runner = fn(&mut Selection, &mut RuleContext, &mut machine::Function) -> Result<bool, Error<Value>>;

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
    /// Where the macro looked for included files, as [`Description::sources`] spells paths.
    #[doc(hidden)]
    pub include_dirs: &'static [&'static str],
    pub(crate) target: &'static TargetInfo,
    /// The target's own `Combine` rules, if it has any.
    pub(crate) combines: Option<ExtraRules<Function>>,
    pub(crate) lower: Lowerer,
    /// [`Selection::run`] and [`Selection::matches`], with these rules.
    pub(crate) select: Runner,
    pub(crate) matches: fn(&mut Selection, &mut RuleContext, &mut machine::Function, Value) -> bool,
    pub(crate) expand: Expander<machine::Function>,
}

impl Description {
    #[doc(hidden)]
    pub const fn of<R: Patterns<Function, machine::Function> + Default>(
        combines: Option<ExtraRules<Function>>,
    ) -> Description {
        let target @ &TargetInfo { name, features, processors, tables, rules, .. } = R::TARGET;
        Description {
            name,
            features,
            processors,
            tables,
            rules,
            sources: R::SOURCES,
            include_dirs: R::INCLUDE_DIRS,
            target,
            combines,
            lower: R::lower,
            select: |selection, cx, code| selection.run(R::default(), cx.subtarget, cx, code),
            matches: |selection, cx, code, value| {
                selection.matches(R::default(), cx.subtarget, cx, code, value)
            },
            expand: R::expand,
        }
    }

    /// The processor that `--mcpu` calls `name`.
    pub fn processor(&self, name: &str) -> Option<&'static Processor> {
        self.target.processor(name)
    }

    /// `features` with the one called `name` and all that it implies; `None` if there is no such feature.
    pub fn with_feature(&self, features: FeatureSet, name: &str) -> Option<FeatureSet> {
        self.target.with_feature(features, name)
    }

    /// `features` without the one called `name` or any that implies it; `None` if there is no such feature.
    pub fn without_feature(&self, features: FeatureSet, name: &str) -> Option<FeatureSet> {
        self.target.without_feature(features, name)
    }

    /// The numbers of those of `features` that are called `stem` and then a number, as `reserve-x18` is.
    pub fn numbered_features(&self, features: FeatureSet, stem: &str) -> impl Iterator<Item = u16> {
        features
            .indices()
            .filter_map(move |index| self.features.get(index)?.name.strip_prefix(stem)?.parse().ok())
    }

    /// The name of a built-in or declared operation, or of one of the bundled IR's own.
    pub(crate) fn name_of(&self, op: Op) -> &'static str {
        let own = || crate::boundary::own_name(op).or(patsel_ir::host::name(op));
        self.target.name_of(op).or_else(own).unwrap_or("an operation")
    }
}
