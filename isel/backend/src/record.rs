//! C structs and unions, as a calling convention sees them.

use patsel_core::Type;
use patsel_ir::Align;

/// A C struct or union that is passed or returned by value. It is neither empty nor packed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Record {
    /// In bytes.
    pub size: u64,
    /// That of its most aligned member.
    pub align: Align,
    /// Its numbers and vectors at all depths, in order. One of more than [`Record::LARGEST_LISTED`] bytes lists none.
    pub members: Vec<Member>,
    /// Whether some of those are a union's.
    pub has_union: bool,
}

/// A number or a vector in a [`Record`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Member {
    /// In bytes, from the start of the record.
    pub offset: u64,
    /// A pointer is an integer, and a `bool` is an i8. A vector has 128 bits, and a register holds it.
    pub ty: Type,
    /// Whether it is a pointer.
    pub is_pointer: bool,
}

impl Member {
    #[doc(hidden)]
    pub fn new(offset: u64, ty: Type, is_pointer: bool) -> Member {
        Member { offset, ty, is_pointer }
    }
}

impl Record {
    /// The most bytes in a record whose members are listed.
    pub const LARGEST_LISTED: u64 = 64;

    /// The member's type, if the record is like an array of at most `most` floats of one type, or of vectors.
    pub fn homogeneous(&self, most: u64) -> Option<Type> {
        let first = self.members.first()?.ty;
        let is_alike =
            |ty: Type| if first.is_vector() { ty.is_vector() } else { ty == first && ty.is_float() };
        let fits = self.size <= most.saturating_mul(u64::from(first.size() / 8));
        (fits && self.members.iter().all(|member| is_alike(member.ty))).then_some(first)
    }
}

/// The arguments, or the result, that stand for a [`Record`]. The convention then places them as it does any others.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RecordForm {
    /// The numbers or vectors at these offsets: an argument each, or a struct of results. One may reach past the end.
    Pieces(Vec<(u64, Type)>),
    /// One array, of as many elements as cover the record.
    Array {
        /// A number or a vector.
        element: Type,
        /// The array's [`stack_align`](patsel_ir::Abi::stack_align).
        stack_align: Option<Align>,
    },
    /// A `byval` pointer of this alignment. For a result, it is the same as `Reference`.
    ByValue(Align),
    /// A pointer to a copy. For a result, an `sret` pointer before the other arguments.
    Reference,
}

impl RecordForm {
    /// An array that has no alignment of its own.
    pub fn array_of(element: Type) -> RecordForm {
        RecordForm::Array { element, stack_align: None }
    }
}
