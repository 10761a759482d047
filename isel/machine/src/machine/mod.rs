//! A subtarget, with all that can be worked out once for every function.

mod target;
mod texts;
mod transfer;
mod units;

pub use target::{BranchProtection, Frame, FrameRules, JumpTableEntry, Roles, Symbols, UnwindAbi};
pub(crate) use texts::{Gap, Phrase};
pub(crate) use units::{Footprint, Units};

use crate::{ClassId, CopyRule, InstInfo, Opcode, OperandInfo, PhysReg, SlotRule, Tables, Traits};
use patsel_core::FeatureSet;

/// One subtarget's machine. Make it once, and share it between threads.
pub struct Machine {
    /// The target's records.
    pub tables: &'static Tables,
    /// The subtarget's features.
    pub features: FeatureSet,
    /// What the calling convention does with each register.
    pub roles: Roles,
    /// The target's Rust.
    pub rules: Box<dyn FrameRules>,
    pub(crate) texts: texts::Texts,
    footprints: Vec<Footprint>,
    /// By opcode.
    is_plain: Vec<bool>,
    ties: Vec<Option<Tie>>,
    classes: Vec<Class>,
    /// For each register, the pairs that it is the low and the high half of.
    pairs: Vec<[Option<PhysReg>; 2]>,
    /// For each register, its class that has the largest spill slot.
    widest: Vec<Option<ClassId>>,
    /// The `Copy` rules that apply.
    copies: Vec<&'static CopyRule>,
    /// What no function allocates.
    pub(crate) reserved: Units,
    /// What a function must save before it overwrites it.
    pub(crate) preserved: Units,
    pub(crate) call_clobbers: Units,
    /// How many words of a [`Units`] the target uses.
    pub(crate) words: usize,
    /// Whether some instruction has an operand that is always the same register.
    pub(crate) has_fixed_operands: bool,
    pub(crate) has_reties: bool,
    pub(crate) has_peepholes: bool,
    pub(crate) has_fusions: bool,
    /// Whether some branch cannot reach across the largest function.
    pub(crate) has_short_branches: bool,
}

/// A register class on one subtarget.
pub(crate) struct Class {
    /// The members that may be allocated, cheapest first.
    pub order: Vec<PhysReg>,
    /// The words in which they have units, with those units.
    pub words: Vec<(usize, u64)>,
    /// If that is one word, the units of each of `order`.
    masks: Vec<u64>,
    pub size: u32,
    pub align: u32,
    is_member: Vec<bool>,
    /// For each class, whether it has every register of `order`.
    is_within: Vec<bool>,
    spilled_as: ClassId,
    spill: Option<&'static SlotRule>,
    reload: Option<&'static SlotRule>,
}

impl Class {
    /// The cheapest member that has none of the units `busy`, for a class whose units are in one word.
    #[inline]
    pub fn first_outside(&self, busy: u64) -> Option<PhysReg> {
        if self.words.iter().all(|&(_, units)| units & !busy == 0) {
            return None;
        }
        self.masks.iter().position(|units| units & busy == 0).map(|place| self.order[place])
    }
}

impl Machine {
    /// The machine of the subtarget with these features.
    #[doc(hidden)]
    pub fn new(tables: &'static Tables, features: FeatureSet, rules: Box<dyn FrameRules>) -> Machine {
        let mut machine = Machine {
            tables,
            features,
            roles: rules.roles(),
            rules,
            footprints: tables.registers.iter().map(|register| Footprint::new(register.units)).collect(),
            texts: texts::Texts::new(tables),
            is_plain: tables.instructions.iter().map(|info| constraints(info) == 0).collect(),
            ties: tables.instructions.iter().map(Tie::of).collect(),
            classes: Vec::new(),
            pairs: vec![[None; 2]; tables.registers.len()],
            widest: Vec::new(),
            copies: tables.copies.iter().filter(|rule| (rule.applies)(features)).collect(),
            reserved: Units::default(),
            preserved: Units::default(),
            call_clobbers: Units::default(),
            words: 0,
            has_reties: tables.instructions.iter().any(|info| !info.reties.is_empty()),
            has_peepholes: tables
                .instructions
                .iter()
                .flat_map(|info| info.peepholes)
                .any(|it| (it.applies)(features)),
            has_short_branches: tables.instructions.iter().any(|info| (1..32).contains(&info.branch_bits)),
            has_fusions: tables.instructions.iter().any(|info| !info.fusions.is_empty()),
            has_fixed_operands: tables.instructions.iter().any(|info| !info.fixed.is_empty()),
        };
        machine.assign_roles();
        machine.classes = machine.class_ids().map(|class| machine.describe(class)).collect();
        for class in machine.class_ids() {
            let order = &machine.class(class).order;
            let within = |other: &Class| order.iter().all(|register| other.is_member[register.index()]);
            machine.classes[class.index()].is_within = machine.classes.iter().map(within).collect();
        }
        for class in machine.class_ids() {
            machine.classes[class.index()].spill = machine.slot_rule(tables.spills, class);
            machine.classes[class.index()].reload = machine.slot_rule(tables.reloads, class);
        }
        for class in machine.class_ids() {
            machine.classes[class.index()].spilled_as = machine.memory_class(class).unwrap_or(class);
        }
        let registers = (0..tables.registers.len() as u16).map(PhysReg);
        machine.widest = registers.map(|register| machine.find_widest_class(register)).collect();
        machine
    }

    fn assign_roles(&mut self) {
        let (tables, roles) = (self.tables, &self.roles);
        let all = || (0..tables.registers.len() as u16).map(PhysReg);
        let constants = all().filter(|&register| tables.register(register).is_constant);
        let linked = roles.frame_pointer.filter(|_| roles.linkage != 0);
        let reserved = roles.reserved.iter().copied().chain(roles.stack_pointer).chain(linked);
        self.reserved = self.units_of(reserved.chain(constants));
        let callee_saved = self.units_of(roles.callee_saved.iter().copied());
        self.preserved = callee_saved.union(&self.units_of(roles.return_address));
        let everything = self.units_of(all());
        let kept = callee_saved.without(&self.units_of(roles.partly_saved.iter().copied()));
        self.call_clobbers = everything.without(&kept).without(&self.reserved);
        self.words = everything.parts().last().map_or(0, |(word, _)| word + 1);
        for pair in all() {
            for (side, half) in tables.register(pair).halves.into_iter().flatten().enumerate() {
                self.pairs[half.index()][side].get_or_insert(pair);
            }
        }
    }

    fn describe(&self, class: ClassId) -> Class {
        let info = self.tables.class(class);
        let mut order = info.registers.to_vec();
        order.retain(|&register| !self.reserved.overlaps(self.footprint(register)));
        // While the scratch register stays untouched, a large frame needs no second allocation.
        let scratch = self.units_of(self.roles.scratch);
        order.sort_by_key(|&register| {
            let footprint = self.footprint(register);
            (
                self.preserved.overlaps(footprint),
                !self.call_clobbers.overlaps(footprint),
                scratch.overlaps(footprint),
            )
        });
        let mut is_member = vec![false; self.footprints.len()];
        for register in info.registers {
            is_member[register.index()] = true;
        }
        let (size, align) = (info.spill_layout)(self.features);
        let words = self.units_of(order.iter().copied()).parts().collect();
        let masks = order.iter().filter_map(|&register| Some(self.footprint(register).single()?.1)).collect();
        Class {
            order,
            words,
            masks,
            size,
            align,
            is_member,
            is_within: Vec::new(),
            spilled_as: class,
            spill: None,
            reload: None,
        }
    }

    fn slot_rule(&self, rules: &'static [SlotRule], class: ClassId) -> Option<&'static SlotRule> {
        let usable = || rules.iter().filter(|rule| (rule.applies)(self.features));
        let covers = |other| self.is_within(class, other) && self.class(other).size == self.class(class).size;
        usable().find(|rule| rule.class == class).or_else(|| usable().find(|rule| covers(rule.class)))
    }

    pub(crate) fn class_ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.tables.classes.len()).map(|index| ClassId(index as u8))
    }

    #[inline]
    pub(crate) fn class(&self, class: ClassId) -> &Class {
        &self.classes[class.index()]
    }

    #[inline]
    pub(crate) fn footprint(&self, register: PhysReg) -> Footprint {
        self.footprints[register.index()]
    }

    /// Whether an instruction of the target takes its registers as they come: none is tied, early, fixed or implicit.
    #[inline]
    pub(crate) fn is_plain(&self, opcode: Opcode) -> bool {
        self.is_plain.get(opcode.index()).is_some_and(|&is_plain| is_plain)
    }

    #[inline]
    pub(crate) fn tie(&self, opcode: Opcode) -> Option<Tie> {
        *self.ties.get(opcode.index())?
    }

    pub(crate) fn units_of(&self, registers: impl IntoIterator<Item = PhysReg>) -> Units {
        let mut units = Units::default();
        for register in registers {
            units.insert(self.footprint(register));
        }
        units
    }

    /// Whether two registers share storage.
    #[inline]
    pub fn overlap(&self, a: PhysReg, b: PhysReg) -> bool {
        self.footprint(a).overlaps(self.footprint(b))
    }

    /// Whether a register belongs to a class.
    #[inline]
    pub fn contains(&self, class: ClassId, register: PhysReg) -> bool {
        self.class(class).is_member[register.index()]
    }

    /// Whether whatever is allocated from `inner` belongs to `outer`.
    #[inline]
    pub(crate) fn is_within(&self, inner: ClassId, outer: ClassId) -> bool {
        inner == outer || self.class(inner).is_within[outer.index()]
    }

    /// The smaller of two classes, if it can stand for the other without cramping a value's whole life.
    #[inline]
    pub(crate) fn narrower(&self, a: ClassId, b: ClassId) -> Option<ClassId> {
        let serves = |inner, outer| {
            let (small, large) = (self.class(inner), self.class(outer));
            self.is_within(inner, outer)
                && small.size == large.size
                && small.order.len() * 4 >= large.order.len() * 3
        };
        if a == b || serves(a, b) { Some(a) } else { serves(b, a).then_some(b) }
    }

    /// The pair whose low (0) or high (1) half a register is.
    pub(crate) fn pair_of(&self, half: PhysReg, side: usize) -> Option<PhysReg> {
        self.pairs[half.index()][side]
    }
}

/// The first input that an instruction overwrites.
#[derive(Clone, Copy)]
pub(crate) struct Tie {
    pub place: u8,
    /// Whether it is tied to the first result, and the instruction is otherwise [plain](Machine::is_plain).
    pub is_alone: bool,
}

impl Tie {
    fn of(info: &InstInfo) -> Option<Tie> {
        let place = info.operands.iter().position(|operand| matches!(operand, OperandInfo::TiedUse(..)))?;
        let is_alone = matches!(info.operands[place], OperandInfo::TiedUse(_, 0)) && constraints(info) == 1;
        Some(Tie { place: place as u8, is_alone })
    }
}

/// How many things an instruction asks of the allocator, besides classes.
fn constraints(info: &InstInfo) -> usize {
    let is_bound =
        |operand: &&OperandInfo| matches!(operand, OperandInfo::EarlyDef(_) | OperandInfo::TiedUse(..));
    usize::from(info.is(Traits::CALL.with(Traits::RETURN)))
        + info.implicit_defs.len()
        + info.fixed.len()
        + info.operands.iter().filter(is_bound).count()
}
