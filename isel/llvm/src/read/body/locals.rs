//! The names of a function's values and blocks.

use crate::read::Name;
use patsel_ir::{Block, Error, Result, Value};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Local {
    #[default]
    Unknown,
    /// Used but not yet defined: a value stands in for it.
    Awaited(Value),
    Value(Value),
    Block(Block),
}

#[derive(Default)]
pub(super) struct Locals<'s> {
    /// By number.
    numbered: Vec<Local>,
    /// Numbers from here on go in `others`, so that one huge number costs no memory.
    numbered_limit: usize,
    others: FxHashMap<Name<'s>, Local>,
    expected_names: usize,
    next_number: u32,
    /// Each name that was used before its definition, and where.
    awaited: Vec<(Name<'s>, u32)>,
}

impl<'s> Locals<'s> {
    pub fn reset(&mut self, text_length: usize) {
        self.expected_names = (text_length / super::BYTES_PER_INSTRUCTION).min(1 << 20);
        self.numbered.clear();
        self.numbered_limit = text_length;
        patsel_ir::recycle(&mut self.others);
        self.next_number = 0;
        self.awaited.clear();
    }

    #[inline(always)]
    pub fn get(&self, name: Name<'s>) -> Local {
        match name {
            Name::Number(number) if (number as usize) < self.numbered_limit => {
                self.numbered.get(number as usize)
            }
            _ => self.other(name),
        }
        .map_or(Local::Unknown, |&local| local)
    }

    #[inline(never)]
    fn other(&self, name: Name<'s>) -> Option<&Local> {
        self.others.get(&name)
    }

    /// The value that has a number, if that is defined and not huge.
    #[inline]
    pub fn numbered_value(&self, number: u64) -> Option<Value> {
        match self.numbered.get(usize::try_from(number).ok()?)? {
            &Local::Value(value) => Some(value),
            _ => None,
        }
    }

    #[inline(always)]
    fn entry(&mut self, name: Name<'s>) -> &mut Local {
        match name {
            Name::Number(number) if (number as usize) < self.numbered.len() => {
                &mut self.numbered[number as usize]
            }
            _ => self.new_entry(name),
        }
    }

    #[inline(never)]
    fn new_entry(&mut self, name: Name<'s>) -> &mut Local {
        match name {
            Name::Number(number) if (number as usize) < self.numbered_limit => {
                self.numbered.resize(self.numbered_limit.min(number as usize + 64), Local::Unknown);
                &mut self.numbered[number as usize]
            }
            _ => {
                // Growing reads every name again, from all over the source.
                if self.others.is_empty() {
                    self.others.reserve(self.expected_names);
                }
                self.others.entry(name).or_default()
            }
        }
    }

    /// The name of something being defined: as written, or the next number.
    #[inline(always)]
    pub fn name_or_next(&mut self, written: Option<Name<'s>>, offset: u32) -> Result<Name<'s>> {
        let name = written.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            if number < self.next_number {
                return Err(out_of_order(number, self.next_number, offset));
            }
            self.next_number = number.saturating_add(1);
        }
        Ok(name)
    }

    /// Defines `name`, and gives the value that stood in for it.
    #[inline(always)]
    pub fn define(&mut self, name: Name<'s>, local: Local, offset: u32) -> Result<Option<Value>> {
        match std::mem::replace(self.entry(name), local) {
            Local::Unknown => Ok(None),
            Local::Awaited(stand_in) => Ok(Some(stand_in)),
            _ => Err(defined_twice(name, offset)),
        }
    }

    pub fn await_value(&mut self, name: Name<'s>, stand_in: Value, offset: u32) {
        *self.entry(name) = Local::Awaited(stand_in);
        self.awaited.push((name, offset));
    }

    pub fn check_all_defined(&self) -> Result<()> {
        match self.awaited.iter().find(|(name, _)| matches!(self.get(*name), Local::Awaited(_))) {
            Some((name, offset)) => Err(Error::new(*offset, format!("unknown value `%{name}`"))),
            None => Ok(()),
        }
    }

    #[inline]
    pub fn block(&self, name: Name<'s>, offset: u32) -> Result<Block> {
        match self.get(name) {
            Local::Block(block) => Ok(block),
            Local::Unknown => Err(Error::new(offset, format!("unknown label `%{name}`"))),
            _ => Err(Error::new(offset, format!("`%{name}` is a value, but is used as a label"))),
        }
    }

    /// The name of a value or a block, for a message.
    pub fn name_of(&self, wanted: Local) -> String {
        let numbered = (0..).map(Name::Number).zip(&self.numbered);
        let all = numbered.chain(self.others.iter().map(|(name, local)| (*name, local)));
        let names = all.filter(|(_, local)| **local == wanted).map(|(name, _)| format!("`%{name}`"));
        names.min().unwrap_or_else(|| "a value".to_owned())
    }

    pub fn describe(&self, value: Value) -> String {
        self.name_of(Local::Value(value))
    }
}

#[cold]
fn out_of_order(number: u32, next: u32, offset: u32) -> Error {
    Error::new(offset, format!("`%{number}` is out of order: the next number is {next}"))
}

#[cold]
fn defined_twice(name: Name, offset: u32) -> Error {
    Error::new(offset, format!("`%{name}` is defined twice"))
}
