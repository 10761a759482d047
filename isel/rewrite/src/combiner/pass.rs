//! One run over one function: the sweep, and what is tried on each value.

use super::slots::{Slot, State};
use super::{Combiner, ExtraRules, Runaway, Settings};
use crate::{Context, Edit, FeatureSet, KnownBits, Op, Operation, Rewrite, RuleId, RuleInfo, RuleSet, Type};
use std::marker::PhantomData;

/// Rules may fire so many times for each operation, and a little more in a small function.
const FIRINGS_PER_OPERATION: usize = 64;
const SPARE_FIRINGS: usize = 1024;
/// A runaway is blamed on the rules of so many last firings.
const BLAMED_FIRINGS: usize = 64;
/// The most operands that an operation can have and still be folded.
const MAX_FOLDED: usize = 4;

pub struct Pass<'a, I: Edit, R, S> {
    pub tables: &'a mut Combiner<I::Value>,
    pub ir: &'a mut I,
    pub operations: &'a [I::Value],
    pub settings: &'a mut S,
    /// What a rule is told when it asks for the demanded bits of a value.
    pub assumed_demand: Option<(I::Value, u128)>,
    pub was_demand_read: bool,
    /// How many searches for known bits are under way.
    pub depth: u32,
    pub extra: Option<ExtraRules<I>>,
    /// Of a pair being tried: the earlier one, and how many operations have been built for it.
    pub earlier_root: Option<(I::Value, usize)>,
    /// Before what the operations go that are being built for a phi.
    pub after_phis: Option<I::Value>,
    /// The table of the rule set being tried, and those of its rules whose results were turned down.
    trying: &'static [RuleInfo],
    refused: Vec<RuleId>,
    budget: usize,
    blamed: Vec<RuleInfo>,
    rules: PhantomData<R>,
}

impl<'a, I: Edit, R: RuleSet<I>, S: Settings<I>> Pass<'a, I, R, S> {
    pub fn new(
        tables: &'a mut Combiner<I::Value>,
        ir: &'a mut I,
        operations: &'a [I::Value],
        settings: &'a mut S,
    ) -> Self {
        Pass {
            extra: settings.extra_rules(),
            tables,
            ir,
            operations,
            settings,
            assumed_demand: None,
            was_demand_read: false,
            depth: 0,
            earlier_root: None,
            after_phis: None,
            trying: R::RULES,
            refused: Vec::new(),
            budget: 0,
            blamed: Vec::new(),
            rules: PhantomData,
        }
    }

    pub fn run(mut self) -> Result<(), Runaway> {
        let operations = self.operations;
        self.budget = SPARE_FIRINGS + FIRINGS_PER_OPERATION * operations.len();
        self.tables.worklist.clear();
        self.tables.writes_before.clear();
        self.tables.slots.reset(operations.iter().map(|&value| self.ir.index(value) + 1).max().unwrap_or(0));
        self.tables.equals.reset(operations.len());
        for (position, &value) in operations.iter().enumerate() {
            let state = if self.settings.is_settled(self.ir, value) { State::Idle } else { State::Queued };
            self.slot_mut(value).list(position, state);
        }
        for &listed in operations {
            let mut next = Some(listed);
            while let Some(value) = next {
                if self.slot(value).state == State::Queued {
                    self.slot_mut(value).state = State::Idle;
                    self.visit(value);
                }
                if self.budget == 0 {
                    return Err(Runaway { rules: self.blamed });
                }
                next = self.tables.worklist.pop();
            }
        }
        Ok(())
    }

    fn visit(&mut self, value: I::Value) {
        if self.is_dead(value) {
            return self.erase(value);
        }
        let better = if self.is_arithmetic(value) {
            self.improve(value)
        } else if let Some(input) = self.ir.is_phi(value).then(|| self.only_input(value)).flatten() {
            Some(input)
        } else if self.ir.is_phi(value) || self.ir.is_removable(value) {
            self.assuming(value, self.ir.ty(value).mask(), |pass| pass.try_all_rules(value)).0
        } else {
            None
        };
        if let Some(better) = better {
            self.replace(value, better);
        } else if self.has_pair_rules() && self.is_arithmetic(value) {
            self.combine_with_sibling(value);
        }
    }

    fn improve(&mut self, value: I::Value) -> Option<I::Value> {
        if let Some(plainer) = self.settle_constants(value).or_else(|| self.share(value)) {
            return Some(plainer);
        }
        let all = self.ir.ty(value).mask();
        let known = self.refresh_known_bits(value);
        let (rewritten, wants_demand) = self.assuming(value, all, |pass| pass.rewrite(value, known, all));
        let ripple = std::mem::take(&mut self.slot_mut(value).ripple);
        if rewritten.is_some() || !wants_demand && known == KnownBits::UNKNOWN && ripple == 0 {
            return rewritten;
        }

        // Only now is it worth asking the users, who lose their flags if the answer is used.
        let demanded = self.find_demanded(value);
        if demanded == all {
            return None;
        }
        let rewritten = self.assuming(value, demanded, |pass| pass.rewrite(value, known, demanded)).0;
        match rewritten {
            Some(_) => self.weaken_users(),
            None => self.pass_ripple_on(value, ripple),
        }
        rewritten
    }

    /// Folds an operation on constants, or puts a lone constant on the right.
    fn settle_constants(&mut self, value: I::Value) -> Option<I::Value> {
        let count = self.ir.operand_count(value);
        if count == 0 || count > MAX_FOLDED || self.ir.op(self.ir.operand(value, 0)) != Op::CONSTANT {
            return None;
        }
        let mut operands = [value; MAX_FOLDED];
        let operands = &mut operands[..count];
        (0..count).for_each(|index| operands[index] = self.ir.operand(value, index));
        let mut operation = self.operation(value);
        if count == 1 || self.ir.op(operands[1]) == Op::CONSTANT {
            return self.fold(operation, operands);
        }
        if matches!(operation.op, Op::ICMP | Op::FCMP) {
            operation = operation.with_cond(operation.cond.swapped());
        } else if !R::is_commutable(operation.op) {
            return None;
        }
        operands.swap(0, 1);
        Some(self.build(value, operation, operands))
    }

    fn fold(&mut self, operation: Operation, operands: &[I::Value]) -> Option<I::Value> {
        let mut constants = [(Type::VOID, 0); MAX_FOLDED];
        let constants = constants.get_mut(..operands.len())?;
        for (constant, &operand) in constants.iter_mut().zip(operands) {
            if self.ir.op(operand) != Op::CONSTANT {
                return None;
            }
            *constant = (self.ir.ty(operand), self.ir.constant(operand));
        }
        R::fold(operation, constants).map(|bits| self.ir.build_constant(operation.ty, bits))
    }

    /// The one value other than itself that a phi can take.
    fn only_input(&self, phi: I::Value) -> Option<I::Value> {
        let mut inputs = self.operands(phi).filter(|&input| input != phi);
        inputs.next().filter(|&first| inputs.all(|input| input == first))
    }

    /// Something that agrees with `value` on the `demanded` bits.
    #[inline(always)]
    fn rewrite(&mut self, value: I::Value, known: KnownBits, demanded: u128) -> Option<I::Value> {
        let ty = self.ir.ty(value);
        if ty.is_int() && demanded & !(known.zeros | known.ones) == 0 && !R::may_trap(self.ir, value) {
            return Some(self.ir.build_constant(ty, known.ones));
        }
        self.settings.trying(self.ir, value, demanded);
        self.try_all_rules(value)
    }

    #[inline(always)]
    fn try_all_rules(&mut self, value: I::Value) -> Option<I::Value> {
        if let Some(extra) = self.extra
            && let Some(new) = self.try_rules(value, Some(extra))
        {
            return Some(new);
        }
        self.try_rules(value, None)
    }

    /// The first acceptable result of the extra rules, or of the main ones. Others are built, judged and undone.
    #[inline(always)]
    fn try_rules(&mut self, value: I::Value, extra: Option<ExtraRules<I>>) -> Option<I::Value> {
        self.start_trying(extra);
        let rewrite = self.next_rewrite(value, extra)?;
        self.judge(value, rewrite, extra)
    }

    #[inline(always)]
    pub fn start_trying(&mut self, extra: Option<ExtraRules<I>>) {
        self.trying = extra.map_or(R::RULES, |extra| extra.rules);
        self.refused.clear();
    }

    #[inline(always)]
    fn next_rewrite(&mut self, value: I::Value, extra: Option<ExtraRules<I>>) -> Option<Rewrite<I::Value>> {
        match extra {
            Some(extra) => (extra.combine)(self, value),
            None => R::combine(self, value),
        }
    }

    #[inline(never)]
    fn judge(
        &mut self,
        value: I::Value,
        mut rewrite: Rewrite<I::Value>,
        extra: Option<ExtraRules<I>>,
    ) -> Option<I::Value> {
        while !self.accept(rewrite.rule, &[value], rewrite.value, extra.is_some()) {
            rewrite = self.next_rewrite(value, extra)?;
        }
        Some(rewrite.value)
    }

    /// Whether what `rule` built is worth keeping; if not, it is undone. `new` is for the last of `replaced`.
    pub fn accept(
        &mut self,
        rule: RuleId,
        replaced: &[I::Value],
        new: I::Value,
        may_be_dearer: bool,
    ) -> bool {
        let info = &self.trying[rule.index()];
        if self.may_keep_built(replaced, may_be_dearer) {
            self.count_firing(info, replaced[replaced.len() - 1], new);
            return true;
        }
        while let Some(built) = self.tables.built.pop() {
            self.ir.remove(built);
        }
        self.after_phis = None;
        self.settings.turned_down(info);
        self.refused.push(rule);
        false
    }

    fn count_firing(&mut self, rule: &RuleInfo, old: I::Value, new: I::Value) {
        self.settings.fired(self.ir, rule, old, new);
        self.budget -= 1;
        if self.budget < BLAMED_FIRINGS && !self.blamed.contains(rule) {
            self.blamed.push(*rule);
        }
    }

    /// Whether `value` follows from its operands, if it does not trap.
    #[inline]
    pub fn is_arithmetic(&self, value: I::Value) -> bool {
        R::is_arithmetic(self.ir.op(value))
    }

    #[inline]
    pub fn is_pure(&self, value: I::Value) -> bool {
        self.is_arithmetic(value) && !R::may_trap(self.ir, value)
    }

    pub fn operation(&self, value: I::Value) -> Operation {
        let operation = Operation::new(self.ir.op(value), self.ir.ty(value));
        operation.with_flags(self.ir.flags(value)).with_cond(self.ir.cond(value))
    }

    #[inline]
    pub fn operands(&self, value: I::Value) -> impl Iterator<Item = I::Value> {
        (0..self.ir.operand_count(value)).map(move |index| self.ir.operand(value, index))
    }

    #[inline]
    pub fn slot(&self, value: I::Value) -> &Slot {
        &self.tables.slots[self.ir.index(value)]
    }

    #[inline]
    pub fn slot_mut(&mut self, value: I::Value) -> &mut Slot {
        &mut self.tables.slots[self.ir.index(value)]
    }
}

impl<I: Edit, R: RuleSet<I>, S: Settings<I>> Context<I> for Pass<'_, I, R, S> {
    #[inline]
    fn ir(&self) -> &I {
        self.ir
    }

    fn build_constant(&mut self, ty: Type, bits: u128) -> I::Value {
        self.ir.build_constant(ty, bits)
    }

    #[inline(never)]
    fn build(&mut self, root: I::Value, operation: Operation, operands: &[I::Value]) -> I::Value {
        self.fold(operation, operands).unwrap_or_else(|| {
            if self.ir.is_phi(root) && self.after_phis.is_none() {
                self.after_phis = self.ir.after_phis(root);
            }
            let value = self.ir.build(self.after_phis.unwrap_or(root), operation, operands);
            self.tables.built.push(value);
            if let Some((_, count)) = self.earlier_root.as_mut().filter(|(earlier, _)| *earlier == root) {
                *count = self.tables.built.len();
            }
            value
        })
    }

    fn build_access(
        &mut self,
        root: I::Value,
        matched: I::Value,
        operation: Operation,
        operands: &[I::Value],
    ) -> I::Value {
        let value = self.ir.build_access(root, matched, operation, operands);
        self.tables.built.push(value);
        value
    }

    fn phi_block(&self, value: I::Value) -> Option<usize> {
        let is_open =
            self.ir.is_phi(value) && self.ir.operand_count(value) == 2 && self.ir.after_phis(value).is_some();
        is_open.then(|| self.ir.block(value))
    }

    fn build_phi(&mut self, beside: I::Value, ty: Type, inputs: [I::Value; 2]) -> Option<I::Value> {
        self.ir.build_phi(beside, ty, inputs).inspect(|&phi| self.tables.built.push(phi))
    }

    fn may_move(&mut self, load: I::Value, root: I::Value) -> bool {
        self.is_unwritten_until(load, root)
    }

    #[inline]
    fn known_bits(&mut self, value: I::Value) -> KnownBits {
        self.find_known_bits(value)
    }

    fn sign_bits(&mut self, value: I::Value) -> u32 {
        self.find_sign_bits(value)
    }

    fn demanded(&mut self, value: I::Value) -> u128 {
        self.was_demand_read = true;
        match self.assumed_demand {
            Some((root, demanded)) if root == value => demanded,
            _ => self.ir.ty(value).mask(),
        }
    }

    fn features(&self) -> FeatureSet {
        self.settings.features()
    }

    /// Transfer functions are always on: they run within searches, where `trying` may be another set's table.
    #[inline]
    fn is_enabled(&mut self, rule: RuleId) -> bool {
        self.depth > 0
            || !self.refused.contains(&rule) && self.settings.is_enabled(&self.trying[rule.index()])
    }
}
