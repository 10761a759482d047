//! What each kind of rule owes.

use patsel_core::{Flags, Op, Type};
use patsel_meaning::{Expr, Fact, I256, Input, Number, Term, Unsupported};

use super::builder::{Builder, Built, Fault, Lane};
use super::{Lanes, Notation, Role, Shown};
use crate::model::{NodeId, NodeKind, OperandKind, Outcome, Rest, RuleKind};

impl Builder<'_> {
    pub fn state_duties(&mut self) -> Built<()> {
        let rule = self.rule;
        if let Some(results) = rule.two_results(self.program) {
            return self.two_replacements(results);
        }
        self.run(rule.left().map(|(id, _)| id))?;
        // Operands may run in any order, so nothing that is undefined is known to come before a trap.
        self.left.undefined = self.and_not(self.left.undefined, self.left.has_trapped);
        self.expect_values(rule.left().map(|(id, _)| id))?;
        self.assume_guards()?;
        if self.cannot_fire() {
            return Ok(());
        }
        if self.ty(rule.root) != Type::VOID && !self.is_machine_value(rule.root) {
            let poison = self.lane(rule.root, 0)?.poison;
            self.has_result = self.terms().not(poison);
        }
        match &rule.outcome {
            Outcome::Replace(result) => self.replacement(*result),
            Outcome::KnownBits { zeros, ones } => self.known_bits_duty(zeros, ones),
            Outcome::SignBits(count) => self.sign_bits_duty(count),
            Outcome::DemandedBits { masks, keeps } => self.demanded_bits_duty(masks, *keeps),
        }
    }

    pub fn assume_guards(&mut self) -> Built<()> {
        for guard in &self.rule.guards {
            let holds = self.compute_condition(guard)?;
            self.assume(holds);
        }
        Ok(())
    }

    /// The right side's `nodes`, which have run, must be defined.
    pub fn compare_definedness(&mut self, nodes: impl Iterator<Item = NodeId>) -> Built<()> {
        self.fail(self.right.undefined, |_| {
            Fault::new("it has undefined behaviour where the left side has none")
        });
        self.expect_values(nodes)
    }

    pub fn compare_values(&mut self, old: NodeId, new: NodeId) -> Built<()> {
        self.lanes_to_check(self.ty(old)).into_iter().try_for_each(|index| {
            let lane = self.lane(new, index)?;
            self.compare_lane(old, index, lane)
        })
    }

    pub fn lanes_to_check(&self, ty: Type) -> Vec<u32> {
        let count = ty.lanes();
        if self.lanes == Lanes::All || count <= 4 {
            return (0..count).collect();
        }
        // Between them they have each place in a word, and both sides of the middle.
        let mut lanes = vec![0, 1, count / 2 - 1, count / 2, count * 3 / 4 / 4 * 4 + 2, count - 1];
        lanes.retain(|lane| *lane < count);
        lanes.sort_unstable();
        lanes.dedup();
        lanes
    }

    fn replacement(&mut self, result: NodeId) -> Built<()> {
        let (rule, ty) = (self.rule, self.ty(self.rule.root));
        self.run(rule.right().map(|(id, _)| id))?;
        self.compare_definedness(rule.right().map(|(id, _)| id))?;
        self.keep_permissions()?;
        self.compare_memory();
        self.compare_traps(self.right.has_trapped, "right side");
        self.compare_jumps(rule.kind == RuleKind::Invert);
        match self.kind(rule.root) {
            NodeKind::Instruction { .. } => self.compare_outputs(rule.root, result),
            NodeKind::Sequence(_) if rule.kind == RuleKind::Fuse => self.compare_fused(result),
            // A memory form's claim stores one output of an instruction, and must give the others.
            NodeKind::Op(store)
                if let Some(&NodeKind::Output { of, .. }) =
                    store.operands.first().map(|&stored| self.kind(stored)) =>
            {
                self.compare_outputs(of, result)
            }
            _ if ty == Type::VOID => Ok(()),
            _ if rule.kind.emits_instructions() => {
                let parts = self.parts(result, ty)?;
                for index in self.lanes_to_check(ty) {
                    let bits = self.lane_in(&parts, ty, index)?;
                    self.compare_lane(rule.root, index, Lane { bits, poison: self.never })?;
                }
                parts.iter().try_for_each(|part| self.keep_promises(part))
            }
            _ => self.compare_values(rule.root, result),
        }
    }

    fn show_lane(&self, label: &str, node: NodeId, index: u32, lane: Lane) -> Shown {
        let ty = self.ty(node);
        let label = if ty.is_vector() { format!("{label}[{index}]") } else { label.to_owned() };
        Shown { label, value: lane.bits, poison: Some(lane.poison), notation: Notation::Value(ty.lane()) }
    }

    fn compare_lane(&mut self, root: NodeId, index: u32, right: Lane) -> Built<()> {
        let left = self.lane(root, index)?;
        let both = |this: &mut Self, fault: Fault| {
            fault.show(this.show_lane("left side", root, index, left)).show(this.show_lane(
                "right side",
                root,
                index,
                right,
            ))
        };
        let is_new_poison = self.and_not(right.poison, left.poison);
        self.fail(is_new_poison, |this| {
            both(
                this,
                Fault::new("it gives poison where the left side gives a value")
                    .advice(this.advice_on_moves()),
            )
        });

        // Any value will do for frozen poison.
        let is_free = match self.kind(root).as_op() {
            Some(freeze) if freeze.op == Op::FREEZE => self.lane(freeze.operands[0], index)?.poison,
            _ => left.poison,
        };
        let differs = self.differ(left.bits, right.bits);
        let is_settled = self.terms().or(is_free, right.poison);
        let differs = self.and_not(differs, is_settled);
        self.fail(differs, |this| {
            both(this, Fault::new("it changes the result").advice(this.advice_on_literals()))
        });
        Ok(())
    }

    /// Whether two values of the root differ in a way that counts.
    fn differ(&mut self, left: Term, right: Term) -> Term {
        if self.has_pins() && self.terms().have_same_bits(left, right) {
            return self.never;
        }
        let differs = match self.demanded() {
            Some(demanded) => {
                let changed = self.terms().xor(left, right);
                let changed = self.terms().and(changed, demanded);
                self.is_nonzero(changed)
            }
            None => self.terms().ne(left, right),
        };
        let are_alike = self.floats_are_alike(left, right);
        self.and_not(differs, are_alike)
    }

    /// An expansion must give every known bit of each of the pseudo's outputs.
    fn compare_outputs(&mut self, root: NodeId, result: NodeId) -> Built<()> {
        let NodeKind::Instruction { instruction, .. } = self.kind(root) else { return Ok(()) };
        let last = self.last_step(result);
        let instruction = &self.program.machine.instructions[*instruction];
        let count = if self.rule.kind == RuleKind::Retie { 1 } else { instruction.output_count };
        for (number, output) in instruction.outputs()[..count].iter().enumerate() {
            let got = match (self.kind(last), output.kind) {
                (NodeKind::Outputs(values), OperandKind::Register(class)) => {
                    self.register(values[number], class)?
                }
                (NodeKind::Outputs(values), _) => self.contents(values[number])?,
                (_, OperandKind::Register(class)) => self.register(last, class)?,
                _ => self.contents(last)?,
            };
            let wanted = self.output(root, number)?;
            match output.part.as_deref().filter(|_| instruction.rest_of(number) == Rest::Unknown) {
                Some(part) => {
                    let [wanted, got] =
                        [wanted, got].map(|whole| self.lowering.slice(whole, part.offset, part.width));
                    self.compare_bits(&output.name, wanted, got, part.width)?
                }
                None => self.compare_bits(&output.name, wanted, got, self.operand_size(output.kind))?,
            }
        }
        Ok(())
    }

    /// A fused instruction must give each output of its parts, in their order.
    fn compare_fused(&mut self, fused: NodeId) -> Built<()> {
        let (rule, machine) = (self.rule, &self.program.machine);
        let outputs = rule.matched().flat_map(|(part, instruction, _)| {
            machine.instructions[instruction].outputs().iter().enumerate().map(move |output| (part, output))
        });
        for (number, (part, (own, output))) in outputs.enumerate() {
            let (wanted, got) = (self.output(part, own)?, self.output(fused, number)?);
            self.compare_bits(&output.name, wanted, got, self.operand_size(output.kind))?;
        }
        Ok(())
    }

    fn compare_bits(&mut self, name: &str, wanted: Number, got: Number, size: u32) -> Built<()> {
        let width = if size <= 64 { size } else { 32 };
        let words = Type::I32.with_lanes(size.div_ceil(width));
        for index in self.lanes_to_check(words) {
            let low = index * width;
            let (wanted, got) =
                (self.lowering.bits(wanted, low, width)?, self.lowering.bits(got, low, width)?);
            let differs = self.terms().ne(wanted, got);
            self.fail(differs, |_| {
                let place = if width == size { String::new() } else { format!(", word {index}") };
                Fault::new(format!("it changes `${name}`"))
                    .show(Shown::new(format!("left side{place}"), wanted, Notation::Hex))
                    .show(Shown::new(format!("right side{place}"), got, Notation::Hex))
            });
        }
        Ok(())
    }

    fn compute_mask(&mut self, expr: &Expr, node: NodeId) -> Built<Term> {
        let (number, width) = (self.compute(expr)?, self.ty(node).width());
        self.lowering.bits(number, 0, width)
    }

    fn known_bits_duty(&mut self, zeros: &Expr, ones: &Expr) -> Built<()> {
        let root = self.rule.root;
        let (zeros, ones) = (self.compute_mask(zeros, root)?, self.compute_mask(ones, root)?);
        for index in self.lanes_to_check(self.ty(root)) {
            let lane = self.lane(root, index)?;
            let clear = self.terms().not(lane.bits);
            for (claimed, contrary, word) in [(zeros, lane.bits, "zero"), (ones, clear, "one")] {
                let wrong = self.terms().and(claimed, contrary);
                let is_wrong = self.is_nonzero(wrong);
                let is_wrong = self.and_not(is_wrong, lane.poison);
                self.fail(is_wrong, |this| {
                    Fault::new(format!("a bit that it calls {word} is not"))
                        .show(this.show_lane("result", root, index, lane))
                        .show(Shown::new(format!("claimed {word}s"), claimed, Notation::Hex))
                });
            }
        }
        Ok(())
    }

    fn sign_bits_duty(&mut self, count: &Expr) -> Built<()> {
        let (root, count) = (self.rule.root, self.compute(count)?);
        let says_nothing = self.lowering.within(count, I256::MIN, I256::ONE)?;
        let is_possible =
            self.lowering.within(count, I256::MIN, self.subject.type_of(root).width().into())?;
        let (claimed, shown) = (self.lowering.bits(count, 0, 8)?, self.lowering.bits(count, 0, 64)?);
        for index in self.lanes_to_check(self.ty(root)) {
            let lane = self.lane(root, index)?;
            let truth = self.count_sign_bits(lane.bits);
            let terms = self.terms();
            let is_within = terms.ule(claimed, truth);
            let is_true = terms.and(is_possible, is_within);
            let is_true = terms.or(says_nothing, is_true);
            let is_excused = terms.or(lane.poison, is_true);
            let is_wrong = terms.not(is_excused);
            self.fail(is_wrong, |this| {
                Fault::new("it counts more sign bits than the result has")
                    .show(this.show_lane("result", root, index, lane))
                    .show(Shown::new("claimed sign bits", shown, Notation::Signed))
            });
        }
        Ok(())
    }

    /// Runs the root again, with every bit that is not demanded changed at once and only the kept flags.
    fn demanded_bits_duty(&mut self, masks: &[(NodeId, Expr)], keeps: Flags) -> Built<()> {
        let root = self.rule.root;
        let written = self.kind(root).as_op().filter(|root| self.program.operation(root.op).is_lane_wise);
        let written = written
            .ok_or_else(|| Unsupported("bits are demanded only through lane-wise operations".to_owned()))?;
        self.read(Input::Fact(Fact::Demanded, root.0))?;
        let mut operands = Vec::new();
        for &operand in &written.operands {
            let mut lane = self.lane(operand, 0)?;
            if let Some((_, demanded)) = masks.iter().find(|(node, _)| *node == operand) {
                let (demanded, width) = (self.compute_mask(demanded, operand)?, self.ty(operand).width());
                let noise = self.terms().variable(width);
                let flipped = self.and_not(noise, demanded);
                lane.bits = self.terms().xor(lane.bits, flipped);
                self.declare(noise, Role::Changed(lane.bits), operand, 0);
            }
            operands.push(lane);
        }
        let mut flags = self.flags_of(root)?;
        flags.retain(|(flag, _)| keeps.contains(*flag));
        let (before, after) = (self.lane(root, 0)?, self.apply(root, written, &operands, &flags)?);
        let both = |this: &mut Self, fault: Fault| {
            fault.show(this.show_lane("result", root, 0, before)).show(this.show_lane(
                "changed result",
                root,
                0,
                after.lane,
            ))
        };
        self.fail(after.undefined, |_| {
            Fault::new("a bit that it does not demand can cause undefined behaviour")
        });
        self.compare_traps(after.traps, "with other bits");
        let is_new_poison = self.and_not(after.lane.poison, before.poison);
        self.fail(is_new_poison, |this| {
            let fault = Fault::new("a bit that it does not demand can make the result poison");
            both(
                this,
                if keeps.is_empty() {
                    fault
                } else {
                    fault.help("a flag in `Keeps` may not survive the change")
                },
            )
        });
        let differs = self.differ(before.bits, after.lane.bits);
        // Frozen poison may become the same value both times.
        let is_free = if written.op == Op::FREEZE { operands[0].poison } else { before.poison };
        let differs = self.and_not(differs, is_free);
        self.fail(differs, |this| {
            both(this, Fault::new("a bit that it does not demand changes a demanded bit"))
        });
        Ok(())
    }
}
