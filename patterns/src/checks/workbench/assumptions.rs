//! What is taken to be known of the leaves: as little as lets the rules in question fire.

use patsel_meaning::{Fact, Input};

use super::{Decided, Known, Workbench};
use crate::interpreter::attempt;
use crate::model::{NodeId, Rule};
use crate::sampling::Witness;

pub type Assumptions = Vec<(NodeId, Known)>;

impl<'a> Workbench<'a> {
    pub fn assumptions(&self) -> Assumptions {
        let mut leaves: Vec<NodeId> = self.names.keys().copied().collect();
        leaves.sort_unstable();
        leaves.into_iter().map(|leaf| (leaf, self.known[&leaf])).collect()
    }

    /// Forgets all that followed from earlier ones.
    pub fn assume(&mut self, assumptions: &[(NodeId, Known)]) {
        self.known.clear();
        self.known.extend(assumptions.iter().copied());
    }

    /// Assumes what `rule` needs to fire at `root`, beyond `given`, if that can be found. Its `witnesses` hint at it.
    pub fn assume_for<'w>(
        &mut self,
        (rule, root): (&'a Rule, NodeId),
        given: &[(NodeId, Known)],
        witnesses: impl Iterator<Item = &'w Witness>,
    ) -> Decided<bool> {
        let hints = witnesses.flatten().filter_map(|(input, bits)| match input {
            Input::Fact(Fact::KnownOnes, _) => Some(*bits),
            Input::Fact(Fact::KnownZeros, _) => Some(!bits),
            _ => None,
        });
        // Each guess gives every leaf a value: the same for all, or one for one leaf and its opposite for the rest.
        let alike = [0, u128::MAX].into_iter().chain(hints).map(|bits| (bits, None));
        let one_apart = given
            .iter()
            .filter(|_| given.len() > 1)
            .flat_map(|&(leaf, _)| [0, u128::MAX].map(|bits| (bits, Some(leaf))));
        let program = self.program;
        let mut fires = |bench: &mut Self| Ok(attempt(program, rule, bench, root).is_ok());
        for (bits, apart) in alike.chain(one_apart) {
            let guess = given.iter().map(|&(leaf, known)| {
                let open = self.nodes[leaf].1.mask() & !(known.zeros | known.ones);
                let bits = if apart == Some(leaf) { !bits } else { bits };
                (leaf, Known { zeros: known.zeros | open & !bits, ones: known.ones | open & bits, ..known })
            });
            self.assume(&guess.collect::<Assumptions>());
            if fires(self)? {
                return self.forget_needless_facts(given, &mut fires).map(|()| true);
            }
        }
        Ok(false)
    }

    /// Forgets each bit, but for those `kept`, without which `holds` still does. It tries long runs of bits first.
    pub(super) fn forget_needless_facts(
        &mut self,
        kept: &[(NodeId, Known)],
        holds: &mut dyn FnMut(&mut Self) -> Decided<bool>,
    ) -> Decided<()> {
        let mut assumptions = self.assumptions();
        for at in 0..assumptions.len() {
            let kept = kept.get(at).map_or(0, |(_, known)| known.zeros | known.ones);
            let mut runs = vec![(0, u128::BITS)];
            while let Some((low, length)) = runs.pop() {
                let (before, bits) = (assumptions[at].1, (u128::MAX >> (u128::BITS - length) << low) & !kept);
                if (before.zeros | before.ones) & bits == 0 {
                    continue;
                }
                assumptions[at].1 =
                    Known { zeros: before.zeros & !bits, ones: before.ones & !bits, ..before };
                self.assume(&assumptions);
                if !holds(self)? {
                    assumptions[at].1 = before;
                    let half = length / 2;
                    runs.extend([(low + half, half), (low, half)].into_iter().filter(|_| half > 0));
                }
            }
        }
        self.assume(&assumptions);
        Ok(())
    }

    /// As in `, where $x has the bits 0x80 clear`; empty if nothing is assumed.
    pub fn assumptions_text(&self) -> String {
        let facts = self.assumptions().into_iter().flat_map(|(leaf, known)| {
            let masks =
                [(known.zeros, "clear"), (known.ones, "set")].into_iter().filter(|(mask, _)| *mask != 0);
            masks.map(move |(mask, word)| format!("{} has the bits {mask:#x} {word}", self.names[&leaf]))
        });
        let facts = crate::checks::listed(facts);
        if facts.is_empty() { facts } else { format!(", where {facts}") }
    }
}
