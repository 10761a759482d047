//! What a target comes to for one set of features.

use crate::coverage::Coverage;
use crate::plan::Plan;
use crate::target::{Home, TargetInfo};
use patsel_code::{ClassId, Opcode, Operand, PhysReg};
use patsel_core::{FeatureSet, Type};
use patsel_rewrite::{RuleId, RuleInfo};

/// A target with its features chosen. Make it once, and share it between threads.
pub struct Subtarget {
    /// What the rules say of the target.
    pub target: &'static TargetInfo,
    /// With all that they imply.
    pub features: FeatureSet,
    /// The integer type of an address.
    pub pointer: Type,
    #[doc(hidden)]
    pub plan: Plan,
    /// A place in the target's modes.
    mode: usize,
    /// For each rule, whether it may fire.
    enabled: Vec<bool>,
    /// The home of each scalar integer from `i1` up, which spares most questions a search of `homes`.
    integer_homes: Vec<Option<Home>>,
    homes: Vec<Home>,
}

/// How a value lies in registers: `count` of them, lowest first, each holding a `part`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parts {
    /// The class of each.
    pub class: ClassId,
    /// The type that each holds.
    pub part: Type,
    /// How many there are.
    pub count: u32,
}

impl Subtarget {
    /// The target with `features` and all that they imply. `None` if none of its modes holds with those.
    pub fn new(target: &'static TargetInfo, features: FeatureSet) -> Option<Subtarget> {
        Subtarget::with_rules(target, features, |_| true)
    }

    /// As [`Subtarget::new`], with only the rules for which `is_enabled` holds.
    pub fn with_rules(
        target: &'static TargetInfo,
        features: FeatureSet,
        is_enabled: impl Fn(&RuleInfo) -> bool,
    ) -> Option<Subtarget> {
        let mut subtarget = Subtarget::without_plan(target, features, is_enabled)?;
        subtarget.plan =
            Plan::new(&Coverage::of(target, subtarget.features, subtarget.mode), &subtarget.enabled);
        Some(subtarget)
    }

    /// One that lowers nothing, which is enough to expand pseudos and much quicker to make.
    #[doc(hidden)]
    pub fn without_plan(
        target: &'static TargetInfo,
        features: FeatureSet,
        is_enabled: impl Fn(&RuleInfo) -> bool,
    ) -> Option<Subtarget> {
        let chosen = features.indices().filter_map(|index| target.features.get(index));
        let features = chosen.fold(FeatureSet::EMPTY, |all, feature| all | feature.implied);
        let (place, mode) = target.modes.iter().enumerate().find(|(_, mode)| (mode.holds)(features))?;
        let homes = mode.homes.iter().filter(|home| target.has_class[home.class.index()](features));
        let homes: Vec<Home> = homes.copied().collect();
        let home_of = |ty| homes.iter().find(|home| home.ty == ty).copied();
        let integer_homes = (1..=Type::MAX_WIDTH).map(Type::int).map(home_of).collect();
        let enabled: Vec<bool> = target.rules.iter().map(is_enabled).collect();
        let plan = Plan::default();
        Some(Subtarget {
            target,
            features,
            pointer: mode.pointer,
            plan,
            mode: place,
            enabled,
            integer_homes,
            homes,
        })
    }

    /// An instruction as its record spells it. See [`Tables::assembly`](patsel_code::Tables::assembly).
    pub fn assembly(&self, opcode: Opcode, operands: &[Operand], name: impl Fn(Operand) -> String) -> String {
        self.target.tables.assembly(self.features, opcode, operands, name)
    }

    /// Whether `rule` may fire.
    #[inline]
    pub fn is_enabled(&self, rule: RuleId) -> bool {
        self.enabled[rule.index()]
    }

    /// Where a value of type `ty` lives, if one register holds it.
    #[doc(hidden)]
    #[inline]
    pub fn home(&self, ty: Type) -> Option<Home> {
        match self.integer_homes.get(ty.to_bits().wrapping_sub(Type::I1.to_bits()) as usize) {
            Some(&home) => home,
            None => self.homes.iter().find(|home| home.ty == ty).copied(),
        }
    }

    /// How a value of type `ty` lies in registers: whole, as the bits of a soft float, or split in halves.
    #[inline]
    pub fn parts(&self, ty: Type) -> Option<Parts> {
        let (mut part, mut count) = (ty, 1);
        loop {
            if let Some(home) = self.home(part) {
                return Some(Parts { class: home.class, part, count });
            } else if part.is_float() && !part.is_vector() {
                part = Type::int(part.width());
            } else {
                (part, count) = (part.half()?, count * 2);
            }
        }
    }

    /// A hard-wired register of `class` that reads as the constant, however a narrow one is extended.
    pub(crate) fn constant_register(&self, class: ClassId, ty: Type, bits: u128) -> Option<PhysReg> {
        if bits != 0 && (ty.is_vector() || bits > ty.mask() >> 1) {
            return None;
        }
        let members = self.target.tables.class(class).registers;
        let mut constants = self.target.constant_registers.iter();
        let found = constants
            .find(|(register, value)| Ok(bits) == u128::try_from(*value) && members.contains(register));
        found.map(|(register, _)| *register)
    }
}
