//! What the passes must achieve, and not merely preserve.

use crate::toy::*;
use crate::{Numbered, compile, simulate, toy};
use patsel_machine::Operand::{Def, FixedDef, FixedUse, Imm, Use};
use patsel_machine::{Block, Function, Opcode, Operand, Pipeline, Reg, Symbol};

/// Fills blocks in the order of their numbers.
pub struct Builder {
    function: Function,
    start: usize,
}

pub fn label(block: usize) -> Operand {
    Operand::Block(Block(block as u32))
}

impl Builder {
    /// A function with two arguments.
    pub fn new() -> (Builder, Reg, Reg) {
        let mut builder = Builder { function: Function::default(), start: 0 };
        let (a, b) = (builder.reg(), builder.reg());
        builder.push(Opcode::ARGUMENTS, &[FixedDef(a, r(0)), FixedDef(b, r(1))]);
        (builder, a, b)
    }

    pub fn reg(&mut self) -> Reg {
        self.function.new_reg(WORD)
    }

    pub fn push(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.function.code.push(opcode, operands);
    }

    pub fn value(&mut self, opcode: Opcode, inputs: &[Operand]) -> Reg {
        let result = self.reg();
        self.push(opcode, &[&[Def(result)], inputs].concat());
        result
    }

    pub fn end(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.push(opcode, operands);
        let block = self.function.new_block();
        self.function.set_block(block, self.start);
        self.start = self.function.code.insts.len();
    }

    pub fn finish(mut self, result: Reg) -> Function {
        self.end(RETURN, &[FixedUse(result, r(0))]);
        self.function
    }
}

/// The instructions that the compiled function runs, for each of a few inputs.
fn runs(selected: &Function) -> Vec<Vec<Opcode>> {
    let machine = toy::machine(true);
    let function = compile(&mut Pipeline::default(), &machine, selected);
    (0..8).map(|seed| simulate::run(&machine, &function, seed).unwrap().executed).collect()
}

fn count(run: &[Opcode], opcode: Opcode) -> usize {
    run.iter().filter(|&&ran| ran == opcode).count()
}

#[test]
fn a_loop_keeps_only_what_changes() {
    let (mut f, a, b) = Builder::new();
    f.end(JUMP, &[label(1)]);
    let next = f.reg();
    let sum = f.value(Opcode::PHI, &[label(0), Use(a), label(1), Use(next)]);
    let constant = f.value(NUMBER_OF, &[Imm(5)]);
    let invariant = f.value(MIX, &[Use(b), Use(constant)]);
    f.value(MIX, &[Use(sum), Use(sum)]);
    f.push(MIX_TIED, &[Def(next), Use(sum), Use(invariant)]);
    f.push(IF_FUEL, &[label(1)]);
    f.end(JUMP, &[label(2)]);
    let expected = [&[NUMBER_OF, MIX][..], &[MIX_TIED, IF_FUEL].repeat(20), &[RETURN]].concat();
    assert_eq!(runs(&f.finish(next))[0], expected);
}

#[test]
fn a_value_that_idles_through_a_crowded_loop_is_spilled_outside_it() {
    let (mut f, a, b) = Builder::new();
    let idle: Vec<Reg> = (0..12).map(|step| f.value(ADD, &[Use(a), Imm(step)])).collect();
    let busy: Vec<Reg> = (0..8).map(|step| f.value(ADD, &[Use(b), Imm(step)])).collect();
    idle.iter().for_each(|&value| f.push(OUTPUT, &[Use(value)]));
    f.end(JUMP, &[label(1)]);
    busy.iter().for_each(|&value| f.push(OUTPUT, &[Use(value)]));
    f.push(IF_FUEL, &[label(1)]);
    f.end(JUMP, &[label(2)]);
    idle.iter().for_each(|&value| f.push(OUTPUT, &[Use(value)]));
    let run = &runs(&f.finish(a))[0];
    let turns: Vec<_> = run.split(|&opcode| opcode == IF_FUEL).collect();
    assert!(turns[1..20].iter().all(|turn| **turn == [OUTPUT; 8]), "{run:?}");
}

#[test]
fn a_fast_path_builds_no_frame() {
    let (mut f, a, b) = Builder::new();
    f.push(IF_ODD, &[Use(a), label(2)]);
    f.end(JUMP, &[label(1)]);
    f.push(CALL, &[Use(a)]);
    f.end(JUMP, &[label(2)]);
    let result = f.value(MIX, &[Use(a), Use(b)]);
    let runs = runs(&f.finish(result));
    assert!(runs.iter().any(|run| run.contains(&CALL)));
    assert_eq!(runs.iter().find(|run| !run.contains(&CALL)).unwrap()[1..], [MIX, RETURN]);
}

#[test]
fn a_constant_is_made_again_instead_of_saved() {
    let (mut f, a, _) = Builder::new();
    let constant = f.value(NUMBER_OF, &[Imm(5)]);
    f.push(OUTPUT, &[Use(constant)]);
    f.push(CALL, &[Use(a)]);
    f.push(OUTPUT, &[Use(constant)]);
    let run = &runs(&f.finish(constant))[0];
    assert_eq!(count(run, STORE), 1, "only the return address is saved in {run:?}");
}

#[test]
fn choices_share_a_compare_until_a_call() {
    let (mut f, a, b) = Builder::new();
    let mut chosen = a;
    for step in 0..4 {
        if step == 3 {
            f.push(CALL, &[Use(a)]);
        }
        f.push(COMPARE, &[Use(a), Use(b)]);
        chosen = f.value(CHOOSE, &[Use(chosen), Use(b)]);
    }
    assert_eq!(count(&runs(&f.finish(chosen))[0], COMPARE), 2);
}

#[test]
fn halves_and_pairs_cost_no_moves() {
    let (mut f, a, b) = Builder::new();
    let (pair, mixed) = (f.function.new_reg(PAIR), f.function.new_reg(PAIR));
    let other = f.value(NUMBER_OF, &[Imm(1)]);
    f.push(Opcode::PAIR, &[Def(pair), Use(a), Use(b)]);
    f.push(MIX_WIDE, &[Def(mixed), Use(pair), Use(other)]);
    let halves = [Opcode::LOW_HALF, Opcode::HIGH_HALF].map(|half| Use(f.value(half, &[Use(mixed)])));
    let result = f.value(MIX, &halves);
    assert_eq!(runs(&f.finish(result))[0], [NUMBER_OF, MIX_WIDE, MIX, RETURN]);
}

#[test]
fn a_target_without_a_stack_refuses_to_spill() {
    let (mut f, a, _) = Builder::new();
    let values: Vec<Reg> = (0..20).map(|step| f.value(ADD, &[Use(a), Imm(step)])).collect();
    values.iter().for_each(|&value| f.push(OUTPUT, &[Use(value)]));
    let error = Pipeline::default().run(&toy::machine(false), &mut f.finish(a), &mut |_, _| {}).unwrap_err();
    assert_eq!(
        error.to_string(),
        "it has more live values than Word registers, and the target cannot spill them"
    );
}

#[test]
fn a_target_without_a_stack_refuses_to_save_its_return_address() {
    let (mut f, a, _) = Builder::new();
    f.push(CALL, &[Use(a)]);
    let result = f.value(NUMBER_OF, &[Imm(1)]);
    let error =
        Pipeline::default().run(&toy::machine(false), &mut f.finish(result), &mut |_, _| {}).unwrap_err();
    assert_eq!(error.to_string(), "it must save registers, and the target names no stack pointer");
}

#[test]
fn text_has_the_labels_that_it_names() {
    let (mut f, a, _) = Builder::new();
    f.function.number = 7;
    let table = f.function.jump_table(vec![Block(1), Block(2), Block(1)]);
    f.end(SWITCH, &[Use(a), Operand::symbol(table)]);
    let address =
        f.value(NUMBER_OF, &[Operand::Symbol { symbol: Symbol::Global(3), offset: 4, relocation: 1 }]);
    f.end(RETURN, &[FixedUse(address, r(0))]);
    let number = f.value(NUMBER_OF, &[Imm(-31)]);
    let machine = toy::machine(true);
    let function = compile(&mut Pipeline::default(), &machine, &f.finish(number));
    let mut text = Vec::new();
    function.write_body(&machine, &Numbered, &mut text);
    let expected = "SWITCH r0 .LBB7_1: NUMBER_OF r0 %hi(g3+4) RETURN .LBB7_2: NUMBER_OF r0 -0x1f RETURN";
    assert_eq!(String::from_utf8(text).unwrap().split_whitespace().collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn an_increment_waits_for_the_last_read_of_its_variable() {
    let (mut f, a, b) = Builder::new();
    f.end(JUMP, &[label(1)]);
    let next = f.reg();
    let index = f.value(Opcode::PHI, &[label(0), Use(b), label(1), Use(next)]);
    f.push(ADD, &[Def(next), Use(index), Imm(1)]);
    f.push(OUTPUT, &[Use(index)]);
    f.push(IF_FUEL, &[label(1)]);
    f.end(JUMP, &[label(2)]);
    assert_eq!(runs(&f.finish(a))[0][..6], [OUTPUT, ADD, IF_FUEL].repeat(2));
}

#[test]
fn what_may_fault_is_shared_but_stays_in_its_loop() {
    let (mut f, a, b) = Builder::new();
    f.end(JUMP, &[label(1)]);
    for wanted in 0..2 {
        let results = [f.reg(), f.reg()];
        f.push(DIVIDE, &[Def(results[0]), Def(results[1]), Use(a), Use(b)]);
        f.push(OUTPUT, &[Use(results[wanted])]);
    }
    f.push(IF_FUEL, &[label(1)]);
    f.end(JUMP, &[label(2)]);
    let run = &runs(&f.finish(a))[0];
    assert_eq!((count(run, DIVIDE), count(run, LOAD)), (20, 0), "{run:?}");
}

#[test]
fn what_writes_flags_that_nothing_reads_is_shared_and_hoisted() {
    let (mut f, a, b) = Builder::new();
    f.end(JUMP, &[label(1)]);
    for _ in 0..2 {
        let mixed = f.value(MIX_FLAGS, &[Use(a), Use(b)]);
        f.push(COMPARE, &[Use(mixed), Use(b)]);
        let chosen = f.value(CHOOSE, &[Use(a), Use(b)]);
        f.push(OUTPUT, &[Use(chosen)]);
    }
    f.push(IF_FUEL, &[label(1)]);
    f.end(JUMP, &[label(2)]);
    assert_eq!(count(&runs(&f.finish(a))[0], MIX_FLAGS), 1);
}

#[test]
fn spilled_values_are_read_and_updated_in_their_slots() {
    let (mut f, a, b) = Builder::new();
    let steps: Vec<Reg> = (0..12).map(|step| f.value(ADD, &[Use(a), Imm(step)])).collect();
    f.end(JUMP, &[label(1)]);
    let next: Vec<Reg> = steps.iter().map(|_| f.reg()).collect();
    let sums: Vec<Reg> =
        next.iter().map(|&next| f.value(Opcode::PHI, &[label(0), Use(b), label(1), Use(next)])).collect();
    for (place, (&next, sum)) in next.iter().zip(sums).enumerate() {
        f.push(MIX_FLAGS, &[Def(next), Use(sum), Use(if place % 2 == 0 { steps[place] } else { a })]);
    }
    f.push(IF_FUEL, &[label(1)]);
    f.end(JUMP, &[label(2)]);
    next.iter().for_each(|&value| f.push(OUTPUT, &[Use(value)]));
    let run = &runs(&f.finish(a))[0];
    let turn = run.split(|&opcode| opcode == IF_FUEL).nth(1).unwrap();
    assert!(count(turn, MIX_IN_PLACE) + count(turn, MIX_LOADED) > 4 && count(turn, STORE) == 0, "{turn:?}");
}

#[test]
fn a_leaf_keeps_its_objects_in_the_red_zone() {
    let adjustments = |no_red_zone| {
        let (mut f, a, _) = Builder::new();
        let slot = Operand::Slot(f.function.new_slot(12, 4), 0);
        f.function.needs.no_red_zone = no_red_zone;
        f.push(STORE, &[Use(a), slot, Imm(0)]);
        let machine = toy::pushing_machine();
        let function = compile(&mut Pipeline::default(), &machine, &f.finish(a));
        count(&simulate::run(&machine, &function, 0).unwrap().executed, ADD)
    };
    assert_eq!([false, true].map(adjustments), [0, 2]);
}
