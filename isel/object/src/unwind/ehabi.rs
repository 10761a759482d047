//! The Exception Handling ABI for the ARM architecture. An index has two words for each function. The second is a short
//! program that takes the frame down, or points to a longer one in a table, with the personality and its call sites.

use super::{FrameEntry, beside, companion, table, write_unsigned};
use crate::assembly::write_name;
use crate::sink::{
    Binding, Fragment, Name, Object, Piece, Section, SectionId, SectionKind, SymbolId, WordKind,
};
use patsel_code::LocalLabel;
use rustc_hash::FxHashMap;

const FIRST_DOUBLE: u16 = 256;
const CANNOT_UNWIND: u32 = 1;
const FINISH: u8 = 0xb0;

/// A whole frame. Registers go by their DWARF numbers, and offsets count from the incoming stack pointer.
pub struct FrameShape {
    pub size: u64,
    /// Highest first.
    pub saved: Vec<(u16, i32)>,
    pub frame_pointer: Option<(u16, i32)>,
}

/// A personality, and the table that it reads.
type Handlers = Option<(SymbolId, Vec<Piece>)>;

/// A step in building a frame, which is also a directive.
enum Step<'a> {
    Pad(u64),
    Push(&'a [(u16, i32)]),
    /// The register is the stack pointer plus so much.
    SetFramePointer(u16, u64),
}

fn size_of(register: u16) -> i64 {
    if register < FIRST_DOUBLE { 4 } else { 8 }
}

impl FrameShape {
    fn steps(&self) -> Vec<Step<'_>> {
        let is_neighbour = |&(high, above): &(u16, i32), &(low, below): &(u16, i32)| {
            let follows = if high < FIRST_DOUBLE { low < high } else { low + 1 == high };
            follows && i64::from(above - below) == size_of(low)
        };
        let (mut steps, mut reached) = (Vec::new(), 0);
        for run in self.saved.chunk_by(is_neighbour) {
            let top = i64::from(run[0].1) + size_of(run[0].0);
            steps.extend([Step::Pad((reached - top) as u64), Step::Push(run)]);
            reached = run[run.len() - 1].1.into();
        }
        steps.push(match self.frame_pointer {
            Some((register, offset)) => Step::SetFramePointer(register, (i64::from(offset) - reached) as u64),
            None => Step::Pad(self.size.wrapping_add_signed(reached)),
        });
        steps.retain(|step| !matches!(step, Step::Pad(0)));
        steps
    }

    /// The opcodes that take it down.
    fn program(&self) -> Vec<u8> {
        let mut out = Vec::new();
        let adjust = |opcode: u8, bytes: u64, out: &mut Vec<u8>| {
            out.extend((0..bytes).step_by(256).map(|done| opcode | ((bytes - done).min(256) / 4 - 1) as u8));
        };
        for step in self.steps().into_iter().rev() {
            match step {
                Step::Pad(bytes @ ..0x204) => adjust(0x00, bytes, &mut out),
                Step::Pad(bytes) => {
                    out.push(0xb2);
                    write_unsigned((bytes - 0x204) / 4, &mut out);
                }
                Step::SetFramePointer(register, offset) => {
                    out.push(0x90 | register as u8);
                    adjust(0x40, offset, &mut out);
                }
                Step::Push(run) => pop(run, &mut out),
            }
        }
        out
    }
}

fn pop(run: &[(u16, i32)], out: &mut Vec<u8>) {
    let more = run.len() as u8 - 1;
    match run[run.len() - 1].0.checked_sub(FIRST_DOUBLE) {
        Some(8) if more < 8 => out.push(0xd0 | more),
        Some(first) => out.extend([if first < 16 { 0xc9 } else { 0xc8 }, (first as u8 & 15) << 4 | more]),
        None => {
            let mask = run.iter().fold(0u16, |mask, &(register, _)| mask | 1 << register);
            if mask & 15 != 0 {
                out.extend([0xb1, mask as u8 & 15]);
            }
            // One byte pops r4 and up to seven that follow it, and perhaps the link register.
            let (high, link) = (mask >> 4, mask >> 14 & 1);
            match high & !(1 << 10) {
                _ if high == 0 => {}
                others @ 1..=0xff if (others + 1).is_power_of_two() => {
                    out.push(0xa0 | (link as u8) << 3 | others.ilog2() as u8)
                }
                _ => out.extend((0x8000 | high).to_be_bytes()),
            }
        }
    }
}

/// Words whose bytes, from the highest down, are `lead`, a count of the further words if `is_counted`, and the program.
fn words(lead: &[u8], is_counted: bool, program: &[u8]) -> Piece {
    let mut bytes = [lead, &[0][..usize::from(is_counted)], program].concat();
    bytes.resize(bytes.len().next_multiple_of(4), FINISH);
    if is_counted {
        bytes[lead.len()] = (bytes.len() / 4 - 1) as u8;
    }
    bytes.chunks_mut(4).for_each(<[u8]>::reverse);
    Piece::Bytes(bytes)
}

/// An encoded function's entry in the index, and in the table if it needs one.
pub(super) fn encode(
    object: &mut Object,
    indexes: &mut FxHashMap<SectionId, SectionId>,
    function: &Fragment,
    entry: &FrameEntry,
    handlers: Handlers,
) -> Vec<Fragment> {
    let (code, own) = (function.section, Name::Label(LocalLabel::Handlers(entry.function)));
    let pointer = |name: Name| Piece::Word(name.into(), WordKind::Prel31);
    let (second, long) = match (entry.shape.as_ref().map(FrameShape::program), handlers) {
        (None, _) => (Piece::Bytes(CANNOT_UNWIND.to_le_bytes().into()), None),
        (Some(program), None) if program.len() <= 3 => (words(&[0x80], false, &program), None),
        (Some(program), None) => (pointer(own), Some(vec![words(&[0x81], true, &program), Piece::Zeros(4)])),
        (Some(program), Some((personality, call_sites))) => {
            let lead = [pointer(Name::Symbol(personality)), words(&[], true, &program)];
            (pointer(own), Some(lead.into_iter().chain(call_sites).collect()))
        }
    };
    let index = *indexes.entry(code).or_insert_with(|| {
        let section =
            Section { kind: SectionKind::UnwindIndex(code), ..companion(object, code, ".ARM.exidx") };
        object.section(section)
    });
    let row = table(
        index,
        None,
        vec![pointer(Name::Label(LocalLabel::Entry(entry.function))), second],
        function.position,
    );
    let long =
        long.map(|pieces| table(beside(object, code, ".ARM.extab"), Some(own), pieces, function.position));
    long.into_iter().chain([row]).collect()
}

/// The directives before a function's text.
pub(super) fn open(object: &mut Object, shape: Option<&FrameShape>, out: &mut Vec<u8>) {
    out.extend_from_slice(b"\t.fnstart\n");
    let Some(shape) = shape else { return out.extend_from_slice(b"\t.cantunwind\n") };
    // An assembler refers to these. They come with the unwinder, and a program without one must still link.
    for name in ["__aeabi_unwind_cpp_pr0", "__aeabi_unwind_cpp_pr1"] {
        if !object.symbol_ids.contains_key(name) {
            let routine = object.symbol(name);
            object[routine].binding = Binding::Weak;
            // GNU as drops a weak symbol that the text does not use.
            out.extend(format!("\t.set\t.L${name}, {name}\n").bytes());
        }
    }
    for step in shape.steps() {
        let line = match step {
            Step::Pad(bytes) => format!("\t.pad\t#{bytes}\n"),
            Step::SetFramePointer(register, offset) => format!("\t.setfp\tr{register}, sp, #{offset}\n"),
            Step::Push(run) => {
                let (directive, letter) =
                    if run[0].0 < FIRST_DOUBLE { ("save", 'r') } else { ("vsave", 'd') };
                let names =
                    run.iter().rev().map(|(register, _)| format!("{letter}{}", register % FIRST_DOUBLE));
                format!("\t.{directive}\t{{{}}}\n", Vec::from_iter(names).join(", "))
            }
        };
        out.extend_from_slice(line.as_bytes());
    }
}

/// What follows a function's text.
pub(super) fn close(object: &Object, handlers: Handlers, pieces: &mut Vec<Piece>) {
    if let Some((personality, call_sites)) = handlers {
        let mut text = b"\t.personality\t".to_vec();
        write_name(&object[personality].name, &mut text);
        text.extend_from_slice(b"\n\t.handlerdata\n");
        pieces.push(Piece::Text(text));
        pieces.extend(call_sites);
        pieces.push(Piece::Text(b"\t.p2align\t2\n".into()));
    }
    pieces.push(Piece::Text(b"\t.fnend\n".into()));
}
