//! A meaning, lowered once to the terms that proofs use, and then run on values.

use crate::{Bits, Error, Result};
use patsel_core::Type;
use patsel_meaning::{Expr, Fact, Input, Lowering, Number, Program, Term, U256};
use patsel_patterns::model::{self, ModeId, ParameterId};
use smallvec::SmallVec;

/// Values enter and leave the terms in words of this many bits.
const WORD: u32 = u128::BITS;

/// The shape of something that an expression names.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    /// Of a lane.
    pub width: u32,
    /// 1 for a scalar.
    pub lanes: u32,
}

impl From<Type> for Binding {
    fn from(ty: Type) -> Binding {
        Binding { width: ty.width(), lanes: ty.lanes() }
    }
}

/// An expression that is ready to run.
pub struct Meaning {
    /// Its roots are in the order in which [`Meaning::run`] reads them.
    program: Program,
    /// For each variable of the program, its binding and its first byte there.
    feeds: Vec<(usize, usize)>,
    variables: Vec<U256>,
    output_sizes: Vec<u32>,
    load_sizes: Vec<u32>,
    store_sizes: Vec<u32>,
    jumps: usize,
}

/// All that one run of a meaning gives and does.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// Each cut to its size.
    pub outputs: SmallVec<[Bits; 2]>,
    /// The address and the number of bytes of each load that happened.
    pub loads: SmallVec<[(u64, usize); 1]>,
    /// The stores that are to happen, in order.
    pub stores: SmallVec<[(u64, Bits); 1]>,
    /// The target of the first jump that is taken.
    pub jump: Option<u64>,
}

impl Meaning {
    /// Lowers `expr` in a mode of `model`. No binding is poison. Sizes are in bits.
    pub fn new(
        expr: &Expr,
        bindings: &[Binding],
        output_sizes: &[u32],
        model: &model::Program,
        mode: ModeId,
    ) -> Result<Meaning> {
        let mut lowering = Lowering::new();
        let (mut feeds, mut values) = (Vec::new(), Vec::new());
        for (index, binding) in bindings.iter().enumerate() {
            let (size, mut parts) = (binding.width * binding.lanes, Vec::new());
            for (low, width) in words(size) {
                let variable = lowering.terms.variable(width);
                feeds.push((variable, (index, low as usize / 8)));
                parts.push(lowering.unsigned(variable));
            }
            values.push(match parts[..] {
                [] => lowering.constant(0),
                [only] => only,
                _ => lowering.join(&parts, WORD),
            });
        }

        let address_width = model.target.as_ref().map_or(64, |target| target.pointer[mode].width());
        let lowered = lowering.lower(expr, address_width, |lowering, input| match input {
            Input::Value(binding) => values[binding as usize],
            Input::Width(binding) => lowering.constant(bindings[binding as usize].width),
            Input::Lanes(binding) => lowering.constant(bindings[binding as usize].lanes),
            Input::Parameter(id) => {
                lowering.constant(model.subtargets.parameters[ParameterId(id)].values[mode])
            }
            Input::Fact(fact, _) => lowering.constant(u8::from(fact == Fact::Alignment)),
        })?;

        let mut roots = vec![lowered.defined];
        let outputs = lowered.value.numbers();
        if outputs.len() < output_sizes.len() {
            return Err(Error::new("it gives fewer values than there are outputs"));
        }
        for (&output, &size) in outputs.iter().zip(output_sizes) {
            push_words(&mut lowering, output, size, &mut roots)?;
        }
        roots.extend(lowered.loads.iter().flat_map(|load| [load.guard, load.address]));
        for store in &lowered.stores {
            roots.extend([store.guard, store.address]);
            push_words(&mut lowering, store.value, store.width, &mut roots)?;
        }
        roots.extend(lowered.jumps.iter().flat_map(|jump| [jump.guard, jump.target]));

        let program = Program::compile(&lowering.terms, &roots);
        feeds.retain(|(variable, _)| program.variables().contains(variable));
        Ok(Meaning {
            variables: vec![U256::ZERO; feeds.len()],
            feeds: feeds.into_iter().map(|(_, feed)| feed).collect(),
            output_sizes: output_sizes.to_vec(),
            load_sizes: lowered.loads.iter().map(|load| load.width).collect(),
            store_sizes: lowered.stores.iter().map(|store| store.width).collect(),
            jumps: lowered.jumps.len(),
            program,
        })
    }

    /// Runs it on a value for each binding; `None` if it has no value there.
    ///
    /// `memory` is also asked for the bytes of loads that do not happen, so it must answer for any address.
    pub fn run(&mut self, values: &[Bits], memory: &mut dyn FnMut(u64) -> u8) -> Option<Effects> {
        for (variable, &(binding, start)) in self.variables.iter_mut().zip(&self.feeds) {
            *variable = values[binding].word(start).into();
        }
        self.program.run(&self.variables, memory);

        let mut roots = Roots { program: &self.program, next: 0 };
        if roots.word() == 0 {
            return None;
        }
        let mut effects = Effects::default();
        effects.outputs.extend(self.output_sizes.iter().map(|&size| roots.bits(size)));
        for &size in &self.load_sizes {
            effects.loads.extend(roots.guarded_address().map(|address| (address, size as usize / 8)));
        }
        for &size in &self.store_sizes {
            let (address, value) = (roots.guarded_address(), roots.bits(size));
            effects.stores.extend(address.map(|address| (address, value)));
        }
        effects.jump = (0..self.jumps).find_map(|_| roots.guarded_address());
        Some(effects)
    }
}

/// The lowest bit and the width of each word of a value.
fn words(size: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..size).step_by(WORD as usize).map(move |low| (low, WORD.min(size - low)))
}

fn push_words(lowering: &mut Lowering, number: Number, size: u32, roots: &mut Vec<Term>) -> Result<()> {
    for (low, width) in words(size) {
        roots.push(lowering.bits(number, low, width)?);
    }
    Ok(())
}

/// Reads a program's results in order.
struct Roots<'a> {
    program: &'a Program,
    next: usize,
}

impl Roots<'_> {
    fn word(&mut self) -> u128 {
        self.next += 1;
        self.program.result(self.next - 1).as_u128()
    }

    fn bits(&mut self, size: u32) -> Bits {
        let mut bits = Bits::default();
        for (_, width) in words(size) {
            bits.append(&self.word().to_le_bytes()[..width.div_ceil(8) as usize]);
        }
        bits
    }

    fn guarded_address(&mut self) -> Option<u64> {
        let (guard, address) = (self.word(), self.word());
        (guard != 0).then_some(address as u64)
    }
}
