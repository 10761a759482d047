//! Reads statements into the items of each section.

use super::Assembler;
use super::expression::{self, Scope, Value};
use super::layout::{self, Item, Run};
use super::statements::{Statement, arguments, first_word};
use super::unit::{Part, SectionName, Unit};
use patsel_ir::{Error, Result};
use patsel_machine::Operand;
use rustc_hash::FxHashMap;

/// The error is a message.
pub(super) type Outcome<T = ()> = std::result::Result<T, String>;

pub(super) struct Reader<'a> {
    pub assembler: &'a Assembler,
    pub scope: Scope,
    pub runs: Vec<Run>,
    /// The places in `runs`, by the name and the group of the section.
    pub sections: FxHashMap<(String, Option<String>), usize>,
    /// The present run and the one before it, and what `.pushsection` has put aside of those.
    pub current: [usize; 2],
    pub pushed: Vec<[usize; 2]>,
    /// What each `.size` says, with its position.
    pub sizes: Vec<(usize, Value, u32)>,
    pub is_intel: bool,
    pub in_function: bool,
    pub position: u32,
}

impl<'a> Reader<'a> {
    pub fn new(assembler: &'a Assembler, position: u32, in_function: bool) -> Self {
        let section = SectionName { name: ".text".into(), ..SectionName::default() };
        let sections = (!in_function).then(|| ((section.name.clone(), None), 0)).into_iter().collect();
        let runs =
            vec![Run { part: Part { section, align: 1, position, ..Part::default() }, items: Vec::new() }];
        let (scope, current, pushed, sizes, is_intel) = Default::default();
        Reader { assembler, scope, runs, sections, current, pushed, sizes, is_intel, in_function, position }
    }

    pub fn read(&mut self, statement: &Statement) -> Result<()> {
        self.position = statement.position;
        let (text, (word, rest)) = (&*statement.text, first_word(&statement.text));
        let outcome = match rest.trim_start().strip_prefix('=') {
            _ if statement.is_label => self.label(text),
            Some(value) => self.set(word, value),
            None if word.starts_with('.') => self.directive(text),
            None => self.instruction(text),
        };
        self.mark_here();
        outcome.map_err(|fault| {
            let end = text.char_indices().nth(80).map_or(text.len(), |(end, _)| end);
            Error::new(
                self.position,
                format!("cannot assemble `{}`: {fault}", text[..end].replace('\t', " ")),
            )
        })
    }

    pub fn finish(mut self) -> Result<Unit> {
        for run in &mut self.runs {
            let instructions = run.items.iter_mut().filter_map(|(item, position)| match item {
                Item::Instruction { forms, .. } => {
                    Some((std::mem::take(&mut forms[0].instruction), *position))
                }
                _ => None,
            });
            let (instructions, positions): (Vec<_>, Vec<_>) = instructions.unzip();
            if let Some(place) = (self.assembler.dialect.misplaced)(&instructions) {
                let (opcode, operands) = &instructions[place];
                let name = |operand| {
                    if let Operand::Imm(number) = operand { number.to_string() } else { "...".into() }
                };
                let text = self.assembler.tables.assembly(self.assembler.features, *opcode, operands, name);
                return Err(Error::new(
                    positions[place],
                    format!("`{text}` does not fit the instructions around it"),
                ));
            }
        }
        let mut needed = self.scope.symbols.iter().filter(|symbol| symbol.is_needed);
        if self.in_function && self.current[0] != 0 {
            return Err(Error::new(self.position, "this assembly does not return to its function's section"));
        } else if let Some(name) =
            needed.find_map(|it| it.name.as_ref().filter(|&it| self.scope.constants.contains_key(it)))
        {
            return Err(Error::new(
                self.position,
                format!("the number `{name}` cannot be a symbol of the file"),
            ));
        }
        layout::finish(self.runs, self.scope, &self.sizes, self.in_function)
    }

    /// Adds an item, at which any `.` in it points.
    pub fn push(&mut self, item: Item) {
        self.mark_here();
        self.runs[self.current[0]].items.push((item, self.position));
    }

    fn mark_here(&mut self) {
        if let Some(here) = self.scope.here.take() {
            self.place(here);
        }
    }

    fn place(&mut self, symbol: usize) {
        let own = &mut self.scope.symbols[symbol];
        (own.place, own.position) = (Some((self.current[0], 0)), self.position);
        self.runs[self.current[0]].items.push((Item::Label(symbol), self.position));
    }

    /// The symbol that a directive or a label names.
    pub fn declared(&mut self, written: &str) -> Outcome<usize> {
        let symbol = self.scope.named(expression::name(written).ok_or("expected the name of a symbol")?);
        self.scope.symbols[symbol].is_needed = true;
        Ok(symbol)
    }

    fn undefined(&mut self, written: &str) -> Outcome<usize> {
        let symbol = self.declared(written)?;
        let own = &self.scope.symbols[symbol];
        if own.place.is_some() || own.alias.is_some() {
            Err("it is defined twice".into())
        } else {
            Ok(symbol)
        }
    }

    fn label(&mut self, written: &str) -> Outcome {
        let symbol = match written.parse() {
            Ok(number) => self.scope.redefine(number),
            Err(_) => self.undefined(written)?,
        };
        self.place(symbol);
        Ok(())
    }

    pub fn value(&mut self, text: &str) -> Outcome<Value> {
        self.scope
            .evaluate(text)
            .ok_or_else(|| "expected a number, or a symbol less another plus a number".into())
    }

    pub fn set(&mut self, name: &str, value: &str) -> Outcome {
        match self.value(value)? {
            Value { plus: None, minus: None, number } => {
                self.scope
                    .constants
                    .insert(expression::name(name).ok_or("expected the name of a symbol")?, number);
            }
            Value { plus: Some(other), minus: None, number } => {
                let symbol = self.undefined(name)?;
                self.scope.symbols[other].is_needed = true;
                let own = &mut self.scope.symbols[symbol];
                (own.alias, own.position) = (Some((other, number)), self.position);
            }
            _ => return Err("a name for a distance is not supported".into()),
        }
        Ok(())
    }

    fn instruction(&mut self, text: &str) -> Outcome {
        let (mnemonic, rest) = first_word(text);
        let usual = match self.assembler.dialect.from_intel.filter(|_| self.is_intel) {
            Some(translate) => translate(&mnemonic.to_ascii_lowercase(), &arguments(rest)),
            None => Some(text.into()),
        };
        let found = usual.and_then(|text| self.assembler.instructions(&text, &mut self.scope));
        let found = found.ok_or("no record of the target spells it, so it compiles only to assembly")?;
        for forms in found {
            self.push(Item::Instruction { forms, chosen: 0 });
        }
        Ok(())
    }
}
