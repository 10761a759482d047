//! The names of symbols, kept apart from each other and from those of labels and sections.

use super::sections;
use crate::Syntax;
use crate::boundary::FIRST_LABEL;
use patsel_ir::{Error, Global, GlobalId, Linkage, Module, Result};
use patsel_machine::{Function, LocalLabel, Operand, Piece, Symbol, Symbols, Tables};
use patsel_object::{is_bare, write_name};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) struct Names {
    all: Vec<String>,
    /// Whether each is written as it is, without quotes.
    is_plain: Vec<bool>,
    /// The globals whose names cannot stand in some instructions, and whether in any.
    misread: FxHashMap<u32, bool>,
}

impl Names {
    pub fn of<'m>(module: &'m Module, syntax: &Syntax) -> Result<Names> {
        let sections: FxHashSet<&str> = module.globals.iter().flat_map(sections::named_by).collect();
        let is_reserved = |name: &str| {
            name == "." || name.starts_with(".L") || sections::is_standard(name) || sections.contains(name)
        };
        // Names that the linker sees come first, as only the others can give way.
        let mut is_defined = FxHashMap::<&str, bool>::default();
        for global in module.globals.iter().filter(|global| !global.linkage.is_local()) {
            let name = global.name.as_str();
            let fault = if name.is_empty() || name.contains(char::is_control) || is_reserved(name) {
                "is not a name that the assembler can give to a symbol here"
            } else if global.is_declaration() {
                is_defined.entry(name).or_default();
                continue;
            } else if is_defined.insert(name, true) == Some(true) {
                "is the symbol of two definitions"
            } else {
                continue;
            };
            return Err(Error::new(global.offset, format!("{name:?} {fault}")));
        }
        let spell = |(id, global): (GlobalId, &'m Global)| {
            let name = global.name.as_str();
            if !global.linkage.is_local() {
                return name.into();
            }
            if (syntax.is_misread)(name, true) {
                return format!(".LP{}", id.0);
            }
            if module.numbers_internal_names {
                let numbered = format!("{name}.{}", id.0);
                let is_free = !is_defined.contains_key(numbered.as_str()) && !is_reserved(&numbered);
                return if is_free { numbered } else { format!(".LP{}", id.0) };
            }
            let is_unique = is_defined.insert(name, true).is_none();
            match global.linkage {
                // What the back end and the assemblers number for themselves has a letter or `$` after the `.L`.
                Linkage::Private if is_unique && name.starts_with(['.', '_']) && is_bare(name) => {
                    format!(".L{name}")
                }
                Linkage::Internal if is_unique && !is_reserved(name) && !name.contains(char::is_control) => {
                    name.into()
                }
                _ if is_bare(name) => format!(".LP{}.{name}", id.0),
                _ => format!(".LP{}", id.0),
            }
        };
        let all: Vec<String> = module.ids().zip(&module.globals).map(spell).collect();
        let misread = (0..)
            .zip(&all)
            .filter(|(_, name)| (syntax.is_misread)(name, true))
            .map(|(id, name)| (id, (syntax.is_misread)(name, false)))
            .collect();
        let is_plain = all.iter().map(|name| is_bare(name) && !(syntax.is_register_name)(name)).collect();
        Ok(Names { all, is_plain, misread })
    }

    /// Refuses code whose text would name a symbol that an assembler misreads.
    pub fn check_text(&self, module: &Module, tables: &Tables, code: &Function) -> Result<()> {
        let blocks = if self.misread.is_empty() { &[][..] } else { &code.layout[..] };
        for &inst in blocks.iter().flat_map(|&block| code.insts(block)) {
            let is_specifier = |piece: &Piece| matches!(piece, Piece::Text(text) if text.starts_with('@'));
            let has_specifier = || tables.info(inst.opcode).assembly.iter().any(is_specifier);
            for operand in code.code.operands(inst) {
                if let Operand::Symbol { symbol: Symbol::Global(id), .. } = *operand
                    && self.misread.get(&id).is_some_and(|&is_always| is_always || has_specifier())
                {
                    let Global { name, offset, .. } = &module[GlobalId(id)];
                    let fault =
                        "cannot stand in an instruction for GNU's assembler; compile with --filetype=obj";
                    return Err(Error::new(*offset, format!("the name {name:?} {fault}")));
                }
            }
        }
        Ok(())
    }

    pub fn global(&self, id: GlobalId) -> &str {
        &self.all[id.index()]
    }

    /// A name as the assembler takes it.
    pub fn quoted(&self, id: GlobalId) -> String {
        let mut text = Vec::new();
        write_name(self.global(id), &mut text);
        String::from_utf8(text).expect("quotes keep a name UTF-8")
    }
}

impl Symbols for Names {
    fn write_name(&self, number: u32, out: &mut Vec<u8>) {
        match number.checked_sub(FIRST_LABEL) {
            Some(label) => LocalLabel::Taken(label).write(out),
            None => match self.global(GlobalId(number)) {
                name if self.is_plain[number as usize] => out.extend_from_slice(name.as_bytes()),
                name if is_bare(name) => out.extend(format!("\"{name}\"").bytes()),
                name => write_name(name, out),
            },
        }
    }
}
