//! The tree of `.debug_info`: namespaces, functions, and the calls that were inlined in those.

use gimli::constants as dw;
use gimli::write::{
    Address, AttributeValue, DwarfUnit, FileId, LineProgram, LineString, Range, RangeList, UnitEntryId,
};
use gimli::{DwAt, DwLang, Encoding, LineEncoding};
use patsel_ir::debug::DebugInfo;
use rustc_hash::FxHashMap;

/// Above the number of every standard language.
const LANGUAGES: u16 = 0x100;

pub(super) struct Entries<'a> {
    info: &'a DebugInfo,
    dwarf: DwarfUnit,
    /// Indexed as in `info`, and so are the next two.
    files: Vec<FileId>,
    namespaces: Vec<UnitEntryId>,
    /// What all inlined copies of a subprogram share.
    origins: Vec<Option<UnitEntryId>>,
}

/// The location of a call, and the subprogram that was inlined there.
type Call = (u32, u32);

/// A function whose rows are being passed.
pub(super) struct OpenFunction {
    entry: UnitEntryId,
    /// The calls that the last row is in, outermost first, each with the start of its present range.
    open: Vec<(Call, Address)>,
    /// Each call's place in `ranges`.
    calls: FxHashMap<Call, usize>,
    ranges: Vec<(UnitEntryId, Vec<Range>)>,
}

impl OpenFunction {
    /// Ends the ranges of all but the `kept` outermost calls.
    fn leave(&mut self, kept: usize, end: Address) {
        for (call, begin) in self.open.drain(kept..) {
            self.ranges[self.calls[&call]].1.push(Range::StartEnd { begin, end });
        }
    }
}

impl<'a> Entries<'a> {
    pub fn new(info: &'a DebugInfo, encoding: Encoding) -> Self {
        let (unit, string) = (&info.unit, |text: &str| LineString::String(text.into()));
        let mut program = LineProgram::new(
            encoding,
            LineEncoding::default(),
            string(&unit.directory),
            None,
            string(&unit.name),
            None,
        );
        let directory = program.default_directory();
        let files = info.files().iter().map(|path| program.add_file(string(path), directory, None)).collect();
        let (mut dwarf, origins) = (DwarfUnit::new(encoding), vec![None; info.subprograms.len()]);
        dwarf.unit.line_program = program;
        let (root, mut entries) =
            (dwarf.unit.root(), Entries { info, dwarf, files, namespaces: Vec::new(), origins });

        entries.set_text(root, dw::DW_AT_producer, &unit.producer);
        entries.set_text(root, dw::DW_AT_name, &unit.name);
        entries.set_text(root, dw::DW_AT_comp_dir, &unit.directory);
        if let Some(language) =
            (0..LANGUAGES).map(DwLang).find(|known| known.static_string() == Some(&unit.language))
        {
            entries.set(root, dw::DW_AT_language, AttributeValue::Language(language));
        }
        for namespace in &info.namespaces {
            let entry = entries.dwarf.unit.add(entries.within(namespace.parent), dw::DW_TAG_namespace);
            entries.set_text(entry, dw::DW_AT_name, &namespace.name);
            entries.namespaces.push(entry);
        }
        entries
    }

    pub fn line_program(&mut self) -> (&mut LineProgram, &[FileId]) {
        (&mut self.dwarf.unit.line_program, &self.files)
    }

    /// `ranges` are those of all the functions.
    pub fn finish(mut self, ranges: Vec<Range>) -> DwarfUnit {
        let root = self.dwarf.unit.root();
        self.set(root, dw::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
        let list = self.dwarf.unit.ranges.add(RangeList(ranges));
        self.set(root, dw::DW_AT_ranges, AttributeValue::RangeListRef(list));
        self.dwarf
    }

    pub fn function(&mut self, subprogram: u32, start: Address) -> OpenFunction {
        let entry = self.subprogram(subprogram);
        self.set(entry, dw::DW_AT_low_pc, AttributeValue::Address(start));
        OpenFunction { entry, open: Vec::new(), calls: FxHashMap::default(), ranges: Vec::new() }
    }

    /// Goes on to a row that has `location`. `here` gives the row's address, if it is needed.
    pub fn enter(&mut self, function: &mut OpenFunction, location: u32, here: impl FnOnce() -> Address) {
        let locations = &self.info.locations;
        let call_of = |location: u32| {
            let own = &locations[location as usize];
            own.inlined_at.map(|site| (site, own.subprogram))
        };
        let innermost = call_of(location);
        if innermost == function.open.last().map(|&(call, _)| call) {
            return;
        }
        let calls = Vec::from_iter(std::iter::successors(innermost, |&(site, _)| call_of(site)));
        let kept =
            calls.iter().rev().zip(&function.open).take_while(|(call, (open, _))| *call == open).count();
        let here = here();
        function.leave(kept, here);
        for call in calls.into_iter().rev().skip(kept) {
            if !function.calls.contains_key(&call) {
                let outer = function.open.last().map(|(outer, _)| function.ranges[function.calls[outer]].0);
                let entry = self.inlined_call(outer.unwrap_or(function.entry), call);
                function.calls.insert(call, function.ranges.len());
                function.ranges.push((entry, Vec::new()));
            }
            function.open.push((call, here));
        }
    }

    pub fn close(&mut self, mut function: OpenFunction, end: Address) {
        function.leave(0, end);
        self.set(function.entry, dw::DW_AT_high_pc, AttributeValue::Address(end));
        for (entry, ranges) in function.ranges {
            if let [Range::StartEnd { begin, end }] = ranges[..] {
                self.set(entry, dw::DW_AT_low_pc, AttributeValue::Address(begin));
                self.set(entry, dw::DW_AT_high_pc, AttributeValue::Address(end));
            } else {
                let list = self.dwarf.unit.ranges.add(RangeList(ranges));
                self.set(entry, dw::DW_AT_ranges, AttributeValue::RangeListRef(list));
            }
        }
    }

    fn subprogram(&mut self, index: u32) -> UnitEntryId {
        let own = &self.info.subprograms[index as usize];
        let entry = self.dwarf.unit.add(self.within(own.namespace), dw::DW_TAG_subprogram);
        self.set_text(entry, dw::DW_AT_name, &own.name);
        self.set_text(entry, dw::DW_AT_linkage_name, &own.linkage_name);
        self.set(entry, dw::DW_AT_decl_file, self.file(own.declaration.file));
        self.set(entry, dw::DW_AT_decl_line, AttributeValue::Udata(own.declaration.line.into()));
        if own.is_external {
            self.set(entry, dw::DW_AT_external, AttributeValue::FlagPresent);
        }
        entry
    }

    fn inlined_call(&mut self, parent: UnitEntryId, (site, subprogram): Call) -> UnitEntryId {
        let origin = self.origins[subprogram as usize].unwrap_or_else(|| {
            let origin = self.subprogram(subprogram);
            self.set(origin, dw::DW_AT_inline, AttributeValue::Inline(dw::DW_INL_inlined));
            *self.origins[subprogram as usize].insert(origin)
        });
        let entry = self.dwarf.unit.add(parent, dw::DW_TAG_inlined_subroutine);
        let position = self.info.locations[site as usize].position;
        self.set(entry, dw::DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
        self.set(entry, dw::DW_AT_call_file, self.file(position.file));
        self.set(entry, dw::DW_AT_call_line, AttributeValue::Udata(position.line.into()));
        self.set(entry, dw::DW_AT_call_column, AttributeValue::Udata(position.column.into()));
        entry
    }

    fn within(&self, namespace: Option<u32>) -> UnitEntryId {
        namespace.map_or(self.dwarf.unit.root(), |index| self.namespaces[index as usize])
    }

    fn file(&self, index: u32) -> AttributeValue {
        AttributeValue::FileIndex(Some(self.files[index as usize]))
    }

    fn set(&mut self, entry: UnitEntryId, name: DwAt, value: AttributeValue) {
        self.dwarf.unit.get_mut(entry).set(name, value);
    }

    fn set_text(&mut self, entry: UnitEntryId, name: DwAt, text: &str) {
        if !text.is_empty() {
            self.set(entry, name, AttributeValue::String(text.into()));
        }
    }
}
