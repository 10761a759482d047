//! From the options, a module's flags and a function's attributes to a configuration.

use super::Platform;
use crate::options::{FramePointer, Options, unknown};
use crate::vocabulary::is_listed;
use crate::{Configuration, RelocationModel};
use patsel_core::FeatureSet;
use patsel_ir::Attributes;

/// Why there is no configuration.
pub(crate) enum Fault {
    Options(String),
    Input(String),
}

/// What the input says of one function.
#[derive(Clone, Copy, Default)]
pub(crate) struct Request<'a> {
    pub abi: Option<&'a str>,
    pub code_model: Option<&'a str>,
    pub cpu: Option<&'a str>,
    pub features: &'a str,
    /// The features that follow from its signature.
    pub implied: &'a str,
}

/// Each name of a list such as `+m,-c`, and whether it is switched on.
fn items(list: &str) -> impl Iterator<Item = (&str, bool)> {
    let items = list.split(',').filter(|item| !item.is_empty());
    items.map(|item| (item.strip_prefix(['+', '-']).unwrap_or(item), !item.starts_with('-')))
}

fn refusal(feature: &str, is_on: bool) -> String {
    match is_on {
        true if let Some(register) = feature.strip_prefix("reserve-").filter(|name| name.len() < 4) => {
            format!(
                "the feature `{feature}` (-ffixed-{register}) is not supported: calls or frames need that register, if there is one"
            )
        }
        true => format!("the feature `{feature}` is not supported"),
        false => format!("code without the feature `{feature}` is not supported"),
    }
}

impl Platform<'_> {
    /// The options win over the input.
    pub fn configure(&self, options: &Options, request: Request) -> Result<Configuration, Fault> {
        let description = self.target.description();
        let is_named = |cpu: &&str| *cpu != "generic" || description.processor(cpu).is_some();
        let is_heeded =
            |cpu: &&str| self.target.vocabulary().is_some() || description.processor(cpu).is_some();
        let (asked, own) =
            (options.cpu.as_deref().filter(is_named), request.cpu.filter(is_named).filter(is_heeded));
        let cpu = asked.or(own).unwrap_or(self.architecture.cpu);
        let mut features =
            self.processor(cpu).map_err(if asked.is_some() { Fault::Options } else { Fault::Input })?;
        let defaults = self.target.default_features(&self.triple, cpu);
        features = self.apply(features, defaults).map_err(Fault::Options)?;

        // What was removed from another processor says nothing of this one.
        let is_relevant =
            |name| asked.is_none() || asked == own || items(defaults).any(|(known, _)| known == name);
        // Removals go first: one of them may name a feature that another, which stays, implies here.
        let removals = items(request.features).filter(|&(name, is_on)| !is_on && is_relevant(name));
        for (name, is_on) in removals.chain(items(request.features).filter(|&(_, is_on)| is_on)) {
            features = match self.switch(features, name, is_on) {
                Some(changed) => changed,
                None if self.may_pass_over(name, is_on) => features,
                None if items(&options.features).any(|(overridden, _)| overridden == name) => features,
                None => return Err(Fault::Input(refusal(name, is_on))),
            };
        }
        for list in [&options.features, self.architecture.features, request.implied] {
            features = self.apply(features, list).map_err(Fault::Options)?;
        }
        if options.relocation_model == RelocationModel::Pic {
            features = (description.with_feature(features, "pic")).ok_or_else(|| {
                let how = "its rules would declare `SubtargetFeature<\"pic\">`, and select `symbol` under it";
                Fault::Options(format!("{} has no position-independent code: {how}", description.name))
            })?;
        }
        if let Some(model) =
            options.code_model.as_deref().or(request.code_model).filter(|&model| model != "small")
        {
            let fault = if options.code_model.is_some() { Fault::Options } else { Fault::Input };
            features = (self.apply(features, &format!("+code-model-{model}"))).map_err(|_| {
                fault(format!("the code model `{model}` is not supported on {}", self.triple))
            })?;
        }
        Ok(Configuration {
            triple: self.triple.clone(),
            environment: self.environment.clone(),
            cpu: cpu.into(),
            features,
            abi: options.abi.as_deref().or(request.abi).map(String::from),
            float_abi: options.float_abi,
            relocation_model: options.relocation_model,
            in_memory: options.in_memory,
            attributes: match options.frame_pointer {
                FramePointer::None => Attributes::empty(),
                FramePointer::NonLeaf => {
                    Attributes::FRAME_POINTER_IF_CALLS | Attributes::RESERVES_FRAME_POINTER
                }
                FramePointer::All => Attributes::FRAME_POINTER,
            },
        })
    }

    /// The features of a processor.
    fn processor(&self, name: &str) -> Result<FeatureSet, String> {
        let (description, vocabulary) =
            (self.target.description(), self.target.vocabulary().unwrap_or_default());
        let (declared, more) =
            vocabulary.alias(name).map_or((name, ""), |alias| (alias.processor, alias.features));
        let processor = description.processor(declared).ok_or_else(|| {
            let aliases = vocabulary.aliases.iter().flat_map(|alias| alias.names.split_whitespace());
            unknown("processor", name, description.processors.iter().map(|known| known.name).chain(aliases))
        })?;
        self.apply(processor.features, more)
    }

    /// `None` if the rules declare neither the feature nor what it implies.
    fn switch(&self, features: FeatureSet, name: &str, is_on: bool) -> Option<FeatureSet> {
        let description = self.target.description();
        if is_on {
            description.with_feature(features, name).or_else(|| {
                let implied = self.target.vocabulary()?.implied_by(name);
                self.apply(features, implied).ok().filter(|_| !implied.is_empty())
            })
        } else {
            description.without_feature(features, name)
        }
    }

    /// Whether an attribute may switch a feature that the rules do not declare. Front ends switch off all that they
    /// know of, and what the target has never heard of it does not use.
    fn may_pass_over(&self, name: &str, is_on: bool) -> bool {
        self.target.vocabulary().is_none_or(|known| match is_on {
            true => known.allows(name, true) == Some(true),
            false => !is_listed(known.required_features, name),
        })
    }

    /// Applies a list in which every name must be known.
    fn apply(&self, features: FeatureSet, list: &str) -> Result<FeatureSet, String> {
        items(list).try_fold(features, |features, (name, is_on)| {
            let Some(changed) = self.switch(features, name, is_on) else {
                let declared = self.target.description().features.iter().map(|feature| feature.name);
                return match self.target.vocabulary().and_then(|known| known.allows(name, is_on)) {
                    Some(true) => Ok(features),
                    Some(false) => Err(refusal(name, is_on)),
                    None => Err(unknown("feature", name, declared)),
                };
            };
            Ok(changed)
        })
    }
}
