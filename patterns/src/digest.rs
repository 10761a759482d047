//! Digests of rules, which change whenever anything that a proof rests on does.

use std::fmt::{self, Write};

use patsel_core::Op;
use patsel_meaning::{Expr, Input};
use rustc_hash::FxHashMap;

use crate::model::{ClassId, InstructionId, NodeKind, OperandKind, Outcome, ParameterId, Program, Rule};

/// Raised when obligations come to demand more, so that old proofs lapse.
const VERSION: u32 = 1;

/// A 128-bit FNV-1a hash of some text. It guards against accidents, not against forgery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub u128);

impl Digest {
    const EMPTY: Digest = Digest(0x6c62272e07bb014262b821756295c58d);
    const PRIME: u128 = 0x0000000001000000000000000000013b;

    pub fn of(text: impl fmt::Display) -> Digest {
        let mut digest = Digest::EMPTY;
        digest.add(text);
        digest
    }

    pub fn parse(digits: &str) -> Option<Digest> {
        u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 32).map(Digest)
    }

    fn add(&mut self, text: impl fmt::Display) {
        write!(self, "{text};").expect("hashing cannot fail");
    }
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for &byte in text.as_bytes() {
            self.0 = (self.0 ^ byte as u128).wrapping_mul(Digest::PRIME);
        }
        Ok(())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// Gives the digests of one program's rules. They hold no ids, so a new record leaves the others as they are.
pub struct Digests<'a> {
    program: &'a Program,
    operations: FxHashMap<Op, Digest>,
    instructions: FxHashMap<InstructionId, Digest>,
    /// Of all register classes: a rule relies on classes that it does not name.
    machine: Digest,
}

impl<'a> Digests<'a> {
    pub fn new(program: &'a Program) -> Digests<'a> {
        let mut machine =
            Digest::of(format_args!("{:?}", program.target.as_ref().map(|target| target.pointer.values())));
        for class in program.machine.classes.values() {
            let halves = class.halves.map(|halves| &program.machine.classes[halves].name);
            machine.add(format_args!(
                "{} {:?} {:?} {halves:?}",
                class.name,
                class.types.values(),
                class.alignment.values()
            ));
        }
        Digests { program, operations: FxHashMap::default(), instructions: FxHashMap::default(), machine }
    }

    pub fn of(&mut self, rule: &Rule) -> Digest {
        let machine = &self.program.machine;
        let mut digest = Digest::of(format_args!("{VERSION} {:?} {}", rule.kind, rule.root.0));
        if rule.kind.emits_instructions() {
            digest.add(format_args!("{} {}", self.machine, self.class_name(rule.class)));
        }
        if !self.program.has_poison() {
            digest.add("no poison");
        }
        for node in rule.nodes.values() {
            digest.add(format_args!(
                "{} {} {:?}",
                node.ty.0,
                self.class_name(node.class),
                node.kind.operands()
            ));
            match &node.kind {
                NodeKind::Op(node) => {
                    let conditional: Vec<_> = node.flags_if.iter().map(|(flags, _)| flags).collect();
                    let operation = self.operation(node.op);
                    digest.add(format_args!(
                        "{operation} {:?} {:?} {conditional:?} {}",
                        node.cond, node.flags, node.one_use
                    ));
                }
                NodeKind::Instruction { instruction, .. } => digest.add(self.instruction(*instruction)),
                NodeKind::Relocated { relocation, .. } => {
                    let relocation = &machine.relocations[*relocation];
                    self.add_all(&mut digest, [&relocation.value, &relocation.assumes]);
                }
                NodeKind::Register(register) => {
                    digest.add(format_args!("{:?}", machine.registers[*register].constant))
                }
                NodeKind::Computed(_) => digest.add("constant"),
                NodeKind::ComputedCond(_) => digest.add("condition"),
                NodeKind::Immediate(_) => digest.add("immediate"),
                plain => digest.add(format_args!("{plain:?}")),
            }
        }
        match &rule.outcome {
            Outcome::Replace(node) => digest.add(node.0),
            Outcome::DemandedBits { masks, keeps } => {
                digest.add(format_args!(
                    "{keeps:?} {:?}",
                    masks.iter().map(|(node, _)| node).collect::<Vec<_>>()
                ));
            }
            Outcome::KnownBits { .. } | Outcome::SignBits(_) => {}
        }
        self.add_all(&mut digest, rule.expressions());
        for instance in &rule.instances {
            let modes = if rule.kind.emits_instructions() { instance.modes.0 } else { 0 };
            digest.add(format_args!("{modes} {:?}", instance.types.values()));
        }
        digest
    }

    fn class_name(&self, class: Option<ClassId>) -> &'a str {
        class.map_or("", |class| &self.program.machine.classes[class].name)
    }

    fn add_all<'e>(&self, digest: &mut Digest, expressions: impl IntoIterator<Item = &'e Expr>) {
        for expr in expressions {
            digest.add(expr);
            for input in expr.inputs() {
                if let Input::Parameter(id) = input {
                    digest.add(format_args!(
                        "{:?}",
                        self.program.subtargets.parameters[ParameterId(id)].values.values()
                    ));
                }
            }
        }
    }

    fn operation(&mut self, op: Op) -> Digest {
        if let Some(digest) = self.operations.get(&op) {
            return *digest;
        }
        let operation = self.program.operation(op);
        let traits = [operation.propagates_poison, operation.is_commutable, operation.is_lane_wise];
        let mut digest = Digest::of(format_args!("{} {traits:?}", operation.name));
        self.add_all(&mut digest, [&operation.semantics, &operation.poison, &operation.undefined]);
        self.add_all(&mut digest, Some(&operation.traps).filter(|_| operation.may_trap()));
        for (flag, promise) in &operation.promises {
            digest.add(format_args!("{flag:?}"));
            self.add_all(&mut digest, [promise]);
        }
        self.operations.insert(op, digest);
        digest
    }

    fn instruction(&mut self, id: InstructionId) -> Digest {
        if let Some(digest) = self.instructions.get(&id) {
            return *digest;
        }
        let machine = &self.program.machine;
        let instruction = &machine.instructions[id];
        let traits = [instruction.is_call, instruction.is_return, instruction.has_side_effects];
        let mut digest = Digest::of(format_args!("{} {traits:?}", instruction.output_count));
        self.add_all(&mut digest, instruction.semantics.iter().chain(&instruction.traps));
        for operand in &instruction.operands {
            match operand.kind {
                OperandKind::Register(class) => digest.add(self.class_name(Some(class))),
                OperandKind::Flags(id) => digest.add(format_args!("{:?}", machine.flags[id])),
                OperandKind::Immediate(id) => {
                    digest.add(format_args!("{:?}", machine.immediates[id].range()));
                    self.add_all(&mut digest, &machine.immediates[id].valid);
                }
                kind => digest.add(format_args!("{kind:?}")),
            }
        }
        self.instructions.insert(id, digest);
        digest
    }
}
