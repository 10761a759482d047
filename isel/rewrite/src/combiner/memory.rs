//! Whether a load would read the same bytes at a later place.

use super::Settings;
use super::pass::Pass;
use super::slots::State;
use crate::{Edit, RuleSet};

impl<I: Edit, R: RuleSet<I>, S: Settings<I>> Pass<'_, I, R, S> {
    /// An IR that does not say which loads are plain, by [`Edit::is_removable`], has none that may move.
    pub fn is_unwritten_until(&mut self, load: I::Value, root: I::Value) -> bool {
        let is_listed = |value| self.slot(value).state != State::Outside;
        if !(is_listed(load) && is_listed(root) && self.ir.is_removable(load)) {
            return false;
        }
        if self.tables.writes_before.is_empty() {
            self.count_writes();
        }
        let writes_before = |value| self.tables.writes_before[self.slot(value).position()];
        self.ir.block(load) == self.ir.block(root) && writes_before(load) == writes_before(root)
    }

    /// No rule adds or removes a write, so once in a run is enough. Whatever the rules do not know may write.
    fn count_writes(&mut self) {
        let mut count = 0;
        for &value in self.operations {
            self.tables.writes_before.push(count);
            let is_gone = self.slot(value).state == State::Outside;
            count += u32::from(!(is_gone || self.is_arithmetic(value) || self.ir.is_removable(value)));
        }
    }
}
