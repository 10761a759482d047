//! Applies `Lower` rules on the spot, to what no `Pat` takes.

use super::operands::is_looked_through;
use super::{Host, Selector};
use crate::plan::Action;
use patsel_code::Sink;
use patsel_rewrite::Ir;

impl<H: Host<I, S>, I: Ir, S: Sink> Selector<'_, H, I, S> {
    /// Builds what stands for the root just before it, and has that define the root's registers.
    ///
    /// The root's users are all selected, so the IR itself need not change. What was built is selected next.
    pub(super) fn lower_root(&mut self) -> Option<I::Value> {
        let (root, subtarget) = (self.root, self.emitter.subtarget);
        let plan = subtarget.plan.of(self.shape(root));
        let planned = if let Action::Lower(lowering) = plan.action { Some(lowering) } else { None };
        let mut lowerings = plan.shortcuts.iter().copied().chain(planned);
        let (rule, replacement) =
            lowerings.find_map(|(rule, instance)| Some((rule, (self.lower)(self, root, rule, instance)?)))?;
        self.fires(rule, root);
        if self.is_read(root)
            && !self.is_read(replacement)
            && !is_looked_through(self.host.ir().op(replacement))
        {
            self.set_place(replacement, self.place(root));
        } else if self.is_read(root) {
            let count = self.count(self.host.ir().ty(root));
            let parts: Vec<_> = (0..count).map(|part| self.read_part(replacement, part)).collect();
            self.finish_parts(&parts);
        }
        Some(replacement)
    }
}
