//! Packets of two instructions against `llvm-mc`: each half of a duplex, and each instruction that reads a new value.

use std::collections::BTreeMap;

use patsel::FeatureSet;
use patsel::encoding::Encoder;
use patsel::machine::{Code, Opcode, Operand, OperandInfo, PhysReg, Traits};

use super::{DUPLEX, NOT_LAST, PARSE_BITS};
use crate::rules::opcode::*;
use crate::rules::reg::*;
use crate::rules::{TABLES, feature, field};

type Instruction = (Opcode, Vec<Operand>);

const FEATURES: FeatureSet = feature::HasV60;
/// The other instruction of a packet has r16 and r17 to itself.
const REGISTERS: [PhysReg; 10] = [R0, R7, R18, R21, R29, D0, D3, D9, P0, P3];
const NUMBERS: [i64; 15] = [0, 1, 2, 3, -1, 6, 13, 28, 40, 124, 248, 255, -56, -1000, 0x1234_5678];

/// Every choice of those operands that the instruction takes, by the number of its form.
fn by_form(opcode: Opcode, features: FeatureSet) -> BTreeMap<u8, (usize, Vec<Instruction>)> {
    let mut all = vec![Vec::new()];
    for kind in TABLES.info(opcode).operands {
        let members =
            |class| REGISTERS.into_iter().filter(move |it| TABLES.class(class).registers.contains(it));
        let choices: Vec<Operand> = match *kind {
            OperandInfo::Def(class) => members(class).map(Operand::write).collect(),
            OperandInfo::Use(class) => members(class).map(Operand::read).collect(),
            _ => NUMBERS.map(Operand::Imm).into(),
        };
        all =
            all.iter().flat_map(|start| choices.iter().map(|&next| [start, &[next][..]].concat())).collect();
    }
    let (encoder, mut forms) = (Encoder::new(&TABLES, features).unwrap(), BTreeMap::new());
    for operands in all {
        let mut bytes = Vec::new();
        if let Ok(form) = encoder.encode(opcode, &operands, &mut bytes, &mut Vec::new()) {
            forms.entry(form).or_insert((bytes.len(), Vec::new())).1.push((opcode, operands));
        }
    }
    forms
}

fn some_of(all: Vec<Instruction>) -> impl Iterator<Item = Instruction> {
    let step = all.len().div_ceil(12) | 1;
    all.into_iter().rev().step_by(step)
}

fn opcodes() -> impl Iterator<Item = Opcode> {
    (0..TABLES.instructions.len() as u16).map(Opcode)
}

/// The text of each packet, with its words as they are encoded here and by the assembler.
fn assemble(packets: &[[Instruction; 2]]) -> Vec<(String, [Vec<u32>; 2])> {
    let (mut texts, mut ours) = (Vec::new(), Vec::new());
    for packet in packets {
        let mut code = Code::default();
        packet.iter().for_each(|(opcode, operands)| code.push(*opcode, operands));
        super::packet(FEATURES, &code, &code.insts, &mut ours, &mut Vec::new()).unwrap();
        let [first, second] = packet
            .each_ref()
            .map(|(opcode, operands)| TABLES.assembly(FEATURES, *opcode, operands, |_| String::new()));
        texts.push(format!("{{ {first}; {second} }}"));
    }
    let flags = ["--triple=hexagon", "--mcpu=hexagonv60", "--mno-compound"];
    let theirs = patsel_encoding_tests::code_of(&flags, &texts.join("\n"));
    let [ours, theirs] = [ours, theirs].map(|bytes| {
        let words = Vec::from_iter(bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())));
        Vec::from_iter(words.split_inclusive(|word| word & PARSE_BITS != NOT_LAST).map(Vec::from))
    });
    assert_eq!((ours.len(), theirs.len()), (texts.len(), texts.len()));
    texts.into_iter().zip(ours.into_iter().zip(theirs).map(Into::into)).collect()
}

#[test]
#[ignore = "needs LLVM"]
fn duplexes_are_the_assemblers() {
    let (write, read, number) = (Operand::write(R16), Operand::read(R16), Operand::Imm(4));
    let one_of_each_group = [
        (A2_tfr, vec![write, Operand::read(R17)]),
        (L2_loadri_io, vec![write, Operand::read(R17), number]),
        (L2_loadrh_io, vec![write, Operand::read(R17), number]),
        (S2_storeri_io, vec![read, Operand::read(R17), number]),
        (S2_storerh_io, vec![read, Operand::read(R17), number]),
    ];
    let mut packets = Vec::new();
    for opcode in
        opcodes().filter(|&it| TABLES.info(it).operands.len() < 6 && !TABLES.info(it).is(Traits::PSEUDO))
    {
        // What leaves or makes a frame shares no packet with a store.
        let count = if [S2_allocframe, L2_deallocframe, L4_return].contains(&opcode) { 3 } else { 5 };
        let halves =
            by_form(opcode, FEATURES | feature::InDuplex).into_values().filter(|form| form.0 % 4 == 2);
        // The assembler makes no half of an addition whose result replaces the second operand.
        let is_exchanged = |half: &Instruction| opcode == A2_add && half.1[0].reg() != half.1[1].reg();
        for half in halves.flat_map(|form| some_of(form.1)).filter(|half| !is_exchanged(half)) {
            packets.extend(one_of_each_group[..count].iter().map(|other| [other.clone(), half.clone()]));
        }
    }
    let (mut joined, mut faults) = (0, Vec::new());
    for (text, [ours, theirs]) in assemble(&packets) {
        let [our_last, their_last] = [&ours, &theirs].map(|words| words[words.len() - 1]);
        // Two halves with one opcode may be in either order.
        let exchanged = our_last & 0xe000_e000 | our_last.rotate_left(16) & 0x1fff_1fff;
        let is_right = match [our_last, their_last].map(|last| last & PARSE_BITS == DUPLEX) {
            [true, true] => ours == theirs || [exchanged] == theirs[..],
            [ours, theirs] => ours == theirs,
        };
        joined += usize::from(our_last & PARSE_BITS == DUPLEX);
        faults.extend((!is_right).then(|| format!("{text} is {ours:08x?}, not {theirs:08x?}")));
    }
    assert!(faults.is_empty() && joined > packets.len() / 2, "{joined} were joined\n{}", faults.join("\n"));
}

#[test]
#[ignore = "needs LLVM"]
fn new_values_are_the_assemblers() {
    // High registers keep the producer out of a duplex.
    let sources = [Operand::read(R26), Operand::read(R27)];
    let mut packets = Vec::new();
    let new_forms = field::DotNew.iter().filter(|&&new| new != 0).map(|&new| Opcode(new as u16));
    for opcode in new_forms.filter(|&new| !TABLES.info(new).is(Traits::BRANCH)) {
        for consumer in by_form(opcode, FEATURES).into_values().flat_map(|form| some_of(form.1)) {
            let value = consumer.1.iter().find_map(|operand| operand.used()).unwrap();
            let producer = if field::ProducerField[opcode.index()] < 0 { C2_cmpgt } else { A2_xor };
            packets.push([(producer, [&[Operand::Def(value)][..], &sources].concat()), consumer]);
        }
    }
    for (text, words) in assemble(&packets) {
        let [ours, theirs] = words.map(|words| {
            let mut words = Vec::from_iter(words.iter().map(|word| word & !PARSE_BITS));
            words.sort_unstable();
            words
        });
        assert!(ours == theirs, "{text} is {ours:08x?}, not {theirs:08x?}");
    }
}
