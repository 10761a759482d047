//! The canonical forms of what rules use. A rule's own form holds their digests.
//!
//! Each record is taken apart with every field named, so that a new field cannot be left out by oversight.

use patsel_core::{FeatureSet, Op};
use patsel_meaning::Expr;
use rustc_hash::FxHashMap;

use super::Digest;
use super::expression::Canonical;
use super::form::{Form, flag_names};
use crate::model::{
    ClassId, Condition, Extension, FeatureId, Id, Instruction, InstructionId, ModeId, OperandKind, Operation,
    Program, RegisterClass, Rest,
};

pub struct Meanings<'a> {
    pub program: &'a Program,
    operations: FxHashMap<Op, Digest>,
    instructions: FxHashMap<InstructionId, Digest>,
    machines: FxHashMap<ModeId, Digest>,
}

impl<'a> Meanings<'a> {
    pub fn new(program: &'a Program) -> Meanings<'a> {
        let (operations, instructions, machines) = Default::default();
        Meanings { program, operations, instructions, machines }
    }

    pub fn expression<'e>(&self, expr: &'e Expr) -> Canonical<'e>
    where
        'a: 'e,
    {
        Canonical::new(expr, &self.program.subtargets)
    }

    pub fn class(&self, class: ClassId) -> Form {
        Form::new("class").with_name(&self.program.machine.classes[class].name)
    }

    pub fn condition(&self, condition: &Condition) -> Vec<String> {
        let names = |features: FeatureSet| {
            let name = |index| &self.program.subtargets.features[FeatureId::new(index)].name;
            sorted(features.indices().map(|index| Form::new("feature").with_name(name(index))))
        };
        let cases = condition.cases().iter().filter(|_| !condition.is_always());
        sorted(cases.map(|case| {
            Form::new("case").listing("with", names(case.present)).listing("without", names(case.absent))
        }))
    }

    pub fn operation(&mut self, op: Op) -> Digest {
        if let Some(digest) = self.operations.get(&op) {
            return *digest;
        }
        let Operation {
            semantics,
            poison,
            undefined,
            traps,
            promises,
            propagates_poison,
            moved,
            poison_lanes,
            is_lane_wise,
            construct,
            // The rule's types show what these allow.
            signature: _,
            accepts: _,
            // These are proved apart.
            is_commutable: _,
            swaps_condition: _,
            name: _,
            span: _,
            libcall: _,
        } = self.program.operation(op);
        let test = |test: &'a Expr| (test.as_bool() != Some(false)).then(|| self.expression(test));
        let promises = promises.iter().map(|(flag, promise)| {
            Form::new("flag").with_all(flag_names(*flag)).with(self.expression(promise))
        });
        let conditions = self.program.operation(op).conditions().iter().map(|cond| cond.name());
        // The prover knows some built-in operations by name.
        let form = Form::new("op")
            .with_all(op.name())
            .with(self.expression(semantics))
            .listing("conditions", conditions)
            .listing("poison", test(poison))
            .listing("undefined", test(undefined))
            .listing("traps", test(traps))
            .with_all(promises)
            .listing("moves", moved)
            .listing("poison_lanes", poison_lanes.iter().map(|lanes| self.expression(lanes)))
            .marked("stops_poison", !propagates_poison)
            .marked("construct", construct.is_some())
            .marked("whole", !is_lane_wise);
        *self.operations.entry(op).or_insert(Digest::of(form.to_string()))
    }

    pub fn instruction(&mut self, id: InstructionId) -> Digest {
        if let Some(digest) = self.instructions.get(&id) {
            return *digest;
        }
        let instruction @ Instruction {
            operands,
            output_count,
            semantics,
            traps,
            faults,
            has_side_effects,
            is_call,
            is_return,
            is_trap,
            // These follow from the meaning, or are part of the rule's condition.
            effects: _,
            condition: _,
            address: _,
            // These count only through `rest_of`.
            tied: _,
            // No proof reads these.
            name: _,
            origin: _,
            asm: _,
            address_mode: _,
            early_clobbers: _,
            base_offset: _,
            forwarded: _,
            uses: _,
            defs: _,
            clobbers: _,
            size: _,
            cost: _,
            reach: _,
            is_pseudo: _,
            has_post_isel_hook: _,
            hook: _,
            trusted: _,
            fields: _,
        } = &self.program.machine.instructions[id];
        let mut operands = operands.iter().enumerate().map(|(at, operand)| {
            let Some(part) = &operand.part else { return self.operand(operand.kind) };
            let rest = (at < *output_count).then(|| match instruction.rest_of(at) {
                Rest::Cleared => Form::new("clears"),
                Rest::Of(input) => Form::new("keeps").with(input),
                Rest::Unknown => Form::new("spoils"),
            });
            Form::new("part")
                .with(self.operand(operand.kind))
                .with(part.offset)
                .with(part.width)
                .with_all(rest)
        });
        let form = Form::new("instruction")
            .listing("outs", operands.by_ref().take(*output_count))
            .listing("ins", operands)
            .with_all(semantics.iter().map(|meaning| self.expression(meaning)))
            .listing("traps", traps.iter().map(|traps| self.expression(traps)))
            .listing("faults", faults.iter().map(|faults| self.expression(faults)))
            .marked("side_effects", *has_side_effects)
            .marked("call", *is_call)
            .marked("return", *is_return)
            .marked("trap", *is_trap);
        *self.instructions.entry(id).or_insert(Digest::of(form.to_string()))
    }

    fn operand(&self, kind: OperandKind) -> Form {
        let machine = &self.program.machine;
        match kind {
            OperandKind::Register(class) => self.class(class),
            OperandKind::Flags(id) => Form::new("flags").with(machine.flags[id].width),
            OperandKind::Immediate(id) => {
                let immediate = &machine.immediates[id];
                let valid = immediate.valid.iter().map(|valid| self.expression(valid));
                Form::new("immediate")
                    .with(immediate.width)
                    .marked("signed", immediate.is_signed)
                    .with_all(valid)
            }
            OperandKind::Symbol => Form::new("symbol"),
            OperandKind::Block => Form::new("block"),
        }
    }

    /// All register classes in one mode, in order: a rule relies on classes that it does not name.
    pub fn machine(&mut self, mode: ModeId) -> Digest {
        if let Some(digest) = self.machines.get(&mode) {
            return *digest;
        }
        let classes = self.program.machine.classes.values().iter().map(|class| self.layout(class, mode));
        let condition = self.condition(&self.program.subtargets.modes[mode].condition);
        let form = Form::new("machine").listing("where", condition).with_all(classes);
        *self.machines.entry(mode).or_insert(Digest::of(form.to_string()))
    }

    fn layout(&self, class: &RegisterClass, mode: ModeId) -> Form {
        let RegisterClass {
            name,
            types,
            overlapping,
            condition,
            halves,
            alignment,
            // Only the guards that it gives a rule count.
            sharing: _,
            // No proof reads these.
            span: _,
            members: _,
            inline: _,
            literal: _,
            bus_limit: _,
        } = class;
        let types = types[mode].iter().map(|(ty, extension)| {
            let form = Form::new("holds").with(ty);
            form.marked("zero_extended", *extension == Extension::Zero)
                .marked("sign_extended", *extension == Extension::Sign)
        });
        Form::new("class")
            .with_name(name)
            .with(alignment[mode])
            .with_all(types)
            .listing("where", self.condition(condition))
            .listing("halves", halves.map(|halves| self.class(halves)))
            .listing("overlaps", overlapping.iter().map(|&other| self.class(other)))
    }
}

/// The forms in an order that does not depend on that of the records.
pub fn sorted(forms: impl Iterator<Item = Form>) -> Vec<String> {
    let mut texts: Vec<String> = forms.map(|form| form.to_string()).collect();
    texts.sort_unstable();
    texts
}
