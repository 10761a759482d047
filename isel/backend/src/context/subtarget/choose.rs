//! From a triple, a processor and a list of features to a configuration.

use crate::options::{Options, unknown};
use crate::{Architecture, Configuration, RelocationModel, Target};
use patsel_core::FeatureSet;
use patsel_ir::Header;

/// What a triple names.
#[derive(Clone, Copy)]
pub(crate) struct Platform<'t> {
    pub target: &'t dyn Target,
    pub architecture: &'t Architecture,
}

impl<'t> Platform<'t> {
    pub fn find(targets: &[&'t dyn Target], triple: &str) -> Result<Platform<'t>, String> {
        let of = |&target: &&'t dyn Target| {
            target.architectures().iter().map(move |architecture| Platform { target, architecture })
        };
        let all = || targets.iter().flat_map(of);
        all().find(|platform| platform.is_named_by(triple)).ok_or_else(|| {
            let names: Vec<&str> =
                all().filter_map(|platform| platform.architecture.names.first().copied()).collect();
            format!("no target compiles for `{triple}`; there are {}", names.join(", "))
        })
    }

    pub fn is_named_by(self, triple: &str) -> bool {
        let name = triple.split('-').next().unwrap_or(triple);
        let matches =
            |known: &&str| known.strip_suffix('*').map_or(name == *known, |start| name.starts_with(start));
        self.architecture.names.iter().any(matches)
    }

    /// The configuration of a function with these attributes. Options win over them, and must make sense;
    /// attributes also name much that has nothing to do with code generation.
    pub fn configure(
        self,
        triple: &str,
        abi: Option<&str>,
        options: &Options,
        header: &Header,
    ) -> Result<Configuration, String> {
        let description = self.target.description();
        let processors = || description.processors.iter().map(|processor| processor.name);
        let attribute = header.cpu.as_deref().filter(|cpu| description.processor(cpu).is_some());
        let asked =
            options.cpu.as_deref().filter(|&cpu| cpu != "generic" || description.processor(cpu).is_some());
        let cpu = asked.or(attribute).unwrap_or(self.architecture.cpu);
        let mut features =
            description.processor(cpu).ok_or_else(|| unknown("processor", cpu, processors()))?.features;

        // Removals go first: one of them may name a feature that another, which stays, implies here.
        let listed = |sign| {
            header
                .features
                .iter()
                .flat_map(|list| list.split(','))
                .filter_map(move |item| item.strip_prefix(sign))
        };
        for name in listed('-').filter(|_| asked.is_none() || asked == attribute) {
            features = description.without_feature(features, name).unwrap_or(features);
        }
        for name in listed('+') {
            features = description.with_feature(features, name).unwrap_or(features);
        }
        features = self.apply(features, &options.features)?;
        features = self.apply(features, self.architecture.features)?;
        if options.relocation_model == RelocationModel::Pic {
            features = (description.with_feature(features, "pic"))
                .ok_or_else(|| format!("{} has no position-independent code", description.name))?;
        }
        let (triple, cpu, abi) = (triple.to_owned(), cpu.to_owned(), abi.map(str::to_owned));
        Ok(Configuration { triple, cpu, features, abi, relocation_model: options.relocation_model })
    }

    pub fn apply(self, features: FeatureSet, list: &str) -> Result<FeatureSet, String> {
        let description = self.target.description();
        list.split(',').filter(|item| !item.is_empty()).try_fold(features, |features, item| {
            let name = item.strip_prefix(['+', '-']).unwrap_or(item);
            let changed = match item.starts_with('-') {
                true => description.without_feature(features, name),
                false => description.with_feature(features, name),
            };
            changed.ok_or_else(|| {
                unknown("feature", name, description.features.iter().map(|feature| feature.name))
            })
        })
    }
}
