//! The encoder with no back end and no rules, as `docs/encodings.md` shows it.

use patsel::FeatureSet;
use patsel::encoding::Encoder;
use patsel::select::{Block, Operand};

patsel::rules!("tiny.pat");

#[test]
fn an_instruction_comes_back_from_its_bytes() {
    let encoder = Encoder::new(&TABLES, FeatureSet::EMPTY).expect("the records have encodings");
    let (mut bytes, mut fixups) = (Vec::new(), Vec::new());
    let operands = [Operand::write(reg::R1), Operand::read(reg::R2), Operand::Imm(-2)];
    encoder.encode(opcode::ADDI, &operands, &mut bytes, &mut fixups).unwrap();
    assert_eq!(bytes, [0x1f, 0x21, 0xfe, 0xff]);

    let decoded = encoder.decode(&bytes).unwrap();
    let text = TABLES.assembly(FeatureSet::EMPTY, decoded.opcode, &decoded.operands, |it| format!("{it:?}"));
    assert_eq!(text, "addi r1, r2, -2");
}

#[test]
fn a_jump_is_lengthened_until_it_reaches() {
    let encoder = Encoder::new(&TABLES, FeatureSet::EMPTY).unwrap();
    let (operands, distance, mut first) = ([Operand::Block(Block(7))], 0x2000, 0);
    let bytes = loop {
        let (mut bytes, mut fixups) = (Vec::new(), Vec::new());
        first = 1 + encoder.encode_from(first, opcode::JUMP, &operands, &mut bytes, &mut fixups).unwrap();
        if fixups.iter().all(|fixup| (fixup.kind.place)(distance, &mut bytes[fixup.offset as usize..])) {
            break bytes;
        }
    };
    assert_eq!(bytes, [0x4f, 0x00, 0x10, 0x00]);
}

#[test]
fn the_manual_shows_these_files() {
    let page = include_str!("../../../../docs/encodings.md");
    let blocks = |language| {
        let fenced = page.split("\n```").skip(1).step_by(2);
        Vec::from_iter(fenced.filter_map(|block| block.strip_prefix(language))).join("\n\n") + "\n"
    };
    assert_eq!(blocks("tablegen\n"), include_str!("tiny.pat"));
    assert!(include_str!("main.rs").contains(&blocks("rust\n")));
}

/// The bytes, which must be read back as the same instruction; or the error.
fn encode(
    features: FeatureSet,
    opcode: patsel::select::Opcode,
    operands: &[Operand],
) -> Result<Vec<u8>, String> {
    let encoder = Encoder::new(&TABLES, features).unwrap();
    let (mut bytes, mut fixups) = (Vec::new(), Vec::new());
    if let Err(error) = encoder.encode(opcode, operands, &mut bytes, &mut fixups) {
        assert!(bytes.is_empty() && fixups.is_empty());
        return Err(error.to_string());
    }
    let decoded = encoder.decode(&bytes).unwrap();
    assert_eq!((decoded.opcode, &decoded.operands[..], decoded.size), (opcode, operands, bytes.len()));
    Ok(bytes)
}

fn on_r3(number: i64) -> [Operand; 3] {
    [Operand::write(reg::R3), Operand::read(reg::R3), Operand::Imm(number)]
}

#[test]
fn a_short_form_is_taken_only_where_it_holds_the_operands() {
    let size = |features, operands: [Operand; 3]| encode(features, opcode::ADDI, &operands).unwrap().len();
    assert_eq!(
        [-129, -128, 0, 127, 128].map(|number| size(feature::HasShort, on_r3(number))),
        [4, 2, 4, 2, 4]
    );
    assert_eq!(size(FeatureSet::EMPTY, on_r3(1)), 4);
    assert_eq!(
        size(feature::HasShort, [Operand::write(reg::R3), Operand::read(reg::R4), Operand::Imm(1)]),
        4
    );
}

#[test]
fn odd_immediates_are_read_back() {
    assert_eq!(encode(FeatureSet::EMPTY, opcode::ORI, &on_r3(0xab0000)), Ok(vec![0x2f, 0x33, 0xab, 0x02]));
    assert_eq!(encode(FeatureSet::EMPTY, opcode::ORI, &on_r3(0)), Ok(vec![0x2f, 0x33, 0, 0]));
    assert_eq!(encode(FeatureSet::EMPTY, opcode::SHLI, &on_r3(5)), Ok(vec![0x3f, 0x33, 27, 0]));
}

#[test]
fn what_cannot_be_encoded_is_refused_by_name() {
    let refusal = |opcode, operands: &[Operand]| encode(FeatureSet::EMPTY, opcode, operands).unwrap_err();
    assert_eq!(refusal(opcode::ADDI, &on_r3(0x8000)), "operand 2 of `ADDI` cannot be Imm(32768)");
    assert_eq!(refusal(opcode::ORI, &on_r3(0x180)), "operand 2 of `ORI` cannot be Imm(384)");
    assert_eq!(refusal(opcode::ADDI, &on_r3(0)[..2]), "operand 2 of `ADDI` is missing");
    assert_eq!(refusal(opcode::ADDI, &[Operand::Imm(1); 3]), "operand 0 of `ADDI` cannot be Imm(1)");
    let [to, from, _] = on_r3(0);
    assert_eq!(
        refusal(opcode::ADDI, &[to, from, Operand::Block(Block(0))]),
        "no encoding of `ADDI` takes these operands"
    );
    assert_eq!(
        refusal(patsel::select::Opcode::COPY, &[to, from]),
        "the opcode is not one of the target's instructions"
    );
}

#[test]
fn a_fixup_is_never_cut() {
    let (mut bytes, mut fixups) = (vec![0; 6], Vec::new());
    let encoder = Encoder::new(&TABLES, FeatureSet::EMPTY).unwrap();
    encoder.encode(opcode::JUMP, &[Operand::Block(Block(0))], &mut bytes, &mut fixups).unwrap();
    assert_eq!((fixups.len(), fixups[0].offset, fixups[0].kind.name), (1, 6, "Near"));
    let mut place = |distance| (fixups[0].kind.place)(distance, &mut bytes[6..]);
    assert_eq!([-4098, 4096, 3, 4094, -4096].map(&mut place), [false, false, false, true, true]);
    assert_eq!(encoder.decode(&bytes[6..]).unwrap().operands, [Operand::Imm(-4096)]);
}

#[test]
fn any_bytes_are_refused_or_encode_to_themselves() {
    let (encoder, mut rng) = (Encoder::new(&TABLES, feature::HasShort).unwrap(), fastrand::Rng::with_seed(1));
    let mut count = 0;
    for _ in 0..20_000 {
        let bytes = &rng.u32(..).to_le_bytes()[..rng.usize(..=4)];
        let Some(decoded) = encoder.decode(bytes) else { continue };
        let mut again = Vec::new();
        encoder
            .encode_from(decoded.form, decoded.opcode, &decoded.operands, &mut again, &mut Vec::new())
            .unwrap();
        assert_eq!(again, bytes[..decoded.size]);
        count += 1;
    }
    assert!(count > 1000, "only {count} were instructions");
}
