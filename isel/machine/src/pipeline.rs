//! The passes, in order.

use crate::allocate::{Allocator, Input};
use crate::error::{Error, Stop};
use crate::flow::{Flow, Graph};
use crate::frame::{self, Reservation};
use crate::optimize::{Optimizer, fix_operands};
use crate::{Function, Machine, layout};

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

/// The passes and their buffers. Keep one for each thread.
#[derive(Default)]
pub struct Pipeline {
    /// Whether to check each allocation in a release build too.
    pub check: bool,
    optimizer: Optimizer,
    allocator: Allocator,
    graph: Graph,
}

/// What one function carries from step to step of a [`Pipeline`]. It keeps its buffers for the next.
#[derive(Default)]
pub struct Progress {
    flow: Flow,
    reservation: Reservation,
    allocated: Function,
    has_scratch: bool,
}

type Observer<'a> = &'a mut dyn FnMut(Stage, &Function);

impl Pipeline {
    /// Turns selected code into final code, showing it to `observe` after each stage.
    pub fn run(
        &mut self,
        machine: &Machine,
        function: &mut Function,
        observe: Observer,
    ) -> Result<(), Error> {
        let progress = &mut Progress::default();
        self.analyze(machine, function, progress, observe)?;
        self.optimize(machine, function, progress, observe)?;
        self.allocate(machine, function, progress, observe)?;
        self.build_frame(machine, function, progress, observe)?;
        self.lay_out(machine, function, progress, observe)
    }

    /// Chooses banks and loop counters, and finds the flow. This and the next four are the steps of
    /// [`run`](Pipeline::run), with one signature, so that a batch of functions can take each in turn.
    pub fn analyze(
        &mut self,
        machine: &Machine,
        function: &mut Function,
        progress: &mut Progress,
        _: Observer,
    ) -> Result<(), Error> {
        crate::banks::assign(machine, function);
        crate::counter::assign(machine, function);
        crate::optimize::analyze(machine, function, &mut progress.flow)
    }

    /// Reaches [`Stage::Optimize`].
    pub fn optimize(
        &mut self,
        machine: &Machine,
        function: &mut Function,
        progress: &mut Progress,
        observe: Observer,
    ) -> Result<(), Error> {
        self.optimizer.run(machine, function, &progress.flow);
        progress.reservation = Reservation::new(machine, function);
        fix_operands(machine, function, &progress.reservation.units)?;
        observe(Stage::Optimize, function);
        Ok(())
    }

    /// Reaches [`Stage::Allocate`].
    pub fn allocate(
        &mut self,
        machine: &Machine,
        function: &mut Function,
        Progress { flow, reservation, allocated, .. }: &mut Progress,
        observe: Observer,
    ) -> Result<(), Error> {
        reservation.check_assembly(machine, function)?;
        let input = Input { machine, function, flow, reserved: &reservation.units };
        self.allocator.run(input, self.check || cfg!(debug_assertions), allocated)?;
        observe(Stage::Allocate, allocated);
        Ok(())
    }

    /// Reaches [`Stage::Frame`].
    pub fn build_frame(
        &mut self,
        machine: &Machine,
        function: &mut Function,
        progress: &mut Progress,
        observe: Observer,
    ) -> Result<(), Error> {
        match frame::build(machine, &mut progress.allocated, &progress.reservation, &mut self.graph) {
            Ok(has_scratch) => progress.has_scratch = has_scratch,
            Err(stop) => return self.start_again(stop, machine, function, progress, observe),
        }
        observe(Stage::Frame, &progress.allocated);
        Ok(())
    }

    /// Reaches [`Stage::Layout`], and leaves the final code in `function`.
    pub fn lay_out(
        &mut self,
        machine: &Machine,
        function: &mut Function,
        progress: &mut Progress,
        observe: Observer,
    ) -> Result<(), Error> {
        while let Err(stop) =
            layout::run(machine, &mut progress.allocated, &mut self.graph, progress.has_scratch)
        {
            self.start_again(stop, machine, function, progress, observe)?;
        }
        progress.allocated.constants = std::mem::take(&mut function.constants);
        progress.allocated.handlers = std::mem::take(&mut function.handlers);

        std::mem::swap(function, &mut progress.allocated);
        observe(Stage::Layout, function);
        Ok(())
    }

    /// The work that the last allocation spent on evictions, by which growth is tested without a clock.
    #[doc(hidden)]
    pub fn eviction_steps(&self) -> usize {
        self.allocator.eviction_steps()
    }

    /// Allocates once more without the scratch register, and builds the frame, if that is what stopped a pass.
    fn start_again(
        &mut self,
        stop: Stop,
        machine: &Machine,
        function: &mut Function,
        progress: &mut Progress,
        observe: Observer,
    ) -> Result<(), Error> {
        match stop {
            Stop::NeedsScratch if !progress.reservation.scratch => progress.reservation.add_scratch(machine),
            Stop::NeedsScratch => {
                return Err(Error("it is too large for a target without a scratch register".into()));
            }
            Stop::Failed(error) => return Err(error),
        }
        self.allocate(machine, function, progress, observe)?;
        self.build_frame(machine, function, progress, observe)
    }
}
