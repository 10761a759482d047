//! The names of symbols, as the assembler takes them.

use super::sections;
use crate::boundary::FIRST_LABEL;
use crate::target::is_bare;
use patsel_ir::{Address, Base, Error, Global, GlobalId, Linkage, Module, Result};
use patsel_machine::Symbols;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) struct Names(Vec<String>);

impl Names {
    pub fn of<'m>(module: &'m Module) -> Result<Names> {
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
                return quoted(name);
            }
            let is_unique = is_defined.insert(name, true).is_none();
            match global.linkage {
                // What the back end and the assemblers number for themselves has a letter or `$` after the `.L`.
                Linkage::Private if is_unique && name.starts_with(['.', '_']) && is_bare(name) => {
                    format!(".L{name}")
                }
                Linkage::Internal if is_unique && !is_reserved(name) && !name.contains(char::is_control) => {
                    quoted(name)
                }
                _ if is_bare(name) => format!(".LP{}.{name}", id.0),
                _ => format!(".LP{}", id.0),
            }
        };
        Ok(Names(module.ids().zip(&module.globals).map(spell).collect()))
    }

    pub fn global(&self, id: GlobalId) -> &str {
        &self.0[id.index()]
    }

    pub fn base(&self, base: Base) -> String {
        match base {
            Base::Global(id) => self.global(id).into(),
            Base::Label(label) => format!(".L$label{}", label.0),
            Base::External(name) => name.into(),
        }
    }

    pub fn address(&self, Address { base, offset }: Address) -> String {
        if offset == 0 { self.base(base) } else { format!("{}{offset:+}", self.base(base)) }
    }
}

impl Symbols for Names {
    fn write_name(&self, number: u32, out: &mut Vec<u8>) {
        match number.checked_sub(FIRST_LABEL) {
            Some(label) => out.extend(self.base(Base::Label(patsel_ir::Label(label))).bytes()),
            None => out.extend_from_slice(self.global(GlobalId(number)).as_bytes()),
        }
    }
}

/// `name`, in quotes if it needs them.
pub(super) fn quoted(name: &str) -> String {
    if is_bare(name) {
        return name.into();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
