//! Where a kernel finds its arguments, and its place in the launch.

use patsel::Type;
use patsel::backend::{Argument, Assigner, CallingConvention};
use patsel::ir::{Convention, Coordinate};
use patsel::machine::PhysReg;

use crate::operands::{CHANNELS, channels, constants};

/// The constant buffer starts with three sizes on each of three axes.
const FIRST_ARGUMENT: usize = 9;

/// Nothing can call a function, so a plain one is a kernel too, as it is to llc.
pub struct Kernels;

impl CallingConvention for Kernels {
    fn argument(&self, argument: &Argument, places: &mut Assigner) {
        places.set_stack_registers(&constants()[FIRST_ARGUMENT..]);
        // No pointer reaches the buffer, and the lanes of a vector of i1 have no offsets. No place is a refusal.
        let is_in_place = argument.abi.byref.or(argument.abi.byval).is_some();
        if !is_in_place && (argument.ty != Type::I1 || argument.vector.is_none()) {
            places.field(argument);
        }
    }

    fn result(&self, _: &Argument, _: &mut Assigner) {}

    fn coordinate(&self, _: Convention, coordinate: Coordinate) -> Option<PhysReg> {
        let (registers, axis) = match coordinate {
            Coordinate::WorkItem(axis) => (channels(), axis),
            Coordinate::WorkGroup(axis) => (&channels()[CHANNELS..], axis),
            Coordinate::GroupCount(axis) => (constants(), axis),
            Coordinate::GlobalSize(axis) => (&constants()[3..], axis),
            Coordinate::GroupSize(axis) => (&constants()[6..], axis),
            _ => return None,
        };
        Some(registers[usize::from(axis)])
    }

    fn knows(&self, convention: &str) -> bool {
        convention == "amdgpu_kernel"
    }

    fn has_calls(&self) -> bool {
        false
    }
}
