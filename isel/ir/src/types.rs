//! Aggregates, which rules see as opaque types.

use crate::pointer::FIRST_AGGREGATE;
use crate::{Align, DataLayout, PointerType};
use patsel_core::Type;
use rustc_hash::FxHashMap;
use std::sync::{Arc, LazyLock};

/// A struct, an array, or an integer too wide for a [`Type`], whose members are its limbs, lowest first.
/// Structs with the same fields are the same type, whatever their names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Aggregate {
    Array { element: Type, length: u64 },
    Struct { fields: Box<[Type]>, packed: bool },
    Integer { width: u32 },
}

#[derive(Clone, Debug)]
struct AggregateLayout {
    aggregate: Aggregate,
    size: u64,
    align: Align,
    depth: u32,
    all_members: u64,
    /// Of a struct's fields.
    offsets: Box<[u64]>,
}

/// Interned aggregates, and the layout of every type.
///
/// A function's table extends its module's, so that bodies can be read side by side.
#[derive(Clone, Debug)]
pub struct Types {
    layout: Arc<DataLayout>,
    outer: Option<Arc<Types>>,
    /// How many entries `outer` has.
    first: usize,
    entries: Vec<AggregateLayout>,
    interned: FxHashMap<Aggregate, Type>,
    has_wide_integers: bool,
}

impl Default for Types {
    fn default() -> Types {
        // Each new function starts with this.
        static LAYOUT: LazyLock<Arc<DataLayout>> = LazyLock::new(Arc::default);
        Types {
            layout: LAYOUT.clone(),
            outer: None,
            first: 0,
            entries: Vec::new(),
            interned: FxHashMap::default(),
            has_wide_integers: false,
        }
    }
}

impl Types {
    /// The most bytes in a type.
    pub const MAX_SIZE: u64 = 1 << 60;

    /// The most bits in an integer. A product takes a step for each pair of limbs.
    pub const MAX_INTEGER_WIDTH: u32 = 4096;
    /// The type of each limb of an [`Aggregate::Integer`] but the last, which has the bits that are left.
    pub const LIMB: Type = Type::I64;

    pub fn new(layout: DataLayout) -> Types {
        Types { layout: Arc::new(layout), ..Types::default() }
    }

    /// Forgets everything, and becomes an extension of `outer`.
    pub fn extend(&mut self, outer: &Arc<Types>) {
        self.layout = outer.layout.clone();
        self.outer = Some(outer.clone());
        self.first = outer.first + outer.entries.len();
        self.has_wide_integers = outer.has_wide_integers;
        self.entries.clear();
        self.interned.clear();
    }

    #[inline]
    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    /// The type of `aggregate`, unless it would exceed [`Types::MAX_SIZE`].
    pub fn intern(&mut self, aggregate: Aggregate) -> Option<Type> {
        if let Some(known) = self.find(&aggregate) {
            return Some(known);
        }
        let ty = Type::opaque(FIRST_AGGREGATE + (self.first + self.entries.len()) as u32);
        self.entries.push(self.lay_out(aggregate.clone())?);
        self.has_wide_integers |= matches!(aggregate, Aggregate::Integer { .. });
        self.interned.insert(aggregate, ty);
        Some(ty)
    }

    /// Whether any of the types is an [`Aggregate::Integer`].
    #[inline]
    pub fn has_wide_integers(&self) -> bool {
        self.has_wide_integers
    }

    pub fn is_wide_integer(&self, ty: Type) -> bool {
        matches!(self.aggregate(ty), Some(Aggregate::Integer { .. }))
    }

    /// The bits in one integer, however wide; `None` for any other type.
    pub fn integer_width(&self, ty: Type) -> Option<u32> {
        match self.aggregate(ty) {
            Some(&Aggregate::Integer { width }) => Some(width),
            _ => (ty.is_int() && !ty.is_vector()).then(|| ty.width()),
        }
    }

    fn find(&self, aggregate: &Aggregate) -> Option<Type> {
        let outer = self.outer.as_ref().and_then(|outer| outer.find(aggregate));
        outer.or_else(|| self.interned.get(aggregate).copied())
    }

    fn lay_out(&self, aggregate: Aggregate) -> Option<AggregateLayout> {
        let bounded = |size: Option<u64>| size.filter(|&size| size <= Types::MAX_SIZE);
        let (mut size, mut align, mut depth, mut offsets) = (0, Align::ONE, 0, Vec::new());
        match &aggregate {
            &Aggregate::Array { element, length } => {
                size = bounded(self.size(element).checked_mul(length))?;
                (align, depth) = (self.align(element), self.depth(element));
            }
            Aggregate::Struct { fields, packed } => {
                for &field in fields {
                    let field_align = if *packed { Align::ONE } else { self.align(field) };
                    let offset = field_align.round_up(size);
                    offsets.push(offset);
                    size = bounded(offset.checked_add(self.size(field)))?;
                    (align, depth) = (align.max(field_align), depth.max(self.depth(field)));
                }
                align = if *packed { align } else { align.max(self.layout.aggregates) };
            }
            &Aggregate::Integer { width } => {
                (size, align) = (width.div_ceil(8).into(), self.layout.integer_align(width))
            }
        }
        let with_members = |member| self.all_members(member).saturating_add(1);
        let all_members = match &aggregate {
            &Aggregate::Array { element, length } => with_members(element).saturating_mul(length.max(1)),
            Aggregate::Struct { fields, .. } => {
                fields.iter().copied().map(with_members).fold(0, u64::saturating_add)
            }
            Aggregate::Integer { width } => width.div_ceil(Types::LIMB.width()).into(),
        };
        Some(AggregateLayout {
            all_members,
            aggregate,
            size: align.round_up(size),
            align,
            depth: depth + 1,
            offsets: offsets.into(),
        })
    }

    #[inline]
    fn entry(&self, ty: Type) -> Option<&AggregateLayout> {
        let index = ty.opaque_id()?.checked_sub(FIRST_AGGREGATE)? as usize;
        match index.checked_sub(self.first) {
            Some(own) => self.entries.get(own),
            None => self.outer.as_ref()?.entry(ty),
        }
    }

    pub fn aggregate(&self, ty: Type) -> Option<&Aggregate> {
        self.entry(ty).map(|entry| &entry.aggregate)
    }

    /// The distance in bytes between neighbours in an array of `ty`.
    pub fn size(&self, ty: Type) -> u64 {
        match self.entry(ty) {
            Some(entry) => entry.size,
            None => self.layout.align(ty).round_up(self.layout.store_size(ty)),
        }
    }

    /// The ABI alignment of `ty`.
    pub fn align(&self, ty: Type) -> Align {
        self.entry(ty).map_or_else(|| self.layout.align(ty), |entry| entry.align)
    }

    /// How deeply aggregates nest in `ty`. The reader bounds it, so walks over a type may recurse.
    pub fn depth(&self, ty: Type) -> u32 {
        self.entry(ty).map_or(0, |entry| entry.depth)
    }

    /// The number of members at all depths. The reader bounds it for the type of a value.
    pub fn all_members(&self, ty: Type) -> u64 {
        self.entry(ty).map_or(0, |entry| entry.all_members)
    }

    /// The number of fields or elements; 0 for a type that is no aggregate.
    pub fn member_count(&self, ty: Type) -> u64 {
        match self.aggregate(ty) {
            Some(Aggregate::Array { length, .. }) => *length,
            Some(Aggregate::Struct { fields, .. }) => fields.len() as u64,
            Some(Aggregate::Integer { .. }) => self.all_members(ty),
            None => 0,
        }
    }

    /// The type and byte offset of a field or an element.
    pub fn member(&self, ty: Type, index: u64) -> Option<(Type, u64)> {
        let entry = self.entry(ty)?;
        match &entry.aggregate {
            &Aggregate::Array { element, length } => {
                (index < length).then(|| (element, index * self.size(element)))
            }
            Aggregate::Struct { fields, .. } => {
                let index = usize::try_from(index).ok()?;
                Some((*fields.get(index)?, entry.offsets[index]))
            }
            Aggregate::Integer { width } => (index < entry.all_members).then(|| {
                let below = index as u32 * Types::LIMB.width();
                (Type::int((width - below).min(Types::LIMB.width())), u64::from(below / 8))
            }),
        }
    }

    /// `ty` as LLVM writes it.
    pub fn name(&self, ty: Type) -> String {
        let mut text = String::new();
        self.write(ty, &mut text, usize::MAX);
        text
    }

    /// `ty` as LLVM writes it, cut short for a message.
    pub fn brief(&self, ty: Type) -> String {
        let mut text = String::new();
        self.write(ty, &mut text, 100);
        text
    }

    fn write(&self, ty: Type, out: &mut String, limit: usize) {
        if let Some(lanes) = ty.vector_length() {
            *out += &format!("<{lanes} x {}>", self.name(ty.scalar()));
            return;
        }
        match (self.aggregate(ty), ty.address_space(), ty) {
            (Some(&Aggregate::Array { element, length }), ..) => {
                *out += &format!("[{length} x ");
                self.write(element, out, limit);
                out.push(']');
            }
            (Some(Aggregate::Struct { fields, packed }), ..) => {
                *out += if *packed { "<{" } else { "{" };
                for (index, &field) in fields.iter().enumerate() {
                    *out += if index == 0 { " " } else { ", " };
                    if out.len() > limit {
                        *out += "...";
                        break;
                    }
                    self.write(field, out, limit);
                }
                *out += if *packed { " }>" } else { " }" };
            }
            (Some(Aggregate::Integer { width }), ..) => *out += &format!("i{width}"),
            (_, Some(0), _) => *out += "ptr",
            (_, Some(space), _) => *out += &format!("ptr addrspace({space})"),
            (.., Type::F16) => *out += "half",
            (.., Type::F32) => *out += "float",
            (.., Type::F64) => *out += "double",
            (.., Type::F80) => *out += "x86_fp80",
            (.., Type::F128) => *out += "fp128",
            _ => *out += &ty.to_string(),
        }
    }
}
