//! The directives for data, alignment, symbols and sections.

use super::expression;
use super::layout::{Item, LARGEST, Run};
use super::reader::{Outcome, Reader};
use super::statements::{arguments, first_word};
use super::unit::{Part, SectionName};
use crate::Dialect;
use patsel_object::{Binding, Visibility};

/// A directive's usual name, which is empty if it asks for nothing, and its arguments.
pub(super) fn parts<'t>(dialect: &Dialect, text: &'t str) -> (&'t str, Vec<&'t str>) {
    let (name, rest) = first_word(text);
    let is_it = |written: &str| written == name || written.split_whitespace().eq(text.split_whitespace());
    (dialect.directives.iter().find(|known| is_it(known.0)).map_or(name, |known| known.1), arguments(rest))
}

/// The bytes of each value of a directive that takes numbers.
pub(super) fn data_size(name: &str) -> Option<u8> {
    Some(match name {
        ".byte" => 1,
        ".2byte" | ".short" | ".hword" | ".half" | ".value" => 2,
        ".4byte" | ".long" | ".int" | ".word" => 4,
        ".8byte" | ".quad" | ".xword" | ".dword" => 8,
        _ => return None,
    })
}

impl Reader<'_> {
    pub(super) fn directive(&mut self, text: &str) -> Outcome {
        let (name, arguments) = parts(&self.assembler.dialect, text);
        let has_intel = self.assembler.dialect.from_intel.is_some();
        match (name, &arguments[..]) {
            ("", _) => {}
            (_, values) if let Some(size) = data_size(name) => {
                for value in values {
                    let value = self.value(value)?;
                    self.push(Item::Data(value, size));
                }
            }
            (".ascii" | ".asciz" | ".string", strings) => {
                for string in strings {
                    let mut bytes = expression::string(string).ok_or("expected a string")?;
                    bytes.extend((name != ".ascii").then_some(0));
                    self.push(Item::Bytes(bytes, 1));
                }
            }
            (".zero" | ".skip" | ".space", [count, fill @ ..]) if fill.len() < 2 => {
                self.fill(count, "1", fill)?
            }
            (".fill", [count]) => self.fill(count, "1", &[])?,
            (".fill", [count, size, fill @ ..]) if fill.len() < 2 => self.fill(count, size, fill)?,
            (".p2align" | ".align" | ".balign", [amount, rest @ ..]) if rest.len() < 3 => {
                let amount = self.count(amount)?;
                self.align(if name == ".balign" { amount.max(1) } else { 1 << amount.min(63) }, rest)?
            }
            (".globl" | ".global" | ".weak" | ".local" | ".hidden" | ".protected", names) => {
                for written in names {
                    let symbol = self.declared(written)?;
                    let symbol = &mut self.scope.symbols[symbol];
                    match name {
                        ".hidden" => symbol.visibility = Some(Visibility::Hidden),
                        ".protected" => symbol.visibility = Some(Visibility::Protected),
                        ".weak" => symbol.binding = Some(Binding::Weak),
                        ".local" => symbol.binding = Some(Binding::Local),
                        _ => {
                            symbol.binding =
                                symbol.binding.filter(|&it| it == Binding::Weak).or(Some(Binding::Global))
                        }
                    }
                }
            }
            (".type", [written, kind]) => {
                let symbol = self.declared(written)?;
                self.scope.symbols[symbol].is_function = Some(match kind.trim_matches(['@', '%', '"']) {
                    "function" | "STT_FUNC" => true,
                    "object" | "STT_OBJECT" => false,
                    _ => return Err("the type is not supported".into()),
                });
            }
            (".size", [written, size]) => {
                let size = (self.declared(written)?, self.value(size)?, self.position);
                self.sizes.push(size);
            }
            (".set" | ".equ", [written, value]) => self.set(written, value)?,
            (".text" | ".data" | ".bss", []) => self.enter(&[name])?,
            (".section", arguments) => self.enter(arguments)?,
            (".pushsection", arguments) => {
                self.pushed.push(self.current);
                self.enter(arguments)?
            }
            (".popsection", []) => self.current = self.pushed.pop().ok_or("no section was pushed")?,
            (".previous", []) => self.current.reverse(),
            (".intel_syntax", [] | ["noprefix"]) if has_intel => self.is_intel = true,
            (".att_syntax", [] | ["prefix"]) if has_intel => self.is_intel = false,
            _ => return Err("the directive is supported only when compiling to assembly".into()),
        }
        Ok(())
    }

    fn number(&mut self, text: &str) -> Outcome<i64> {
        self.value(text)?.constant().ok_or_else(|| "expected a number".into())
    }

    fn count(&mut self, text: &str) -> Outcome<u64> {
        u64::try_from(self.number(text)?)
            .ok()
            .filter(|&count| count <= LARGEST)
            .ok_or_else(|| format!("expected a number from 0 to {LARGEST}"))
    }

    /// Assemblers take only 32 bits of the value.
    fn fill(&mut self, count: &str, size: &str, value: &[&str]) -> Outcome {
        let (count, size) = (self.count(count)?, self.count(size)?.min(8) as usize);
        let value = value.first().map_or(Ok(0), |value| self.number(value))? as u32;
        self.push(Item::Bytes(u64::from(value).to_le_bytes()[..size].into(), count));
        Ok(())
    }

    /// `rest` may have the byte to pad with, and the most bytes to add.
    fn align(&mut self, align: u64, rest: &[&str]) -> Outcome {
        let given = |place: usize| rest.get(place).filter(|text| !text.is_empty());
        let section = &self.runs[self.current[0]].part.section;
        let runs =
            section.flags.contains('x') || section.name == ".text" || section.name.starts_with(".text.");
        let nop =
            self.assembler.instructions("nop", &mut self.scope).map(|mut all| all.remove(0).remove(0).bytes);
        if !align.is_power_of_two() || align > LARGEST {
            return Err(format!("expected a power of two up to {LARGEST}"));
        } else if self.in_function && self.current[0] == 0 && align > nop.as_ref().map_or(1, Vec::len) as u64
        {
            return Err("alignment within a function is supported only when compiling to assembly".into());
        }
        let padding = match given(0) {
            Some(byte) => vec![self.number(byte)? as u8],
            None if runs => nop.ok_or("the target has no `nop` to pad with")?,
            None => vec![0],
        };
        let most = given(1).map_or(Ok(0), |most| self.count(most))?;
        let part = &mut self.runs[self.current[0]].part;
        part.align = part.align.max(align);
        self.push(Item::Align { align, padding, most: if most == 0 { align } else { most } });
        Ok(())
    }

    fn enter(&mut self, arguments: &[&str]) -> Outcome {
        let mut words = arguments.iter().map(|word| word.trim_matches('"'));
        let mut next = || words.next().unwrap_or_default().to_owned();
        let (name, flags, kind) = (next(), next(), next().trim_start_matches(['@', '%']).to_owned());
        let is_sized = !flags.contains('M') || !next().is_empty();
        let group = flags.contains('G').then(&mut next);
        if name.is_empty() || !is_sized || group.is_some() && next() != "comdat" || !next().is_empty() {
            return Err("expected a name, flags, a type, the size of an entry and a `comdat` group".into());
        }
        if name == ".note.GNU-stack" && flags.contains('x') {
            return Err("an executable stack is not supported".into());
        }
        let run = *self.sections.entry((name.clone(), group.clone())).or_insert(self.runs.len());
        if run == self.runs.len() {
            let (section, position) = (SectionName { name, flags, kind, group }, self.position);
            self.runs.push(Run {
                part: Part { section, align: 1, position, ..Part::default() },
                items: Vec::new(),
            });
        }
        self.current = [run, self.current[0]];
        Ok(())
    }
}
