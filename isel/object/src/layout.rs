//! Where in its section each thing lies: what the two binary ends share.

use crate::sink::{
    Address, Code, Definition, Error, Fragment, Name, Object, Piece, Reference, SectionId, SymbolId, WordKind,
};
use patsel_code::LocalLabel;
use rustc_hash::FxHashMap;

/// A byte of a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub section: SectionId,
    pub offset: u64,
}

impl Location {
    pub fn plus(self, bytes: u64) -> Location {
        Location { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub size: u64,
    pub align: u64,
}

/// What a symbol of this file names.
#[derive(Clone, Copy)]
pub(crate) struct Home {
    pub location: Location,
    pub size: u64,
    pub is_code: bool,
    /// What is set in its address, to tell its instruction set.
    pub address_bits: u8,
}

pub(crate) struct Layout {
    /// Indexed by [`SectionId`].
    pub sections: Vec<Extent>,
    /// Of each fragment.
    pub starts: Vec<Location>,
    symbols: Vec<Option<Home>>,
    labels: FxHashMap<LocalLabel, Location>,
}

impl Layout {
    pub fn of(object: &Object) -> Result<Layout, Error> {
        let mut layout = Layout {
            sections: vec![Extent { size: 0, align: 1 }; object.sections.len()],
            starts: Vec::with_capacity(object.fragments.len()),
            symbols: vec![None; object.symbols.len()],
            labels: FxHashMap::default(),
        };
        let limit = u64::MAX >> (64 - 8 * object.pointer_size.min(6));
        for fragment in &object.fragments {
            let (extent, size) = (&mut layout.sections[fragment.section.index()], fragment.size());
            let offset = extent.size.next_multiple_of(fragment.align);
            extent.size = offset.saturating_add(size.max(fragment.needs_filler().into()));
            extent.align = extent.align.max(fragment.align);
            if extent.size.max(extent.align) > limit {
                let name = &object.sections[fragment.section.index()].name;
                return Err(fragment.error(format!("the section {name:?} is too large for this machine")));
            }
            let address_bits = object.instruction_set_of(fragment).map_or(0, |set| set.address_bits);
            layout.place(fragment, Location { section: fragment.section, offset }, size, address_bits);
        }
        for id in object.symbol_ids().filter(|&id| matches!(object[id].definition, Definition::Alias(_))) {
            layout.symbols[id.index()] = Some(layout.home_of_alias(object, id).ok_or_else(|| Error {
                position: object[id].position,
                message: format!("`{}` is an alias of nothing that this file defines", object[id].name),
            })?);
            if let (Some(home), Some(declared)) = (&mut layout.symbols[id.index()], object[id].declared) {
                (home.is_code, home.size) = declared;
                home.address_bits *= u8::from(home.is_code);
            }
        }
        Ok(layout)
    }

    fn place(&mut self, fragment: &Fragment, location: Location, size: u64, address_bits: u8) {
        self.starts.push(location);
        match fragment.name {
            Some(Name::Symbol(id)) => {
                self.symbols[id.index()] =
                    Some(Home { location, size, is_code: fragment.is_code(), address_bits })
            }
            Some(Name::Label(label)) => self.labels.extend([(label, location)]),
            None => {}
        }
        for (start, piece) in fragment.placed_pieces() {
            if let Piece::Code(code) = piece {
                let located = |&(label, offset): &(_, u32)| (label, location.plus(start + u64::from(offset)));
                self.labels.extend(code.labels.iter().map(located));
            }
        }
    }

    fn home_of_alias(&self, object: &Object, alias: SymbolId) -> Option<Home> {
        let (mut name, mut distance) = (Name::Symbol(alias), 0u64);
        // A longer chain is a circle.
        for _ in 0..=object.symbols.len() {
            let home = match name {
                Name::Label(_) => {
                    Home { location: self.locate(name)?, size: 0, is_code: true, address_bits: 0 }
                }
                Name::Symbol(id) => match (self.home(id), object[id].definition) {
                    (Some(home), _) => home,
                    (None, Definition::Alias(Address { base, offset })) => {
                        (name, distance) = (base, distance.wrapping_add_signed(offset));
                        continue;
                    }
                    (None, _) => return None,
                },
            };
            return Some(Home {
                location: home.location.plus(distance),
                size: home.size.saturating_sub(distance),
                ..home
            });
        }
        None
    }

    pub fn home(&self, id: SymbolId) -> Option<Home> {
        self.symbols[id.index()]
    }

    pub fn address_bits(&self, name: Name) -> u8 {
        if let Name::Symbol(id) = name { self.home(id).map_or(0, |home| home.address_bits) } else { 0 }
    }

    /// `None` for what the linker places.
    pub fn locate(&self, name: Name) -> Option<Location> {
        match name {
            Name::Symbol(id) => self.home(id).map(|home| home.location),
            Name::Label(label) => self.labels.get(&label).copied(),
        }
    }
}

/// What fills in the fields that wait for an address. Each method gets the bytes from the field on.
pub(crate) trait Fixer {
    fn instruction(&mut self, at: Location, reference: &Reference, field: &mut [u8]) -> Result<(), String>;

    fn word(
        &mut self,
        _at: Location,
        _address: Address,
        kind: WordKind,
        _field: &mut [u8],
    ) -> Result<(), String> {
        Err(format!("only a linker fills in a word of the kind {kind:?}"))
    }

    /// The field is the whole slice.
    fn data(
        &mut self,
        at: Location,
        address: Address,
        origin: Option<Name>,
        field: &mut [u8],
    ) -> Result<(), String>;
}

/// Writes a fragment into its section, whose bytes there are zeros so far.
pub(crate) fn fill(
    fragment: &Fragment,
    start: Location,
    section: &mut [u8],
    fixer: &mut impl Fixer,
) -> Result<(), Error> {
    for (offset, piece) in fragment.placed_pieces() {
        let at = start.plus(offset);
        let out = &mut section[at.offset as usize..][..piece.size() as usize];
        let outcome = match piece {
            Piece::Zeros(_) => continue,
            Piece::Bytes(bytes) => {
                out.copy_from_slice(bytes);
                continue;
            }
            Piece::Address { address, origin, .. } => fixer.data(at, *address, *origin, out),
            Piece::Word(address, kind) => fixer.word(at, *address, *kind, out),
            Piece::Code(Code { bytes, references, .. }) => {
                out.copy_from_slice(bytes);
                references.iter().try_for_each(|reference| {
                    let offset = reference.offset;
                    fixer.instruction(at.plus(offset.into()), reference, &mut out[offset as usize..])
                })
            }
            Piece::Text(_) => unreachable!("instructions are encoded, not printed, for a binary end"),
        };
        outcome.map_err(|message| fragment.error(message))?;
    }
    Ok(())
}

/// Puts `padding` between the end of one fragment and the start of the next, if that is a function.
pub(crate) fn pad(fragment: &Fragment, start: Location, end: &mut u64, section: &mut [u8], padding: u8) {
    if fragment.is_code() {
        section[*end as usize..start.offset as usize].fill(padding);
    }
    *end = start.offset + fragment.size();
}

/// Writes a number that fits its field either as signed or as unsigned.
pub(crate) fn place_number(value: i64, field: &mut [u8]) -> bool {
    let bits = 8 * field.len();
    let fits = bits == 64 || (-1 << (bits - 1)..1 << bits).contains(&value);
    if fits {
        field.copy_from_slice(&value.to_le_bytes()[..bits / 8]);
    }
    fits
}

pub(crate) fn out_of_range(object: &Object, name: Name, field: &str) -> String {
    format!("{} is out of the range of {field}", object.describe(name))
}
