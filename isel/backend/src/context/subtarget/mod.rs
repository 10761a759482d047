//! Everything that is worked out once for a set of features.

mod choose;
mod triple;

pub(crate) use choose::{Fault, Request};
pub(crate) use triple::Platform;
#[cfg(feature = "jit")]
pub(crate) use triple::is_named_by;

use crate::assembler::Assembler;
use crate::context::target_op::TargetOp;
use crate::options::Options;
use crate::select::Description;
use crate::{CallingConvention, Configuration, Target, Tuning};
use patsel_core::{Op, Type};
use patsel_ir::Extension;
use patsel_machine::Machine;
use patsel_rewrite::RuleInfo;
use patsel_select::{Subtarget, UpperBits};

/// A subtarget, with all that the target's Rust says of it.
pub(crate) struct TargetMachine {
    pub configuration: Configuration,
    pub description: &'static Description,
    pub rules: Subtarget,
    disabled_rules: Vec<String>,
    pub convention: Box<dyn CallingConvention>,
    pub tuning: Tuning,
    pub machine: Machine,
    /// `None` if the target has no dialect of inline assembly.
    pub assembler: Option<Assembler>,
}

impl TargetMachine {
    pub fn new(
        target: &dyn Target,
        configuration: Configuration,
        options: &Options,
    ) -> Result<TargetMachine, String> {
        let description = target.description();
        let is_enabled = |rule: &RuleInfo| is_enabled(rule, &options.disabled_rules);
        let rules = Subtarget::with_rules(description.target, configuration.features, is_enabled)
            .ok_or_else(|| format!("no mode of {} has these features", description.name))?;
        Ok(TargetMachine {
            description,
            convention: target.convention(&configuration)?,
            tuning: target.tuning(&configuration),
            machine: Machine::new(description.tables, configuration.features, target.frame(&configuration)),
            assembler: (target.dialect(&configuration))
                .map(|dialect| Assembler::new(description.tables, configuration.features, dialect)),
            configuration,
            rules,
            disabled_rules: options.disabled_rules.clone(),
        })
    }

    /// Whether a rule, the target's or a built-in one, may fire.
    pub fn is_enabled(&self, rule: &RuleInfo) -> bool {
        is_enabled(rule, &self.disabled_rules)
    }

    /// Whether one register holds a value of type `ty`.
    pub fn holds(&self, ty: Type) -> bool {
        self.rules.home(ty).is_some()
    }

    /// The first of `ty`, its half, the half of that and so on that a register holds.
    pub fn held_fraction(&self, ty: Type) -> Option<Type> {
        std::iter::successors(Some(ty), |ty| ty.half()).find(|&ty| self.holds(ty))
    }

    pub fn share_a_class(&self, first: Type, second: Type) -> bool {
        let class = |ty| self.rules.home(ty).map(|home| home.class);
        class(first).is_some() && class(first) == class(second)
    }

    /// What a register always has above a value of type `ty`.
    pub fn promise(&self, ty: Type) -> Extension {
        match self.rules.home(ty).map(|home| home.upper_bits) {
            Some(UpperBits::Zero) => Extension::Zero,
            Some(UpperBits::Sign) => Extension::Sign,
            Some(UpperBits::Unknown) | None => Extension::None,
        }
    }

    /// The operation that the target's rules declare for `wanted`.
    pub fn operation(&self, wanted: TargetOp) -> Option<Op> {
        let mut declared = self.rules.target.operations.iter();
        declared.find(|declared| wanted.is_called(declared.name)).map(|declared| declared.op)
    }

    pub fn operation_name(&self, op: Op) -> &'static str {
        self.description.name_of(op)
    }
}

fn is_enabled(rule: &RuleInfo, disabled: &[String]) -> bool {
    !disabled.iter().any(|name| rule.name == name || rule.group == name)
}
