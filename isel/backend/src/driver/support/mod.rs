//! The functions on i128 that the run-time libraries of 32-bit machines lack.
//! A file that calls one gets a private copy, compiled from the IR beside this file.

use patsel_ir::Source;

const GROUPS: [(&[&str], &str); 3] = [
    (&["__udivti3", "__umodti3", "__divti3", "__modti3"], include_str!("divide.ll")),
    (&["__floatuntisf", "__floatuntidf", "__floattisf", "__floattidf"], include_str!("to_float.ll")),
    (&["__fixunssfti", "__fixunsdfti", "__fixsfti", "__fixdfti"], include_str!("from_float.ll")),
];

/// Which groups some code needs, a bit for each.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Needs(u8);

impl Needs {
    pub fn of(called: &[&str]) -> Needs {
        let is_needed = |names: &[&str]| called.iter().any(|name| names.contains(name));
        Needs((0..).zip(GROUPS).map(|(bit, (names, _))| u8::from(is_needed(names)) << bit).sum())
    }

    pub fn and(self, other: Needs) -> Needs {
        Needs(self.0 | other.0)
    }

    /// The needed groups, less those of which the file has a function of its own.
    pub fn source(self, is_taken: impl Fn(&str) -> bool) -> Option<Source> {
        let is_wanted =
            |bit: u8, names: &[&str]| self.0 >> bit & 1 != 0 && !names.iter().any(|name| is_taken(name));
        let text: String = (0..)
            .zip(GROUPS)
            .filter(|(bit, (names, _))| is_wanted(*bit, names))
            .map(|(_, (_, text))| text)
            .collect();
        (!text.is_empty()).then(|| Source::new("<support>", text))
    }
}
