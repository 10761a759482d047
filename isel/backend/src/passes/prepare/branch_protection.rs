//! What `-fcf-protection` and `-mbranch-protection` ask of a function.

use crate::context::editor::Editor;
use patsel_core::Op;
use patsel_ir::{Attributes, Hardening, Result, Signing};

pub(super) fn ask(e: &mut Editor) -> Result<()> {
    let Hardening { mut marks_branch_targets, mut signing, .. } = e.header.hardening;
    let marks = e.subtarget.machine.roles.branch_protection;
    for flag in &e.module.flags {
        // With 2, each function says it again for itself, or declines.
        match (flag.name.as_str(), flag.value.as_str()) {
            _ if marks.is_none() => break,
            ("cf-protection-branch" | "branch-target-enforcement", "1") => marks_branch_targets = true,
            ("sign-return-address", "1") => signing = signing.max(Signing::IfSaved),
            ("sign-return-address-all", "1") => signing = Signing::Always,
            _ => {}
        }
    }
    if marks_branch_targets && marks.is_none() {
        return Err(e.unsupported("the attribute \"branch-target-enforcement\""));
    } else if signing != Signing::Never && marks.and_then(|marks| marks.signing).is_none() {
        return Err(e.unsupported("the attribute \"sign-return-address\""));
    }
    let needs = &mut e.code.needs;
    needs.marks_branch_targets = marks_branch_targets;
    (needs.signs_return_address, needs.saves_return_address) =
        (signing != Signing::Never, signing == Signing::Always);

    let calls = if marks_branch_targets { e.ir.instructions_of([Op::CALL]) } else { Vec::new() };
    let is_direct = |call| e.ir.address(e.ir.operand(call, 0)).is_some();
    match calls
        .into_iter()
        .find(|&call| e.ir.call(call).attributes.contains(Attributes::UNMARKED) && !is_direct(call))
    {
        Some(call) => {
            Err(e.ir.error(call, "a `nocf_check` call is not supported where branch targets are marked"))
        }
        None => Ok(()),
    }
}
