//! The selector, on a toy machine and through the public interface alone: what is folded, what is not, the order of
//! what is emitted, and the instructions that the macro makes.

mod host;

use host::Client;
use patsel::FeatureSet;
use patsel::select::{
    Access, Base, Constraint, Emitter, Instruction, Opcode, Operand, Reg, Selected, Selection, Subtarget,
};

patsel::rules!("tests/rules/files/toy.pat");

impl Hooks for Rules {
    fn double(emitter: &mut Emitter<'_>, _: Opcode, operands: &[Operand]) {
        let sum = emitter.emit(opcode::ADD, &[operands[1], operands[1]]);
        emitter.define(operands[0], sum);
    }
}

/// A function around a body in which `%x` and `%y` are defined, and whose `%r` is stored at the end.
fn read(body: &str) -> Client {
    Client::read(&format!(
        "target datalayout = \"e-p:32:32\"\n@g = global i32 0\ndeclare i32 @h(i32)\n\
         define void @f(i32 %x, i32 %y) {{\nentry:\n{}\nstore i32 %r, ptr null\nret void\n}}\n",
        body.replace(';', "\n")
    ))
}

fn select(
    features: FeatureSet,
    switched_off: &str,
    body: &str,
) -> (Result<Selected<Inst>, String>, Vec<&'static str>) {
    let mut client = read(body);
    let subtarget = Subtarget::with_rules(&TARGET, features, |rule| rule.name != switched_off).unwrap();
    let selected = Selection::default().select(Rules, &subtarget, &mut client);
    (selected.map_err(|error| error.message), client.trace)
}

fn select_with(features: FeatureSet, switched_off: &str, body: &str) -> Result<String, String> {
    select(features, switched_off, body).0.map(|function| listing(&function))
}

/// The instructions, with registers numbered from 4 as they first appear. What [`read`] adds is left out.
fn listing(function: &Selected<Inst>) -> String {
    let Inst::Arguments { fixed: arguments } = &function.blocks[0].insts[0] else { panic!("no arguments") };
    let mut names = Vec::new();
    let mut spell = |operand: Operand| match (operand.reg(), operand) {
        (Some(reg), _) if arguments.contains(&Operand::FixedDef(reg, reg::R0)) => "x".to_owned(),
        (Some(reg), _) if arguments.contains(&Operand::FixedDef(reg, reg::R1)) => "y".to_owned(),
        (Some(reg), _) if let Some(physical) = reg.as_physical() => TABLES.register(physical).name.to_owned(),
        (Some(reg), _) => {
            names.extend(Some(reg).filter(|reg| !names.contains(reg)));
            format!("v{}", 4 + names.iter().position(|known| *known == reg).unwrap())
        }
        (_, Operand::Imm(number)) => number.to_string(),
        (_, Operand::Block(block)) => format!("b{}", block.0),
        _ => "@".to_owned(),
    };
    let mut lines = Vec::new();
    let mut add = |name: &str, operands: Vec<Operand>| {
        lines.push(operands.into_iter().fold(name.to_owned(), |line, operand| line + " " + &spell(operand)))
    };
    let uses = |registers: &[Reg]| registers.iter().map(|&reg| Operand::Use(reg)).collect::<Vec<_>>();
    for block in &function.blocks {
        if !block.parameters.is_empty() {
            add("receive", uses(&block.parameters));
        }
        block.insts.iter().for_each(|inst| add(inst.info().name, inst.operands()));
        for edge in block.successors.iter().filter(|edge| !edge.arguments.is_empty()) {
            add(&format!("pass b{}", edge.to.0), uses(&edge.arguments));
        }
    }
    let [_arguments, body @ .., _address, store, _return] = &lines[..] else { panic!("the end is missing") };
    format!("{} => {}", body.join("; "), store.split(' ').nth(1).unwrap())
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
    let expected = "MAD v4 x y zero; LOW v5 7; B b1; pass b1 v5; \
                    receive v6; ADD v7 v4 v6; CMP v7 y; BCS b1; B b2; pass b1 v7 => v7";
    check(PLAIN, body, expected);
    check(
        PLAIN,
        "%m = mul i32 %x, %y; br label %next; next: %r = add i32 %m, %x",
        "B b1; MAD v4 x y x => v4",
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
    check(PLAIN, "%r = or disjoint i32 %x, %y", "ADD v4 x y => v4");
    // The second lowering is of what the first one built.
    let expected = "copy v4 zero; LOW v5 65535; HIGH v6 65535; OR v7 v6 v5; XOR v8 v4 v7; ADD v9 x v8; LOW v10 1; \
                    ADD v11 v9 v10 => v11";
    check(PLAIN, "%r = call i32 @llvm.usub.sat.i32(i32 %x, i32 0)", expected);
    assert_eq!(select_with(PLAIN, "", "%r = or i32 %x, %y").unwrap_err(), "no rule of toy selects or of i32");
    assert!(select_with(PLAIN, "or_as_sum", "%r = or disjoint i32 %x, %y").is_err());
}

#[test]
fn the_host_hears_of_each_rule() {
    let trace = select(feature::Fast, "", "%s = shl i32 %x, 2; %r = or disjoint i32 %s, %y").1;
    assert_eq!(trace[2..], ["or_as_sum", "add.ADD", "shl.QUADRUPLE", "QUADRUPLE.LSL"]);
}

#[test]
fn a_host_can_ask_why_a_rule_does_not_fire() {
    let subtarget = Subtarget::new(&TARGET, PLAIN).unwrap();
    let load = "%v = load i32, ptr @g";
    for (rule, body, words) in [
        ("fused", "%m = mul i32 %x, %y; %r = add i32 %x, %m".to_owned(), "`fused` matches"),
        ("fused", "%m = xor i32 %x, %y; %r = add i32 %m, %m".to_owned(), "expected `mul`, found `xor`"),
        (
            "add.ADDM",
            format!("{load}; store i32 %y, ptr @g; %r = add i32 %x, %v"),
            "cannot be folded: a load must",
        ),
        ("fusd", "%r = add i32 %x, %y".to_owned(), "`fused`"),
    ] {
        let mut client = read(&body);
        client.asked = Some(rule);
        let _: Selected<Inst> = Selection::default().select(Rules, &subtarget, &mut client).unwrap();
        assert!(client.verdicts.contains(words), "{body}: {}", client.verdicts);
    }
}

#[test]
fn a_call_has_the_operands_of_its_convention() {
    let function = select(PLAIN, "", "%r = call i32 @h(i32 %y)").0.unwrap();
    assert_eq!(listing(&function), "CALL @ y v4 => v4");
    let fixed = Constraint::Fixed(reg::R0);
    assert_eq!(constraints(&function.blocks[0].insts[1]), [(Access::Use, fixed), (Access::Def, fixed)]);
}

fn constraints(inst: &Inst) -> Vec<(Access, Constraint)> {
    let mut found = Vec::new();
    inst.clone().visit_registers(|_, access, constraint| found.push((access, constraint)));
    found
}

#[test]
fn instructions_have_typed_operands_that_an_allocator_can_visit() {
    let function =
        select(PLAIN, "", "%p = alloca i32; %v = load i32, ptr %p; %r = xor i32 %v, %y").0.unwrap();
    let [_, load @ Inst::LD { base: Base::Slot(..), n: 0u16, .. }, xor, ..] = &function.blocks[0].insts[..]
    else {
        panic!("{function:?}")
    };
    let any = Constraint::Class(class::GPR);
    assert_eq!(constraints(load), [(Access::Def, any)]);
    assert_eq!(
        constraints(xor),
        [(Access::Def, Constraint::Tied(1)), (Access::Use, any), (Access::Use, any)]
    );

    let (mut xor, mut chosen) = (xor.clone(), [reg::R2, reg::R2, reg::R3].into_iter());
    xor.visit_registers(|reg, _, _| *reg = chosen.next().unwrap().into());
    let subtarget = Subtarget::new(&TARGET, PLAIN).unwrap();
    assert_eq!(subtarget.assembly(xor.opcode(), &xor.operands(), |_| String::new()), "xor r2, r2, r3");
    assert_eq!(Inst::from_operands(xor.opcode(), &xor.operands()), Some(xor));
    assert_eq!(Inst::from_operands(opcode::LOW, &[Operand::write(reg::R0), Operand::Imm(1 << 16)]), None);
}

#[test]
fn an_address_is_selected_in_turn_and_printed_as_briefly_as_it_can_be() {
    let loads = |address: &str| {
        format!(
            "%s = add i32 %x, %y; %t = add i32 %s, 7; %p = inttoptr i32 {address} to ptr; %v = load i8, ptr %p; %r = sext i8 %v to i32"
        )
    };
    check(PLAIN, &loads("%t"), "LDB v4 x y 7; SXB v5 v4 => v5");
    check(PLAIN, &loads("%x"), "LDB v4 x zero 0; SXB v5 v4 => v5");

    let subtarget = Subtarget::with_rules(&TARGET, PLAIN, |_| true).unwrap();
    let text = |index, n| {
        let operands =
            [Operand::write(reg::R2), Operand::read(reg::R0), Operand::read(index), Operand::Imm(n)];
        subtarget.assembly(opcode::LDB, &operands, |_| String::new())
    };
    assert_eq!([text(reg::ZERO, 0), text(reg::R1, 7)], ["ldb b2, [r0]", "ldb b2, [r0+r1+$7]"]);
    let extend = Inst::SXB { d: reg::R0.into(), a: reg::R1.into() };
    assert_eq!(constraints(&extend)[1], (Access::Use, Constraint::Fixed(reg::R1)));
}

#[test]
fn an_allocators_moves_come_from_the_rules() {
    let subtarget = Subtarget::new(&TARGET, PLAIN).unwrap();
    let (r1, r2) = (reg::R1.into(), reg::R2.into());
    assert_eq!(subtarget.copy(reg::R1, reg::R2), Some(vec![Inst::MOV { d: r1, a: r2 }]));
    assert_eq!(
        subtarget.spill(reg::R1, reg::R2, 8),
        Some(vec![Inst::ST { a: r1, base: Base::Reg(r2), n: 8 }])
    );
    assert_eq!(
        subtarget.reload(reg::R1, reg::R2, 8),
        Some(vec![Inst::LD { d: r1, base: Base::Reg(r2), n: 8 }])
    );
    assert_eq!(subtarget.reload::<Inst>(reg::R1, reg::R2, -8), None);
    assert_eq!(subtarget.copy::<Inst>(reg::D0, reg::R2), None);
}

#[test]
fn the_tables_come_from_the_records() {
    assert_eq!(TABLES.register(reg::D1).units, [reg::R2, reg::R3].map(|half| TABLES.register(half).units[0]));
    assert_eq!((TABLES.jump, TABLES.info(opcode::ST).address), (opcode::B, Some((1, 2))));
    assert_eq!((TABLES.info(opcode::ADC).flags_read, TABLES.info(opcode::ADC).operands.len()), (1, 3));

    let mut code = patsel::select::Code::default();
    let target = [Operand::Block(patsel::select::Block(3))];
    assert!((TABLES.invert)(&mut code, PLAIN, opcode::BCS, &target));
    assert!(!(TABLES.invert)(&mut code, PLAIN, opcode::BCC, &target));
    (TABLES.copies[0].emit)(&mut code, PLAIN, reg::R1.into(), reg::R2.into());
    let emitted: Vec<_> = code.insts.iter().map(|&inst| (inst.opcode, code.operands(inst))).collect();
    assert_eq!(
        emitted,
        [(opcode::BCC, &target[..]), (opcode::MOV, &[Operand::write(reg::R1), Operand::read(reg::R2)])]
    );
}
