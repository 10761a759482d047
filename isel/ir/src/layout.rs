//! LLVM's data layout: the sizes and alignments of scalars and vectors.

use crate::PointerType;
use patsel_core::Type;

/// An alignment: a power of two, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    /// No alignment.
    pub const ONE: Align = Align(0);

    /// `None` unless `bytes` is a power of two, at most 2<sup>32</sup>.
    pub fn new(bytes: u64) -> Option<Align> {
        (bytes.is_power_of_two() && bytes <= 1 << 32).then(|| Align(bytes.trailing_zeros() as u8))
    }

    #[doc(hidden)]
    pub const fn from_log2(log2: u8) -> Align {
        Align(log2)
    }

    /// The least alignment of at least `bytes`.
    #[doc(hidden)]
    pub fn covering(bytes: u64) -> Align {
        Align(bytes.next_power_of_two().trailing_zeros() as u8)
    }

    /// In bytes.
    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    #[doc(hidden)]
    pub const fn log2(self) -> u8 {
        self.0
    }

    /// The alignment of what lies `offset` bytes past something of this alignment.
    #[doc(hidden)]
    pub fn at_offset(self, offset: u64) -> Align {
        Align(self.0.min(offset.trailing_zeros() as u8))
    }

    #[doc(hidden)]
    pub fn round_up(self, size: u64) -> u64 {
        size.next_multiple_of(self.bytes())
    }
}

/// A parsed `target datalayout` string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    pub big_endian: bool,
    /// The address space of `alloca`.
    pub stack_space: u32,
    /// Address space, width and alignment. Space 0 is first.
    pointers: Vec<(u32, u32, Align)>,
    /// Width and alignment, by rising width; likewise the next two.
    integers: Vec<(u32, Align)>,
    floats: Vec<(u32, Align)>,
    vectors: Vec<(u32, Align)>,
    pub(crate) aggregates: Align,
}

/// What LLVM assumes where the string is silent.
impl Default for DataLayout {
    fn default() -> DataLayout {
        DataLayout {
            big_endian: false,
            stack_space: 0,
            pointers: vec![(0, 64, Align(3))],
            integers: vec![(8, Align(0)), (16, Align(1)), (32, Align(2)), (64, Align(2))],
            floats: Vec::new(),
            vectors: Vec::new(),
            aggregates: Align::ONE,
        }
    }
}

impl DataLayout {
    /// Reads LLVM's notation. The error is the part that made no sense.
    pub fn parse(text: &str) -> Result<DataLayout, &str> {
        let mut layout = DataLayout::default();
        for part in text.split('-').filter(|part| !part.is_empty()) {
            layout.apply(part).ok_or(part)?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (kind, rest) = part.split_at_checked(1)?;
        // Letters between `p` and the address space mark kinds of pointers that all have one layout here.
        let rest = if kind == "p" { rest.trim_start_matches(char::is_alphabetic) } else { rest };
        let mut fields =
            rest.split(':').map(|field| if field.is_empty() { Some(0) } else { field.parse().ok() });
        let mut number = || -> Option<u32> { fields.next()? };
        let align =
            |bits: u32| if bits.is_multiple_of(8) { Align::new(u64::from(bits / 8).max(1)) } else { None };
        let set = |table: &mut Vec<(u32, Align)>, width, align| {
            table.retain(|entry| entry.0 != width);
            table.insert(table.partition_point(|entry| entry.0 < width), (width, align));
        };
        match kind {
            "e" | "E" if rest.is_empty() => self.big_endian = kind == "E",
            "A" => self.stack_space = number().filter(|&space| space <= Type::MAX_ADDRESS_SPACE)?,
            "p" => {
                let (space, width, align) =
                    (number()?, number().filter(|&width| width > 0)?, align(number()?)?);
                self.pointers.retain(|entry| entry.0 != space);
                self.pointers.insert(if space == 0 { 0 } else { self.pointers.len() }, (space, width, align));
            }
            "i" => set(&mut self.integers, number()?, align(number()?)?),
            "f" => set(&mut self.floats, number()?, align(number()?)?),
            "v" => set(&mut self.vectors, number()?, align(number()?)?),
            "a" => self.aggregates = number().and_then(|_| align(number()?))?,
            "m" | "n" | "S" | "F" | "G" | "P" => {}
            _ => return None,
        }
        (self.pointers[0].1 <= 64).then_some(())
    }

    fn pointer(&self, space: u32) -> (u32, Align) {
        let &(_, width, align) =
            self.pointers.iter().find(|entry| entry.0 == space).unwrap_or(&self.pointers[0]);
        (width, align)
    }

    /// The bits in a pointer into address space `space`.
    pub fn pointer_width(&self, space: u32) -> u32 {
        self.pointer(space).0
    }

    /// The integer, or vector of them, as wide as a pointer type. Any other type is its own answer.
    #[inline]
    pub fn as_integer(&self, ty: Type) -> Type {
        ty.address_space().map_or(ty, |space| self.pointers_as_integers(ty, space))
    }

    fn pointers_as_integers(&self, ty: Type, space: u32) -> Type {
        let integer = Type::int(self.pointer_width(space).min(Type::MAX_WIDTH));
        ty.vector_length().map_or(integer, |lanes| integer.with_lanes(lanes))
    }

    /// The bytes that storing a scalar or a vector writes.
    pub fn store_size(&self, ty: Type) -> u64 {
        u64::from(self.as_integer(ty).size().div_ceil(8))
    }

    /// The ABI alignment of a scalar or a vector.
    pub fn align(&self, ty: Type) -> Align {
        let listed = |table: &[(u32, Align)]| {
            let size = self.as_integer(ty).size();
            let entry = table.iter().find(|entry| entry.0 == size);
            entry.map_or_else(|| Align::covering(self.store_size(ty)), |entry| entry.1)
        };
        if ty.vector_length().is_some() {
            listed(&self.vectors)
        } else if let Some(space) = ty.address_space() {
            self.pointer(space).1
        } else if ty.is_float() {
            listed(&self.floats)
        } else {
            self.integer_align(ty.width())
        }
    }

    pub(crate) fn integer_align(&self, width: u32) -> Align {
        let wide_enough = self.integers.iter().find(|entry| entry.0 >= width);
        wide_enough.or(self.integers.last()).map_or(Align::ONE, |entry| entry.1)
    }
}
