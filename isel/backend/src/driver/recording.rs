//! What rules saw, and which of them fired: the evidence for `patsel explain` and `patsel coverage`.

use crate::Pass;
use crate::select::Description;
use crate::select::{facts, is_local, symbol_alignment};
use crate::trace::Trial;
use patsel_core::{FeatureSet, Op};
use patsel_ir::{Function, Module, Value, host};
use patsel_library::{Firing, Observer};
use patsel_rewrite::{Context, KnownBits, Operation, RuleInfo};
use std::ops::Range;

/// A user is recorded too if a recorded instruction is among so many of its nearest operands: it may absorb it.
const NEAR: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// In order within each function.
    pub firings: Vec<Firing>,
    /// In order.
    pub snapshots: Vec<Snapshot>,
    /// The `Expand` rules that fired in the recorded function. A pseudo does not know its line.
    pub expansions: Vec<RuleInfo>,
}

impl Recording {
    pub(crate) fn append(&mut self, other: &mut Recording) {
        self.firings.append(&mut other.firings);
        self.snapshots.append(&mut other.snapshots);
        self.expansions.append(&mut other.expansions);
    }
}

/// A value at a moment when rules were tried on it.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub pass: Pass,
    pub features: FeatureSet,
    /// The value, then what it is computed from, nearest first.
    pub values: Vec<ValueFacts>,
    /// Those of its bits that mattered.
    pub demanded: u128,
    /// Rules that matched, and whose results were not kept.
    pub turned_down: Vec<RuleInfo>,
    pub winner: Option<RuleInfo>,
}

/// All that a rule can ask about one value.
#[derive(Clone, Debug)]
pub struct ValueFacts {
    pub value: Value,
    /// As `--print-after` shows it.
    pub text: String,
    /// Where in the source it came from, if it is an instruction or the first value.
    pub offset: Option<u32>,
    pub operation: Operation,
    pub operation_name: Option<&'static str>,
    pub operands: Vec<Value>,
    pub constant: Option<u128>,
    pub uses: u32,
    pub known: KnownBits,
    pub sign_bits: u32,
    pub alignment: u64,
    pub address_space: u8,
    pub is_local: bool,
    pub is_uniform: bool,
    /// It is a load that could run at the first value.
    pub is_movable: bool,
    /// The selector would not let the first value's rule do its work.
    pub is_unfoldable: bool,
}

/// Makes a [`Recording`] of the instructions that come from some bytes of the source.
pub struct Recorder<'a> {
    pub recording: Recording,
    module: &'a Module,
    pub(crate) description: Option<&'static Description>,
    subject: Range<u32>,
    /// Those of the current function, if the subject is in it.
    features: Option<FeatureSet>,
    /// The pass in which the combiner is observed.
    pass: Pass,
    /// The value of the last snapshot, until rules are tried on another.
    recorded: Option<Value>,
}

impl<'a> Recorder<'a> {
    pub fn new(module: &'a Module, subject: Range<u32>) -> Self {
        Recorder {
            recording: Recording::default(),
            module,
            description: None,
            subject,
            features: None,
            pass: Pass::Combine,
            recorded: None,
        }
    }

    /// Turns to a function that has just been read.
    pub fn start(&mut self, ir: &Function, features: FeatureSet) {
        let mut instructions = ir.blocks().flat_map(|block| ir.instructions(block));
        let has_subject =
            !self.subject.is_empty() && instructions.any(|value| self.subject.contains(&ir.offset(value)));
        (self.features, self.recorded) = (has_subject.then_some(features), None);
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.features.is_some()
    }

    pub fn observer(&mut self, pass: Pass) -> Option<&mut dyn Observer> {
        self.pass = pass;
        self.is_recording().then_some(self)
    }

    pub(crate) fn record(
        &mut self,
        ir: &Function,
        Trial { pass, value, place, unfoldable, is_uniform }: Trial,
    ) {
        let Some(features) = self.features else { return };
        let cone = ir.cone(value);
        let is_subject = |&at: &Value| ir.block_of(at).is_some() && self.subject.contains(&ir.offset(at));
        self.recorded = (is_subject(&place) || cone.iter().take(NEAR).any(is_subject)).then_some(value);
        if self.recorded.is_some() {
            let mut values: Vec<ValueFacts> = cone.into_iter().map(|value| self.see(ir, value)).collect();
            values[0].offset = Some(ir.offset(place));
            for seen in &mut values {
                (seen.is_unfoldable, seen.is_uniform) =
                    (unfoldable.contains(&seen.value), is_uniform(seen.value));
                seen.is_movable = seen.operation.op == Op::LOAD && ir.may_move_load(seen.value, value);
            }
            let (demanded, turned_down) = (ir.ty(value).mask(), Vec::new());
            self.recording.snapshots.push(Snapshot {
                pass,
                features,
                values,
                demanded,
                turned_down,
                winner: None,
            });
        }
    }

    /// `rule` fires on `value`.
    pub(crate) fn won(&mut self, rule: &RuleInfo, value: Value) {
        if let Some(snapshot) = self.current().filter(|snapshot| snapshot.values[0].value == value) {
            snapshot.winner = Some(*rule);
        }
    }

    fn current(&mut self) -> Option<&mut Snapshot> {
        self.recorded.and(self.recording.snapshots.last_mut())
    }

    fn see(&self, ir: &Function, value: Value) -> ValueFacts {
        let (module, op, ty) = (self.module, ir.op(value), ir.ty(value));
        let (is_instruction, mut facts) = (ir.block_of(value).is_some(), facts(ir));
        let operation_name = self.description.map(|description| description.name_of(op)).or(host::name(op));
        ValueFacts {
            operation_name,
            value,
            text: if is_instruction {
                ir.dump_instruction(module, value, operation_name)
            } else {
                ir.dump_operand(module, value)
            },
            offset: is_instruction.then(|| ir.offset(value)),
            operation: Operation::new(op, ty).with_flags(ir.flags(value)).with_cond(ir.cond(value)),
            operands: ir.operands(value).to_vec(),
            constant: ir.constant_bits(value),
            uses: ir.use_count(value),
            known: if ty.is_int() { facts.known_bits(value) } else { KnownBits::UNKNOWN },
            sign_bits: if ty.is_int() { facts.sign_bits(value) } else { 1 },
            alignment: match op {
                Op::LOAD | Op::STORE => ir.access(value).align.bytes(),
                _ => symbol_alignment(module, ir, value),
            },
            address_space: if matches!(op, Op::LOAD | Op::STORE) || op >= Op::declared(0) {
                ir.access(value).space
            } else {
                0
            },
            is_local: is_local(module, ir, value),
            is_uniform: false,
            is_movable: false,
            is_unfoldable: false,
        }
    }
}

impl Observer for Recorder<'_> {
    fn trying(&mut self, function: &Function, value: Value, demanded: u128) {
        self.record(function, Trial::of(self.pass, value));
        if let Some(snapshot) = self.current() {
            snapshot.demanded = demanded;
        }
    }

    fn turned_down(&mut self, rule: &RuleInfo) {
        if let Some(snapshot) = self.current() {
            snapshot.turned_down.push(*rule);
        }
    }

    fn fired(&mut self, rule: &RuleInfo, old: Value) {
        self.won(rule, old);
    }
}
