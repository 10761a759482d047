//! An assembler for inline and module assembly. It has no table of instructions: a statement is matched against the
//! text of the target's records, and the record that spells it encodes it.
//!
//! ```text
//! text ─▶ statements ─▶ reader (directives, instructions, expressions) ─▶ layout ─▶ Unit
//! ```

mod directives;
mod expression;
mod instructions;
mod layout;
mod reader;
mod size;
mod statements;
mod unit;

pub(crate) use unit::{Part, SectionName, Unit};

use crate::Dialect;
use crate::vocabulary::is_listed;
use patsel_core::FeatureSet;
use patsel_machine::{Opcode, PhysReg, Piece, Tables};
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

/// The assembler of one subtarget. It costs nothing until it is used.
pub struct Assembler {
    tables: &'static Tables,
    features: FeatureSet,
    pub(crate) dialect: Dialect,
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    /// The records of one statement, by their text before the first space or operand.
    by_stem: FxHashMap<String, Vec<Opcode>>,
    /// By every name that a record prints for one.
    registers: FxHashMap<&'static str, PhysReg>,
}

impl Assembler {
    pub fn new(tables: &'static Tables, features: FeatureSet, dialect: Dialect) -> Assembler {
        Assembler { tables, features, dialect, index: OnceLock::new() }
    }

    /// Assembles texts, each with its position in the source. Those that lie `in_function` start and end in its code.
    pub(crate) fn assemble(&self, texts: &[(&str, u32)], in_function: bool) -> patsel_ir::Result<Unit> {
        let mut reader = reader::Reader::new(self, texts.first().map_or(0, |text| text.1), in_function);
        for statement in statements::split(texts, self.dialect.comment)? {
            reader.read(&statement)?;
        }
        reader.finish()
    }

    /// The bytes that a text starts its first section with, and the offset and ELF number of each relocation there.
    pub fn code(&self, text: &str) -> Result<(Vec<u8>, Vec<[u32; 2]>), String> {
        let first =
            self.assemble(&[(text, 0)], false).map_err(|error| error.to_string())?.parts.swap_remove(0);
        Ok((first.bytes, first.fixups.iter().map(|fixup| [fixup.offset, fixup.kind.elf]).collect()))
    }

    /// The registers that a name in a constraint covers.
    pub(crate) fn registers_named(&self, name: &str) -> Vec<PhysReg> {
        let (name, known) = (name.to_ascii_lowercase(), &self.index().registers);
        let find = |name: &str| known.get(name).or_else(|| known.get(format!("%{name}").as_str())).copied();
        match find(&name) {
            Some(register) => vec![register],
            None => {
                (self.dialect.register_alias)(&name).unwrap_or_default().split(' ').filter_map(find).collect()
            }
        }
    }

    /// Those in which compiled code may keep a value, of the registers that a clobber covers. `None` if it is unknown.
    pub(crate) fn registers_clobbered(&self, name: &str) -> Option<Vec<PhysReg>> {
        let is_harmless = || is_listed(self.dialect.harmless_clobbers, &name.to_ascii_lowercase());
        Some(self.registers_named(name)).filter(|all| !all.is_empty() || is_harmless())
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            let mut tables_of_names: Vec<&[&str]> = Vec::new();
            for (opcode, info) in (0..).map(Opcode).zip(self.tables.instructions) {
                for piece in info.assembly {
                    if let Piece::Part(_, names) = *piece
                        && !tables_of_names.iter().any(|&known| std::ptr::eq(known, names))
                    {
                        tables_of_names.push(names);
                    }
                }
                let stem = match info.assembly.first() {
                    Some(Piece::Text(text)) => text.split([' ', '\t']).next().unwrap_or_default(),
                    Some(_) => "",
                    None => continue,
                };
                index.by_stem.entry(stem.to_ascii_lowercase()).or_default().push(opcode);
            }
            let whole: Vec<&str> = self.tables.registers.iter().map(|register| register.name).collect();
            for names in tables_of_names.into_iter().chain([&whole[..]]) {
                index.registers.extend(names.iter().copied().zip((0..).map(PhysReg)));
            }
            index.registers.remove("");
            index
        })
    }
}

impl Dialect {
    /// The value of an operand that is a constant expression, with or without a `#`.
    pub fn number(operand: &str) -> Option<i64> {
        expression::constant(operand.strip_prefix('#').unwrap_or(operand))
    }
}
