//! Gives everything in an image its place, and fills in every field.

use crate::format::ObjectFormat;
use crate::layout::{Fixer, Layout, Location, out_of_range, place_number};
use crate::sink::{Address, Binding, Definition, Error, Fragment, Name, Object, Piece, Reference, SymbolId};
use patsel_code::{Origin, Referent};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

const WORD: usize = size_of::<usize>();
/// What [`Origin::Page`] rounds to, whatever the size of the system's pages.
const PAGE_MASK: i64 = !0xfff;

/// Distances from the start of the image.
pub(super) struct Plan {
    /// Indexed by [`SectionId`](crate::SectionId).
    pub sections: Vec<usize>,
    commons: FxHashMap<SymbolId, usize>,
    /// The addresses of what the process defines.
    imports: FxHashMap<SymbolId, usize>,
    /// The number of each stub. The word after a stub's code serves as an entry of the global offset table too.
    stubs: FxHashMap<Name, usize>,
    first_stub: usize,
    /// Where the pages that run end.
    pub executable: usize,
    pub size: usize,
    pub align: usize,
}

impl Object {
    pub(super) fn is_loaded(&self, fragment: &Fragment) -> bool {
        !self.sections[fragment.section.index()].flags.is_unloaded
    }
}

impl Plan {
    pub fn of(
        object: &Object,
        layout: &Layout,
        format: &ObjectFormat,
        page: usize,
        resolve: &dyn Fn(&str) -> Option<usize>,
    ) -> Result<Plan, Error> {
        let (commons, imports, stubs) = Default::default();
        let sections = vec![0; object.sections.len()];
        let mut plan =
            Plan { sections, commons, imports, stubs, first_stub: 0, executable: 0, size: 0, align: page };
        for fragment in object.fragments.iter().filter(|own| object.is_loaded(own)) {
            plan.note_needs(object, layout, fragment, resolve).map_err(|message| fragment.error(message))?;
        }
        let place_sections = |plan: &mut Plan, runs: bool, changes: bool| {
            for (place, (section, extent)) in object.sections.iter().zip(&layout.sections).enumerate() {
                if (section.flags.runs, section.flags.changes) == (runs, changes)
                    && !section.flags.is_unloaded
                {
                    plan.sections[place] = plan.reserve(extent.size, extent.align);
                }
            }
        };
        place_sections(&mut plan, true, false);
        plan.first_stub = plan.reserve((plan.stubs.len() * (format.stub.len() + WORD)) as u64, 16);
        place_sections(&mut plan, false, false);
        plan.executable = plan.reserve(0, page as u64);
        place_sections(&mut plan, false, true);
        for id in object.symbol_ids() {
            if let Definition::Common { size, align } = object[id].definition {
                let start = plan.reserve(size, align);
                plan.commons.insert(id, start);
            }
        }
        Ok(plan)
    }

    /// A size that overflows stays at the greatest, which no system grants.
    fn reserve(&mut self, size: u64, align: u64) -> usize {
        let [size, align] = [size, align].map(|number| usize::try_from(number).unwrap_or(usize::MAX));
        let start = self.size.checked_next_multiple_of(align).unwrap_or(usize::MAX);
        (self.size, self.align) = (start.saturating_add(size), self.align.max(align));
        start
    }

    fn note_needs(
        &mut self,
        object: &Object,
        layout: &Layout,
        fragment: &Fragment,
        resolve: &dyn Fn(&str) -> Option<usize>,
    ) -> Result<(), String> {
        let section = &object.sections[fragment.section.index()];
        if section.flags.runs && section.flags.changes {
            return Err(format!("the section {:?} would be both written and run", section.name));
        }
        let mut note = |name: Name, referent: Referent| {
            let mut is_import = false;
            match name {
                Name::Symbol(id)
                    if object[id].is_thread_local && object[id].definition != Definition::Fragment =>
                {
                    let name = &object[id].name;
                    return Err(format!(
                        "the JIT reaches only a module's own thread-local variables, and not `{name}`"
                    ));
                }
                Name::Symbol(id) if object[id].definition == Definition::Elsewhere => {
                    is_import = true;
                    if let Entry::Vacant(entry) = self.imports.entry(id) {
                        refuse_section_bound(object, &object[id].name)?;
                        let found =
                            resolve(&object[id].name).or((object[id].binding == Binding::Weak).then_some(0));
                        entry.insert(
                            found
                                .ok_or_else(|| format!("the symbol `{}` is not defined", object[id].name))?,
                        );
                    }
                }
                Name::Label(_) if layout.locate(name).is_none() => {
                    return Err("it takes the address of a block that this module does not hold".into());
                }
                _ => {}
            }
            if referent == Referent::GotEntry || referent == Referent::Callee && is_import {
                let number = self.stubs.len();
                self.stubs.entry(name).or_insert(number);
            }
            Ok(())
        };
        fragment.name.into_iter().try_for_each(|name| note(name, Referent::Symbol))?;
        fragment.pieces.iter().try_for_each(|piece| match piece {
            Piece::Address { address, origin, .. } => {
                origin.iter().chain([&address.base]).try_for_each(|&name| note(name, Referent::Symbol))
            }
            Piece::Code(code) => {
                code.references.iter().try_for_each(|own| note(own.address.base, own.kind.referent))
            }
            Piece::Bytes(_) | Piece::Zeros(_) | Piece::Word(..) | Piece::Text(_) => Ok(()),
        })
    }
}

pub(super) struct Linker<'a> {
    object: &'a Object,
    layout: &'a Layout,
    stub: &'static [u8],
    plan: &'a Plan,
    /// The address of the image.
    base: usize,
    /// The value of the last fixup.
    previous: i64,
}

impl<'a> Linker<'a> {
    pub fn new(
        object: &'a Object,
        layout: &'a Layout,
        format: &ObjectFormat,
        plan: &'a Plan,
        base: usize,
    ) -> Self {
        Linker { object, layout, stub: format.stub, plan, base, previous: 0 }
    }

    pub fn write_stubs(&self, image: &mut [u8]) {
        for &name in self.plan.stubs.keys() {
            let (code, word) = image[self.stub_of(name)..].split_at_mut(self.stub.len());
            code.copy_from_slice(self.stub);
            word[..WORD].copy_from_slice(&(self.address(name) as usize).to_le_bytes());
        }
    }

    /// The address of something in the image.
    pub fn own_address(&self, name: Name) -> Option<usize> {
        match (self.layout.locate(name), name) {
            (Some(location), _) => Some(self.at(location)),
            (None, Name::Symbol(id)) => self.plan.commons.get(&id).map(|start| self.base + start),
            (None, Name::Label(_)) => None,
        }
    }

    fn at(&self, location: Location) -> usize {
        (self.base + self.plan.sections[location.section.index()]).wrapping_add(location.offset as usize)
    }

    fn address(&self, name: Name) -> i64 {
        let imported =
            || if let Name::Symbol(id) = name { self.plan.imports.get(&id).copied() } else { None };
        self.own_address(name).or_else(imported).expect("the plan has found all that is used") as i64
    }

    fn stub_of(&self, name: Name) -> usize {
        self.plan.first_stub + self.plan.stubs[&name] * (self.stub.len() + WORD)
    }
}

impl Fixer for Linker<'_> {
    fn instruction(
        &mut self,
        at: Location,
        &Reference { kind, address, .. }: &Reference,
        field: &mut [u8],
    ) -> Result<(), String> {
        let (name, here) = (address.base, self.at(at) as i64);
        let stub = || (self.base + self.stub_of(name)) as i64;
        let has_stub = || !self.stub.is_empty() && self.plan.stubs.contains_key(&name);
        let mut reach = |referent: i64| {
            let sum = referent.wrapping_add(address.offset);
            let value = match kind.origin {
                Origin::Absolute => sum,
                Origin::Place => sum.wrapping_sub(here),
                Origin::Page => (sum & PAGE_MASK).wrapping_sub(here & PAGE_MASK),
                Origin::Previous => self.previous,
                _ => return None,
            };
            (kind.place)(value, field).then_some(value)
        };
        let value = match kind.referent {
            Referent::Symbol => reach(self.address(name)),
            Referent::Callee => {
                reach(self.address(name)).or_else(|| has_stub().then(|| reach(stub())).flatten())
            }
            Referent::GotEntry => reach(stub() + self.stub.len() as i64),
            _ => return Err(format!("the JIT does not support the fixup `{}`", kind.name)),
        };
        self.previous =
            value.ok_or_else(|| out_of_range(self.object, name, &format!("the fixup `{}`", kind.name)))?;
        Ok(())
    }

    fn data(
        &mut self,
        _: Location,
        address: Address,
        origin: Option<Name>,
        field: &mut [u8],
    ) -> Result<(), String> {
        let sum = self.address(address.base).wrapping_add(address.offset);
        let value = sum.wrapping_sub(origin.map_or(0, |origin| self.address(origin)));
        // A distance is read back with its sign.
        let fits = place_number(value, field)
            && (origin.is_none() || (value < 0) == (field[field.len() - 1] >= 0x80));
        fits.then_some(())
            .ok_or_else(|| out_of_range(self.object, address.base, &format!("{} bytes", field.len())))
    }
}

/// A linker defines these. A weak one would otherwise be null, and the section would seem empty.
fn refuse_section_bound(object: &Object, name: &str) -> Result<(), String> {
    let bounded = name.strip_prefix("__start_").or(name.strip_prefix("__stop_"));
    match bounded.is_some_and(|bounded| object.sections.iter().any(|section| section.name == bounded)) {
        true => Err(format!("the JIT does not define the bounds of sections, such as `{name}`")),
        false => Ok(()),
    }
}
