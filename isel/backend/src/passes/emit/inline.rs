//! Adds inline and module assembly to a file that no other assembler will read.

use super::{Emitter, sections};
use crate::assembler::{Assembler, Part, Unit};
use crate::context::subtarget::TargetMachine;
use patsel_ir::{Error, GlobalId, Module, Result};
use patsel_machine::{Function, InlineBlock};
use patsel_object::{
    Address, Binding, Code, Definition, Fragment, InstructionSet, Name, Piece, Reference, SectionKind,
    SymbolId,
};

/// The labels that assembly defines. They wait for the module's own definitions, with which they must not clash.
#[derive(Default)]
pub(super) struct Labels {
    /// Each with its address and its position.
    pending: Vec<(SymbolId, Address, u32)>,
    /// Those that a directive has made global, weak or local.
    bound: rustc_hash::FxHashSet<SymbolId>,
    unnamed: u32,
}

/// The module's own assembly, for the top of a text.
pub(crate) fn text_of(module: &Module) -> String {
    let lines: String = module.assembly.iter().flat_map(|(line, _)| [line.as_str(), "\n"]).collect();
    if lines.trim().is_empty() { String::new() } else { format!("\t.text\n{lines}") }
}

fn assembler_of(subtarget: &TargetMachine, position: u32) -> Result<&Assembler> {
    let refusal =
        || format!("assembly is not supported in an object file for {}", subtarget.configuration.triple);
    subtarget.assembler.as_ref().ok_or_else(|| Error::new(position, refusal()))
}

/// Gives each piece of a function's inline assembly its bytes, and answers all else that it came to.
pub(crate) fn assemble(subtarget: &TargetMachine, code: &mut Function) -> Result<Vec<Unit>> {
    let assemble = |block: &mut InlineBlock| {
        let mut unit =
            assembler_of(subtarget, block.position)?.assemble(&[(&block.text, block.position)], true)?;
        block.bytes = std::mem::take(&mut unit.parts[0].bytes);
        Ok(unit)
    };
    code.assemblies.iter_mut().map(assemble).collect()
}

impl Emitter<'_> {
    /// Adds the module's own assembly.
    pub fn module_assembly(
        &mut self,
        subtarget: &TargetMachine,
        set: Option<&'static InstructionSet>,
        function_align: u32,
    ) -> Result<()> {
        let lines = self.module.assembly.iter().filter(|(line, _)| !line.trim().is_empty());
        let lines: Vec<(&str, u32)> = lines.map(|(line, position)| (line.as_str(), *position)).collect();
        let Some(&(_, position)) = lines.first() else { return Ok(()) };
        let mut unit = assembler_of(subtarget, position)?.assemble(&lines, false)?;
        unit.parts[0].align = unit.parts[0].align.max(function_align.into());
        self.unit(&unit, None, set).map(drop)
    }

    /// Adds to a function's `code` what its `units` refer to and define, given the offset of each that remains.
    pub(super) fn inline_assembly(
        &mut self,
        function: GlobalId,
        units: &[Unit],
        offsets: &[(usize, u32)],
        code: &mut Code,
    ) -> Result<()> {
        let set = self.object[self.symbol(function)].instruction_set;
        for &(number, offset) in offsets {
            let start = Address { base: Name::Symbol(self.symbol(function)), offset: offset.into() };
            let references = self.unit(&units[number], Some(start), set)?;
            code.references
                .extend(references.into_iter().map(|own| Reference { offset: own.offset + offset, ..own }));
        }
        if !offsets.is_empty() {
            code.references.sort_by_key(|reference| reference.offset);
        }
        Ok(())
    }

    /// Defines the labels of all the assembly, once all else is defined.
    pub fn define_labels(&mut self) -> Result<()> {
        for (id, address, position) in std::mem::take(&mut self.labels.pending) {
            if self.object[id].definition != Definition::Elsewhere {
                let name = self.object.describe(Name::Symbol(id));
                return Err(Error::new(position, format!("{name} is defined twice")));
            }
            let symbol = &mut self.object[id];
            (symbol.definition, symbol.position) = (Definition::Alias(address), position);
            if !self.labels.bound.contains(&id) && symbol.binding == Binding::Global {
                symbol.binding = Binding::Local;
            }
        }
        Ok(())
    }

    fn unnamed_symbol(&mut self) -> SymbolId {
        self.labels.unnamed += 1;
        let id = self.object.symbol(&format!(".L$assembly{}", self.labels.unnamed));
        self.object[id].binding = Binding::Local;
        id
    }

    /// If the first part lies within a function, at `within`, this answers its references.
    fn unit(
        &mut self,
        unit: &Unit,
        within: Option<Address>,
        set: Option<&'static InstructionSet>,
    ) -> Result<Vec<Reference>> {
        let ids: Vec<Option<SymbolId>> = (unit.symbols.iter())
            .map(|symbol| match &symbol.name {
                _ if !symbol.is_needed => None,
                Some(name) => Some(self.object.symbol(name)),
                None => Some(self.unnamed_symbol()),
            })
            .collect();
        let name = |symbol: usize| Name::Symbol(ids[symbol].expect("what is referred to is needed"));
        let mut is_labelled = vec![false; unit.parts.len()];
        for (part, _) in
            unit.symbols.iter().filter(|symbol| symbol.is_needed).filter_map(|symbol| symbol.place)
        {
            is_labelled[part] = true;
        }
        let (mut starts, mut own) = (Vec::new(), Vec::new());
        for (number, part) in unit.parts.iter().enumerate() {
            let references = part.fixups.iter().map(|fixup| Reference {
                offset: fixup.offset,
                kind: fixup.kind,
                address: Address { base: name(fixup.symbol), offset: fixup.addend },
            });
            starts.push(match within.filter(|_| number == 0) {
                Some(start) => {
                    own.extend(references);
                    Some((start, false))
                }
                None if part.bytes.is_empty() && !is_labelled[number] => None,
                None => Some(self.part(part, references.collect(), set, &name)?),
            });
        }
        for (symbol, id) in unit.symbols.iter().zip(&ids).filter_map(|(symbol, id)| Some((symbol, (*id)?))) {
            if let Some(binding) = symbol.binding {
                self.object[id].binding = binding;
                self.labels.bound.insert(id);
            }
            self.object[id].visibility = symbol.visibility.unwrap_or(self.object[id].visibility);
            let address = match (symbol.place, symbol.alias) {
                (Some((part, offset)), _) => {
                    let (start, has_functions) = starts[part].expect("a part with a label is kept");
                    let is_listed = symbol.name.as_ref().is_some_and(|name| !name.starts_with(".L"));
                    let is_function = symbol.is_function.unwrap_or(has_functions && is_listed);
                    self.object[id].declared = Some((is_function, symbol.size));
                    Address { offset: start.offset + offset, ..start }
                }
                (None, Some((other, offset))) => Address { base: name(other), offset },
                (None, None) => continue,
            };
            self.labels.pending.push((id, address, symbol.position));
        }
        Ok(own)
    }

    /// Adds a part as a fragment of its own. Answers its address, and whether its section runs.
    fn part(
        &mut self,
        part: &Part,
        references: Vec<Reference>,
        set: Option<&'static InstructionSet>,
        name: &dyn Fn(usize) -> Name,
    ) -> Result<(Address, bool)> {
        let position = part.position;
        let section =
            sections::of_directive(&part.section).map_err(|message| Error::new(position, message))?;
        // Empty data would be given a byte.
        let (runs, mut pieces) = (section.flags.runs, Vec::new());
        let is_code = runs || !references.is_empty() || part.bytes.is_empty();
        if section.kind == SectionKind::Zeros {
            if !references.is_empty()
                || !part.addresses.is_empty()
                || part.bytes.iter().any(|&byte| byte != 0)
            {
                return Err(Error::new(position, format!("the section {:?} holds only zeros", section.name)));
            }
            pieces.push(Piece::Zeros(part.bytes.len() as u64));
        } else {
            let (mut references, mut start) = (references.into_iter().peekable(), 0);
            for address in part.addresses.iter().map(Some).chain([None]) {
                let end = address.map_or(part.bytes.len() as u32, |address| address.offset);
                let bytes = part.bytes[start as usize..end as usize].to_vec();
                let within = std::iter::from_fn(|| references.next_if(|own| own.offset < end));
                let references = within.map(|own| Reference { offset: own.offset - start, ..own }).collect();
                pieces.push(match is_code {
                    true => Piece::Code(Code { bytes, references, ..Code::default() }),
                    false => Piece::Bytes(bytes),
                });
                if let Some(own) = address {
                    let address = Address { base: name(own.symbol), offset: own.addend };
                    pieces.push(Piece::Address { address, origin: own.origin.map(name), size: own.size });
                    start = end + u32::from(own.size);
                }
            }
        }
        let (section, id) = (self.object.section(section), self.unnamed_symbol());
        self.object[id].instruction_set = set.filter(|_| runs);
        let (base, align, trailer) =
            (Name::Symbol(id), part.align.max(if runs { 4 } else { 1 }), String::new());
        self.object.push(Fragment { section, align, name: Some(base), pieces, trailer, position });
        Ok((base.into(), runs))
    }
}
