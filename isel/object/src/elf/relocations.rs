//! Fills in the fields that the file alone decides, and leaves relocations for the rest.
//!
//! No relocation invites the linker to shorten code, so distances within a section are final.

use crate::format::ObjectFormat;
use crate::layout::{Fixer, Layout, Location, out_of_range, place_number};
use crate::sink::{Address, Binding, Name, Object, Reference, SectionId, SymbolId, WordKind};
use patsel_code::{Origin, Referent};

pub(super) struct Relocation {
    pub offset: u64,
    pub number: u32,
    pub target: Target,
    pub addend: i64,
}

/// What needs an entry in the symbol table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Symbol(SymbolId),
    Section(SectionId),
    /// A place that has no name of its own.
    Location(Location),
}

/// What became of an instruction's fixup.
#[derive(Clone, Copy)]
enum Outcome {
    Value(i64),
    Relocated(Location),
}

pub(super) struct Relocator<'a> {
    object: &'a Object,
    layout: &'a Layout,
    format: &'a ObjectFormat,
    /// Indexed by [`SectionId`].
    pub relocations: Vec<Vec<Relocation>>,
    /// Those of the function that is being filled in.
    pub address_bits: u8,
    previous: Outcome,
}

/// Whether a symbol stays out of the table unless a relocation cannot do without it.
pub(super) fn is_temporary(object: &Object, id: SymbolId) -> bool {
    object[id].binding == Binding::Local && object[id].name.starts_with(".L")
}

impl<'a> Relocator<'a> {
    pub fn new(object: &'a Object, layout: &'a Layout, format: &'a ObjectFormat) -> Self {
        let relocations = object.sections.iter().map(|_| Vec::new()).collect();
        Relocator { object, layout, format, relocations, address_bits: 0, previous: Outcome::Value(0) }
    }

    /// Where `name` is, if its binding is one of `sure`.
    fn locate(&self, name: Name, sure: &[Binding]) -> Option<Location> {
        let is_sure = !matches!(name, Name::Symbol(id) if !sure.contains(&self.object[id].binding));
        self.layout.locate(name).filter(|_| is_sure)
    }

    /// The symbol and the addend for an address. `is_plain` says that nothing but their sum matters.
    fn target(&self, Address { base, offset }: Address, is_plain: bool) -> Result<(Target, i64), String> {
        let by_section = |location: &Location| {
            is_plain
                && self.layout.address_bits(base) == 0
                && !self.object.sections[location.section.index()].flags.merges_words
        };
        match (base, self.layout.locate(base)) {
            (Name::Symbol(id), _) if !is_temporary(self.object, id) => Ok((Target::Symbol(id), offset)),
            (_, Some(location)) if by_section(&location) => {
                Ok((Target::Section(location.section), offset.wrapping_add_unsigned(location.offset)))
            }
            (Name::Symbol(id), _) => Ok((Target::Symbol(id), offset)),
            (Name::Label(_), Some(location)) => Ok((Target::Location(location), offset)),
            (Name::Label(_), None) => {
                Err("it takes the address of a block that this file does not hold".into())
            }
        }
    }

    /// Leaves a relocation. `place` puts the addend in the field, in a format that has it there.
    fn relocate(
        &mut self,
        at: Location,
        number: u32,
        (target, addend): (Target, i64),
        place: impl FnOnce(i64) -> bool,
    ) -> bool {
        self.relocations[at.section.index()].push(Relocation { offset: at.offset, number, target, addend });
        match self.format.has_addends {
            true => self.object.pointer_size == 8 || place_number(addend, &mut [0; 4]),
            false => place(addend),
        }
    }
}

impl Fixer for Relocator<'_> {
    fn instruction(
        &mut self,
        at: Location,
        &Reference { kind, address, .. }: &Reference,
        field: &mut [u8],
    ) -> Result<(), String> {
        let is_direct = matches!(kind.referent, Referent::Symbol | Referent::Callee);
        // The linker sets the bits of a function's address, and takes a call to another instruction set there.
        let plain_bits = if kind.referent == Referent::Callee { self.address_bits } else { 0 };
        let is_plain =
            matches!(address.base, Name::Label(_)) || self.layout.address_bits(address.base) == plain_bits;
        let nearby = self
            .locate(address.base, &[Binding::Local])
            .filter(|own| is_direct && is_plain && own.section == at.section);
        let fits = match (kind.origin, self.previous, nearby) {
            (Origin::Previous, Outcome::Value(value), _) => (kind.place)(value, field),
            (Origin::Previous, Outcome::Relocated(first), _) => {
                self.relocate(at, kind.elf, (Target::Location(first), 0), |addend| {
                    (kind.place_addend)(addend, field)
                })
            }
            (Origin::Place, _, Some(own)) => {
                let value = own.offset.wrapping_sub(at.offset).cast_signed().wrapping_add(address.offset);
                self.previous = Outcome::Value(value);
                (kind.place)(value, field)
            }
            _ if kind.elf == 0 => return Err(format!("ELF has no relocation for the fixup `{}`", kind.name)),
            _ => {
                // An instruction's field has little room for an addend.
                let target = self.target(address, is_direct && self.format.has_addends)?;
                self.previous = Outcome::Relocated(at);
                self.relocate(at, kind.elf, target, |addend| (kind.place_addend)(addend, field))
            }
        };
        fits.then_some(())
            .ok_or_else(|| out_of_range(self.object, address.base, &format!("the fixup `{}`", kind.name)))
    }

    fn word(
        &mut self,
        at: Location,
        address: Address,
        kind: WordKind,
        field: &mut [u8],
    ) -> Result<(), String> {
        let target = self.target(address, kind == WordKind::Prel31)?;
        let place = |addend: i64| (0..1 << 30).contains(&addend) && place_number(addend, field);
        let fits = self.relocate(at, kind as u32, target, place);
        fits.then_some(()).ok_or_else(|| out_of_range(self.object, address.base, "the unwind tables"))
    }

    fn data(
        &mut self,
        at: Location,
        address: Address,
        origin: Option<Name>,
        field: &mut [u8],
    ) -> Result<(), String> {
        let (size, format) = (field.len(), self.format);
        let row = size.ilog2() as usize;
        let locate = |name| self.locate(name, &[Binding::Local, Binding::Global]);
        let (own, from) = (locate(address.base), origin.and_then(locate));
        let (target, addend) = self.target(address, true)?;
        let mut place = |value| place_number(value, field);
        let distance = |to: Location, from: Location| to.offset.wrapping_sub(from.offset).cast_signed();
        // A table may count from its own start, even if another file's table can take its name.
        let start =
            origin.and_then(|origin| self.layout.locate(origin)).filter(|start| start.section == at.section);
        let fits = match (origin, own.zip(from), start) {
            (None, ..) if format.absolute[row] != 0 => {
                self.relocate(at, format.absolute[row], (target, addend), place)
            }
            (None, ..) => {
                return Err(format!("this target's object files cannot hold an address in {size} bytes"));
            }
            (_, Some((own, from)), _) if own.section == from.section => place(
                distance(own, from).wrapping_add(address.offset)
                    | i64::from(self.layout.address_bits(address.base)),
            ),
            (_, _, Some(start)) if format.relative[row] != 0 => self.relocate(
                at,
                format.relative[row],
                (target, addend.wrapping_add(distance(at, start))),
                place,
            ),
            (Some(origin), ..) => match format.difference[row] {
                (0, _) => {
                    let [to, from] = [address.base, origin].map(|name| self.object.describe(name));
                    return Err(format!(
                        "this target's object files cannot hold the distance from {from} to {to} in {size} bytes"
                    ));
                }
                (add, subtract) => {
                    let origin = self.target(origin.into(), true)?;
                    self.relocate(at, add, (target, addend), &mut place)
                        && self.relocate(at, subtract, origin, |_| true)
                }
            },
        };
        fits.then_some(()).ok_or_else(|| out_of_range(self.object, address.base, &format!("{size} bytes")))
    }
}
