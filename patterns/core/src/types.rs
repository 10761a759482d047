use std::fmt;

/// The type of a value: an integer, a float, a vector of either, or a type that rules do not see.
///
/// ```
/// # use patsel_core::Type;
/// let vector = Type::I16.with_lanes(64);
/// assert_eq!((vector.width(), vector.size(), vector.lane()), (16, 1024, Type::I16));
/// assert_eq!(vector.to_string(), "v64i16");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u32);

// From the top: two bits of kind, then either an opaque id or the lane count and the lane's width.
const KIND: u32 = 3 << 30;
const INT: u32 = 1 << 30;
const FLOAT: u32 = 2 << 30;
const OPAQUE: u32 = 3 << 30;
const WIDTH: u32 = 0xff;
const LANES_SHIFT: u32 = 8;
const LANES: u32 = 0xffff << LANES_SHIFT;

impl Type {
    /// The type of an operation without a result.
    pub const VOID: Type = Type(0);
    /// A truth value.
    pub const I1: Type = Type::int(1);
    /// An 8-bit integer.
    pub const I8: Type = Type::int(8);
    /// A 16-bit integer.
    pub const I16: Type = Type::int(16);
    /// A 32-bit integer.
    pub const I32: Type = Type::int(32);
    /// A 64-bit integer.
    pub const I64: Type = Type::int(64);
    /// A 128-bit integer.
    pub const I128: Type = Type::int(128);
    /// IEEE 754 binary16.
    pub const F16: Type = Type::float(16);
    /// IEEE 754 binary32.
    pub const F32: Type = Type::float(32);
    /// IEEE 754 binary64.
    pub const F64: Type = Type::float(64);
    /// IEEE 754 binary128.
    pub const F128: Type = Type::float(128);
    /// x87's extended float. No rule fires at it, and nothing of it is folded.
    pub const F80: Type = Type(FLOAT | 80);

    /// The widest integer or lane, in bits.
    pub const MAX_WIDTH: u32 = 128;
    /// The most lanes that a vector has.
    pub const MAX_LANES: u32 = LANES >> LANES_SHIFT;

    /// An integer of 1 to [`Type::MAX_WIDTH`] bits.
    #[inline]
    pub const fn int(width: u32) -> Type {
        debug_assert!(width >= 1 && width <= Type::MAX_WIDTH);
        Type(INT | width)
    }

    /// An IEEE 754 binary float of 16, 32, 64 or 128 bits.
    #[inline]
    pub const fn float(width: u32) -> Type {
        debug_assert!(matches!(width, 16 | 32 | 64 | 128));
        Type(FLOAT | width)
    }

    /// A type of the host IR's own, such as a pointer, with an `id` below 2<sup>30</sup>. No rule fires at it.
    #[inline]
    pub const fn opaque(id: u32) -> Type {
        debug_assert!(id & KIND == 0);
        Type(OPAQUE | id)
    }

    /// The id given to [`Type::opaque`].
    #[inline]
    pub const fn opaque_id(self) -> Option<u32> {
        if self.0 & KIND == OPAQUE { Some(self.0 & !KIND) } else { None }
    }

    /// Whether this is an integer or a vector of integers.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.0 & KIND == INT
    }

    /// Whether this is a float or a vector of floats.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.0 & KIND == FLOAT
    }

    /// Whether this is a vector, even of one lane.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.is_number() && self.0 & LANES != 0
    }

    #[inline]
    const fn is_number(self) -> bool {
        self.is_int() || self.is_float()
    }

    /// The bits in a scalar, or in one lane of a vector; 0 for void and opaque types.
    #[inline]
    pub const fn width(self) -> u32 {
        if self.is_number() { self.0 & WIDTH } else { 0 }
    }

    /// The number of lanes; 1 for a scalar.
    #[inline]
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { (self.0 & LANES) >> LANES_SHIFT } else { 1 }
    }

    /// The bits in the whole value.
    #[inline]
    pub const fn size(self) -> u32 {
        self.width() * self.lanes()
    }

    /// The type of one lane; a scalar's is itself.
    #[inline]
    pub const fn lane(self) -> Type {
        if self.is_number() { Type(self.0 & !LANES) } else { self }
    }

    /// A vector of `lanes` lanes of this type's lane.
    #[inline]
    pub const fn with_lanes(self, lanes: u32) -> Type {
        debug_assert!(self.is_number() && lanes >= 1 && lanes <= Type::MAX_LANES);
        Type(self.lane().0 | lanes << LANES_SHIFT)
    }

    /// This type's shape, scalar or vector, with lanes of the scalar type `lane`.
    #[inline]
    pub const fn with_lane(self, lane: Type) -> Type {
        if self.is_vector() { lane.with_lanes(self.lanes()) } else { lane }
    }

    /// Half of this type: half the lanes of a vector, or half the bits of an integer.
    pub const fn half(self) -> Option<Type> {
        if self.is_vector() {
            if self.lanes().is_multiple_of(2) { Some(self.with_lanes(self.lanes() / 2)) } else { None }
        } else if self.is_int() && self.width().is_multiple_of(2) {
            Some(Type::int(self.width() / 2))
        } else {
            None
        }
    }

    /// The type whose [`half`](Type::half) this is.
    pub const fn double(self) -> Option<Type> {
        if self.is_vector() {
            if self.lanes() <= Type::MAX_LANES / 2 { Some(self.with_lanes(self.lanes() * 2)) } else { None }
        } else if self.is_int() && self.width() <= Type::MAX_WIDTH / 2 {
            Some(Type::int(self.width() * 2))
        } else {
            None
        }
    }

    /// All bits of one lane set.
    #[inline]
    pub const fn mask(self) -> u128 {
        low_bits(self.width())
    }

    #[doc(hidden)]
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    #[doc(hidden)]
    #[inline]
    pub const fn from_bits(bits: u32) -> Type {
        Type(bits)
    }
}

/// The name that a `.pat` file uses: `i32`, `f64`, `v64i16`.
/// A mask of the low `width` bits, or of all if there are fewer.
#[doc(hidden)]
#[inline]
pub const fn low_bits(width: u32) -> u128 {
    // Rules ask for many masks, and a shift of 128 bits takes a dozen instructions.
    static MASKS: [u128; 256] = {
        let (mut masks, mut width) = ([u128::MAX; 256], 0);
        while width < 128 {
            masks[width] = (1 << width) - 1;
            width += 1;
        }
        masks
    };
    MASKS[if width < 256 { width as usize } else { 255 }]
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(id) = self.opaque_id() {
            return write!(f, "opaque{id}");
        }
        if *self == Type::VOID {
            return f.write_str("void");
        }
        if self.is_vector() {
            write!(f, "v{}", self.lanes())?;
        }
        write!(f, "{}{}", if self.is_int() { 'i' } else { 'f' }, self.width())
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
