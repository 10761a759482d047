//! Where values live, and what becomes of a class's promise when a value moves to another.

use patsel_core::Type;

use super::{ClassId, Condition, Extension, Machine, ModeId, Program};

impl Program {
    /// Each class in which a value of type `ty` lives on some subtarget that has `mode` and meets `condition`.
    pub fn homes(&self, ty: Type, mode: ModeId, condition: &Condition) -> Vec<ClassId> {
        let (mut homes, mut homeless) = (Vec::new(), condition.and(&self.subtargets.modes[mode].condition));
        for (id, class) in self.machine.classes.iter().filter(|(_, class)| class.holds(ty, mode)) {
            if !homeless.and(&class.condition).is_never() {
                homes.push(id);
                homeless = homeless.and(&class.condition.negated(&self.subtargets.features));
            }
        }
        homes
    }
}

impl Machine {
    pub fn overlap(&self, first: ClassId, second: ClassId) -> bool {
        self.classes[first].overlapping.contains(&second)
    }

    /// Whether each register of `inner` is one of `outer`.
    pub fn is_within(&self, inner: ClassId, outer: ClassId) -> bool {
        let is_member = |member| self.classes[outer].members.contains(member);
        inner == outer || self.overlap(inner, outer) && self.classes[inner].members.iter().all(is_member)
    }

    /// The classes whose promises about `ty` count in `here`, for a value that lives in `home`.
    ///
    /// Between classes that share registers nothing need be run, so only the home's promise holds. Otherwise a `Copy`
    /// runs, which may have been written for any class around `here`, and which keeps and relies on that class's.
    pub fn promisers(&self, home: ClassId, here: ClassId, ty: Type, mode: ModeId) -> Vec<ClassId> {
        if self.overlap(home, here) {
            return vec![home];
        }
        let around =
            self.classes[here].overlapping.iter().filter(|&&class| self.classes[class].holds(ty, mode));
        around.map(|&class| if self.overlap(class, home) { home } else { class }).collect()
    }

    /// What all of `promisers` say lies above a value of type `ty`, in a register of `size` bits.
    pub fn common_promise(&self, promisers: &[ClassId], ty: Type, size: u32, mode: ModeId) -> Extension {
        let promises = promisers.iter().map(|&class| {
            let class = &self.classes[class];
            class.extension(ty, mode).filter(|_| size <= class.full_type(mode).size())
        });
        promises.reduce(|all, promise| all.filter(|_| all == promise)).flatten().unwrap_or(Extension::Unknown)
    }
}
