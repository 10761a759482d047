//! Bytes that two instructions could both start with.

use std::collections::BTreeSet;

use patsel_tablegen::Diagnostic;

use super::samples::{Samples, admits};
use crate::model::encoding::{Encodings, Form, Slice, Source, Test, WordKind, ones};
use crate::model::{AsmPiece, Instruction, InstructionId, ModeId, Operand, OperandKind, Program};

/// What is known of the first 16 bytes of a form.
#[derive(Clone)]
struct Pattern<'a> {
    id: InstructionId,
    form: &'a Form,
    mask: u128,
    bits: u128,
    /// In bits.
    length: u32,
    /// Counted from the start.
    slices: Vec<Slice>,
    /// Two bits that are not both set, since ModRM names memory.
    memory: u128,
}

pub(super) fn find(program: &Program, encodings: &Encodings, samples: &Samples) -> Vec<Diagnostic> {
    let forms = encodings.forms.iter().flat_map(|(id, forms)| forms.iter().map(move |form| (id, form)));
    let patterns: Vec<Pattern> = forms.filter(|(_, form)| !form.is_alias).flat_map(patterns).collect();
    let (mut reported, mut errors) = (BTreeSet::new(), Vec::new());
    compare(&mut patterns.iter().collect::<Vec<_>>(), 0, &mut |a, b| {
        let (earlier, later) = if a.id < b.id { (a, b) } else { (b, a) };
        if !reported.contains(&later.id) && collide(program, samples, earlier, later) {
            reported.insert(later.id);
            errors.push((later.id, describe(program, earlier, later)));
        }
    });
    errors.sort_by_key(|(id, _)| *id);
    errors.into_iter().map(|(_, error)| error).collect()
}

/// One for each way that the prefixes go.
fn patterns((id, form): (InstructionId, &Form)) -> Vec<Pattern<'_>> {
    let mut all = vec![Pattern { id, form, mask: 0, bits: 0, length: 0, slices: Vec::new(), memory: 0 }];
    for word in &form.words {
        let is_optional = matches!(word.kind, WordKind::Rex { .. }) && word.constant == 0 && all.len() == 1;
        let without = is_optional.then(|| all[0].clone());
        for pattern in all.iter_mut().filter(|pattern| pattern.memory == 0 && pattern.length <= 64) {
            let start = pattern.length;
            let (mask, bits, size) = match word.kind {
                WordKind::Bits { size, .. } => (word.fixed(), word.constant, size),
                WordKind::Rex { .. } => (0xf8, 0x40 | word.constant << 3, 1),
                WordKind::Vex { .. } => (0x87_1f_ff, word.constant << 8 | 0xc4, 3),
                WordKind::Address { register, .. } => {
                    pattern.memory = 0xc0 << start;
                    (if register.is_some() { 0 } else { 0x38 }, word.constant << 3, 1)
                }
            };
            pattern.fix(mask, bits, start);
            pattern.length += 8 * size;
            for slice in word.slices() {
                pattern.add(Slice { to: start + slice.to, ..*slice });
            }
        }
        all.extend(without);
    }
    all
}

impl Pattern<'_> {
    fn fix(&mut self, mask: u64, bits: u64, to: u32) {
        self.mask |= u128::from(mask) << to;
        self.bits |= u128::from(bits & mask) << to;
    }

    fn add(&mut self, slice: Slice) {
        for test in self.form.tests.iter().filter(|test| slice.source == Source::Operand(test.operand())) {
            if let Test::Bits { mask, bits, are_equal: true, .. } = *test {
                self.fix((mask & slice.mask()) >> slice.from, bits >> slice.from, slice.to);
            }
        }
        self.slices.push(slice);
    }

    /// Whether each operand has a value that agrees with the given bits.
    fn allows(
        &self,
        instruction: &Instruction,
        samples: &Samples,
        mode: ModeId,
        mask: u128,
        bits: u128,
    ) -> bool {
        let agrees = |operand: usize, kind: OperandKind| {
            let slices = self.slices.iter().filter(|slice| slice.source == Source::Operand(operand));
            let gather = |word: u128| {
                slices
                    .clone()
                    .fold(0, |all, slice| all | ((word >> slice.to) as u64 & ones(slice.width)) << slice.from)
            };
            let (known, value) = (gather(mask), gather(bits));
            if samples.are_all(kind) {
                let mut values = samples.values(kind, mode).iter();
                return values.any(|&it| it as u64 & known == value && admits(self.form, operand, it));
            }
            let is_whole = known == gather(u128::MAX);
            let forbids = |test: &Test| {
                matches!(test, Test::Bits { are_equal: false, .. }) && !test.admits(value as i64)
            };
            !(is_whole && self.form.tests.iter().any(|test| test.operand() == operand && forbids(test)))
        };
        (self.memory == 0 || bits & self.memory != self.memory)
            && instruction.operands.iter().enumerate().all(|(at, operand)| agrees(at, operand.kind))
    }
}

/// Visits each pair whose fixed bits agree. Splitting by the bits that all fix spares most comparisons.
fn compare<'a>(
    patterns: &mut [&'a Pattern<'a>],
    used: u128,
    visit: &mut dyn FnMut(&'a Pattern<'a>, &'a Pattern<'a>),
) {
    let common = patterns.iter().fold(!used, |common, pattern| common & pattern.mask);
    if common != 0 && patterns.len() > 2 {
        patterns.sort_by_key(|pattern| pattern.bits & common);
        for group in patterns.chunk_by_mut(|a, b| (a.bits ^ b.bits) & common == 0) {
            compare(group, used | common, visit);
        }
        return;
    }
    for (at, a) in patterns.iter().enumerate() {
        for b in &patterns[..at] {
            if a.id != b.id && (a.bits ^ b.bits) & a.mask & b.mask == 0 {
                visit(a, b);
            }
        }
    }
}

fn collide(program: &Program, samples: &Samples, a: &Pattern, b: &Pattern) -> bool {
    let (first, second) = (&program.machine.instructions[a.id], &program.machine.instructions[b.id]);
    if have_one_text(program, first, second) {
        return false;
    }
    let (mask, bits, both) = (a.mask | b.mask, a.bits | b.bits, a.form.condition.and(&b.form.condition));
    program.subtargets.modes.iter().any(|(mode, record)| {
        !both.and(&record.condition).is_never()
            && a.allows(first, samples, mode, mask, bits)
            && b.allows(second, samples, mode, mask, bits)
    })
}

/// Two such records are one instruction to the assembler too, as a jump and a tail call are.
fn have_one_text(program: &Program, first: &Instruction, second: &Instruction) -> bool {
    let size = |instruction: &Instruction, operand: usize| {
        let Operand { kind, part, .. } = &instruction.operands[operand];
        let whole = kind.class().map(|class| program.machine.classes[class].full_type(ModeId(0)).size());
        part.as_ref().map_or(whole, |part| Some(part.width))
    };
    let are_alike = |(a, b): (&AsmPiece, &AsmPiece)| match (a, b) {
        (AsmPiece::Operand(a), AsmPiece::Operand(b)) => size(first, *a) == size(second, *b),
        _ => a == b,
    };
    !first.asm.is_empty()
        && first.asm.len() == second.asm.len()
        && first.asm.iter().zip(&second.asm).all(are_alike)
}

fn describe(program: &Program, earlier: &Pattern, later: &Pattern) -> Diagnostic {
    let (first, second) =
        (&program.machine.instructions[earlier.id], &program.machine.instructions[later.id]);
    let bytes = (earlier.bits | later.bits).to_le_bytes();
    let bytes =
        bytes[..earlier.length.max(later.length) as usize / 8].iter().map(|byte| format!("{byte:02x}"));
    let message = format!("the encodings of `{}` and `{}` collide", first.name, second.name);
    (second.origin.locate(Diagnostic::error(message), "").label(first.origin.span, "the other"))
        .note(format!(
            "with 0 for each bit that neither fixes, the bytes are {}",
            Vec::from_iter(bytes).join(" ")
        ))
        .help("if one is a special case of the other, set its `isAlias`")
}
