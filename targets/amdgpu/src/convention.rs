//! Where the arguments and results of kernels, compute shaders and plain functions go.

use patsel::Type;
use patsel::backend::{Argument, Assigner, CallingConvention, Configuration, CoordinateForm};
use patsel::ir::{Align, Convention, Coordinate};
use patsel::machine::PhysReg;

use crate::rules::{TABLES, class, reg};

pub const KERNEL: &str = "amdgpu_kernel";
pub const SHADER: &str = "amdgpu_cs";
/// The alignment of the hidden arguments, which follow a kernel's own.
pub const HIDDEN_ALIGN: u32 = 8;

pub struct Abi {
    scalars: &'static [PhysReg],
    vectors: &'static [PhysReg],
    /// The descriptor asks for the address of the dispatch packet, that of the arguments, and then the work-group
    /// ids. Without HSA there is no packet.
    is_hsa: bool,
}

pub fn is_hsa(configuration: &Configuration) -> bool {
    configuration.triple.split('-').any(|part| part == "amdhsa")
}

impl Abi {
    pub fn of(configuration: &Configuration) -> Abi {
        let [scalars, vectors] = [class::SGPR32, class::VGPR32].map(|class| TABLES.class(class).registers);
        Abi { scalars, vectors, is_hsa: is_hsa(configuration) }
    }

    fn kernel_arguments(&self) -> PhysReg {
        if self.is_hsa { reg::SD2 } else { reg::SD0 }
    }
}

/// Puts a value in 32-bit registers. What does not fit would go on the stack, so the function is refused.
fn in_words(value: &Argument, places: &mut Assigner, registers: &[PhysReg]) {
    places.words(value.ty, Type::I32, registers, 4);
}

impl CallingConvention for Abi {
    fn argument(&self, argument: &Argument, places: &mut Assigner) {
        match (places.convention, argument.abi.inreg) {
            (Convention::Named(KERNEL), _) => {
                places.set_stack_base(self.kernel_arguments());
                // The lanes of a vector of i1 have no addresses. Giving them no place refuses them.
                if argument.ty != Type::I1 || argument.members == 1 {
                    places.field(argument);
                }
            }
            (Convention::Named(SHADER), true) => in_words(argument, places, &self.scalars[..44]),
            (Convention::Named(SHADER), false) => in_words(argument, places, &self.vectors[..136]),
            // The registers below these bring what a kernel passes on to its callees.
            (_, true) => in_words(argument, places, &self.scalars[16..30]),
            (_, false) => in_words(argument, places, &self.vectors[..31]),
        }
    }

    fn result(&self, result: &Argument, places: &mut Assigner) {
        match places.convention {
            Convention::Named(KERNEL) => {}
            Convention::Named(SHADER) if result.ty.is_int() => in_words(result, places, &self.scalars[..44]),
            _ => in_words(result, places, &self.vectors[..32]),
        }
    }

    fn coordinate(&self, convention: Convention, coordinate: Coordinate) -> Option<PhysReg> {
        let is_kernel = convention == Convention::Named(KERNEL);
        match coordinate {
            _ if convention == Convention::Named(SHADER) => None,
            Coordinate::WorkItem(axis) => Some(self.vectors[if is_kernel { axis.into() } else { 31 }]),
            Coordinate::WorkGroup(axis) => {
                let first = if !is_kernel {
                    12
                } else if self.is_hsa {
                    4
                } else {
                    2
                };
                Some(self.scalars[first + usize::from(axis)])
            }
            Coordinate::HiddenArguments => Some(if is_kernel { self.kernel_arguments() } else { reg::SD8 }),
            Coordinate::DispatchPacket if self.is_hsa => Some(if is_kernel { reg::SD0 } else { reg::SD4 }),
            _ => None,
        }
    }

    fn coordinate_form(&self, convention: Convention, coordinate: Coordinate) -> CoordinateForm {
        match (convention == Convention::Named(KERNEL), coordinate) {
            (false, Coordinate::WorkItem(axis)) => CoordinateForm::Bits { first: 10 * axis, count: 10 },
            (true, Coordinate::HiddenArguments) => {
                CoordinateForm::PastArguments(Align::covering(HIDDEN_ALIGN.into()))
            }
            _ => CoordinateForm::Whole,
        }
    }

    fn knows(&self, convention: &str) -> bool {
        [KERNEL, SHADER].contains(&convention)
    }

    fn has_calls(&self) -> bool {
        false
    }
}
