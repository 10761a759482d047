//! What the caller asks for, and what it hears back.

use crate::{FloatAbi, Pass, RelocationModel};
use std::fmt;

/// How to compile. Start from the default, under which the module and its functions' attributes decide.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The target, such as `riscv64-unknown-linux-gnu`.
    pub triple: Option<String>,
    /// The first part of the triple, in place of the one that it has.
    pub architecture: Option<String>,
    /// The processor.
    pub cpu: Option<String>,
    /// Features to add or remove, such as `+m,-c`.
    pub features: String,
    /// The name of the ABI, on a target that has several.
    pub abi: Option<String>,
    /// Whether floats are passed in float registers, where the triple is not to decide.
    pub float_abi: Option<FloatAbi>,
    /// How addresses are found.
    pub relocation_model: RelocationModel,
    /// How far away symbols may be, by LLVM's name: `tiny`, `small`, `kernel`, `medium` or `large`.
    pub code_model: Option<String>,
    /// Which functions keep a frame pointer, besides those that ask for one.
    pub frame_pointer: FramePointer,
    /// Whether each function has a section of its own.
    pub function_sections: bool,
    /// Whether each variable has.
    pub data_sections: bool,
    /// Rules, or groups of them, that must not fire.
    pub disabled_rules: Vec<String>,
    /// The passes after which each function is shown in `Report::log`.
    pub print_after: Vec<Pass>,
    /// Whether each rule that fires is shown there.
    pub trace: bool,
    /// Whether to fill in `Report::times`.
    pub time_passes: bool,
    /// With this, `Report::recording` has every firing, and a close look at what comes from these bytes of the source.
    #[doc(hidden)]
    pub recording: Option<std::ops::Range<u32>>,
    /// Whether the code is for the JIT.
    pub(crate) in_memory: bool,
}

/// Which functions keep a frame pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FramePointer {
    /// Only those that need one.
    #[default]
    None,
    /// Those that make calls.
    NonLeaf,
    /// All.
    All,
}

/// Why a file was not compiled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// The options make no sense.
    Options(String),
    /// Something at a place in the file is wrong or unsupported.
    Input(patsel_ir::Error),
}

impl From<patsel_ir::Error> for Error {
    fn from(error: patsel_ir::Error) -> Error {
        Error::Input(error)
    }
}

impl From<patsel_object::Error> for Error {
    fn from(error: patsel_object::Error) -> Error {
        patsel_ir::Error::new(error.position, error.message).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Options(message) => f.write_str(message),
            Error::Input(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

/// Says that there is no such `kind` as `name`, and offers the nearest of `known`.
#[doc(hidden)]
pub fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let nearest = known.map(|known| (strsim::damerau_levenshtein(name, known), known)).min();
    match nearest.filter(|&(distance, _)| distance <= 1 + name.len() / 3) {
        Some((_, near)) => format!("unknown {kind} `{name}`; did you mean `{near}`?"),
        None => format!("unknown {kind} `{name}`"),
    }
}
