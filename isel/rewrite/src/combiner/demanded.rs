//! Demanded bits, found afresh from the users each time: any new user would spoil a kept answer.

use super::Settings;
use super::pass::Pass;
use crate::{Demands, Edit, RuleSet};

/// A value with more users is demanded whole.
const MAX_USERS: usize = 4;
/// How many users one search may look through.
const FUEL: usize = 16;

impl<I: Edit, R: RuleSet<I>, S: Settings<I>> Pass<'_, I, R, S> {
    /// Runs rules that are told of `demanded` bits of `value`, and says whether any asked.
    #[inline]
    pub fn assuming<T>(
        &mut self,
        value: I::Value,
        demanded: u128,
        rules: impl FnOnce(&mut Self) -> T,
    ) -> (T, bool) {
        (self.assumed_demand, self.was_demand_read) = (Some((value, demanded)), false);
        (rules(self), self.was_demand_read)
    }

    /// The bits of `value` that anything depends on. Call [`Self::weaken_users`] before changing the others.
    pub fn find_demanded(&mut self, value: I::Value) -> u128 {
        self.tables.looked_through.clear();
        self.demanded_by_all(value, &mut { FUEL })
    }

    /// Drops the flags and facts of every user whose operands may change in bits that were not demanded.
    pub fn weaken_users(&mut self) {
        while let Some((user, keeps)) = self.tables.looked_through.pop() {
            self.weaken(user, keeps);
        }
    }

    fn demanded_by_all(&mut self, value: I::Value, fuel: &mut usize) -> u128 {
        let all = self.ir.ty(value).mask();
        let (mut users, mut count) = ([value; MAX_USERS], 0);
        for user in self.ir.users(value) {
            if count == MAX_USERS.min(*fuel) || !self.is_arithmetic(user) {
                return all;
            }
            users[count] = user;
            count += 1;
        }
        *fuel -= count;

        let (mut demanded, first) = (0, self.tables.looked_through.len());
        for &user in &users[..count] {
            demanded |= self.demanded_by(user, value, fuel).unwrap_or(all) & all;
            if demanded == all {
                // This value will not change, so neither will its users.
                self.tables.looked_through.truncate(first);
                break;
            }
        }
        demanded
    }

    fn demanded_by(&mut self, user: I::Value, value: I::Value, fuel: &mut usize) -> Option<u128> {
        let all = self.ir.ty(user).mask();
        let (demands, depends_on_users) = self.demands(user, all);
        let mut demands = demands?;
        if depends_on_users {
            let demanded = self.demanded_by_all(user, fuel);
            if demanded != all {
                demands = self.demands(user, demanded).0?;
            }
        }
        self.tables.looked_through.push((user, demands.keeps));
        let places = self.operands(user).enumerate().filter(|&(_, operand)| operand == value);
        Some(places.fold(0, |mask, (index, _)| mask | demands.of_operand(index)))
    }

    fn demands(&mut self, user: I::Value, demanded: u128) -> (Option<Demands>, bool) {
        self.assuming(user, demanded, |pass| pass.deeper(|pass| R::demanded_bits(pass, user)))
    }
}
