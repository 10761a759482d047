//! Where a function's arguments and result are, for a caller that is not compiled code.

pub use crate::convention::{Location, Place};

use super::Compiled;
use crate::context::editor::container;
use crate::{Argument, Assigner};
use patsel_core::Type;
use patsel_ir::{Abi, Convention, Extension, Parameter, Signature};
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
        let start = || Assigner::new(self.machine.tables, signature.convention, signature.is_variadic);
        let mut assigner = start();
        let result =
            (signature.result.ty != Type::VOID).then(|| self.place(signature.result, true, &mut start()));
        let result = match result.transpose()? {
            Some(result)
                if result.points_to.is_some()
                    || result.places.iter().any(|place| place.register().is_none()) =>
            {
                let hidden = Parameter { ty: self.subtarget.rules.pointer, abi: Abi::of_result_address() };
                let points_to = result.points_to.or(Some(result.ty));
                Some(Passed { points_to, ..self.place(hidden, false, &mut assigner)? })
            }
            result => result,
        };
        let arguments =
            signature.parameters.iter().map(|&parameter| self.place(parameter, false, &mut assigner));
        let arguments = arguments.collect::<Result<_, _>>()?;
        Ok(Passing { arguments, result, stack_size: assigner.stack_size, stack_base: assigner.stack_base })
    }

    /// The register that tells a thread its place in its launch, if the convention has one.
    pub fn coordinate(
        &self,
        convention: patsel_ir::Convention,
        coordinate: patsel_ir::Coordinate,
    ) -> Option<PhysReg> {
        self.subtarget.convention.coordinate(convention, coordinate)
    }

    fn place(
        &self,
        Parameter { ty, abi }: Parameter,
        is_result: bool,
        assigner: &mut Assigner,
    ) -> Result<Passed, String> {
        let (subtarget, whole) = (self.subtarget, self.types.layout().as_integer(ty));
        let is_simple =
            (whole.is_int() || whole.is_float()) && (!whole.is_vector() || subtarget.holds(whole));
        if !is_simple || abi.byval.is_some() {
            let attribute = if is_simple { " byval" } else { "" };
            return Err(format!(
                "{}{attribute} cannot be passed to or from the simulator",
                self.types.brief(ty)
            ));
        }
        let ty = container(whole);
        let align = self.types.align(ty);
        let extent = crate::convention::Extent { size: self.types.size(whole), align, offset: 0 };
        let argument = Argument {
            ty,
            abi,
            align,
            is_unnamed: false,
            member: 0,
            members: 1,
            is_homogeneous: true,
            is_array: false,
            extent,
        };
        match is_result {
            true => subtarget.convention.result(&argument, assigner),
            false => subtarget.convention.argument(&argument, assigner),
        }
        let places = assigner.places.drain(..).collect();
        Ok(match std::mem::take(&mut assigner.is_indirect) {
            true => Passed {
                ty: subtarget.rules.pointer,
                extension: Extension::None,
                places,
                points_to: Some(whole),
            },
            false => Passed { ty: whole, extension: abi.extension, places, points_to: None },
        })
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
