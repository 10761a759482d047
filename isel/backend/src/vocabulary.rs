//! The names that a target's input may have, beyond those that its rules declare.

/// What a target makes of processors, features, attributes and module flags that its rules do not declare. Whatever
/// is not here is refused. Start from the default.
///
/// A list is words with spaces between them. A `*` in a word stands for any text.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Vocabulary {
    /// Other names for processors.
    pub aliases: &'static [Alias],
    /// Features that its code is right with and without.
    pub harmless_features: &'static str,
    /// Lists of harmless features, each with what they imply, as `--mattr` takes it.
    pub implications: &'static [(&'static str, &'static str)],
    /// Features that its code always needs.
    pub required_features: &'static str,
    /// Features that it cannot honour, but that may be switched off. This list wins over the others.
    pub refused_features: &'static str,
    /// Attributes of functions, and module flags, that it may ignore.
    pub harmless_attributes: &'static str,
    /// The type of its property in `.note.gnu.property`, and the module flags that set its bits, from the lowest.
    pub property: (u32, &'static [&'static str]),
    /// The name of the thread pointer in `-mstack-protector-guard-reg`.
    pub thread_register: &'static str,
    /// Operating systems that only its triples have.
    pub systems: &'static str,
}

/// Processors that get the code of another.
#[derive(Clone, Copy, Debug)]
pub struct Alias {
    /// Their names, with spaces between them.
    pub names: &'static str,
    /// The one that the rules declare.
    pub processor: &'static str,
    /// What they have besides, as `--mattr` takes it.
    pub features: &'static str,
}

impl Vocabulary {
    pub(crate) fn alias(&self, name: &str) -> Option<&'static Alias> {
        self.aliases.iter().find(|alias| alias.names.split_whitespace().any(|known| known == name))
    }

    pub(crate) fn implied_by(&self, feature: &str) -> &'static str {
        self.implications.iter().find(|(list, _)| is_listed(list, feature)).map_or("", |(_, implied)| implied)
    }

    /// Whether the code is right with a feature that the rules do not declare, or without it. `None` if it is unknown.
    pub(crate) fn allows(&self, feature: &str, is_on: bool) -> Option<bool> {
        let lists = [
            (self.refused_features, !is_on),
            (self.required_features, is_on),
            (self.harmless_features, true),
        ];
        lists.into_iter().find(|(list, _)| is_listed(list, feature)).map(|(_, is_allowed)| is_allowed)
    }
}

pub(crate) fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|word| match word.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => word == name,
    })
}
