//! What a form implies: the tests under which its operands can be read back, and the bits that its fixups fill.

use patsel_meaning::Input;
use patsel_tablegen::{Diagnostic, Span};

use super::{Declared, Setting};
use crate::elaborate::Result;
use crate::elaborate::fields::error;
use crate::model::encoding::{
    Derived, Extended, FixupField, Form, Referent, Slice, Source, Test, Word, WordKind, ones,
};
use crate::model::{AsmPiece, Instruction, Machine, OperandKind};

/// How many bits the decoder will search for.
const MOST_HIDDEN: u32 = 16;
/// The number that an index cannot have, since it stands for none.
const NO_INDEX: u64 = 4;

pub(super) struct Draft<'a> {
    machine: &'a Machine,
    pub declared: &'a Declared,
    pub instruction: &'a Instruction,
    pub form: Form,
    /// For each operand, how its highest placed bit is extended.
    pub is_signed: Vec<bool>,
}

impl<'a> Draft<'a> {
    pub fn new(
        machine: &'a Machine,
        declared: &'a Declared,
        instruction: &'a Instruction,
        span: Span,
        setting: &Setting,
    ) -> Draft<'a> {
        let is_signed = instruction.operands.iter().map(|operand| match operand.kind {
            OperandKind::Immediate(id) => machine.immediates[id].is_signed,
            kind => is_label(kind),
        });
        let (words, derived, tests, hidden) = Default::default();
        let (condition, is_alias, unplaced) =
            (setting.condition.clone(), setting.is_alias, setting.unplaced.clone());
        let form = Form { span, condition, is_alias, words, derived, tests, hidden, unplaced };
        Draft { machine, declared, instruction, form, is_signed: is_signed.collect() }
    }

    pub fn width(&self, operand: usize) -> u32 {
        match self.kind(operand) {
            OperandKind::Register(class) => self.declared.widths[class],
            OperandKind::Immediate(id) => self.machine.immediates[id].width,
            _ => 64,
        }
    }

    pub fn derive(&mut self, derived: Derived) -> Source {
        let all = &mut self.form.derived;
        Source::Derived(all.iter().position(|known| *known == derived).unwrap_or_else(|| {
            all.push(derived);
            all.len() - 1
        }))
    }

    /// Gives the fourth bits of a ModRM's registers to the prefix before it. Without one, they must need none.
    pub fn extend(&mut self, registers: Extended) -> Result<()> {
        let part = |operand: usize| self.instruction.operands[operand].part.as_deref();
        let operands = registers.into_iter().flatten();
        if let Some(operand) =
            operands.clone().find(|&operand| part(operand).is_some_and(|part| part.offset != 0))
        {
            return Err(self.refuse(operand, |name| format!("{name} is not the lowest part of its register")));
        }
        let is_byte = |operand: &usize| part(*operand).is_some_and(|part| part.width == 8);
        let Form { words, tests, .. } = &mut self.form;
        let prefix =
            words.iter_mut().rfind(|word| matches!(word.kind, WordKind::Rex { .. } | WordKind::Vex { .. }));
        match prefix.map(|word| &mut word.kind) {
            Some(WordKind::Rex { extended: extended @ [None, None, None], bytes }) => {
                (*extended, *bytes) = (registers, operands.filter(is_byte).collect());
            }
            Some(WordKind::Vex { extended: extended @ [None, None, None], .. }) => *extended = registers,
            _ => tests.extend(operands.map(|operand| {
                let mask = if is_byte(&operand) { 0b1100 } else { 0b1000 };
                Test::Bits { operand, mask, bits: 0, are_equal: true }
            })),
        }
        tests.extend(registers[1].map(|operand| Test::Bits {
            operand,
            mask: u64::MAX,
            bits: NO_INDEX,
            are_equal: false,
        }));
        Ok(())
    }

    /// The operand that a word's fixups are for.
    pub fn served_by(&self, word: &Word) -> Option<usize> {
        if let WordKind::Address { parts, .. } = word.kind {
            return Some(parts[3]);
        }
        let operands = 0..self.instruction.operands.len();
        let is_held = |&operand: &usize| {
            slices_of(word, operand).next().is_some() && self.kind(operand).class().is_none()
        };
        let held = operands
            .clone()
            .filter(is_held)
            .max_by_key(|&operand| (is_label(self.kind(operand)), self.width(operand)));
        let symbol = operands.into_iter().find(|&operand| self.kind(operand) == OperandKind::Symbol);
        held.or(symbol).filter(|_| matches!(word.kind, WordKind::Bits { .. }))
    }

    fn kind(&self, operand: usize) -> OperandKind {
        self.instruction.operands[operand].kind
    }

    fn refuse(&self, operand: usize, message: impl Fn(&str) -> String) -> Diagnostic {
        error(self.form.span, message(&format!("`${}`", self.instruction.operands[operand].name)), "")
    }

    pub fn complete(mut self) -> Result<Form> {
        if self.instruction.operands.len() + self.form.derived.len() > Form::CAPACITY
            || self.form.words.len() > 64
        {
            let message =
                format!("a form has at most 64 words, and {} operands and expressions", Form::CAPACITY);
            return Err(error(self.form.span, message, ""));
        }
        self.check_fields()?;
        let ties = self.instruction.tied.iter();
        self.form.tests.extend(ties.map(|&(other, operand)| Test::Follows { operand, other, by: 0 }));
        let placed: Vec<u64> =
            (0..self.instruction.operands.len()).map(|operand| self.placed(operand)).collect();
        let follows = self.take_follows(&placed);
        for (operand, &placed) in placed.iter().enumerate() {
            self.place_fixups(operand, placed)?;
            if follows.iter().all(|test| test.operand() != operand) {
                self.read_back(operand, placed)?;
            }
        }
        self.form.tests.extend(follows);
        if self.form.hidden.iter().map(|(_, width)| width).sum::<u32>() > MOST_HIDDEN {
            let message =
                format!("the operands that only expressions read have more than {MOST_HIDDEN} bits");
            return Err(error(self.form.span, message, "").help("place their bits, or use `Decoded`"));
        }
        Ok(self.form)
    }

    fn bits_of(&self, source: Source) -> u64 {
        let slices = self.form.words.iter().flat_map(Word::slices).filter(|slice| slice.source == source);
        slices.fold(0, |all, slice| all | slice.mask())
    }

    fn check_fields(&self) -> Result<()> {
        for (index, derived) in self.form.derived.iter().enumerate() {
            let (operand, width) = match derived {
                Derived::Field(operand, id) => (*operand, self.declared.encodings.decodings[id].field_width),
                Derived::Set(registers, width) if !registers.is_empty() => (registers[0], *width),
                _ => continue,
            };
            let bit = self.bits_of(Source::Derived(index)).trailing_ones();
            if bit < width {
                return Err(
                    self.refuse(operand, |name| format!("bit {bit} of the field of {name} is left out"))
                );
            }
        }
        Ok(())
    }

    /// The bits of an operand that the words hold, or that a test fixes.
    fn placed(&self, operand: usize) -> u64 {
        let is = |other: Option<usize>| other == Some(operand);
        let words = self.form.words.iter().map(|word| match word.kind {
            WordKind::Bits { .. } => 0,
            WordKind::Vex { register, .. } if is(register) => 15,
            WordKind::Rex { extended, .. } | WordKind::Vex { extended, .. } => {
                8 * u64::from(extended.into_iter().any(is))
            }
            WordKind::Address { register, .. } if is(register) => 7,
            // A base may be the instruction pointer, and it or an index may be absent.
            WordKind::Address { parts, .. } => parts
                .iter()
                .position(|part| *part == operand)
                .map_or(0, |part| [!0xff | 16 | 7, !0xff | 7, 3, ones(32)][part]),
        });
        let tests = self.form.tests.iter().map(|test| match *test {
            Test::Bits { mask, are_equal: true, .. } if test.operand() == operand => mask,
            _ => 0,
        });
        let derived = self.form.derived.iter().map(|derived| match derived {
            Derived::Field(of, _) if *of == operand => u64::MAX,
            Derived::Set(registers, _) if registers.contains(&operand) => 0xff,
            _ => 0,
        });
        words.chain(tests).chain(derived).fold(self.bits_of(Source::Operand(operand)), |all, bits| all | bits)
    }

    /// The `Follows` tests, each turned so that its first operand is read back from the second, in an order that does so.
    fn take_follows(&mut self, placed: &[u64]) -> Vec<Test> {
        let mut pending: Vec<(usize, usize, i8)> = Vec::new();
        self.form.tests.retain(|test| match *test {
            Test::Follows { operand, other, by } => {
                pending.push((operand, other, by));
                false
            }
            _ => true,
        });
        let (mut known, mut follows, mut redundant) = (Vec::new(), Vec::new(), Vec::new());
        while !pending.is_empty() {
            let weight = |operand: usize| (known.contains(&operand), placed[operand].count_ones());
            let best =
                (0..pending.len()).rev().max_by_key(|&at| weight(pending[at].0).max(weight(pending[at].1)));
            let (first, second, by) = pending.remove(best.unwrap_or(0));
            let (operand, other, by) =
                if weight(first) > weight(second) { (second, first, -by) } else { (first, second, by) };
            match known.contains(&operand) || operand == other {
                true => redundant.push((operand, other, by)),
                false => follows.push(Test::Follows { operand, other, by }),
            }
            known.extend([operand, other]);
        }
        // One that closes a circle must not excuse the operand that the others are read from.
        for (first, second, by) in
            redundant.into_iter().filter(|&(first, second, by)| first != second || by != 0)
        {
            let is_read = follows.iter().any(|test| test.operand() == first);
            let (operand, other, by) = if is_read { (first, second, by) } else { (second, first, -by) };
            follows.push(Test::Follows { operand, other, by });
        }
        follows
    }

    /// Adds the tests under which the bits that are not placed follow from those that are.
    fn read_back(&mut self, operand: usize, placed: u64) -> Result<()> {
        let (kind, width) = (self.kind(operand), self.width(operand));
        if self.form.unplaced.contains(&operand) || matches!(kind, OperandKind::Flags(_)) {
            return Ok(());
        }
        if let Some(register) = self.instruction.operands[operand].fixed {
            let bits = self.declared.encodings.value_of(register) as u64;
            self.form.tests.push(Test::Bits { operand, mask: u64::MAX, bits, are_equal: true });
            self.form.unplaced.push(operand);
            return Ok(());
        }
        let is_implied = self.instruction.forwarded.contains(&operand)
            || kind != OperandKind::Symbol && !self.is_in_text(operand);
        if is_implied && placed == 0 && !self.is_computed_from(operand) {
            self.form.unplaced.push(operand);
            return Ok(());
        }
        let zeros = |mask| Test::Bits { operand, mask, bits: 0, are_equal: true };
        let possible = match kind {
            OperandKind::Register(class) => {
                let (members, encodings) = (&self.machine.classes[class].members, &self.declared.encodings);
                let unnumbered = members.iter().find(|&&member| encodings.numbers[member].is_none());
                if let Some(&member) = unnumbered.filter(|_| placed >> 63 == 0) {
                    let register = &self.machine.registers[member].name;
                    return Err(self.refuse(operand, |name| {
                        format!("{name} may be `{register}`, which has no `RegisterNumber`")
                    }));
                }
                // What all members have in common needs no bits.
                let numbers = members.iter().map(|&member| encodings.value_of(member) as u64);
                let (any, all) =
                    numbers.fold((0, u64::MAX), |(any, all), number| (any | number, all & number));
                if all & !placed != 0 {
                    self.form.tests.push(Test::Bits { operand, mask: all, bits: all, are_equal: true });
                }
                any & !all
            }
            _ => ones(width),
        };
        let missing = possible & !placed;
        let kept = 64 - placed.leading_zeros();
        if missing == 0 {
        } else if self.is_computed_from(operand) {
            self.form.hidden.push((operand, width));
        } else if kind.class().is_some() || placed == 0 {
            self.form.tests.push(zeros(missing));
        } else {
            self.form.tests.extend(Some(missing & ones(kept)).filter(|below| *below != 0).map(zeros));
            let extends = Test::Extends { operand, kept, width, is_signed: self.is_signed[operand] };
            self.form.tests.extend((kept < width).then_some(extends));
        }
        Ok(())
    }

    fn is_computed_from(&self, operand: usize) -> bool {
        let input = Input::Value(operand as u32);
        self.form
            .derived
            .iter()
            .any(|derived| matches!(derived, Derived::Computed(expr) if expr.inputs().contains(&input)))
    }

    /// What an assembler is not told, such as the stack pointer of a push, has no bits either.
    fn is_in_text(&self, operand: usize) -> bool {
        let Instruction { asm, tied, .. } = self.instruction;
        let is_printed = |operand: usize| asm.contains(&AsmPiece::Operand(operand));
        let is_tied = |&(output, input): &(usize, usize)| {
            (output == operand || input == operand) && (is_printed(output) || is_printed(input))
        };
        asm.is_empty() || is_printed(operand) || tied.iter().any(is_tied)
    }

    /// A word's fixups fill the operand's bits in it, and in the words after it that have none.
    fn place_fixups(&mut self, operand: usize, placed: u64) -> Result<()> {
        let serves = |word: &Word| word.sites.first().is_some_and(|site| site.operand == operand);
        let starts: Vec<usize> =
            (0..self.form.words.len()).filter(|&at| serves(&self.form.words[at])).collect();
        let is_implied = self.kind(operand) == OperandKind::Block && placed == 0 && !self.is_in_text(operand);
        if is_label(self.kind(operand)) && !is_implied && !self.form.unplaced.contains(&operand) {
            let bit = (placed | ones(placed.trailing_zeros())).trailing_ones();
            if starts.is_empty() {
                return Err(self
                    .refuse(operand, |name| format!("{name} has no fixup"))
                    .help("add one with `@`"));
            } else if placed.checked_shr(bit).is_some_and(|above| above != 0) {
                return Err(self.refuse(operand, |name| format!("bit {bit} of {name} is left out")));
            }
        }
        let mut filled = 0;
        for &start in &starts {
            let (mut slices, mut offset) = (Vec::new(), 0);
            let is_covered = |word: &&Word| matches!(word.kind, WordKind::Bits { .. }) && !serves(word);
            let words = &self.form.words[start..];
            for word in words[..1].iter().chain(words[1..].iter().take_while(is_covered)) {
                let reached = slices_of(word, operand).filter(|slice| offset + slice.to + slice.width <= 128);
                slices.extend(reached.map(|slice| Slice {
                    source: Source::Operand(0),
                    to: offset + slice.to,
                    ..*slice
                }));
                offset += 8 * word.size();
            }
            filled += slices.len();
            if let WordKind::Address { .. } = words[0].kind {
                slices = vec![Slice { source: Source::Operand(0), from: 0, width: 32, to: 0 }];
            }
            let fixup = &self.declared.encodings.fixups[words[0].sites[0].fixup];
            if fixup.referent == Referent::Literal && !self.form.unplaced.contains(&operand) {
                self.form.unplaced.push(operand);
            }
            for site in &mut self.form.words[start].sites {
                site.field =
                    FixupField { slices: slices.clone(), placed, is_signed: self.is_signed[operand] };
            }
        }
        if !starts.is_empty()
            && filled != self.form.words.iter().flat_map(|word| slices_of(word, operand)).count()
        {
            return Err(self.refuse(operand, |name| format!("no fixup reaches some bits of {name}")));
        }
        if self.form.unplaced.contains(&operand) {
            for word in &mut self.form.words {
                if let WordKind::Bits { slices, .. } = &mut word.kind {
                    slices.retain(|slice| slice.source != Source::Operand(operand));
                }
            }
        }
        Ok(())
    }
}

fn is_label(kind: OperandKind) -> bool {
    matches!(kind, OperandKind::Symbol | OperandKind::Block)
}

fn slices_of(word: &Word, operand: usize) -> impl Iterator<Item = &Slice> {
    word.slices().iter().filter(move |slice| slice.source == Source::Operand(operand))
}
