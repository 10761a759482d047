//! Features, processors and modes, and conditions on them.

use patsel_core::FeatureSet;
use patsel_tablegen::Span;

use super::{FeatureId, Id, ModeId, ParameterId, Table};

#[derive(Debug, Default)]
pub struct Subtargets {
    pub features: Table<FeatureId, Feature>,
    pub processors: Vec<Processor>,
    /// At least one: a file that declares none has a mode that always holds.
    pub modes: Table<ModeId, Mode>,
    pub parameters: Table<ParameterId, Parameter>,
}

impl Subtargets {
    /// A condition as `--mattr` would spell its cases, such as `+m,-c or +v`.
    pub fn describe(&self, condition: &Condition) -> String {
        let signed = |sign: char, features: FeatureSet| {
            features.indices().map(move |index| format!("{sign}{}", self.features.values()[index].attribute))
        };
        let case =
            |case: &Case| Vec::from_iter(signed('+', case.present).chain(signed('-', case.absent))).join(",");
        match condition.is_always() {
            true => "any".to_owned(),
            false => Vec::from_iter(condition.cases().iter().map(case)).join(" or "),
        }
    }

    /// `features` and all that they imply.
    pub fn closure(&self, features: FeatureSet) -> FeatureSet {
        features.indices().fold(features, |all, index| all | self.features[FeatureId::new(index)].implied)
    }

    pub fn mode_of(&self, features: FeatureSet) -> Option<ModeId> {
        self.modes.iter().find(|(_, mode)| mode.condition.holds(features)).map(|(id, _)| id)
    }

    /// Every subtarget that the file declares: each processor alone, and with each set of its options.
    pub fn declared(&self) -> impl Iterator<Item = (&Processor, FeatureSet)> {
        self.processors.iter().flat_map(|processor| {
            let options = [FeatureSet::EMPTY].into_iter().chain(processor.options.iter().copied());
            options.map(move |option| (processor, processor.features | option))
        })
    }
}

#[derive(Debug)]
pub struct Feature {
    /// The record's name.
    pub name: String,
    /// What `--mattr` takes.
    pub attribute: String,
    /// Itself and all that it implies, however indirectly.
    pub implied: FeatureSet,
}

/// Its feature sets include all that they imply.
#[derive(Debug)]
pub struct Processor {
    /// What `--mcpu` takes.
    pub name: String,
    pub span: Span,
    pub features: FeatureSet,
    pub options: Vec<FeatureSet>,
}

#[derive(Debug)]
pub struct Mode {
    /// Empty for the mode of a file that declares none.
    pub name: String,
    pub condition: Condition,
}

/// A number that depends on the mode.
#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub values: ByMode<i64>,
}

/// A value for each mode.
pub type ByMode<T> = Table<ModeId, T>;

/// Some of a file's modes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModeSet(pub u32);

impl ModeSet {
    pub const CAPACITY: usize = u32::BITS as usize;

    pub fn single(mode: ModeId) -> ModeSet {
        ModeSet(1 << mode.0)
    }

    pub fn contains(self, mode: ModeId) -> bool {
        self.0 >> mode.0 & 1 != 0
    }

    pub fn intersects(self, other: ModeSet) -> bool {
        self.0 & other.0 != 0
    }

    pub fn first(self) -> ModeId {
        ModeId(self.0.trailing_zeros())
    }

    pub fn iter(self) -> impl Iterator<Item = ModeId> {
        (0..u32::BITS - self.0.leading_zeros()).map(ModeId).filter(move |mode| self.contains(*mode))
    }
}

/// A condition on a subtarget's features, which holds if any of its cases does.
///
/// The cases are sorted and none implies another, so equal conditions are usually equal values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition {
    cases: Vec<Case>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Case {
    /// With all that they imply.
    pub present: FeatureSet,
    pub absent: FeatureSet,
}

impl Case {
    fn implies(self, other: Case) -> bool {
        self.present.contains(other.present) && self.absent.contains(other.absent)
    }
}

impl Condition {
    pub fn always() -> Condition {
        Condition { cases: vec![Case::default()] }
    }

    pub fn never() -> Condition {
        Condition { cases: Vec::new() }
    }

    pub fn having(feature: &Feature) -> Condition {
        Condition { cases: vec![Case { present: feature.implied, absent: FeatureSet::EMPTY }] }
    }

    fn any_of(mut cases: Vec<Case>) -> Condition {
        cases.retain(|case| !case.present.intersects(case.absent));
        cases.sort_unstable();
        cases.dedup();
        let is_needed = |case: &Case| !cases.iter().any(|other| other != case && case.implies(*other));
        Condition { cases: cases.iter().copied().filter(is_needed).collect() }
    }

    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// Each case as a condition of its own.
    pub fn each_case(&self) -> impl Iterator<Item = Condition> {
        self.cases.iter().map(|case| Condition { cases: vec![*case] })
    }

    pub fn is_always(&self) -> bool {
        self.cases == [Case::default()]
    }

    pub fn is_never(&self) -> bool {
        self.cases.is_empty()
    }

    pub fn holds(&self, features: FeatureSet) -> bool {
        self.cases.iter().any(|case| features.contains(case.present) && !features.intersects(case.absent))
    }

    pub fn and(&self, other: &Condition) -> Condition {
        if other.is_always() || self == other {
            return self.clone();
        }
        let both = |a: &Case, b: &Case| Case { present: a.present | b.present, absent: a.absent | b.absent };
        Condition::any_of(
            self.cases.iter().flat_map(|a| other.cases.iter().map(move |b| both(a, b))).collect(),
        )
    }

    pub fn or(&self, other: &Condition) -> Condition {
        Condition::any_of([&self.cases[..], &other.cases[..]].concat())
    }

    pub fn negated(&self, features: &Table<FeatureId, Feature>) -> Condition {
        let implied = |index: usize| features[FeatureId::new(index)].implied;
        self.cases.iter().fold(Condition::always(), |all, case| {
            // Lacking a feature that another implies is one way of lacking the other.
            let is_outermost = |index: &usize| {
                let this = FeatureSet::single(*index);
                !(case.present - implied(*index)).indices().any(|other| implied(other).contains(this))
            };
            let lacks = |index| Case { present: FeatureSet::EMPTY, absent: FeatureSet::single(index) };
            let has = |index| Case { present: implied(index), absent: FeatureSet::EMPTY };
            let ways =
                case.present.indices().filter(is_outermost).map(lacks).chain(case.absent.indices().map(has));
            all.and(&Condition::any_of(ways.collect()))
        })
    }

    /// Whether `other` holds wherever this does.
    pub fn implies(&self, other: &Condition, features: &Table<FeatureId, Feature>) -> bool {
        other.is_always() || self == other || self.and(&other.negated(features)).is_never()
    }
}
