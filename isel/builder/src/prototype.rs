//! A C signature under one target's ABI: which parameters of the IR stand for each of C's.

use crate::error::Checked;
use crate::{CType, Signature};
use patsel_backend::{Backend, Record, RecordForm};
use patsel_core::Type;
use patsel_ir::{self as ir, Abi, Aggregate, Align, Extension, Parameter, Types};

pub(crate) struct Prototype {
    pub parameters: Vec<Passing>,
    /// A void one is a [`Passing::Number`].
    pub result: Passing,
    pub is_variadic: bool,
}

#[derive(PartialEq)]
pub(crate) enum Passing {
    Number(Type, Extension),
    /// A record whose bytes are in values of the IR, each with its offset.
    Pieces(Object, Vec<(u64, Type)>, Grouping),
    /// A record whose bytes the convention copies, from an address of this alignment.
    ByValue(Object, Align),
    Reference(Object),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Object {
    pub size: u64,
    pub align: Align,
}

/// How the pieces of a record are handed over.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Grouping {
    Apart,
    Struct,
    Array { stack_align: Option<Align> },
}

/// ABIs differ on who extends a narrow integer. It is right under all of them to extend what one gives, and to rely
/// on nothing in what one gets.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Caller,
    Callee,
}

impl Prototype {
    pub fn new(signature: &Signature, backend: &Backend) -> Checked<Prototype> {
        let Signature { parameters, result, is_variadic } = signature;
        let result = match result {
            CType::Void => Passing::Number(Type::VOID, Extension::None),
            _ => Passing::of(result, backend, |record| backend.record_result(record, *is_variadic))?
                .into_result(),
        };
        let mut prototype =
            Prototype { parameters: Vec::with_capacity(parameters.len()), result, is_variadic: *is_variadic };
        for parameter in parameters {
            let passing = Passing::of(parameter, backend, |record| {
                let mut types = Types::clone(backend.types());
                let before = prototype.lower(Side::Caller, &mut types, backend.pointer_type());
                backend.record_argument(record, &before, &types)
            })?;
            prototype.parameters.push(passing);
        }
        Ok(prototype)
    }

    /// The signature in the IR, whose aggregates are added to `types`.
    pub fn lower(&self, side: Side, types: &mut Types, pointer: Type) -> ir::Signature {
        let mut lowered = ir::Signature::default();
        lowered.is_variadic = self.is_variadic;
        match self.result {
            Passing::Reference(_) => {
                lowered.parameters.push(Parameter { ty: pointer, abi: Abi::of_result_address() })
            }
            _ => self.result.lower(side == Side::Callee, types, pointer, |result| lowered.result = result),
        }
        for passing in &self.parameters {
            passing
                .lower(side == Side::Caller, types, pointer, |parameter| lowered.parameters.push(parameter));
        }
        lowered
    }
}

impl Passing {
    fn of(
        ty: &CType,
        backend: &Backend,
        form: impl FnOnce(&Record) -> Option<RecordForm>,
    ) -> Checked<Passing> {
        let (CType::Struct(_) | CType::Union(_)) = ty else {
            let extension = match ty {
                CType::Bool | CType::U8 | CType::U16 => Extension::Zero,
                // Where an ABI extends 32 bits at all, it does so by the sign.
                CType::I8 | CType::I16 | CType::I32 | CType::U32 => Extension::Sign,
                _ => Extension::None,
            };
            return Ok(Passing::Number(ty.number(backend)?, extension));
        };
        let record = ty.record(backend)?;
        let object = Object { size: record.size, align: record.align };
        Ok(match form(&record) {
            Some(RecordForm::Pieces(pieces)) => Passing::Pieces(object, pieces, Grouping::Apart),
            Some(RecordForm::Array { element, stack_align }) => {
                let offsets = (0..record.size).step_by(element.size().div_ceil(8).max(1) as usize);
                let pieces = offsets.map(|offset| (offset, element)).collect();
                Passing::Pieces(object, pieces, Grouping::Array { stack_align })
            }
            Some(RecordForm::ByValue(align)) => Passing::ByValue(object, align),
            Some(RecordForm::Reference) => Passing::Reference(object),
            _ => return Err("this target passes no such struct or union by value".into()),
        })
    }

    /// A function has one result in the IR, and no `byval` one.
    fn into_result(self) -> Passing {
        match self {
            Passing::Pieces(object, pieces, _) if pieces.len() == 1 => {
                Passing::Pieces(object, pieces, Grouping::Apart)
            }
            Passing::Pieces(object, pieces, Grouping::Apart) => {
                Passing::Pieces(object, pieces, Grouping::Struct)
            }
            Passing::ByValue(object, _) => Passing::Reference(object),
            other => other,
        }
    }

    fn lower(&self, is_given: bool, types: &mut Types, pointer: Type, mut add: impl FnMut(Parameter)) {
        let mut abi = Abi::default();
        let ty = match *self {
            Passing::Number(ty, extension) => {
                abi.extension = if is_given { extension } else { Extension::None };
                ty
            }
            Passing::Pieces(_, ref pieces, grouping) => {
                if let Grouping::Array { stack_align } = grouping {
                    abi.stack_align = stack_align;
                }
                let Some(whole) = grouping.whole(pieces, types) else {
                    return pieces.iter().for_each(|&(_, ty)| add(Parameter { ty, abi }));
                };
                whole
            }
            Passing::ByValue(object, align) => {
                (abi.byval, abi.align) = (Some(object.size as u32), align);
                pointer
            }
            Passing::Reference(_) => pointer,
        };
        add(Parameter { ty, abi });
    }
}

impl Grouping {
    /// The aggregate that holds the pieces, unless they go apart.
    pub fn whole(self, pieces: &[(u64, Type)], types: &mut Types) -> Option<Type> {
        types.intern(match self {
            Grouping::Apart => return None,
            Grouping::Struct => {
                Aggregate::Struct { fields: pieces.iter().map(|&(_, ty)| ty).collect(), packed: false }
            }
            Grouping::Array { .. } => {
                Aggregate::Array { element: pieces.first()?.1, length: pieces.len() as u64 }
            }
        })
    }
}
