//! The symbol table.

use super::relocations::{Relocation, Target, is_temporary};
use crate::format::ObjectFormat;
use crate::layout::{Layout, Location};
use crate::sink::{Binding, Definition, Object, SymbolId, Visibility};
use object::elf;
use object::write::elf::Sym;
use rustc_hash::FxHashMap;

/// A table of strings.
pub(super) struct Strings(pub Vec<u8>);

impl Strings {
    pub fn new() -> Strings {
        Strings(vec![0])
    }

    pub fn add(&mut self, text: &str) -> u32 {
        let start = self.0.len() as u32;
        self.0.extend(text.bytes().chain([0]));
        start
    }
}

pub(super) struct SymbolTable {
    /// From symbol 1 on.
    pub entries: Vec<Sym>,
    pub names: Strings,
    pub first_global: u32,
    /// The symbol that names each group.
    pub signatures: Vec<u32>,
    numbers: FxHashMap<Target, u32>,
    first_section: u32,
}

const BLANK: Sym = Sym {
    section: None,
    st_name: 0,
    st_info: elf::SymbolInfo(0),
    st_other: elf::SymbolOther(0),
    st_shndx: elf::SHN_UNDEF,
    st_value: 0,
    st_size: 0,
};

impl SymbolTable {
    /// Group `n` is section `n + 1`, and the object's own sections start at `first_section`.
    pub fn new(
        object: &Object,
        layout: &Layout,
        format: &ObjectFormat,
        relocations: &[Vec<Relocation>],
        groups: &[&str],
        first_section: u32,
    ) -> SymbolTable {
        let (entries, signatures, numbers) = Default::default();
        let mut table = SymbolTable {
            entries,
            names: Strings::new(),
            first_global: 0,
            signatures,
            numbers,
            first_section,
        };
        if let Some(name) = &object.file_name {
            let (st_name, st_info) =
                (table.names.add(name), elf::SymbolInfo::new(elf::STB_LOCAL, elf::STT_FILE));
            table.push(Sym { st_name, st_info, st_shndx: elf::SHN_ABS, ..BLANK });
        }
        let is_listed = |id| object[id].definition != Definition::Elsewhere && !is_temporary(object, id);
        let mut is_wanted: Vec<bool> = object.symbol_ids().map(is_listed).collect();
        let unnamed = table.names.add(".L0");
        for &Relocation { target, .. } in relocations.iter().flatten() {
            let entry = match target {
                Target::Symbol(id) => {
                    is_wanted[id.index()] = true;
                    continue;
                }
                _ if table.numbers.contains_key(&target) => continue,
                Target::Location(location) => Sym { st_name: unnamed, ..table.at(location) },
                Target::Section(section) => {
                    let st_info = elf::SymbolInfo::new(elf::STB_LOCAL, elf::STT_SECTION);
                    Sym { st_info, ..table.at(Location { section, offset: 0 }) }
                }
            };
            let number = table.push(entry);
            table.numbers.insert(target, number);
        }
        table.mapping_symbols(object, layout, format);

        // A group that is not named after a symbol gets a symbol for its name.
        let namesake = |name: &str| object.symbol_ids.get(name).copied().filter(|id| is_wanted[id.index()]);
        for (section, name) in (1..).zip(groups) {
            let own = namesake(name).is_none().then(|| Sym {
                section: Some(section),
                st_name: table.names.add(name),
                ..BLANK
            });
            let number = own.map_or(0, |own| table.push(own));
            table.signatures.push(number);
        }
        let (locals, globals): (Vec<_>, Vec<_>) = object
            .symbol_ids()
            .filter(|id| is_wanted[id.index()])
            .partition(|&id| object[id].binding == Binding::Local);
        table.first_global = 1 + (table.entries.len() + locals.len()) as u32;
        locals.into_iter().chain(globals).for_each(|id| table.symbol(object, layout, id));
        for (place, name) in groups.iter().enumerate() {
            if let Some(id) = namesake(name) {
                table.signatures[place] = table.number_of(Target::Symbol(id));
            }
        }
        table
    }

    pub fn number_of(&self, target: Target) -> u32 {
        self.numbers[&target]
    }

    fn push(&mut self, entry: Sym) -> u32 {
        self.entries.push(entry);
        self.entries.len() as u32
    }

    fn at(&self, location: Location) -> Sym {
        Sym {
            section: Some(self.first_section + location.section.index() as u32),
            st_value: location.offset,
            ..BLANK
        }
    }

    fn mapping_symbols(&mut self, object: &Object, layout: &Layout, format: &ObjectFormat) {
        let Some((code, data)) = format.mapping_symbols else { return };
        let mut known = FxHashMap::default();
        let mut last = vec![None; object.sections.len()];
        for (fragment, &start) in object.fragments.iter().zip(&layout.starts) {
            let code = object.instruction_set_of(fragment).map_or(code, |set| set.mapping_symbol);
            let names = *known.entry(code).or_insert_with(|| [data, code].map(|name| self.names.add(name)));
            let (place, st_name) = (fragment.section.index(), names[usize::from(fragment.is_code())]);
            if object.sections[place].flags.runs && last[place].replace(st_name) != Some(st_name) {
                self.push(Sym { st_name, ..self.at(start) });
            }
            for data in fragment.data_in_code() {
                for (st_name, offset) in names.into_iter().zip([data.start, data.end]) {
                    self.push(Sym { st_name, ..self.at(start.plus(offset)) });
                }
            }
        }
    }

    fn symbol(&mut self, object: &Object, layout: &Layout, id: SymbolId) {
        let symbol = &object[id];
        let is_per_thread =
            |location: Location| object.sections[location.section.index()].flags.is_per_thread;
        let (kind, entry) = match (layout.home(id), symbol.definition) {
            (Some(home), _) => {
                let data = if is_per_thread(home.location) { elf::STT_TLS } else { elf::STT_OBJECT };
                let st_value = home.location.offset | u64::from(home.address_bits);
                (
                    if home.is_code { elf::STT_FUNC } else { data },
                    Sym { st_size: home.size, st_value, ..self.at(home.location) },
                )
            }
            (None, Definition::Common { size, align }) => {
                (elf::STT_OBJECT, Sym { st_shndx: elf::SHN_COMMON, st_value: align, st_size: size, ..BLANK })
            }
            (None, _) => (if symbol.is_thread_local { elf::STT_TLS } else { elf::STT_NOTYPE }, BLANK),
        };
        let binding = match symbol.binding {
            Binding::Local => elf::STB_LOCAL,
            Binding::Global => elf::STB_GLOBAL,
            Binding::Weak => elf::STB_WEAK,
        };
        let visibility = match symbol.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        let (st_name, st_info) = (self.names.add(&symbol.name), elf::SymbolInfo::new(binding, kind));
        let number = self.push(Sym {
            st_name,
            st_info,
            st_other: BLANK.st_other.with_visibility(visibility),
            ..entry
        });
        self.numbers.insert(Target::Symbol(id), number);
    }
}
