//! The names of symbols, as the assembler takes them.

use crate::boundary::FIRST_LABEL;
use patsel_ir::{Address, Base, Error, Global, GlobalId, Linkage, Module, Result};
use patsel_machine::Symbols;

pub(crate) struct Names(Vec<String>);

impl Names {
    pub fn of(module: &Module) -> Result<Names> {
        module.globals.iter().map(name_of).collect::<Result<_>>().map(Names)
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

fn name_of(global: &Global) -> Result<String> {
    // LLVM marks a name that must not be decorated with a first byte of 1.
    let name = global.name.strip_prefix('\x01').unwrap_or(&global.name);
    if name.is_empty() || name.contains(['\0', '\n', '\r']) {
        return Err(Error::new(global.offset, format!("the assembler cannot take the name {name:?}")));
    }
    // The dot keeps a private name apart from the labels of blocks, tables and constants.
    let private =
        if name.starts_with(|first: char| first.is_ascii_uppercase() || first == '$') { ".L." } else { ".L" };
    Ok(quoted(&[if global.linkage == Linkage::Private { private } else { "" }, name].concat()))
}

/// `name`, in quotes if it needs them.
pub(super) fn quoted(name: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.');
    let starts_well =
        !name.strip_prefix('.').unwrap_or(name).starts_with(|first: char| first.is_ascii_digit());
    if starts_well && name != "." && name.chars().all(is_plain) {
        return name.into();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}
