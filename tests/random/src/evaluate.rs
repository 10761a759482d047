//! Runs a function, with poison, memory and traps, and says which outcomes it allows.

use crate::function::{Function, Node, RESULT};
use crate::operations::{Fault, Operands, Shape, interesting_bits};
use fastrand::Rng;
use patsel::{Ir, Op, Type};

pub const MEMORY_SIZE: usize = 24;
/// Where `freeze` chooses more bits than this, its choices are not gone through.
const MOST_CHOSEN_BITS: u32 = 9;
/// What `freeze` makes of poison in a rewritten function. Trying these first spares most searches.
pub const USUAL_CHOICES: [u128; 3] = [0, u128::MAX, u128::MAX / 3];

/// `None` is poison.
pub type Value = Option<u128>;

#[derive(Debug)]
pub struct Input {
    /// The first is where `memory` starts.
    pub arguments: Vec<Value>,
    pub memory: Vec<u8>,
}

impl Input {
    pub fn random(rng: &mut Rng, function: &Function, address: u64, has_poison: bool) -> Input {
        let mut arguments = vec![Some(address.into())];
        for &argument in &function.arguments[1..] {
            let is_poison = has_poison && rng.u32(..12) == 0;
            arguments.push((!is_poison).then(|| interesting_bits(rng, function.ty(argument))));
        }
        Input { arguments, memory: (0..MEMORY_SIZE).map(|_| interesting_bits(rng, Type::I8) as u8).collect() }
    }
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// None if it traps.
    pub results: Option<Vec<Value>>,
    pub memory: Vec<u8>,
    /// The address and the size of each, where they can be seen.
    pub volatile_reads: Option<Vec<(usize, usize)>>,
}

impl Outcome {
    fn is_refined_by(&self, other: &Outcome) -> bool {
        let results_agree = match (&self.results, &other.results) {
            (Some(own), Some(others)) => {
                own.iter().zip(others).all(|(own, other)| own.is_none() || own == other)
            }
            (own, others) => own == others,
        };
        results_agree
            && self.memory == other.memory
            && (other.volatile_reads.is_none() || self.volatile_reads == other.volatile_reads)
    }
}

/// Whether `function` may give `found`, where `None` is undefined behaviour. If `freeze` has too many
/// choices, any outcome passes.
pub fn allows(function: &Function, input: &Input, found: Option<&Outcome>) -> bool {
    let explains = |bits: &u128| {
        let outcome = run(function, input, &mut |ty| bits & ty.mask());
        outcome.is_none_or(|outcome| found.is_some_and(|found| outcome.is_refined_by(found)))
    };
    if USUAL_CHOICES.iter().any(explains) {
        return true;
    }
    let mut choices = 0u32..1;
    while let Some(choice) = choices.next() {
        let mut used = 0;
        let outcome = run(function, input, &mut |ty| {
            let bits = u128::from(choice.unbounded_shr(used)) & ty.mask();
            used += ty.width();
            bits
        });
        let Some(outcome) = outcome.filter(|_| used <= MOST_CHOSEN_BITS) else { return true };
        if found.is_some_and(|found| outcome.is_refined_by(found)) {
            return true;
        }
        choices.end = choices.end.max(1 << used);
    }
    false
}

/// None for undefined behaviour. `choose` says what `freeze` makes of poison.
pub fn run(function: &Function, input: &Input, choose: &mut dyn FnMut(Type) -> u128) -> Option<Outcome> {
    let constant = |node: &Node| (node.operation.op == Op::CONSTANT).then_some(Some(node.bits));
    let mut values: Vec<Option<Value>> = function.nodes.iter().map(constant).collect();
    for (&argument, &value) in function.arguments.iter().zip(&input.arguments) {
        values[argument] = Some(value);
    }
    let mut machine =
        Machine { base: input.arguments[0]?, memory: input.memory.clone(), volatile_reads: Vec::new() };
    let mut results = Some(Vec::new());
    for &value in &function.order {
        let node = &function.nodes[value];
        let read = |&operand: &usize| {
            values[operand].unwrap_or_else(|| panic!("%v{value} is too early in\n{function}"))
        };
        let operands: Vec<Value> = node.operands.iter().map(read).collect();
        values[value] = Some(match node.operation.op {
            RESULT => *results.as_mut()?.push_mut(operands[0]),
            Op::FREEZE => Some(operands[0].unwrap_or_else(|| choose(node.operation.ty))),
            Op::SELECT => operands[0].and_then(|truth| operands[if truth == 1 { 1 } else { 2 }]),
            _ => match machine.apply(node, function.ty(node.operands[0]), operands) {
                Ok(bits) => Some(bits),
                Err(Fault::Poison) => None,
                Err(Fault::Undefined) => return None,
                Err(Fault::Trap) => {
                    results = None;
                    break;
                }
            },
        });
    }
    Some(Outcome { results, memory: machine.memory, volatile_reads: Some(machine.volatile_reads) })
}

struct Machine {
    base: u128,
    memory: Vec<u8>,
    volatile_reads: Vec<(usize, usize)>,
}

impl Machine {
    fn apply(&mut self, node: &Node, first: Type, operands: Vec<Value>) -> Result<u128, Fault> {
        let (operator, operation) = (node.operator.expect("it is an operation"), node.operation);
        let mut bits: Vec<u128> = operands.iter().map(|operand| operand.unwrap_or(0)).collect();
        let of = |bits: &[u128]| Operands::new(bits, first.width(), operation.ty.width(), operation.cond);
        if operands.contains(&None) {
            // Memory holds no poison, and neither a trap nor a division by zero may turn on it.
            let is_undefined = matches!(operator.shape, Shape::Load | Shape::Store | Shape::Update)
                || operator.name.starts_with("checked_")
                || (operator.fault)(&of(&bits)) == Some(Fault::Undefined);
            return Err(if is_undefined { Fault::Undefined } else { Fault::Poison });
        }
        match operator.shape {
            Shape::Load => {
                let (start, size) = self.place(bits[0], operation.ty)?;
                self.volatile_reads.extend(node.is_volatile.then_some((start, size)));
                bits[0] =
                    self.memory[start..][..size].iter().rfold(0, |high, &byte| high << 8 | u128::from(byte));
            }
            Shape::Store | Shape::Update => {
                let (start, size) = self.place(bits[1], first)?;
                self.memory[start..][..size].copy_from_slice(&bits[0].to_le_bytes()[..size]);
            }
            _ => {}
        }
        let operands = of(&bits);
        let is_broken = operator
            .promises
            .iter()
            .any(|(flag, holds)| operation.flags.contains(*flag) && !holds(&operands));
        match (operator.fault)(&operands).or(is_broken.then_some(Fault::Poison)) {
            Some(fault) => Err(fault),
            None => Ok((operator.value)(&operands).as_u128() & operation.ty.mask()),
        }
    }

    fn place(&self, address: u128, ty: Type) -> Result<(usize, usize), Fault> {
        let (start, size) = (address.wrapping_sub(self.base), ty.width() as usize / 8);
        if start <= (MEMORY_SIZE - size) as u128 { Ok((start as usize, size)) } else { Err(Fault::Undefined) }
    }
}
