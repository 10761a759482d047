//! Says why a selection rule does not match a value of any IR, by running the rule interpreter on it.

use patsel_code::Sink;
use patsel_meaning::Fact;
use patsel_patterns::interpreter::{self, Bound, Graph, Head, Names, attempt};
use patsel_patterns::model::{ModeId, Program, RuleKind};
use patsel_rewrite::{Context, FeatureSet, Flags, Ir, Op, RuleId, Type};
use patsel_select::{Host, Patterns, Selector};
use patsel_tablegen::{Diagnostic, Sources, read_text};
use std::fmt::Debug;

/// Says whether the `Pat` or `Lower` rule called `name` matches `value`, and if not, which of its tests fails.
///
/// Call it from [`Host::trying`]. It reads the rules' files anew, so it is for debugging. It needs the feature `explain`.
pub fn explain<R: Patterns<I, S>, H: Host<I, S>, I: Ir<Value: Debug>, S: Sink>(
    _rules: R,
    selector: &mut Selector<'_, H, I, S>,
    value: I::Value,
    name: &str,
) -> String {
    const BUILT: &str = "the macro has read these files";
    let files = R::SOURCES.iter().map(|(path, text)| (path, read_text(*text).expect(BUILT)));
    let mut sources =
        Sources::new(patsel_patterns::BUILT_IN_FILES).with_files(files).with_include_dirs(R::INCLUDE_DIRS);
    let root = sources.open(R::SOURCES.first().map_or("", |(path, _)| path)).ok();
    let program = root.and_then(|root| patsel_patterns::load(&mut sources, root).ok()).expect(BUILT);
    let mode = program.subtargets.mode_of(selector.features()).unwrap_or(ModeId(0));
    Live { selector, program: &program, mode, is_pat: true }.verdict(value, name).render(&sources, false)
}

/// The function as the selector now sees it.
struct Live<'a, 's, H, I: Ir, S> {
    selector: &'a mut Selector<'s, H, I, S>,
    program: &'a Program,
    mode: ModeId,
    /// Only a `Pat` moves the work of what it matches.
    is_pat: bool,
}

impl<H: Host<I, S>, I: Ir<Value: Debug>, S: Sink> Live<'_, '_, H, I, S> {
    fn verdict(&mut self, value: I::Value, name: &str) -> Diagnostic {
        let program = self.program;
        let rules =
            program.rules.iter().filter(|(_, rule)| rule.kind.selects() || rule.kind == RuleKind::Lower);
        let mut nearest: Option<(usize, Diagnostic)> = None;
        for (id, rule) in rules.clone().filter(|(_, rule)| rule.name == name) {
            self.is_pat = rule.kind.selects();
            let mismatch = attempt(program, rule, self, value).err();
            let complaint = mismatch.and_then(|found| Some((found.complaint(program, rule, self)?, found)));
            let Some((text, mismatch)) = complaint else {
                let caveat = match &rule.rust_guard {
                    _ if !self.selector.is_enabled(RuleId(id.0)) => "but it is switched off",
                    Some(_) => "if its `RustGuard` agrees",
                    None if self.is_pat => "it fires unless an earlier `Pat` matches too",
                    None => "it fires if no `Pat` matches, and no other lowering is cheaper",
                };
                return Diagnostic::remark(format!("`{name}` matches {value:?}"))
                    .at(rule.origin.span, caveat);
            };
            if nearest.as_ref().is_none_or(|(progress, _)| *progress < mismatch.progress) {
                let remark = Diagnostic::remark(format!("`{name}` does not match {value:?}"));
                nearest = Some((mismatch.progress, remark.at(mismatch.span, text)));
            }
        }
        nearest.map(|(_, remark)| remark).unwrap_or_else(|| {
            let names = rules.map(|(_, rule)| rule.name.as_str());
            Diagnostic::error(format!("no `Pat` or `Lower` rule is called `{name}`")).suggest(name, names)
        })
    }
}

impl<H: Host<I, S>, I: Ir, S: Sink> Graph for Live<'_, '_, H, I, S> {
    type Value = I::Value;

    fn head(&self, value: I::Value) -> Head {
        Head::Op(self.selector.ir().op(value))
    }

    fn ty(&self, value: I::Value) -> Type {
        self.selector.ir().ty(value)
    }

    fn operand(&self, value: I::Value, index: usize) -> Option<I::Value> {
        self.selector.host.operands(value).nth(index)
    }

    fn constant(&self, value: I::Value) -> Option<u128> {
        let ir = self.selector.ir();
        (ir.op(value) == Op::CONSTANT).then(|| ir.constant(value))
    }

    fn cond(&self, compare: I::Value) -> Bound<I::Value> {
        Bound::Cond(self.selector.ir().cond(compare))
    }

    fn flags(&self, value: I::Value) -> Flags {
        self.selector.ir().flags(value)
    }

    fn has_one_use(&self, value: I::Value, _: I::Value) -> bool {
        self.selector.ir().has_one_use(value)
    }

    fn may_fold(&self, value: I::Value, _: I::Value) -> bool {
        !self.is_pat || self.selector.may_fold(value)
    }
}

impl<H: Host<I, S>, I: Ir, S: Sink> interpreter::Context for Live<'_, '_, H, I, S> {
    fn features(&self) -> FeatureSet {
        self.selector.features()
    }

    fn mode(&self) -> ModeId {
        self.mode
    }

    fn may_move(&mut self, load: I::Value, root: I::Value) -> bool {
        self.selector.may_move(load, root)
    }

    fn fact(&mut self, fact: Fact, value: I::Value) -> Option<u128> {
        let cx = &mut *self.selector;
        Some(match fact {
            Fact::KnownZeros => cx.known_bits(value).zeros,
            Fact::KnownOnes => cx.known_bits(value).ones,
            Fact::SignBits => cx.sign_bits(value).into(),
            Fact::Demanded => cx.demanded(value),
            Fact::Alignment => cx.alignment(value).into(),
            Fact::AddressSpace => cx.address_space(value).into(),
            Fact::IsLocal => cx.is_local(value).into(),
            Fact::IsUniform => cx.is_uniform(value).into(),
            Fact::Has(_) | Fact::IsPoison => return None,
        })
    }
}

impl<H: Host<I, S>, I: Ir<Value: Debug>, S: Sink> Names for Live<'_, '_, H, I, S> {
    fn name(&self, value: I::Value) -> String {
        self.constant(value).map_or_else(|| format!("{value:?}"), |bits| format!("`{bits}`"))
    }

    fn operation_name(&self, value: I::Value) -> Option<&str> {
        Some(&self.program.operations.get(self.selector.ir().op(value))?.name)
    }
}
