//! Encodings that are refused, and near misses that are not.

use crate::load;
use patsel_patterns::model::Program;

const WORDS: &str = r#"
include "encoding.pat"
def Wide : SubtargetFeature<"wide">;
def Narrow : Predicate<(not Wide)>;
def Toy : Target<"toy", i32>;
def : InstructionWords<[8, 16]>;
foreach i = 0...15 in def R#i : Register<"r" # i>, RegisterNumber<i>;
def GPR : RegisterClass<[i32], !foreach(i, !range(16), !cast<Register>("R" # i))>;
def Low : RegisterClass<[i32], [R0, R1, R2, R3]>;
def Even : SImm<6> { let Valid = [{ imm % 2 == 0 }]; }
def Rel : Fixup<1, "symbol", "place">;
class One<string name, code text, RegisterClass of = GPR> : Instruction<(outs of:$d), (ins), name # " $d">, Encoded<text>;
class Two<string name, code text> : Instruction<(outs GPR:$d), (ins GPR:$s), name # " $d, $s">, Encoded<text>;
class Set<code text, Immediate of = SImm<6>> : Instruction<(outs GPR:$d), (ins of:$n), "set $d, $n">, Encoded<text>;
class Jump<code text> : Instruction<(outs), (ins block:$to), "j $to", [{ jump(to) }]>, Encoded<text> { let Reach = 128; }
"#;

fn with_words(text: &str) -> Result<Program, String> {
    load(&format!("{WORDS}{text}"))
}

#[test]
fn wrong_encodings_are_refused() {
    for (text, message) in [
        (r#"def A : One<"a", "000 d">;"#, "this word has 7 bits, and must have 8 or 16"),
        (r#"def A : One<"a", "0x000 d"> { let Size = 1; }"#, "`A` has an encoding of 2 bytes"),
        (r#"def A : One<"a", "00000 d[2:0]">;"#, "`A` cannot be encoded where `$d` is 8"),
        (r#"def A : Two<"a", "0000 d">;"#, "`A` cannot be encoded where `$s` is 1"),
        (r#"def A : Set<"0000000 d n[5:1]">;"#, "`A` cannot be encoded where `$n` is 1"),
        (r#"def A : Set<"0000000 d n[4:0]">;"#, "`A` cannot be encoded where `$n` is 16"),
        (r#"def A : Set<"0000000 d n[5:3|1:0]">;"#, "`A` cannot be encoded where `$n` is 4"),
        (
            r#"def A : Set<"0000 d where n == 0; 0x01, 00 n where d == R0">;"#,
            "`A` cannot be encoded where `$d` is 1 and `$n` is 1",
        ),
        (
            r#"def A : Set<"000000 d {n * 2}[5:0]">;"#,
            "`A` has the same bits where `$n` is 31 and where it is -1",
        ),
        (
            r#"def A : Set<"0x0 d {-n}[7:0]", SImm<32>>;"#,
            "the operands that only expressions read have more than 16 bits",
        ),
        (
            r#"def I : UImm<32>, Decoded<5, [{ 1 << field }]>; def A : Set<"0x00 d n[3:0]", I>;"#,
            "bit 4 of the field of `$n` is left out",
        ),
        (r#"def A : One<"a", "0000 d where Wide">;"#, "`A` has no form for any"),
        (r#"def A : One<"a", "plus(0x50, d)">;"#, "`A` cannot be encoded where `$d` is 8"),
        (
            r#"def A : One<"a", "rex(0), plus(0x50, d), plus(0x58, d)">;"#,
            "`A` cannot be encoded where `$d` is 8",
        ),
        (r#"def A : Jump<"to[7:0]">;"#, "`$to` has no fixup"),
        (r#"def A : Jump<"0 to[7:5|3:0] @Rel">;"#, "bit 4 of `$to` is left out"),
        (r#"def A : Jump<"0 to[7:1] @Rel">;"#, "bit 0 of `$to` is left out"),
        (r#"def A : Jump<"0 to[6:0] @Rel">;"#, "bit 7 of `$to` is left out, so `A` falls short"),
        (r#"def A : Jump<"0x0 to[3:0], 0x0 to[7:4] @Rel">;"#, "no fixup reaches some bits of `$to`"),
        (
            r#"def A : One<"a", "0000 d">; def B : One<"b", "0000 d">;"#,
            "the encodings of `A` and `B` collide",
        ),
        (
            r#"def A : One<"a", "0000 d">; def B : One<"b", "d 0000">;"#,
            "the encodings of `A` and `B` collide",
        ),
        (
            r#"def A : One<"a", "0000 d">; def B : Two<"b", "0x01, d s">;"#,
            "the encodings of `A` and `B` collide",
        ),
        (
            r#"def A : One<"a", "rex(0), plus(0x50, d)">; def B : Two<"b", "0x51, d s">;"#,
            "the encodings of `A` and `B` collide",
        ),
        (r#"def A : One<"a", "0000 e">;"#, "`e` is not an operand, a field or a record"),
        (r#"def A : One<"a", "0000 d[3:4]">;"#, "expected a number from 0 to 3"),
        (r#"def A : One<"a", "0000 d where d == 16">;"#, "16 does not fit in 4 bits"),
        (r#"def A : One<"a", "Cost d">;"#, "this has no width of its own"),
        (r#"def A : One<"a", "Encoding">;"#, "this encoding holds itself, or too many others"),
        (r#"def A : One<"a", "0000 d @Rel">;"#, "this word has no operand that could be an address"),
        (r#"def A : One<"a", "">;"#, "this encoding has no bits"),
        (r#"def A : Encoded<"0x00">;"#, "`Encoded` is a second class for an Instruction"),
        (
            r#"def S : Register<"s">; def A : One<"a", "0000000 d", RegisterClass<[i32], [S]>>;"#,
            "`$d` may be `S`, which has no `RegisterNumber`",
        ),
    ] {
        let errors = with_words(text).err().unwrap_or_else(|| panic!("accepted: {text}"));
        assert_eq!(errors.lines().next().unwrap(), format!("error: {message}"), "{errors}");
        assert!(errors.contains("test.pat:"), "{errors}");
    }
}

#[test]
fn encodings_that_can_be_told_apart_are_accepted() {
    for text in [
        r#"def A : Set<"0000000 d n[5:1]", Even>;"#,
        r#"def A : One<"a", "000000 d[1:0]", Low>;"#,
        r#"def A : Two<"a", "0000 s"> { let Constraints = "$d = $s"; }"#,
        r#"def A : Jump<"to[7:0] @Rel">;"#,
        r#"def A : One<"a", "0000 d", Low>; def B : One<"b", "0x0f, 0000 d">;"#,
        r#"def A : One<"a", "0000 d">; def B : One<"a", "0000 d", Low>;"#,
        r#"def A : One<"a", "0000 d">; let isAlias = true in def B : One<"b", "0000 d">;"#,
        r#"let Predicates = [Wide] in def A : One<"a", "0000 d">; let Predicates = [Narrow] in def B : One<"b", "0000 d">;"#,
        r#"def A : One<"a", "0000 d where d != 0; 0x10">; def B : One<"b", "0x00, 0000 d">;"#,
    ] {
        let program = with_words(text).unwrap_or_else(|errors| panic!("{text}\n{errors}"));
        assert!(program.warnings.iter().all(|warning| !warning.message().contains("encoding")), "{text}");
    }
}

#[test]
fn a_bits_field_is_the_same_as_its_text() {
    let words =
        |text: &str| format!("{:?}", with_words(text).unwrap().encodings.unwrap().forms.values()[0][0].words);
    let fields = "bits<4> d; bits<6> n; bits<16> Inst; let Inst{15...12} = 5; let Inst{11...8} = d; let Inst{7...6} = 0;";
    assert_eq!(
        words(&format!(r#"def A : Set<"Inst"> {{ {fields} let Inst{{5...0}} = n; }}"#)),
        words(r#"def A : Set<"0101 d 00 n">;"#)
    );
}

#[test]
fn an_instruction_is_as_large_as_its_longest_form_and_one_without_any_is_named() {
    let text =
        r#"def A : Set<"0000 d where n == 0; 0x10, 000000 d n">; def B : Instruction<(outs), (ins), "b">;"#;
    let program = with_words(text).unwrap();
    assert_eq!(program.machine.instructions.values()[0].size, 3);
    assert!(program.warnings.iter().any(|warning| warning.message() == "`B` has no encoding"));
}

#[test]
fn a_file_keeps_classes_of_its_own_by_these_names() {
    assert!(
        load("class Encoded; class Fixup; class InstructionWords; def : Encoded, Fixup, InstructionWords;")
            .is_ok()
    );
}

#[test]
fn no_text_causes_a_panic() {
    let pieces = "0000 0x00 1 d n n[5:0] n[63] d[3] [ ] : | , , ; @Rel @ + - 99999999999999999999 {n/0}[7:0] {-n}[5:0] { } é \
                  rex(1) vex(0,1,1,0,d) modrm(d,d) modrm(0,d,d,n,n) plus(0x50,d) set(4,d) set(0) where d==d d==d+1 n==n \
                  n!=-1 && signed(d) unsigned(n) Wide R0 Rel Encoding Predicates";
    let (pieces, mut rng) = (Vec::from_iter(pieces.split(' ')), fastrand::Rng::with_seed(1));
    let mut next = |bound| rng.usize(..bound);
    let record = |number| {
        let start = ["", "0000 d, 00 n ", "0000 d, 00 n where ", "0x00, "][next(4)];
        let rest = Vec::from_iter((0..next(5)).map(|_| pieces[next(pieces.len())])).join(" ");
        format!("def A{number} : Set<\"{start}{rest}\">;\n")
    };
    let errors = with_words(&String::from_iter((0..600).map(record))).unwrap_err();
    assert!(errors.contains("test.pat:"));
}
