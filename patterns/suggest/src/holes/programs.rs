//! Lists small programs from the shortest up, keeping one for each behaviour on the goal's samples.

use patsel_core::Type;
use patsel_meaning::{I256, Input};
use patsel_patterns::model::{ClassId, Effects, Immediate, Instruction, OperandKind, ParameterId, Program};
use rustc_hash::FxHashSet;

use super::goal::Goal;

/// Something that can be an instruction's input.
struct Term {
    text: String,
    /// `None` for an immediate.
    class: Option<ClassId>,
    /// On each sample.
    values: Vec<u128>,
    /// In instructions. A constant in a register takes one.
    length: usize,
    is_constant: bool,
}

pub struct Search<'a> {
    program: &'a Program,
    goal: &'a Goal,
    effort: &'a mut usize,
    /// Those that only compute one register from registers and immediates, cheapest first.
    instructions: Vec<&'a Instruction>,
    terms: Vec<Term>,
    seen: FxHashSet<(Option<ClassId>, Vec<u128>)>,
}

impl<'a> Search<'a> {
    pub fn new(program: &'a Program, goal: &'a Goal, effort: &'a mut usize) -> Search<'a> {
        let is_plain = |instruction: &&Instruction| {
            let is_input = |kind| matches!(kind, OperandKind::Register(_) | OperandKind::Immediate(_));
            matches!(instruction.outputs(), [only] if matches!(only.kind, OperandKind::Register(_)))
                && instruction.inputs().iter().all(|input| is_input(input.kind))
                && instruction.semantics.as_ref().is_some_and(|meaning| !meaning.is_meaning_only())
                && instruction.effects == Effects::default()
                && !(instruction.has_side_effects || instruction.is_pseudo || instruction.is_call)
                && instruction.condition.holds(goal.features)
        };
        let mut instructions: Vec<&Instruction> =
            program.machine.instructions.values().iter().filter(is_plain).collect();
        instructions.sort_by_key(|instruction| instruction.cost);
        let mut search =
            Search { program, goal, effort, instructions, terms: Vec::new(), seen: FxHashSet::default() };
        search.add_leaves();
        search
    }

    fn add_leaves(&mut self) {
        let (goal, machine) = (self.goal, &self.program.machine);
        for (name, class, values) in &goal.operands {
            self.add(Term {
                text: format!("${name}"),
                class: Some(*class),
                values: values.clone(),
                length: 0,
                is_constant: false,
            });
        }
        let (class, full) = (&machine.classes[goal.class], machine.classes[goal.class].full_type(goal.mode));
        let wired = class.members.iter().map(|id| &machine.registers[*id]);
        let wired = wired.filter_map(|register| Some((register.name.clone(), register.constant?.into(), 0)));
        let built = self.numbers().into_iter().map(|number| (format!("({full} {number})"), number, 1));
        for (text, number, length) in Vec::from_iter(wired.chain(built)) {
            let values = vec![number as u128 & full.mask(); goal.results.len()];
            self.add(Term { text, class: Some(goal.class), values, length, is_constant: true });
        }
    }

    /// The constants that are tried.
    fn numbers(&self) -> Vec<i128> {
        let full =
            i128::from(self.program.machine.classes[self.goal.class].full_type(self.goal.mode).width());
        let widths = self.goal.widths.iter().map(|width| i128::from(*width));
        let masks = widths.clone().filter(|width| *width < full.min(63)).map(|width| (1 << width) - 1);
        let mut numbers: Vec<i128> =
            widths.flat_map(|width| [width - 1, full - width]).chain(masks).chain([0, 1, -1]).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    fn add(&mut self, term: Term) {
        if self.seen.insert((term.class, term.values.clone())) {
            self.terms.push(term);
        }
    }

    /// Up to `most` right sides of exactly `length` instructions that pass the samples.
    pub fn programs(mut self, length: usize, most: usize) -> Vec<String> {
        let goal = self.goal;
        let is_result = |sample: usize, bits: u128| (bits ^ goal.results[sample]) & goal.mask == 0;
        if length == 0 {
            let operands = goal.operands.iter().filter(|(_, class, _)| *class == goal.class);
            let same = operands
                .filter(|(.., values)| values.iter().enumerate().all(|(at, bits)| is_result(at, *bits)));
            return same.map(|(name, ..)| format!("(value ${name})")).collect();
        }
        for shorter in 1..length {
            for term in self.grow(shorter, usize::MAX, |_, _, _| true) {
                self.add(term);
            }
        }
        let found =
            self.grow(length, most, |class, sample, bits| class == goal.class && is_result(sample, bits));
        found.into_iter().map(|term| term.text).collect()
    }

    /// The terms of `length` instructions whose values on all samples are `wanted`.
    fn grow(
        &mut self,
        length: usize,
        most: usize,
        wanted: impl Fn(ClassId, usize, u128) -> bool,
    ) -> Vec<Term> {
        let (mut found, mut effort) = (Vec::new(), *self.effort);
        for instruction in &self.instructions {
            let OperandKind::Register(class) = instruction.outputs()[0].kind else { continue };
            let immediates: Vec<Vec<Term>> =
                instruction.inputs().iter().map(|input| self.immediates(input.kind)).collect();
            let choices =
                instruction.inputs().iter().zip(&immediates).map(|(input, immediates)| match input.kind {
                    OperandKind::Register(class) => {
                        self.terms.iter().filter(|term| self.fits(term, class)).collect()
                    }
                    _ => immediates.iter().collect(),
                });
            let mut choices: Vec<Vec<&Term>> = choices.collect();
            choices.iter_mut().for_each(|terms| terms.sort_by_key(|term| term.length));
            each_choice(&choices, length - 1, &mut Vec::new(), &mut |inputs| {
                if inputs.iter().all(|input| input.is_constant) {
                    return true;
                }
                let values = (0..self.goal.results.len()).map(|sample| {
                    effort = effort.saturating_sub(1);
                    self.run(instruction, inputs, sample).filter(|bits| wanted(class, sample, *bits))
                });
                if let Some(values) = values.collect::<Option<Vec<u128>>>() {
                    let texts: Vec<&str> = inputs.iter().map(|input| input.text.as_str()).collect();
                    let text = format!("({} {})", instruction.name, texts.join(", "));
                    found.push(Term { text, class: Some(class), values, length, is_constant: false });
                }
                effort > 0 && found.len() < most
            });
            if effort == 0 || found.len() >= most {
                break;
            }
        }
        *self.effort = effort;
        found
    }

    fn fits(&self, term: &Term, class: ClassId) -> bool {
        let classes = &self.program.machine.classes;
        term.class.is_some_and(|own| {
            own == class || classes[own].members.iter().all(|id| classes[class].members.contains(id))
        })
    }

    fn immediates(&self, kind: OperandKind) -> Vec<Term> {
        let OperandKind::Immediate(id) = kind else { return Vec::new() };
        let immediate: &Immediate = &self.program.machine.immediates[id];
        let term = |number: i128| {
            let bits = number as u128 & Type::int(immediate.width).mask();
            let input = |input| {
                Some(if let Input::Width(_) = input { immediate.width.into() } else { I256::from(bits) })
            };
            let is_valid =
                immediate.valid.iter().all(|valid| valid.evaluate(input).is_ok_and(|holds| holds != 0));
            let values = vec![bits; self.goal.results.len()];
            (is_valid && immediate.range().contains(&number)).then(|| Term {
                text: number.to_string(),
                class: None,
                values,
                length: 0,
                is_constant: true,
            })
        };
        self.numbers().into_iter().filter_map(term).collect()
    }

    fn run(&self, instruction: &Instruction, inputs: &[&Term], sample: usize) -> Option<u128> {
        let (machine, mode) = (&self.program.machine, self.goal.mode);
        let width = |binding: u32| match instruction.operands[binding as usize].kind {
            OperandKind::Register(class) => Some(machine.classes[class].full_type(mode).size()),
            OperandKind::Immediate(id) => Some(machine.immediates[id].width),
            _ => None,
        };
        let value = instruction.semantics.as_ref()?.evaluate(|input| match input {
            Input::Value(binding) => {
                Some(inputs.get((binding as usize).checked_sub(1)?)?.values[sample].into())
            }
            Input::Width(binding) => width(binding).map(I256::from),
            Input::Parameter(id) => {
                Some(self.program.subtargets.parameters[ParameterId(id)].values[mode].into())
            }
            _ => None,
        });
        Some(value.ok()?.as_u128() & u128::MAX >> 128u32.checked_sub(width(0)?)?)
    }
}

/// Visits each choice of one term from every list whose lengths sum to `length`, until `visit` says to stop.
fn each_choice<'t>(
    lists: &[Vec<&'t Term>],
    length: usize,
    chosen: &mut Vec<&'t Term>,
    visit: &mut impl FnMut(&[&'t Term]) -> bool,
) -> bool {
    let Some((list, rest)) = lists.split_first() else { return length > 0 || visit(chosen) };
    let first = if rest.is_empty() { list.partition_point(|term| term.length < length) } else { 0 };
    list[first..].iter().take_while(|term| term.length <= length).all(|term| {
        chosen.push(term);
        let goes_on = each_choice(rest, length - term.length, chosen, visit);
        chosen.pop();
        goes_on
    })
}
