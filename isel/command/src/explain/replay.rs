//! Runs a rule on a snapshot, and puts the test that failed into words.

use patsel_backend::recording::{Snapshot, ValueFacts};
use patsel_core::{FeatureSet, Flags, Op, Type};
use patsel_meaning::Fact;
use patsel_patterns::interpreter::{Bound, Cause, Context, Graph, Head, Mismatch, Names, attempt};
use patsel_patterns::model::{ModeId, Program, Rule};
use patsel_tablegen::Span;

/// The first test that failed.
pub struct Complaint<'a> {
    /// How many passed before it.
    pub progress: usize,
    /// The part of the rule that failed, and what is wrong with it.
    pub span: Span,
    pub text: String,
    /// The values that were looked at, the root last.
    pub visited: Vec<&'a ValueFacts>,
}

/// Succeeds if one of a rule's `forms` matches. Otherwise it complains of the one that got furthest.
pub fn replay<'a>(program: &Program, forms: &[&Rule], snapshot: &'a Snapshot) -> Result<(), Complaint<'a>> {
    let mode = program.subtargets.mode_of(snapshot.features).unwrap_or(ModeId(0));
    let mut graph = Replay { program, snapshot, mode };
    let mut nearest: Option<Complaint> = None;
    for rule in forms {
        let mismatch = attempt(program, rule, &mut graph, 0).err();
        let Some(complaint) = mismatch.and_then(|mismatch| graph.complaint(rule, &mismatch)) else {
            return Ok(());
        };
        if nearest.as_ref().is_none_or(|nearest| nearest.progress < complaint.progress) {
            nearest = Some(complaint);
        }
    }
    nearest.map_or(Ok(()), Err)
}

/// Its values are places in the snapshot's list.
struct Replay<'a, 'p> {
    program: &'p Program,
    snapshot: &'a Snapshot,
    mode: ModeId,
}

impl<'a> Replay<'a, '_> {
    fn seen(&self, place: usize) -> &'a ValueFacts {
        &self.snapshot.values[place]
    }

    /// `None` if the rule may have matched, for all that the snapshot tells.
    fn complaint(&self, rule: &Rule, mismatch: &Mismatch<usize>) -> Option<Complaint<'a>> {
        let mut places: Vec<usize> = mismatch.bound.iter().filter_map(|bound| (*bound)?.value()).collect();
        let text = mismatch.complaint(self.program, rule, self)?;
        if let Cause::TwoValues(_, second) = mismatch.cause {
            places.insert(0, second);
        }
        let is_first = |(at, place): &(usize, &usize)| !places[..*at].contains(place);
        let visited =
            places.iter().enumerate().filter(is_first).map(|(_, place)| self.seen(*place)).collect();
        Some(Complaint { progress: mismatch.progress, span: mismatch.span, text, visited })
    }
}

impl Names for Replay<'_, '_> {
    fn operation_name(&self, place: usize) -> Option<&str> {
        self.seen(place).operation_name.filter(|_| !is_leaf(self.seen(place)))
    }

    fn uses(&self, place: usize) -> String {
        self.seen(place).uses.to_string()
    }

    fn name(&self, place: usize) -> String {
        let seen = self.seen(place);
        if is_leaf(seen) { format!("`{}`", seen.text) } else { format!("{:?}", seen.value) }
    }
}

fn is_leaf(seen: &ValueFacts) -> bool {
    matches!(seen.operation.op, Op::CONSTANT | Op::SYMBOL | Op::FRAME_SLOT)
}

impl Graph for Replay<'_, '_> {
    type Value = usize;

    fn head(&self, place: usize) -> Head {
        Head::Op(self.seen(place).operation.op)
    }

    fn ty(&self, place: usize) -> Type {
        self.seen(place).operation.ty
    }

    fn operand(&self, place: usize, index: usize) -> Option<usize> {
        let operand = self.seen(place).operands.get(index)?;
        self.snapshot.values.iter().position(|seen| seen.value == *operand)
    }

    fn constant(&self, place: usize) -> Option<u128> {
        self.seen(place).constant
    }

    fn cond(&self, place: usize) -> Bound<usize> {
        Bound::Cond(self.seen(place).operation.cond)
    }

    fn flags(&self, place: usize) -> Flags {
        self.seen(place).operation.flags
    }

    fn has_one_use(&self, place: usize, _: usize) -> bool {
        self.seen(place).uses == 1
    }

    fn may_fold(&self, place: usize, _: usize) -> bool {
        !self.seen(place).is_unfoldable
    }
}

impl Context for Replay<'_, '_> {
    fn features(&self) -> FeatureSet {
        self.snapshot.features
    }

    fn mode(&self) -> ModeId {
        self.mode
    }

    fn may_move(&mut self, load: usize, _: usize) -> bool {
        self.seen(load).is_movable
    }

    fn fact(&mut self, fact: Fact, place: usize) -> Option<u128> {
        let seen = self.seen(place);
        Some(match fact {
            Fact::KnownZeros => seen.known.zeros,
            Fact::KnownOnes => seen.known.ones,
            Fact::SignBits => seen.sign_bits.into(),
            Fact::Demanded if place == 0 => self.snapshot.demanded,
            Fact::Demanded => seen.operation.ty.mask(),
            Fact::Alignment => seen.alignment.into(),
            Fact::AddressSpace => seen.address_space.into(),
            Fact::IsLocal => seen.is_local.into(),
            Fact::IsUniform => seen.is_uniform.into(),
            Fact::Has(_) | Fact::IsPoison => return None,
        })
    }
}
