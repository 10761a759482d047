//! Runs a file's rules on an IR without compiling them, so that they can be tried at once.
//!
//! Each function answers as that of [`patsel_rewrite::RuleSet`] with the same name would.

use patsel_meaning::Fact;
use patsel_patterns::interpreter::{self, Bound, Graph, Head, Match, NewOperation, RuleIndex, attempt};
use patsel_patterns::model::{ModeId, Outcome, Program, RuleKind};
use patsel_rewrite::__private::sign_bit_count;
use patsel_rewrite::{
    Cond, Context, Edit, FeatureSet, Flags, KnownBits, Op, Operation, Rewrite, RuleId, Type,
};

pub struct Interpreted<'a> {
    program: &'a Program,
    index: RuleIndex<'a>,
}

impl<'a> Interpreted<'a> {
    /// A rule with a `RustGuard` never fires, since there is no Rust to ask.
    pub fn new(program: &'a Program) -> Interpreted<'a> {
        Interpreted { program, index: RuleIndex::new(program) }
    }

    pub fn combine<I: Edit>(&self, cx: &mut dyn Context<I>, value: I::Value) -> Option<Rewrite<I::Value>> {
        let mut view = View { program: self.program, cx, root: value };
        let (rule, found) = self.first_match(RuleKind::Combine, &mut view)?;
        Some(Rewrite { rule, value: found.replacement(&mut view)? })
    }

    pub fn known_bits<I: Edit>(&self, cx: &mut dyn Context<I>, value: I::Value) -> Option<KnownBits> {
        let mut view = View { program: self.program, cx, root: value };
        let (_, found) = self.first_match(RuleKind::KnownBits, &mut view)?;
        let Outcome::KnownBits { zeros, ones } = &found.rule.outcome else { return None };
        let mask = view.ty(value).mask();
        let mut bits = |expr| Some(found.evaluate(&mut view, expr)?.as_u128() & mask);
        Some(KnownBits { zeros: bits(zeros)?, ones: bits(ones)? })
    }

    pub fn sign_bits<I: Edit>(&self, cx: &mut dyn Context<I>, value: I::Value) -> Option<u32> {
        let mut view = View { program: self.program, cx, root: value };
        let (_, found) = self.first_match(RuleKind::SignBits, &mut view)?;
        let Outcome::SignBits(count) = &found.rule.outcome else { return None };
        Some(sign_bit_count(found.evaluate(&mut view, count)?.as_i64(), view.ty(value)))
    }

    fn first_match<I: Edit>(
        &self,
        kind: RuleKind,
        view: &mut View<I>,
    ) -> Option<(RuleId, Match<'a, I::Value>)> {
        let root = view.root;
        self.index.at(kind, view, root).into_iter().find_map(|(id, rule)| {
            let found = attempt(self.program, rule, view, root).ok()?;
            (rule.rust_guard.is_none() && view.cx.is_enabled(RuleId(id.0))).then_some((RuleId(id.0), found))
        })
    }
}

/// What generated code is given, as the interpreter reads it.
struct View<'a, 'c, I: Edit> {
    program: &'a Program,
    cx: &'a mut (dyn Context<I> + 'c),
    root: I::Value,
}

impl<I: Edit> Graph for View<'_, '_, I> {
    type Value = I::Value;

    fn head(&self, value: I::Value) -> Head {
        Head::Op(self.cx.ir().op(value))
    }

    fn ty(&self, value: I::Value) -> Type {
        self.cx.ir().ty(value)
    }

    fn operand(&self, value: I::Value, index: usize) -> Option<I::Value> {
        let ir = self.cx.ir();
        let declared = self.program.operations.get(ir.op(value))?.signature.operands.len();
        (index < declared.min(ir.operand_count(value))).then(|| ir.operand(value, index))
    }

    fn constant(&self, value: I::Value) -> Option<u128> {
        let ir = self.cx.ir();
        (ir.op(value) == Op::CONSTANT).then(|| ir.constant(value))
    }

    fn cond(&self, compare: I::Value) -> Bound<I::Value> {
        Bound::Cond(self.cx.ir().cond(compare))
    }

    fn flags(&self, value: I::Value) -> Flags {
        self.cx.ir().flags(value)
    }

    fn has_one_use(&self, value: I::Value, _: I::Value) -> bool {
        self.cx.ir().has_one_use(value)
    }
}

impl<I: Edit> interpreter::Context for View<'_, '_, I> {
    fn features(&self) -> FeatureSet {
        self.cx.features()
    }

    fn mode(&self) -> ModeId {
        self.program.subtargets.mode_of(self.cx.features()).unwrap_or(ModeId(0))
    }

    fn may_move(&mut self, load: I::Value, root: I::Value) -> bool {
        self.cx.may_move(load, root)
    }

    fn fact(&mut self, fact: Fact, value: I::Value) -> Option<u128> {
        let cx = &mut *self.cx;
        Some(match fact {
            Fact::KnownZeros => cx.known_bits(value).zeros,
            Fact::KnownOnes => cx.known_bits(value).ones,
            Fact::SignBits => cx.sign_bits(value).into(),
            Fact::Demanded => cx.demanded(value),
            Fact::Alignment => cx.alignment(value).into(),
            Fact::AddressSpace => cx.address_space(value).into(),
            Fact::IsLocal => cx.is_local(value).into(),
            Fact::IsUniform => cx.is_uniform(value).into(),
            Fact::IsPoison | Fact::Has(_) => return None,
        })
    }
}

impl<I: Edit> interpreter::Build for View<'_, '_, I> {
    fn build_constant(&mut self, bits: u128, ty: Type) -> I::Value {
        self.cx.build_constant(ty, bits)
    }

    fn build(&mut self, new: NewOperation<I::Value>) -> Option<I::Value> {
        let operation =
            Operation::new(new.op, new.ty).with_flags(new.flags).with_cond(new.cond.unwrap_or(Cond::FALSE));
        Some(match new.matched_access {
            Some(matched) => self.cx.build_access(self.root, matched, operation, &new.operands),
            None => self.cx.build(self.root, operation, &new.operands),
        })
    }
}
