//! Gives each item its offset and each instruction the shortest form that reaches, and fills in what is then known.

use super::expression::{Scope, Value};
use super::instructions::{Encoding, Forms};
use super::unit::{Address, Fixup, Part, Symbol, Unit};
use patsel_ir::{Error, Result};
use patsel_machine::{self as machine, Operand, Origin, Referent};
use patsel_object::Binding;

/// The most bytes that a text may come to.
pub(super) const LARGEST: u64 = 1 << 28;
/// One branch can push another out of range, and that one a third. After so many rounds, all take their longest forms.
const PATIENT_ROUNDS: u32 = 24;

/// A part, while it is still a list of items, each with its position in the source.
pub(super) struct Run {
    pub part: Part,
    pub items: Vec<(Item, u32)>,
}

pub(super) enum Item {
    Label(usize),
    /// These, so many times.
    Bytes(Vec<u8>, u64),
    /// A value in so many bytes.
    Data(Value, u8),
    Instruction {
        forms: Forms,
        chosen: usize,
    },
    /// Copies of `padding`, unless they would be more than `most` bytes.
    Align {
        align: u64,
        padding: Vec<u8>,
        most: u64,
    },
}

impl Item {
    fn size(&self, offset: u64) -> u64 {
        match *self {
            Item::Label(_) => 0,
            Item::Bytes(ref bytes, count) => bytes.len() as u64 * count,
            Item::Data(_, size) => size.into(),
            Item::Instruction { ref forms, chosen } => forms[chosen].bytes.len() as u64,
            Item::Align { align, most, .. } => {
                Some(offset.wrapping_neg() % align).filter(|&it| it <= most).unwrap_or(0)
            }
        }
    }
}

pub(super) fn finish(
    mut runs: Vec<Run>,
    Scope { mut symbols, constants, .. }: Scope,
    sizes: &[(usize, Value, u32)],
    in_function: bool,
) -> Result<Unit> {
    let mut room = LARGEST;
    for (number, run) in runs.iter_mut().enumerate() {
        for round in 0.. {
            let size = place_labels(run, number, &mut symbols, room)?;
            if !relax(run, number, &symbols, round >= PATIENT_ROUNDS) {
                room -= size;
                break;
            }
        }
    }
    for &(symbol, size, position) in sizes {
        let size = distance(size, &symbols).and_then(|size| u64::try_from(size).ok());
        symbols[symbol].size =
            size.ok_or_else(|| Error::new(position, "the `.size` of a symbol must be known here"))?;
    }
    let mut parts = Vec::new();
    for (number, Run { mut part, items }) in runs.into_iter().enumerate() {
        for (item, position) in items {
            let known = (part.fixups.len(), part.addresses.len());
            write(item, number, &symbols, &mut part).map_err(|message| Error::new(position, message))?;
            if in_function && number == 0 && !part.addresses.is_empty() {
                return Err(Error::new(
                    position,
                    "an address among a function's code compiles only to assembly",
                ));
            }
            let of_data =
                part.addresses[known.1..].iter().flat_map(|own| own.origin.into_iter().chain([own.symbol]));
            for symbol in part.fixups[known.0..].iter().map(|fixup| fixup.symbol).chain(of_data) {
                let fault = match &symbols[symbol] {
                    Symbol { name: None, place: None, .. } => {
                        "a numbered label must be in the assembly that uses it".into()
                    }
                    Symbol { name: Some(name), .. } if constants.contains_key(name) => {
                        format!("the number `{name}` must be set before it is used")
                    }
                    _ => {
                        symbols[symbol].is_needed = true;
                        continue;
                    }
                };
                return Err(Error::new(position, fault));
            }
        }
        parts.push(part);
    }
    Ok(Unit { parts, symbols })
}

/// Answers the size of the run.
fn place_labels(run: &Run, number: usize, symbols: &mut [Symbol], room: u64) -> Result<u64> {
    run.items.iter().try_fold(0, |offset, (item, position)| {
        if let Item::Label(symbol) = *item {
            symbols[symbol].place = Some((number, offset as i64));
        }
        let too_large =
            || Error::new(*position, format!("assembly of more than {LARGEST} bytes is not supported"));
        Some(offset + item.size(offset)).filter(|&end| end <= room).ok_or_else(too_large)
    })
}

/// Gives each instruction that does not reach its next form. Answers whether any had one.
fn relax(run: &mut Run, number: usize, symbols: &[Symbol], is_impatient: bool) -> bool {
    let (mut offset, mut has_grown) = (0, false);
    for (item, _) in &mut run.items {
        let end = offset + item.size(offset);
        if let Item::Instruction { forms, chosen } = item
            && *chosen + 1 < forms.len()
            && (is_impatient || resolve(&forms[*chosen], (number, offset), symbols).is_none())
        {
            *chosen += 1;
            has_grown = true;
        }
        offset = end;
    }
    has_grown
}

/// The bytes of a form at some offset of a part, and what it leaves to the file. `None` if it does not reach.
fn resolve(
    form: &Encoding,
    (part, start): (usize, u64),
    symbols: &[Symbol],
) -> Option<(Vec<u8>, Vec<Fixup>)> {
    let (mut bytes, mut left, mut value) = (form.bytes.clone(), Vec::new(), None);
    for &machine::Fixup { offset, kind, target, addend, .. } in &form.fixups {
        let Operand::Symbol { symbol: machine::Symbol::Global(symbol), offset: own, .. } = target else {
            return None;
        };
        let (symbol, addend) = (symbol as usize, i64::from(own) + i64::from(addend));
        let (at, Symbol { place, binding, .. }) = (start as u32 + offset, &symbols[symbol]);
        let is_direct = matches!(kind.referent, Referent::Symbol | Referent::Callee);
        // The linker may put another file's definition in the place of one that it sees.
        let is_final = binding.is_none_or(|binding| binding == Binding::Local);
        value = match (kind.origin, *place) {
            (Origin::Previous, _) => value,
            (Origin::Place, Some((home, to))) if home == part && is_direct && is_final => {
                Some(to - i64::from(at) + addend)
            }
            _ => None,
        };
        match value {
            Some(value) => (kind.place)(value, &mut bytes[offset as usize..]).then_some(())?,
            None if kind.elf == 0 => return None,
            None => left.push(Fixup { offset: at, kind, symbol, addend }),
        }
    }
    Some((bytes, left))
}

/// A number, or the distance between two labels of one part.
fn distance(value: Value, symbols: &[Symbol]) -> Option<i64> {
    value.constant().or_else(|| {
        let (to, from) = (symbols[value.plus?].place?, symbols[value.minus?].place?);
        (to.0 == from.0).then(|| value.number.wrapping_add(to.1 - from.1))
    })
}

fn write(item: Item, number: usize, symbols: &[Symbol], part: &mut Part) -> std::result::Result<(), String> {
    let offset = part.bytes.len() as u64;
    let length = item.size(offset) as usize;
    match item {
        Item::Label(_) => {}
        Item::Bytes(bytes, count) => part.bytes.extend(bytes.repeat(count as usize)),
        Item::Align { padding, .. } => {
            part.bytes.resize(part.bytes.len() + length % padding.len(), 0);
            part.bytes.extend(padding.repeat(length / padding.len()));
        }
        Item::Data(value, size) => {
            let known = distance(value, symbols);
            if known.is_none() {
                let symbol = value.plus.ok_or("data cannot hold the negative of an address")?;
                let (offset, origin, addend) = (offset as u32, value.minus, value.number);
                part.addresses.push(Address { offset, size, symbol, origin, addend });
            }
            let (known, bits) = (i128::from(known.unwrap_or(0)), 8 * length);
            if !(-1 << (bits - 1)..1 << bits).contains(&known) {
                return Err(format!("{known} does not fit in {bits} bits"));
            }
            part.bytes.extend(&known.to_le_bytes()[..length]);
        }
        Item::Instruction { forms, chosen } => {
            let resolved = resolve(&forms[chosen], (number, offset), symbols);
            let (bytes, fixups) =
                resolved.ok_or("an instruction of this assembly does not reach its label")?;
            part.bytes.extend(bytes);
            part.fixups.extend(fixups);
        }
    }
    Ok(())
}
