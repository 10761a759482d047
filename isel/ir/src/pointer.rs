//! Pointers, which rules see as opaque types.

use patsel_core::Type;

// An opaque id below this holds a pointer's lane count and address space; the rest number aggregates.
pub(crate) const FIRST_AGGREGATE: u32 = 1 << 24;
const SPACE_BITS: u32 = 8;

/// What [`Type`] does not know about pointers.
pub trait PointerType: Copy {
    /// A pointer into address space 0.
    const POINTER: Type = Type::opaque(0);
    const MAX_ADDRESS_SPACE: u32 = (1 << SPACE_BITS) - 1;

    fn pointer(space: u32) -> Self;
    /// The address space of a pointer or a vector of pointers.
    fn address_space(self) -> Option<u32>;
    /// Whether this is a single pointer.
    fn is_pointer(self) -> bool;
    /// Whether this is an [`Aggregate`](crate::Aggregate).
    fn is_aggregate(self) -> bool;
    /// The lanes of a vector of numbers or of pointers.
    fn vector_length(self) -> Option<u32>;
    /// The lane of a vector of numbers or of pointers; any other type is its own.
    fn scalar(self) -> Self;
    /// A vector of this number or pointer.
    fn vector_of(self, lanes: u32) -> Self;
}

impl PointerType for Type {
    #[inline]
    fn pointer(space: u32) -> Type {
        debug_assert!(space <= Type::MAX_ADDRESS_SPACE);
        Type::opaque(space)
    }

    #[inline]
    fn address_space(self) -> Option<u32> {
        self.opaque_id().filter(|&id| id < FIRST_AGGREGATE).map(|id| id & Type::MAX_ADDRESS_SPACE)
    }

    #[inline]
    fn is_pointer(self) -> bool {
        self.opaque_id().is_some_and(|id| id <= Type::MAX_ADDRESS_SPACE)
    }

    #[inline]
    fn is_aggregate(self) -> bool {
        self.opaque_id().is_some_and(|id| id >= FIRST_AGGREGATE)
    }

    #[inline]
    fn vector_length(self) -> Option<u32> {
        match self.opaque_id() {
            Some(id) => (id > Type::MAX_ADDRESS_SPACE && id < FIRST_AGGREGATE).then_some(id >> SPACE_BITS),
            None => self.is_vector().then(|| self.lanes()),
        }
    }

    #[inline]
    fn scalar(self) -> Type {
        self.address_space().map_or(self.lane(), Type::pointer)
    }

    #[inline]
    fn vector_of(self, lanes: u32) -> Type {
        match self.address_space() {
            Some(space) => Type::opaque(lanes << SPACE_BITS | space),
            None => self.with_lanes(lanes),
        }
    }
}
