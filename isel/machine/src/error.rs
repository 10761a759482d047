//! Why a function cannot be compiled.

use crate::{ClassId, Machine};
use std::fmt;

/// Why a function cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl Error {
    pub(crate) fn internal(what: String) -> Error {
        Error(format!("internal error in register allocation: {what}"))
    }

    pub(crate) fn no_registers(machine: &Machine, class: ClassId) -> Error {
        Error(format!(
            "an instruction needs more {} registers than are free",
            machine.tables.class(class).name
        ))
    }

    pub(crate) fn no_spill(machine: &Machine, class: ClassId) -> Error {
        let name = machine.tables.class(class).name;
        Error(format!("it has more live values than {name} registers, and the target cannot spill them"))
    }
}

/// Why an allocation came to nothing.
pub(crate) enum Stop {
    /// It turned out to need the scratch register, which it had given away.
    NeedsScratch,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}
