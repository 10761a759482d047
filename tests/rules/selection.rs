//! The selector, on a toy machine: what is folded, what is not, and the order of what is emitted.

use patsel::{FeatureSet, KnownBits, Op, Operation, RuleId};
use patsel_backend::boundary::Boundary;
use patsel_backend::select::{Emitter, Host, Selection, Subtarget, expand_pseudos};
use patsel_ir::{Function, Source, Value};
use patsel_llvm::{BodyReader, File, Options};
use patsel_machine::{self as machine, Opcode, Operand};

patsel::rules!("tests/rules/files/toy.pat");

impl Hooks for Rules {
    fn double(emitter: &mut Emitter<'_>, _: Opcode, operands: &[Operand]) {
        let sum = emitter.emit(opcode::ADD, &[operands[1], operands[1]]);
        emitter.define(operands[0], sum);
    }
}

/// Knows nothing, and can lower only `or disjoint`.
struct Ignorant {
    switched_off: &'static str,
}

impl Host for Ignorant {
    fn known_bits(&mut self, _: &Function, _: Value) -> KnownBits {
        KnownBits::UNKNOWN
    }

    fn sign_bits(&mut self, _: &Function, _: Value) -> u32 {
        1
    }

    fn symbol_alignment(&mut self, _: &Function, _: Value) -> u64 {
        1
    }

    fn is_local(&mut self, _: &Function, _: Value) -> bool {
        false
    }

    fn is_enabled(&mut self, rule: RuleId) -> bool {
        DESCRIPTION.rules[rule.index()].name != self.switched_off
    }

    fn fired(&mut self, _: RuleId, _: &Function, _: Value) {}

    fn lower(&mut self, function: &mut Function, value: Value) -> patsel_ir::Result<Value> {
        if function.op(value) != Op::OR {
            return Err(function.error(value, "no way"));
        }
        let operands = function.operands(value).to_vec();
        let sum = function.insert_before(value, Operation::new(Op::ADD, function.ty(value)), &operands);
        function.replace(value, sum);
        Ok(sum)
    }
}

/// Selects a body in which `%x` and `%y` are defined, and whose `%r` is stored at the end.
fn select_with(features: FeatureSet, switched_off: &'static str, body: &str) -> Result<String, String> {
    let text = format!(
        "target datalayout = \"e-p:32:32\"\n@g = global i32 0\ndefine void @f() {{\nentry:\n\
         %x = load volatile i32, ptr null\n%y = load volatile i32, ptr null\n\
         {}\nstore i32 %r, ptr null\nret void\n}}\n",
        body.replace(';', "\n")
    );
    let source = Source::new("test.ll", text.into_bytes());
    let file = File::read(&source, &Options::default()).unwrap();
    let mut function = Function::default();
    BodyReader::new(&file).read(file.module.bodies().next().unwrap(), &mut function).unwrap();
    function.retype_pointers_as_integers();

    let (subtarget, mut out) =
        (Subtarget::new(&DESCRIPTION, features).unwrap(), machine::Function::default());
    let selected = Selection::default().run(
        &subtarget,
        &mut function,
        &Boundary::default(),
        &mut Ignorant { switched_off },
        &mut out,
    );
    if selected.map_err(|error| error.message().to_owned())? {
        expand_pseudos(&subtarget, &mut out, &mut |_| true)?;
    }
    Ok(listing(&out))
}

/// The instructions, with registers numbered as they first appear. What [`select_with`] adds is left out.
fn listing(function: &machine::Function) -> String {
    let mut names = Vec::new();
    let mut lines = Vec::new();
    for &inst in (0..function.blocks.len() as u32).flat_map(|block| function.insts(machine::Block(block))) {
        let operands = function.code.operands(inst);
        let mut words = vec![TABLES.info(inst.opcode).name.to_owned()];
        words.extend(operands.iter().map(|operand| match (operand.reg(), operand) {
            (Some(reg), _) if let Some(physical) = reg.as_physical() => {
                TABLES.register(physical).name.to_owned()
            }
            (Some(reg), _) => {
                names.extend(Some(reg).filter(|reg| !names.contains(reg)));
                format!("v{}", names.iter().position(|known| *known == reg).unwrap())
            }
            (_, Operand::Imm(number)) => number.to_string(),
            (_, Operand::Block(block)) => format!("b{}", block.0),
            _ => "@".to_owned(),
        }));
        lines.push(words.join(" "));
    }
    assert_eq!(lines[..5], ["arguments", "copy v0 zero", "LD v1 v0 0", "copy v2 zero", "LD v3 v2 0"]);
    let [body @ .., _address, store, _return] = &lines[5..] else { panic!("the end is missing") };
    format!("{} => {}", body.join("; "), store.split(' ').nth(1).unwrap())
        .replace("v1 ", "x ")
        .replace("v3 ", "y ")
        .replace("v1;", "x;")
        .replace("v3;", "y;")
}

#[track_caller]
fn check(features: FeatureSet, body: &str, expected: &str) {
    assert_eq!(select_with(features, "", body).unwrap(), expected);
}

const PLAIN: FeatureSet = FeatureSet::EMPTY;

#[test]
fn what_is_folded_or_unused_is_not_emitted() {
    let body = "%m = mul i32 %x, %y; %unused = add i32 %m, %m; %r = add i32 %x, %m";
    check(PLAIN, body, "MAD v4 x y x => v4");
    assert_eq!(select_with(PLAIN, "fused", body).unwrap(), "MAD v4 x y zero; ADD v5 x v4 => v5");
}

#[test]
fn work_is_not_folded_into_a_loop() {
    let body = "%m = mul i32 %x, %y; br label %loop; loop: %i = phi i32 [7, %entry], [%r, %loop]; %r = add i32 %m, %i;\
                %c = icmp ugt i32 %y, %r; br i1 %c, label %loop, label %exit; exit:";
    let expected = "MAD v4 x y zero; LOW v5 7; jump b1; phi v6 b0 v5 b1 v7; ADD v7 v4 v6; CMP v7 y; BCS b1; jump b2 => v7";
    check(PLAIN, body, expected);
    check(
        PLAIN,
        "%m = mul i32 %x, %y; br label %next; next: %r = add i32 %m, %x",
        "jump b1; MAD v4 x y x => v4",
    );
}

#[test]
fn a_load_is_folded_only_where_it_reads_the_same_once() {
    let (load, sum) = ("%v = load i32, ptr @g", "%r = add i32 %v, %x");
    check(PLAIN, &format!("{load}; {sum}"), "ADDRESS v4 @; ADDM v5 x v4 => v5");
    for body in [
        format!("{load}; store i32 %y, ptr @g; {sum}"),
        format!("{load}; br label %next; next: {sum}"),
        format!("{load}; {sum}; store i32 %v, ptr @g"),
        format!("%v = load volatile i32, ptr @g; {sum}"),
    ] {
        assert!(!select_with(PLAIN, "", &body).unwrap().contains("ADDM"), "{body}");
    }
}

#[test]
fn constants_are_selected_in_turn_and_before_the_flags_are_set() {
    check(PLAIN, "%r = add i32 %x, 65541", "LOW v4 5; HIGH v5 1; OR v6 v5 v4; ADD v7 x v6 => v7");
    let body = "%w = zext i32 %x to i64; %s = add i64 %w, 12884901890; %h = lshr i64 %s, 32; %r = trunc i64 %h to i32";
    let sum = "LOW v6 2; LOW v7 3; ADDS v8 v4 v6; ADC v9 v5 v7";
    check(
        PLAIN,
        body,
        &format!("copy v4 x; copy v5 zero; {sum}; copy v10 v8; copy v11 v9; copy v12 v11 => v12"),
    );
}

#[test]
fn halves_of_a_register_are_sub_registers() {
    let body = "%w = zext i32 %x to i64; %s = add i64 %w, %w; %h = lshr i64 %s, 32; %r = trunc i64 %h to i32";
    let halves = "low_half v5 v4; low_half v6 v4; high_half v7 v4; high_half v8 v4";
    let expected = format!(
        "pair v4 x zero; {halves}; ADDS v9 v5 v6; ADC v10 v7 v8; pair v11 v9 v10; high_half v12 v11 => v12"
    );
    check(feature::Pairs, body, &expected);
}

#[test]
fn pseudos_expand_by_subtarget_and_by_hook() {
    check(feature::Fast, "%r = shl i32 %x, 2", "LSL v4 x 2 => v4");
    check(PLAIN, "%r = shl i32 %x, 2", "ADD v4 x x; ADD v5 v4 v4 => v5");
}

#[test]
fn what_no_rule_takes_is_lowered_on_the_spot_or_refused() {
    check(PLAIN, "%r = or disjoint i32 %x, %y", "ADD v4 x y; copy v5 v4 => v5");
    assert_eq!(select_with(PLAIN, "", "%r = sub i32 %x, %y").unwrap_err(), "no way");
}

#[test]
fn the_tables_come_from_the_records() {
    assert_eq!(TABLES.register(reg::D1).units, [reg::R2, reg::R3].map(|half| TABLES.register(half).units[0]));
    assert_eq!((TABLES.jump, TABLES.info(opcode::ST).address), (opcode::B, Some((1, 2))));
    assert_eq!((TABLES.info(opcode::ADC).flags_read, TABLES.info(opcode::ADC).operands.len()), (1, 3));

    let mut code = machine::Code::default();
    let target = [Operand::Block(machine::Block(3))];
    assert!((TABLES.invert)(&mut code, PLAIN, opcode::BCS, &target));
    assert!(!(TABLES.invert)(&mut code, PLAIN, opcode::BCC, &target));
    (TABLES.copies[0].emit)(&mut code, PLAIN, reg::R1.into(), reg::R2.into());
    let emitted: Vec<_> = code.insts.iter().map(|&inst| (inst.opcode, code.operands(inst))).collect();
    assert_eq!(
        emitted,
        [(opcode::BCC, &target[..]), (opcode::MOV, &[Operand::write(reg::R1), Operand::read(reg::R2)])]
    );
}
