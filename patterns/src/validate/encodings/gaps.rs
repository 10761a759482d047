//! Operands that an instruction takes and that none of its forms can hold.

use std::collections::BTreeMap;

use patsel_tablegen::Diagnostic;

use super::samples::{Samples, admits, evaluate};
use crate::model::encoding::{Derived, Form, Source, Test, Word, ones};
use crate::model::{Instruction, ModeId, OperandKind, Program};
use crate::validate::Verdict;

/// What a branch without a `Reach` must span. No function is so large.
const ANY_DISTANCE: u32 = 1 << 27;

pub(super) fn find(
    program: &Program,
    samples: &Samples,
    instruction: &Instruction,
    forms: &[Form],
) -> Verdict {
    let Some(last) = forms.last() else { return Ok(()) };
    for (mode, record) in program.subtargets.modes.iter() {
        let last =
            forms.iter().rfind(|form| !form.condition.and(&record.condition).is_never()).unwrap_or(last);
        let search = Search { program, samples, instruction, mode, last };
        for condition in instruction.condition.and(&record.condition).each_case() {
            let is_there = |form: &&Form| condition.implies(&form.condition, &program.subtargets.features);
            let present: Vec<&Form> = forms.iter().filter(is_there).collect();
            if present.is_empty() {
                let subtarget = program.subtargets.describe(&condition);
                return Err(
                    search.refuse(last, format!("`{}` has no form for {subtarget}", instruction.name))
                );
            }
            search.check_cover(&present)?;
            search.check_reach(&present)?;
        }
        forms.iter().filter(|form| search.has(form)).try_for_each(|form| search.check_expressions(form))?;
    }
    Ok(())
}

struct Search<'a> {
    program: &'a Program,
    samples: &'a Samples<'a>,
    instruction: &'a Instruction,
    mode: ModeId,
    last: &'a Form,
}

impl Search<'_> {
    /// Whether some subtarget of the mode has the form.
    fn has(&self, form: &Form) -> bool {
        !form.condition.and(&self.program.subtargets.modes[self.mode].condition).is_never()
    }

    fn refuse(&self, form: &Form, message: String) -> Diagnostic {
        self.instruction.origin.locate(Diagnostic::error(message), "").label(form.span, "the encoding")
    }

    fn values(&self, operand: usize) -> &[i64] {
        self.samples.values(self.instruction.operands[operand].kind, self.mode)
    }

    fn name(&self, operand: usize) -> String {
        format!("`${}`", self.instruction.operands[operand].name)
    }

    fn check_cover(&self, forms: &[&Form]) -> Verdict {
        // One that relates two operands is a special case, unless it is the last resort.
        let is_relation = |test: &Test| match *test {
            Test::Follows { operand, other, .. } => {
                !self.instruction.tied.contains(&(other.min(operand), other.max(operand)))
            }
            _ => false,
        };
        let is_general = |form: &&Form| std::ptr::eq(*form, self.last) || !form.tests.iter().any(is_relation);
        let forms: Vec<&Form> = forms.iter().copied().filter(is_general).collect();
        if forms.iter().any(|form| form.tests.iter().all(|test| matches!(test, Test::Follows { .. }))) {
            return Ok(());
        }
        let Some(gap) = self.gap(&forms, 0) else { return Ok(()) };
        let cases = gap.iter().rev().map(|&(operand, value)| format!("{} is {value}", self.name(operand)));
        let (name, cases) = (&self.instruction.name, Vec::from_iter(cases).join(" and "));
        let error = self.refuse(self.last, format!("`{name}` cannot be encoded where {cases}"));
        let [(operand, value)] = gap[..] else { return Err(error) };
        let left_out = self.last.tests.iter().filter(|test| test.operand() == operand && !test.admits(value));
        let mut bits = left_out.filter_map(|test| match *test {
            Test::Bits { mask, bits: 0, are_equal: true, .. } => Some((mask & value as u64).trailing_zeros()),
            Test::Extends { kept, .. } => Some(kept),
            _ => None,
        });
        Err(match bits.next() {
            Some(bit) => error.note(format!("bit {bit} of {} is left out", self.name(operand))),
            None => error,
        })
    }

    /// Values of operands from `operand` on that none of `forms` takes. Only those that matter are listed, last first.
    fn gap(&self, forms: &[&Form], operand: usize) -> Option<Vec<(usize, i64)>> {
        if forms.is_empty() || operand == self.instruction.operands.len() {
            return forms.is_empty().then(Vec::new);
        }
        let is_free = |form: &&Form| form.tests.iter().all(|test| test.operand() != operand);
        if self.values(operand).is_empty() || forms.iter().all(is_free) {
            return self.gap(forms, operand + 1);
        }
        let mut tried: Vec<u64> = Vec::new();
        self.values(operand).iter().find_map(|&value| {
            let takers = forms
                .iter()
                .enumerate()
                .filter(|(_, form)| form.unplaced.contains(&operand) || admits(form, operand, value));
            let set = takers.clone().fold(0, |set, (at, _)| set | 1 << at);
            if tried.contains(&set) {
                return None;
            }
            tried.push(set);
            let left: Vec<&Form> = takers.map(|(_, form)| *form).collect();
            let mut gap = self.gap(&left, operand + 1)?;
            gap.extend((left.len() < forms.len()).then_some((operand, value)));
            Some(gap)
        })
    }

    fn check_reach(&self, forms: &[&Form]) -> Verdict {
        let sites = forms.iter().flat_map(|form| &form.words).flat_map(|word| &word.sites);
        let sites = sites.filter(|site| self.instruction.operands[site.operand].kind == OperandKind::Block);
        let Some(site) = sites.max_by_key(|site| site.field.placed) else { return Ok(()) };
        let (kept, name) = (64 - site.field.placed.leading_zeros(), self.name(site.operand));
        let (wanted, lowest) =
            (self.instruction.reach.unwrap_or(ANY_DISTANCE), site.field.placed.trailing_zeros());
        // A block starts where some instruction ends.
        let all = self.program.encodings.iter().flat_map(|encodings| encodings.forms.values()).flatten();
        let step = all
            .filter(|form| !form.is_alias && self.has(form))
            .map(|form| form.size().trailing_zeros())
            .min()
            .unwrap_or(0);
        // A fixup that computes its operand may scale it.
        let is_plain =
            self.program.encodings.iter().all(|all| all.fixups[site.fixup].value.root().operands.is_empty());
        if !is_plain {
            Ok(())
        } else if ones(kept) / 2 < u64::from(wanted) - 1 {
            let message =
                format!("bit {kept} of {name} is left out, so `{}` falls short", self.instruction.name);
            Err(self
                .refuse(self.last, message)
                .note(format!("it must span {wanted} bytes, as its `Reach` says")))
        } else if lowest > step {
            Err(self.refuse(self.last, format!("bit {} of {name} is left out", lowest - 1)))
        } else {
            Ok(())
        }
    }

    /// Two values of an operand must not give the same bits.
    fn check_expressions(&self, form: &Form) -> Verdict {
        let taken = |operand: usize| {
            self.values(operand).iter().copied().filter(move |&it| admits(form, operand, it))
        };
        for &(hidden, _) in &form.hidden {
            let mut values: Vec<i64> =
                (0..self.instruction.operands.len()).map(|at| taken(at).next().unwrap_or(0)).collect();
            let mut seen = BTreeMap::new();
            for value in taken(hidden) {
                values[hidden] = value;
                if let Some(other) = self.bits(form, &values).and_then(|bits| seen.insert(bits, value)) {
                    let (instruction, name) = (&self.instruction.name, self.name(hidden));
                    let message = format!(
                        "`{instruction}` has the same bits where {name} is {other} and where it is {value}"
                    );
                    return Err(self.refuse(form, message));
                }
            }
        }
        Ok(())
    }

    fn bits(&self, form: &Form, values: &[i64]) -> Option<Vec<u64>> {
        let binding = |operand: usize| match self.instruction.operands[operand].kind {
            OperandKind::Immediate(id) => (values[operand], self.program.machine.immediates[id].width),
            _ => (values[operand], 8),
        };
        let slices = form.words.iter().flat_map(Word::slices).map(|slice| {
            let value = match slice.source {
                Source::Operand(operand) => values[operand] as u64,
                Source::Derived(at) => match &form.derived[at] {
                    Derived::Computed(expr) => evaluate(self.program, expr, self.mode, binding)?.as_u64(),
                    _ => 0,
                },
            };
            Some(value & slice.mask())
        });
        slices.collect()
    }
}
