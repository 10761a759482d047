//! The tables that the encoder and the decoder interpret.
//!
//! Forms share their layouts.

use std::collections::HashMap;
use std::hash::Hash;

use patsel_meaning::{Expr, I256, Input};
use patsel_patterns::model::encoding::{
    Derived, Encodings, FixupField, FixupOrigin, Form, Referent, Site, Slice, Source, Test, Word, WordKind,
    ones,
};
use patsel_patterns::model::{FixupId, Id, ImmediateId, Instruction, ModeId, OperandKind, ParameterId};

use super::emit::machine_place;
use crate::code::{Code, code, format_code};
use crate::expression::{Compiler, Operand};
use crate::generator::{Generator, apart, number};
use crate::scope::parameter;

/// The value that is always 0.
const ZERO: usize = Form::CAPACITY;

/// The field of `Tables`, and the items that it refers to.
pub fn items(generator: &Generator) -> (Code, Code) {
    let Some(encodings) = &generator.program.encodings else { return (code!(None), Code::default()) };
    let (layouts, kinds, functions) = Default::default();
    let mut writer = Writer { generator, encodings, layouts, kinds, functions };
    let instructions = generator.program.machine.instructions.iter();
    let forms = list(
        instructions
            .map(|(id, record)| list(encodings.forms[id].iter().map(|form| writer.form(record, form)))),
    );
    let numbers = register_numbers(generator, encodings);
    let mut text = format!(
        "use super::forms::{{Decoding, Derived, Encodings, Field, Form, Layout, Site, Slice, Test, Values, Word}};
        pub static ENCODINGS: Encodings = Encodings {{ forms: {forms}, numbers: {numbers} }};"
    );
    for (index, layout) in writer.layouts.in_order() {
        text += &format!("static LAYOUT_{index}: Layout = {layout};");
    }
    let mut items = Code::from(text);
    items.append(Code::from_iter(decodings(generator, encodings)));
    for (index, (fixup, field)) in writer.kinds.in_order() {
        items.append(fixup_kind(encodings, index, fixup, &field));
    }
    for (index, (expr, bindings)) in writer.functions.in_order() {
        items.append(function(generator, index, &expr, &bindings));
    }
    (code!(Some(&ENCODINGS)), apart("encodings", items))
}

/// Distinct things, numbered as they came.
struct Interned<T>(HashMap<T, usize>);

impl<T> Default for Interned<T> {
    fn default() -> Self {
        Interned(HashMap::new())
    }
}

impl<T: Eq + Hash> Interned<T> {
    fn number(&mut self, thing: T) -> usize {
        let next = self.0.len();
        *self.0.entry(thing).or_insert(next)
    }

    fn in_order(self) -> impl Iterator<Item = (usize, T)> {
        let mut all: Vec<(usize, T)> = self.0.into_iter().map(|(thing, number)| (number, thing)).collect();
        all.sort_unstable_by_key(|(number, _)| *number);
        all.into_iter()
    }
}

struct Writer<'a> {
    generator: &'a Generator<'a>,
    encodings: &'a Encodings,
    layouts: Interned<String>,
    kinds: Interned<(FixupId, FixupField)>,
    /// With the place and the width of each binding.
    functions: Interned<(Expr, Vec<(usize, u32)>)>,
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("&[{}]", Vec::from_iter(items).join(","))
}

impl Writer<'_> {
    fn form(&mut self, instruction: &Instruction, form: &Form) -> String {
        let place = |operand| machine_place(instruction, operand);
        let runs = runs(&form.words);
        let words = list(runs.iter().map(|run| self.word(instruction, run)));
        let constants = list(runs.iter().map(|run| joined(run, |word| word.constant).to_string()));
        let tests = list(form.tests.iter().map(|test| match *test {
            Test::Bits { operand, mask, bits, are_equal } => {
                format!("Test::{}({},{mask},{bits})", if are_equal { "Is" } else { "IsNot" }, place(operand))
            }
            Test::Follows { operand, other, by } => {
                format!("Test::Follows({},{},{by})", place(operand), place(other))
            }
            Test::Extends { operand, kept, width, is_signed } => {
                format!(
                    "Test::Extends{{operand:{},kept:{kept},width:{width},is_signed:{is_signed}}}",
                    place(operand)
                )
            }
        }));
        let derived = list(form.derived.iter().enumerate().map(|(at, derived)| {
            format!(
                "({},Derived::{})",
                index(instruction, Source::Derived(at)),
                self.derived(instruction, form, derived)
            )
        }));
        let immediates = &self.generator.program.machine.immediates;
        let signed =
            list(instruction.operands.iter().enumerate().filter_map(|(at, operand)| match operand.kind {
                OperandKind::Immediate(id) if immediates[id].is_signed => {
                    Some(format!("({},{})", place(at), immediates[id].width))
                }
                _ => None,
            }));
        let hidden =
            list(form.hidden.iter().map(|&(operand, width)| format!("({},{width})", place(operand))));
        let layout = format!(
            "Layout{{tests:{tests},derived:{derived},words:{words},signed:{signed},hidden:{hidden}}}"
        );
        let (applies, layout) =
            (self.generator.condition_number(&form.condition), self.layouts.number(layout));
        format!("Form{{applies:condition_{applies},layout:&LAYOUT_{layout},constants:{constants}}}")
    }

    fn derived(&mut self, instruction: &Instruction, form: &Form, derived: &Derived) -> String {
        let place = |operand| machine_place(instruction, operand);
        match derived {
            Derived::Field(operand, id) => {
                let mut modes = decoding_modes(self.generator, self.encodings, *id);
                let is_own = |mode: &ModeId| {
                    !self.generator.program.subtargets.modes[*mode].condition.and(&form.condition).is_never()
                };
                format!(
                    "Field({},&DECODING_{}_{})",
                    place(*operand),
                    id.0,
                    modes.find(is_own).map_or(0, |mode| mode.0)
                )
            }
            Derived::Set(registers, width) => {
                format!(
                    "Set({},{width})",
                    list(registers.iter().map(|&register| place(register).to_string()))
                )
            }
            Derived::Computed(expr) => {
                let bindings =
                    instruction.operands.iter().enumerate().map(|(at, operand)| match operand.kind {
                        OperandKind::Immediate(id) => {
                            (place(at), self.generator.program.machine.immediates[id].width)
                        }
                        _ => (place(at), 8),
                    });
                format!("Computed(compute_{})", self.functions.number((expr.clone(), bindings.collect())))
            }
        }
    }

    fn word(&mut self, instruction: &Instruction, run: &[Word]) -> String {
        let place =
            |operand: Option<usize>| operand.map_or(ZERO, |operand| machine_place(instruction, operand));
        let sites = list(run[0].sites.iter().map(|site| self.site(instruction, site)));
        match &run[0].kind {
            WordKind::Bits { .. } => {
                let (mut slices, mut size) = (Vec::new(), 0);
                for word in run {
                    slices.extend(
                        word.slices().iter().map(|it| slice(it, index(instruction, it.source), 8 * size)),
                    );
                    size += word.size();
                }
                let (fixed, slices) = (joined(run, Word::fixed), list(slices));
                format!("Word::Bits{{size:{size},fixed:{fixed},slices:{slices},sites:{sites}}}")
            }
            WordKind::Rex { extended, bytes } => {
                let extended = extended.map(place);
                let bytes = bytes.iter().fold(0, |all, &operand| all | 1 << place(Some(operand)));
                format!("Word::Rex{{extended:{extended:?},bytes:{bytes}}}")
            }
            WordKind::Vex { extended, register } => {
                let extended = extended.map(place);
                format!("Word::Vex{{extended:{extended:?},register:{}}}", place(*register))
            }
            WordKind::Address { register, parts } => {
                let (register, parts) = (place(*register), parts.map(Some).map(place));
                format!("Word::Address{{register:{register},parts:{parts:?},sites:{sites}}}")
            }
        }
    }

    fn site(&mut self, instruction: &Instruction, site: &Site) -> String {
        let fixup = &self.encodings.fixups[site.fixup];
        format!(
            "Site{{operand:{},relocation:{},kind:&FIXUP_{},addend:{},is_from_end:{},is_literal:{}}}",
            machine_place(instruction, site.operand),
            fixup.relocation.map_or(0, |relocation| relocation.index() + 1),
            self.kinds.number((site.fixup, site.field.clone())),
            site.addend,
            fixup.origin == FixupOrigin::End,
            fixup.referent == Referent::Literal,
        )
    }
}

/// Neighbours that can be written as one word.
fn runs(mut words: &[Word]) -> Vec<&[Word]> {
    let is_plain = |word: &Word| matches!(word.kind, WordKind::Bits { .. });
    let mut runs = Vec::new();
    while let [first, others @ ..] = words {
        let mut size = first.size();
        let joins = |word: &&Word| {
            size += word.size();
            is_plain(first) && is_plain(word) && word.sites.is_empty() && size <= 8
        };
        let (run, rest) = words.split_at(1 + others.iter().take_while(joins).count());
        runs.push(run);
        words = rest;
    }
    runs
}

fn joined(run: &[Word], bits: fn(&Word) -> u64) -> u64 {
    run.iter().rev().fold(0, |all, word| all.unbounded_shl(8 * word.size()) | bits(word))
}

fn index(instruction: &Instruction, source: Source) -> usize {
    match source {
        Source::Operand(operand) => machine_place(instruction, operand),
        Source::Derived(at) => instruction.operands.len() + at,
    }
}

fn slice(slice: &Slice, value: usize, offset: u32) -> String {
    format!("Slice{{value:{value},from:{},width:{},to:{}}}", slice.from, slice.width, offset + slice.to)
}

fn register_numbers(generator: &Generator, encodings: &Encodings) -> String {
    const NOT_A_MEMBER: u8 = 255;
    const UNNUMBERED: u8 = 254;
    list(generator.program.machine.classes.values().iter().map(|class| {
        let mut numbers = vec![NOT_A_MEMBER; encodings.numbers.len()];
        for &member in &class.members {
            numbers[member.index()] = encodings.numbers[member].unwrap_or(UNNUMBERED);
        }
        Code::bytes(&numbers).to_string()
    }))
}

fn unsigned(value: Code, width: u32) -> Operand {
    let mask = ones(width);
    Operand::int(code!((#value as u64 & #mask)), I256::ZERO, ones(width).into())
}

fn constant(number: u32) -> Operand {
    Operand::int(Code::default(), number.into(), number.into())
}

/// The modes that have a decoding of their own for an immediate: only the first, unless it depends on the mode.
fn decoding_modes(
    generator: &Generator,
    encodings: &Encodings,
    id: ImmediateId,
) -> std::vec::IntoIter<ModeId> {
    let inputs = encodings.decodings[&id].number.inputs();
    let count = if inputs.iter().any(|input| matches!(input, Input::Parameter(_))) { usize::MAX } else { 1 };
    Vec::from_iter(generator.program.subtargets.modes.ids().take(count)).into_iter()
}

fn decodings<'a>(generator: &'a Generator, encodings: &'a Encodings) -> impl Iterator<Item = Code> {
    let in_modes = |&id: &ImmediateId| decoding_modes(generator, encodings, id).map(move |mode| (id, mode));
    let all: Vec<_> = encodings.decodings.keys().flat_map(in_modes).collect();
    all.into_iter().map(|(id, mode)| {
        let decoding = &encodings.decodings[&id];
        let mut input = |input| match input {
            Input::Value(_) => unsigned(code!(field), decoding.field_width),
            Input::Parameter(own) => {
                let value = generator.program.subtargets.parameters[ParameterId(own)].values[mode].into();
                Operand::int(Code::default(), value, value)
            }
            _ => constant(decoding.field_width),
        };
        let decoded = Compiler::new(&mut input, code!(return None)).signed(&decoding.number);
        let (field_width, width) =
            (number(decoding.field_width), number(generator.program.machine.immediates[id].width));
        let name = format_code!("DECODING_{}_{}", id.0, mode.0);
        code!(static #name: Decoding = Decoding::new(#field_width, #width, |field| Some(#decoded));)
    })
}

fn function(generator: &Generator, index: usize, expr: &Expr, bindings: &[(usize, u32)]) -> Code {
    let mut input = |input| match input {
        Input::Value(at) => {
            let (place, width) = bindings[at as usize];
            unsigned(code!(values[#place]), width)
        }
        Input::Width(at) => constant(bindings[at as usize].1),
        Input::Parameter(id) => parameter(generator, &code!(features), id),
        Input::Lanes(_) | Input::Fact(..) => constant(1),
    };
    let (name, value) =
        (format_code!("compute_{index}"), Compiler::new(&mut input, code!(return None)).signed(expr));
    code!(fn #name(values: &Values, features: FeatureSet) -> Option<i64> { Some(#value) })
}

fn fixup_kind(encodings: &Encodings, index: usize, id: FixupId, field: &FixupField) -> Code {
    let fixup = &encodings.fixups[id];
    let mut input = |input| match input {
        Input::Value(_) => Operand::int(code!(value), i64::MIN.into(), i64::MAX.into()),
        _ => constant(64),
    };
    let [operand, addend] =
        [&fixup.value, &fixup.addend].map(|expr| Compiler::new(&mut input, code!(return false)).signed(expr));
    let referent = match fixup.referent {
        Referent::Symbol | Referent::Literal => code!(Symbol),
        Referent::Callee => code!(Callee),
        Referent::GotEntry => code!(GotEntry),
        Referent::ThreadLocal => code!(ThreadLocal),
    };
    let origin = match fixup.origin {
        FixupOrigin::Absolute => code!(Absolute),
        FixupOrigin::Place | FixupOrigin::End => code!(Place),
        FixupOrigin::Page => code!(Page),
        FixupOrigin::Previous => code!(Previous),
    };
    // One that only marks an instruction takes any number.
    let placed = if field.slices.is_empty() { u64::MAX } else { field.placed };
    let (slices, kept) = (list(field.slices.iter().map(|it| slice(it, 0, 0))), placed.ilog2() + 1);
    let (is_signed, zeros) = (field.is_signed, ones(kept) & !placed);
    let field = format_code!("Field{{slices:{slices},kept:{kept},is_signed:{is_signed},zeros:{zeros}}}");
    let (name, record, elf) = (format_code!("FIXUP_{index}"), &fixup.name, fixup.elf);
    let data_size = fixup.data_size;
    code! {
        static #name: FixupKind = FixupKind {
            name: #record,
            referent: Referent::#referent,
            origin: Origin::#origin,
            elf: #elf,
            place: |value, bytes| Field::place(&#field, #operand, bytes),
            place_addend: |value, bytes| Field::place(&#field, #addend, bytes),
            data_size: #data_size,
        };
    }
}
