//! Shapes on which a careless pass takes quadratic time, or overflows the stack. `PATSEL_SIZE` scales them.

use crate::cases::{Builder, label};
use crate::toy::*;
use crate::{compile, toy};
use patsel_machine::Operand::{Def, Imm, Use};
use patsel_machine::{Function, Opcode, Pipeline, Reg};

fn size() -> usize {
    std::env::var("PATSEL_SIZE").map_or(300, |size| size.parse().unwrap())
}

fn finishes(mut function: Function) {
    let (mut pipeline, machine) = (Pipeline::default(), toy::machine(true));
    if size() <= 1000 {
        compile(&mut pipeline, &machine, &function);
    } else {
        pipeline.run(&machine, &mut function, &mut |_, _| {}).unwrap();
    }
}

fn values(f: &mut Builder, from: Reg, count: usize) -> Vec<Reg> {
    (0..count).map(|step| f.value(ADD_FAR, &[Use(from), Imm(step as i64)])).collect()
}

fn fold(f: &mut Builder, values: &[Reg]) -> Reg {
    values.iter().copied().reduce(|sum, value| f.value(MIX, &[Use(sum), Use(value)])).unwrap()
}

#[test]
fn many_values_in_one_block() {
    let (mut f, a, _) = Builder::new();
    let values = values(&mut f, a, size());
    let result = fold(&mut f, &values);
    finishes(f.finish(result));
}

#[test]
fn nested_lives_do_not_evict_each_other_without_end() {
    let [small, large] = [1000, 4000].map(|count| {
        let (mut f, a, _) = Builder::new();
        let mut values = values(&mut f, a, count);
        values.reverse();
        let (result, mut pipeline) = (fold(&mut f, &values), Pipeline::default());
        pipeline.run(&toy::machine(true), &mut f.finish(result), &mut |_, _| {}).unwrap();
        pipeline.eviction_steps()
    });
    assert!(small > 0 && large <= 5 * small, "{small} steps grow to {large}");
}

/// `count` branches in a row, each around a call.
fn diamonds(f: &mut Builder, mut value: Reg, count: usize) -> Reg {
    for head in (0..count).map(|step| 2 * step) {
        f.push(IF_ODD, &[Use(value), label(head + 2)]);
        f.end(JUMP, &[label(head + 1)]);
        let changed = f.value(MIX, &[Use(value), Use(value)]);
        f.push(CALL, &[Use(changed)]);
        f.end(JUMP, &[label(head + 2)]);
        value = f.value(Opcode::PHI, &[label(head), Use(value), label(head + 1), Use(changed)]);
    }
    value
}

#[test]
fn many_blocks() {
    let (mut f, a, _) = Builder::new();
    let result = diamonds(&mut f, a, size());
    finishes(f.finish(result));
}

#[test]
fn many_values_across_many_blocks() {
    let (mut f, a, b) = Builder::new();
    let mut values = values(&mut f, a, size());
    values.push(diamonds(&mut f, b, size()));
    let result = fold(&mut f, &values);
    finishes(f.finish(result));
}

#[test]
fn many_exits_to_one_phi() {
    let (mut f, mut value, b) = Builder::new();
    let mut inputs = Vec::new();
    for block in 0..size() {
        value = f.value(MIX, &[Use(value), Use(b)]);
        inputs.extend([label(block), Use(value)]);
        f.push(IF_ODD, &[Use(value), label(size())]);
        f.end(JUMP, &[label(block + 1)]);
    }
    let result = f.value(Opcode::PHI, &inputs);
    finishes(f.finish(result));
}

#[test]
fn many_phis_that_rotate() {
    let (mut f, a, _) = Builder::new();
    let initial = values(&mut f, a, size());
    f.end(JUMP, &[label(1)]);
    let phis: Vec<Reg> = initial.iter().map(|_| f.reg()).collect();
    for (place, &phi) in phis.iter().enumerate() {
        let inputs = [label(0), Use(initial[place]), label(1), Use(phis[(place + 1) % size()])];
        f.push(Opcode::PHI, &[&[Def(phi)], &inputs[..]].concat());
    }
    f.push(IF_FUEL, &[label(1)]);
    f.end(JUMP, &[label(2)]);
    let result = fold(&mut f, &phis);
    finishes(f.finish(result));
}

#[test]
fn deeply_nested_loops() {
    let (mut f, a, b) = Builder::new();
    for block in 0..2 * size() {
        let invariant = f.value(ADD_FAR, &[Use(b), Imm(block as i64)]);
        f.push(OUTPUT, &[Use(invariant)]);
        if block > size() {
            f.push(IF_FUEL, &[label(2 * size() - block)]);
        }
        f.end(JUMP, &[label(block + 1)]);
    }
    finishes(f.finish(a));
}
