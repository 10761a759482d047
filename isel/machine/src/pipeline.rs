//! The passes, in order.

use crate::allocate::{Allocator, Input};
use crate::flow::{Flow, Graph};
use crate::frame::{self, Reservation};
use crate::optimize::Optimizer;
use crate::{ClassId, Function, Machine, layout};
use std::fmt;

/// A pass that has just finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Copies, dead code and repeated instructions are gone, and invariants are out of loops.
    Optimize,
    /// Every register is physical.
    Allocate,
    /// Slots are offsets, and the prologue and epilogues are in place.
    Frame,
    /// The code is final.
    Layout,
}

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

/// The passes and their buffers. Keep one for each thread.
#[derive(Default)]
pub struct Pipeline {
    /// Whether to check each allocation in a release build too.
    pub check: bool,
    flow: Flow,
    optimizer: Optimizer,
    allocator: Allocator,
    allocated: Function,
    graph: Graph,
}

impl Pipeline {
    /// Turns selected code into final code, showing it to `observe` after each stage.
    pub fn run(
        &mut self,
        machine: &Machine,
        function: &mut Function,
        observe: &mut dyn FnMut(Stage, &Function),
    ) -> Result<(), Error> {
        crate::banks::assign(machine, function);
        self.optimizer.run(machine, function, &mut self.flow)?;
        observe(Stage::Optimize, function);
        let mut reservation = Reservation::new(machine, function);
        loop {
            match self.finish(machine, function, &reservation, observe) {
                Ok(()) => break,
                Err(Stop::NeedsScratch) if !reservation.scratch => reservation.add_scratch(machine),
                Err(Stop::NeedsScratch) => {
                    return Err(Error("it is too large for a target without a scratch register".into()));
                }
                Err(Stop::Failed(error)) => return Err(error),
            }
        }
        self.allocated.constants = std::mem::take(&mut function.constants);
        std::mem::swap(function, &mut self.allocated);
        observe(Stage::Layout, function);
        Ok(())
    }

    fn finish(
        &mut self,
        machine: &Machine,
        function: &Function,
        reservation: &Reservation,
        observe: &mut dyn FnMut(Stage, &Function),
    ) -> Result<(), Stop> {
        let (out, check) = (&mut self.allocated, self.check || cfg!(debug_assertions));
        self.allocator.run(
            Input { machine, function, flow: &self.flow, reserved: &reservation.units },
            check,
            out,
        )?;
        observe(Stage::Allocate, out);
        let has_scratch = frame::build(machine, out, reservation, &mut self.graph)?;
        observe(Stage::Frame, out);
        layout::run(machine, out, &mut self.graph, has_scratch)
    }
}
