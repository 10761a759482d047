//! The functions that run-time libraries lack: those on half, and on 32-bit machines those on i128.
//! A file that calls one gets a private copy, compiled from the IR beside this file.

use patsel_ir::Source;

/// The first groups are those on i128.
const WIDE_GROUPS: u8 = 0b111;
const GROUPS: [(&[&str], &str); 7] = [
    (&["__udivti3", "__umodti3", "__divti3", "__modti3"], include_str!("divide.ll")),
    (&["__floatuntisf", "__floatuntidf", "__floattisf", "__floattidf"], include_str!("to_float.ll")),
    (&["__fixunssfti", "__fixunsdfti", "__fixsfti", "__fixdfti"], include_str!("from_float.ll")),
    (&["__extendhfsf2"], include_str!("half_to_single.ll")),
    (&["__extendhfdf2"], include_str!("half_to_double.ll")),
    (&["__truncsfhf2"], include_str!("single_to_half.ll")),
    (&["__truncdfhf2"], include_str!("double_to_half.ll")),
];

/// Which groups some code needs, a bit for each.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Needs(u8);

impl Needs {
    pub fn of(called: &[&str], pointer_width: u32) -> Needs {
        let is_needed = |names: &[&str]| called.iter().any(|name| names.contains(name));
        let all: u8 = (0..).zip(GROUPS).map(|(bit, (names, _))| u8::from(is_needed(names)) << bit).sum();
        Needs(if pointer_width < 64 { all } else { all & !WIDE_GROUPS })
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
