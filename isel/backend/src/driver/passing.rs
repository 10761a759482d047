//! Where a function's arguments and result are, for a caller that is not compiled code.

pub use crate::convention::{Location, Place};

use super::Compiled;
use crate::context::calls::{Assignment, Part, Placer};
use patsel_core::Type;
use patsel_ir::{Convention, Extension, Signature};
use patsel_machine::PhysReg;

/// The places of one call.
pub struct Passing {
    pub arguments: Vec<Passed>,
    /// If it points to something, it is a hidden argument: the address at which to leave the result.
    pub result: Option<Passed>,
    /// The bytes of arguments on the stack.
    pub stack_size: u32,
    /// The register that places on the stack are relative to, if it is not the stack pointer.
    pub stack_base: Option<PhysReg>,
    /// The registers that hold the words of the stack, if any do.
    pub stack_registers: &'static [PhysReg],
}

/// A number or a vector in its places.
pub struct Passed {
    pub ty: Type,
    pub extension: Extension,
    /// Low bits first.
    pub places: Vec<Place>,
    /// The type of the value, if what the places hold is its address.
    pub points_to: Option<Type>,
}

#[doc(hidden)]
impl Compiled<'_> {
    /// How this function's subtarget passes a signature. The error names a type that is not passed in one part.
    pub fn passing(&self, signature: &Signature) -> Result<Passing, String> {
        let integer = |ty| self.types.layout().as_integer(ty);
        let result_type = Some(signature.result.ty).filter(|&ty| ty != Type::VOID).map(integer);
        for parameter in signature.parameters.iter().chain(result_type.and(Some(&signature.result))) {
            let ty = integer(parameter.ty);
            let is_simple = (ty.is_int() || ty.is_float()) && (!ty.is_vector() || self.subtarget.holds(ty));
            if !is_simple || parameter.abi.byval.is_some() {
                let (name, attribute) =
                    (self.types.brief(parameter.ty), if is_simple { " byval" } else { "" });
                return Err(format!("{name}{attribute} cannot be passed to or from the simulator"));
            }
        }
        let call_layout = Placer { subtarget: self.subtarget, types: self.types }.place(&signature.into());
        let call_layout = call_layout.map_err(|what| format!("{what} is not supported"))?;
        let (all, pointer) = (&call_layout.arguments, self.subtarget.rules.pointer);
        let passed = |assignment: &Assignment, parts: &[Part], ty: Type| {
            let places = parts.iter().flat_map(|part| assignment.places(part)).copied().collect();
            match parts[0].is_indirect {
                true => Passed { ty: pointer, extension: Extension::None, places, points_to: Some(ty) },
                false => Passed { ty, extension: parts[0].abi.extension, places, points_to: None },
            }
        };
        let result = result_type.map(|ty| match &call_layout.results {
            Some(results) => passed(results, &results.parts, ty),
            None => Passed { points_to: Some(ty), ..passed(all, all.parts_of(0), pointer) },
        });
        let arguments = (signature.parameters.iter().enumerate())
            .map(|(index, parameter)| {
                passed(all, call_layout.parts_of_parameter(index), integer(parameter.ty))
            })
            .collect();
        Ok(Passing {
            arguments,
            result,
            stack_size: all.assigner.stack_size,
            stack_base: all.assigner.stack_base,
            stack_registers: all.assigner.stack_registers,
        })
    }

    /// The register that tells a thread its place in its launch, if the convention has one, and from which bit.
    pub fn coordinate(
        &self,
        convention: patsel_ir::Convention,
        coordinate: patsel_ir::Coordinate,
    ) -> Option<(PhysReg, u8)> {
        let first = match self.subtarget.convention.coordinate_form(convention, coordinate) {
            crate::CoordinateForm::Bits { first, .. } => first,
            _ => 0,
        };
        Some((self.subtarget.convention.coordinate(convention, coordinate)?, first))
    }

    /// The convention of the run-time library's function `name`.
    pub fn library_convention(&self, name: &str) -> Convention {
        self.subtarget.convention.of_library(name)
    }

    /// The register that points to the thread's variables, if there is one.
    pub fn thread_pointer(&self) -> Option<PhysReg> {
        self.subtarget.tuning.thread_pointer
    }
}
