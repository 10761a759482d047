//! C's types, and how they lie in memory.

use crate::Error;
use crate::error::Checked;
use patsel_backend::{Backend, Member, Record};
use patsel_core::Type;
use patsel_ir::Align;

/// The most bytes in an object.
pub(crate) const MAX_SIZE: u64 = i32::MAX as u64;
/// The most levels in a type, so that walks over one may recurse.
const MAX_DEPTH: u32 = 200;

/// The type of a parameter or a result, as C and Rust's `extern "C"` see it.
///
/// In a body, a `Bool` is an i1, an integer of either sign is the integer of its width, and a pointer is the
/// [integer of an address](Backend::pointer_type). A struct or a union is the address of its bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the numbers are Rust's")]
pub enum CType {
    /// Only as a result.
    Void,
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    /// Only on a 64-bit target.
    I128,
    /// Only on a 64-bit target.
    U128,
    F32,
    F64,
    /// To data or to a function.
    Pointer,
    /// A vector of 128 bits or more that one register holds. In a struct or a union it has 128.
    Vector(Type),
    /// So many elements, at least one. As in C, it is passed only inside a struct or a union.
    Array(Box<CType>, u64),
    /// At least one field, each at its natural alignment.
    Struct(Vec<CType>),
    /// At least one field.
    Union(Vec<CType>),
}

/// How a [`CType`] lies in memory, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// With the padding at its end.
    pub size: u64,
    /// A power of two.
    pub align: u64,
    /// Of each field of a struct or a union.
    pub offsets: Vec<u64>,
}

/// What a function takes and gives. It is called by the target's C convention.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub(crate) parameters: Vec<CType>,
    pub(crate) result: CType,
    pub(crate) is_variadic: bool,
}

impl Signature {
    /// With [`CType::Void`] for no result.
    pub fn new(parameters: impl IntoIterator<Item = CType>, result: CType) -> Signature {
        Signature { parameters: parameters.into_iter().collect(), result, is_variadic: false }
    }

    /// The same with `...` after the parameters.
    #[must_use]
    pub fn variadic(self) -> Signature {
        Signature { is_variadic: true, ..self }
    }
}

impl CType {
    /// Its size, its alignment and the offsets of its fields on a target.
    pub fn layout(&self, backend: &Backend) -> Result<Layout, Error> {
        self.lay_out(backend, 0).map_err(Error::new)
    }

    fn lay_out(&self, backend: &Backend, depth: u32) -> Checked<Layout> {
        if depth > MAX_DEPTH {
            return Err(format!("a type may nest at most {MAX_DEPTH} levels deep"));
        }
        let mut layout = Layout { size: 0, align: 1, offsets: Vec::new() };
        match self {
            CType::Array(element, length) => {
                let element = element.lay_out(backend, depth + 1)?;
                (layout.size, layout.align) = (element.size.saturating_mul(*length), element.align);
            }
            CType::Struct(fields) | CType::Union(fields) => {
                for field in fields {
                    let Layout { size, align, .. } = field.lay_out(backend, depth + 1)?;
                    let offset =
                        if let CType::Union(_) = self { 0 } else { layout.size.next_multiple_of(align) };
                    (layout.size, layout.align) = (layout.size.max(offset + size), layout.align.max(align));
                    layout.offsets.push(offset);
                }
                layout.size = layout.size.next_multiple_of(layout.align);
            }
            CType::Vector(ty) if depth > 0 && ty.size() != 128 => {
                return Err(format!("a vector in a struct, a union or an array has 128 bits, unlike {ty}"));
            }
            _ => {
                let ty = self.number(backend)?;
                (layout.size, layout.align) = (backend.types().size(ty), backend.types().align(ty).bytes());
            }
        }
        match layout.size {
            0 => Err("C has no empty struct, union or array".into()),
            1..=MAX_SIZE => Ok(layout),
            _ => Err(format!("a type has at most {MAX_SIZE} bytes")),
        }
    }

    /// The type that a number or a vector has in a body.
    pub(crate) fn number(&self, backend: &Backend) -> Checked<Type> {
        Ok(match *self {
            CType::Bool => Type::I1,
            CType::I8 | CType::U8 => Type::I8,
            CType::I16 | CType::U16 => Type::I16,
            CType::I32 | CType::U32 => Type::I32,
            CType::I64 | CType::U64 => Type::I64,
            CType::I128 | CType::U128 if backend.pointer_type() == Type::I64 => Type::I128,
            CType::I128 | CType::U128 => return Err("this target's C has no 128-bit integers".into()),
            CType::F32 => Type::F32,
            CType::F64 => Type::F64,
            CType::Pointer => backend.pointer_type(),
            CType::Vector(ty)
                if ty.is_vector() && ty.width() >= 8 && ty.size() >= 128 && backend.holds(ty) =>
            {
                ty
            }
            CType::Vector(ty) => {
                return Err(format!("{ty} is no vector that this target passes in a register"));
            }
            CType::Void => return Err("only a result can be void".into()),
            CType::Array(..) | CType::Struct(_) | CType::Union(_) => {
                return Err("C passes an array only inside a struct or a union".into());
            }
        })
    }

    /// A struct or a union, as the convention sees it.
    pub(crate) fn record(&self, backend: &Backend) -> Checked<Record> {
        let (Layout { size, align, .. }, mut record) = (self.lay_out(backend, 0)?, Record::default());
        (record.size, record.align) = (size, Align::covering(align));
        if size <= Record::LARGEST_LISTED {
            self.list_members(backend, 0, &mut record)?;
        }
        Ok(record)
    }

    fn list_members(&self, backend: &Backend, offset: u64, record: &mut Record) -> Checked<()> {
        match self {
            CType::Array(element, length) => {
                let stride = element.lay_out(backend, 0)?.size;
                (0..*length)
                    .try_for_each(|index| element.list_members(backend, offset + index * stride, record))
            }
            CType::Struct(fields) | CType::Union(fields) => {
                record.has_union |= matches!(self, CType::Union(_));
                let mut fields = fields.iter().zip(self.lay_out(backend, 0)?.offsets);
                fields.try_for_each(|(field, start)| field.list_members(backend, offset + start, record))
            }
            _ => {
                let ty = if *self == CType::Bool { Type::I8 } else { self.number(backend)? };
                record.members.push(Member::new(offset, ty, *self == CType::Pointer));
                Ok(())
            }
        }
    }
}
