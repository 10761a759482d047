//! The end that writes a relocatable ELF file.

mod relocations;
mod symbols;

use crate::format::ObjectFormat;
use crate::layout::{self, Layout};
use crate::sink::{Error, Object, Section, SectionFlags, SectionKind};
use object::LittleEndian;
use object::elf;
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader};
use relocations::{Relocation, Relocator};
use rustc_hash::FxHashMap;
use symbols::{Strings, SymbolTable};

/// The type of every processor's section of build attributes.
const SHT_ATTRIBUTES: elf::SectionType = elf::SectionType(0x7000_0003);
/// The most that a section's place in the file is aligned. Only its address needs more.
const FILE_ALIGN: u64 = 16;

/// The bytes of the file.
pub fn elf(object: &Object, format: &ObjectFormat) -> Result<Vec<u8>, Error> {
    with_addresses(object, format, &|_| 0)
}

/// The same for a debugger, given where each of the object's sections has been loaded.
pub(crate) fn with_addresses(
    object: &Object,
    format: &ObjectFormat,
    address_of: &dyn Fn(usize) -> u64,
) -> Result<Vec<u8>, Error> {
    let layout = Layout::of(object)?;
    let encoder = Encoder::new(LittleEndian, object.pointer_size == 8, elf::Machine(format.machine));
    let mut file = File {
        encoder,
        bytes: vec![0; encoder.file_header_size() as usize],
        names: Strings::new(),
        headers: Vec::new(),
    };

    // Sections are numbered from 1: groups, which must precede their members; the object's own; their relocations.
    let groups = groups(object);
    let first_own = 1 + groups.len() as u32;
    let (offsets, relocations) = file.contents(object, &layout, format)?;
    let mut tables = first_own + object.sections.len() as u32..;
    let table_of: Vec<_> =
        relocations.iter().map(|own| (!own.is_empty()).then(|| tables.next()).flatten()).collect();
    let symtab = tables.start;
    let signatures = Vec::from_iter(groups.iter().map(|group| group.name));
    let symbols = SymbolTable::new(object, &layout, format, &relocations, &signatures, first_own);

    for (group, &signature) in groups.iter().zip(&symbols.signatures) {
        let members =
            group.members.iter().flat_map(|&place| [Some(first_own + place as u32), table_of[place]]);
        let words = [elf::GRP_COMDAT.0].into_iter().chain(members.flatten());
        let header = SectionHeader { sh_link: symtab, sh_info: signature, ..encoder.comdat_section_header() };
        file.section(".group", header, &Vec::from_iter(words.flat_map(u32::to_le_bytes)));
    }
    for (place, (section, extent)) in object.sections.iter().zip(&layout.sections).enumerate() {
        let sh_name = file.names.add(&section.name);
        let (sh_size, sh_addralign) = (extent.size, extent.align);
        let sh_link = if let SectionKind::UnwindIndex(code) = section.kind {
            first_own + code.index() as u32
        } else {
            0
        };
        file.headers.push(SectionHeader {
            sh_name,
            sh_addr: if section.flags.is_unloaded { 0 } else { address_of(place) },
            sh_offset: offsets[place],
            sh_size,
            sh_addralign,
            sh_link,
            ..header_of(section)
        });
    }
    for ((section, own), number) in object.sections.iter().zip(&relocations).zip(first_own..) {
        if !own.is_empty() {
            let mut header = SectionHeader {
                sh_link: symtab,
                sh_info: number,
                ..encoder.relocation_section_header(format.has_addends)
            };
            header.sh_flags.0 |= header_of(section).sh_flags.0 & elf::SHF_GROUP.0;
            let mut table = Vec::new();
            for &Relocation { offset, number, target, addend } in own {
                let (r_sym, r_type) = (symbols.number_of(target), elf::RelocationType(number));
                encoder.relocation(
                    &mut table,
                    format.has_addends,
                    &Rel { r_offset: offset, r_sym, r_type, r_addend: addend },
                );
            }
            let prefix = if format.has_addends { ".rela" } else { ".rel" };
            file.section(&format!("{prefix}{}", section.name), header, &table);
        }
    }
    file.symbols(&symbols, symtab);
    let plain = |sh_type| SectionHeader { sh_type, sh_addralign: 1, ..SectionHeader::default() };
    if let Some(attributes) = &format.attributes {
        file.section(attributes.section, plain(SHT_ATTRIBUTES), &attributes.contents());
    }
    file.section(".note.GNU-stack", plain(elf::SHT_PROGBITS), &[]);
    file.finish(object, format)
}

struct Group<'a> {
    name: &'a str,
    /// Places among the object's sections.
    members: Vec<usize>,
}

fn groups(object: &Object) -> Vec<Group<'_>> {
    let (mut groups, mut places) = (Vec::new(), FxHashMap::default());
    for (member, section) in object.sections.iter().enumerate() {
        if let Some(name) = section.group.as_deref() {
            let place = *places.entry(name).or_insert_with(|| {
                groups.push(Group { name, members: Vec::new() });
                groups.len() - 1
            });
            groups[place].members.push(member);
        }
    }
    groups
}

fn header_of(section: &Section) -> SectionHeader {
    let SectionFlags { runs, changes, is_per_thread, is_retained, merges_words, is_unloaded } = section.flags;
    let flags = [
        (!is_unloaded, elf::SHF_ALLOC),
        (runs, elf::SHF_EXECINSTR),
        (changes, elf::SHF_WRITE),
        (is_per_thread, elf::SHF_TLS),
        (is_retained, elf::SHF_GNU_RETAIN),
        (merges_words, elf::SHF_MERGE),
        (section.group.is_some(), elf::SHF_GROUP),
        (matches!(section.kind, SectionKind::UnwindIndex(_)), elf::SHF_LINK_ORDER),
    ];
    SectionHeader {
        sh_type: match section.kind {
            SectionKind::Zeros => elf::SHT_NOBITS,
            SectionKind::Bytes => elf::SHT_PROGBITS,
            SectionKind::Note => elf::SHT_NOTE,
            SectionKind::PreinitArray => elf::SHT_PREINIT_ARRAY,
            SectionKind::InitArray => elf::SHT_INIT_ARRAY,
            SectionKind::FiniArray => elf::SHT_FINI_ARRAY,
            SectionKind::UnwindIndex(_) => elf::SHT_ARM_EXIDX,
        },
        sh_flags: elf::SectionFlags(flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.0).sum()),
        sh_entsize: if merges_words { 8 } else { 0 },
        ..SectionHeader::default()
    }
}

struct File {
    encoder: Encoder<LittleEndian>,
    bytes: Vec<u8>,
    /// Of sections.
    names: Strings,
    /// From section 1 on.
    headers: Vec<SectionHeader>,
}

impl File {
    /// Writes the object's own sections. Gives the offset of each in the file, and its relocations.
    fn contents(
        &mut self,
        object: &Object,
        layout: &Layout,
        format: &ObjectFormat,
    ) -> Result<(Vec<u64>, Vec<Vec<Relocation>>), Error> {
        let (mut offsets, mut end) = (Vec::new(), self.bytes.len() as u64);
        for (section, extent) in object.sections.iter().zip(&layout.sections) {
            end = end.next_multiple_of(extent.align.min(FILE_ALIGN));
            offsets.push(end);
            end += if section.kind == SectionKind::Zeros { 0 } else { extent.size };
            if end > u32::MAX.into() {
                return Err(too_large(object));
            }
        }
        self.bytes.try_reserve(end as usize).map_err(|_| too_large(object))?;
        self.bytes.resize(end as usize, 0);

        let (mut relocator, mut ends) = (Relocator::new(object, layout, format), vec![0; offsets.len()]);
        for (fragment, &start) in object.fragments.iter().zip(&layout.starts) {
            let place = fragment.section.index();
            if object.sections[place].kind != SectionKind::Zeros {
                let section = &mut self.bytes[offsets[place] as usize..];
                layout::pad(fragment, start, &mut ends[place], section, format.padding);
                relocator.address_bits = fragment.name.map_or(0, |name| layout.address_bits(name));
                layout::fill(fragment, start, section, &mut relocator)?;
            }
        }
        Ok((offsets, relocator.relocations))
    }

    fn section(&mut self, name: &str, header: SectionHeader, contents: &[u8]) {
        let (sh_name, sh_offset) = (self.names.add(name), self.align(header.sh_addralign));
        self.bytes.extend_from_slice(contents);
        self.headers.push(SectionHeader { sh_name, sh_offset, sh_size: contents.len() as u64, ..header });
    }

    fn align(&mut self, align: u64) -> u64 {
        self.bytes.resize(self.bytes.len().next_multiple_of(align as usize), 0);
        self.bytes.len() as u64
    }

    /// Writes the symbol table as section `symtab`, and after it the tables that go with it.
    fn symbols(&mut self, symbols: &SymbolTable, symtab: u32) {
        let (encoder, mut table) = (self.encoder, Vec::new());
        encoder.null_symbol(&mut table);
        let wide_sections: Vec<_> =
            symbols.entries.iter().map(|entry| encoder.symbol(&mut table, entry)).collect();
        self.section(".symtab", encoder.symtab_section_header(symtab + 1, symbols.first_global), &table);
        self.section(".strtab", encoder.strtab_section_header(), &symbols.names.0);
        if wide_sections.iter().any(Option::is_some) {
            let words =
                [None].into_iter().chain(wide_sections).flat_map(|number| number.unwrap_or(0).to_le_bytes());
            self.section(
                ".symtab_shndx",
                encoder.symtab_shndx_section_header(symtab),
                &Vec::from_iter(words),
            );
        }
    }

    fn finish(mut self, object: &Object, format: &ObjectFormat) -> Result<Vec<u8>, Error> {
        let (encoder, sh_name) = (self.encoder, self.names.add(".shstrtab"));
        let (sh_offset, sh_size) = (self.align(1), self.names.0.len() as u64);
        self.bytes.extend_from_slice(&self.names.0);
        self.headers.push(SectionHeader { sh_name, sh_offset, sh_size, ..encoder.strtab_section_header() });

        let (e_shoff, last) = (self.align(encoder.address_size()), self.headers.len() as u32);
        let places = FileHeaderLayout {
            e_shoff,
            section_num: last + 1,
            shstrtab_index: last,
            ..FileHeaderLayout::default()
        };
        encoder.null_section_header(&mut self.bytes, &places);
        self.headers.iter().for_each(|header| encoder.section_header(&mut self.bytes, header));
        if self.bytes.len() as u64 > u32::MAX.into() {
            return Err(too_large(object));
        }
        // GNU ld heeds the flag that retains a section only in a file that says that it is GNU's.
        let is_gnu = object.sections.iter().any(|section| section.flags.is_retained);
        let header = FileHeader {
            os_abi: if is_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            e_type: elf::ET_REL,
            e_machine: elf::Machine(format.machine),
            e_flags: elf::FileFlags(format.flags),
            ..FileHeader::default()
        };
        encoder.file_header(&mut &mut self.bytes[..], &header, &places).map_err(|_| too_large(object))?;
        Ok(self.bytes)
    }
}

fn too_large(object: &Object) -> Error {
    let stored =
        object.fragments.iter().filter(|own| object.sections[own.section.index()].kind != SectionKind::Zeros);
    let position = stored.max_by_key(|fragment| fragment.size()).map_or(0, |largest| largest.position);
    Error { position, message: "an object file must be smaller than 4 GiB, and fit in memory".into() }
}
