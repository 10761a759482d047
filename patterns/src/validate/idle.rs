//! Rules that nothing ever tries.

use patsel_tablegen::Diagnostic;

use crate::model::{Program, Rule, RuleKind};

/// The built-in group that runs only where no target is known.
const UNTARGETED_GROUP: &str = "canonical";

pub(super) fn find(program: &Program) -> impl Iterator<Item = Diagnostic> {
    let own = program.rules.values().iter().filter(|rule| !rule.origin.is_built_in);
    let errors = own.clone().filter_map(|rule| {
        let (why, help) = why_idle(program, rule)?;
        Some(rule.error(format!("rule `{}` never fires: {why}", rule.name), "").help(help))
    });
    let widening = own.clone().find(|rule| rule.kind == RuleKind::Widen && why_idle(program, rule).is_none());
    let needy = own.filter(|rule| program.target.is_none() && rule.kind >= RuleKind::Lower);
    errors
        .chain(needy.min_by_key(|rule| (rule.kind == RuleKind::Lower, rule.origin.span)).map(untargeted))
        .chain(spare_jumps(program))
        .chain(widening.map(|rule| {
            rule.warning(format!("rule `{}` never fires: only the built-in `Widen` rules run", rule.name), "")
        }))
}

/// Lowerings name nothing of a machine, so a file of them may well be checked alone and included by several.
fn untargeted(rule: &Rule) -> Diagnostic {
    let message = format!("rule `{}` never fires: `{:?}` rules need a `Target` record", rule.name, rule.kind);
    let report = if rule.kind == RuleKind::Lower { Rule::warning } else { Rule::error };
    report(rule, message, "")
        .help("declare one, as in `def : Target<\"name\", i32>;`, or a `Selector` for an IR of your own")
}

fn why_idle(program: &Program, rule: &Rule) -> Option<(String, &'static str)> {
    use RuleKind::{Combine, DemandedBits, KnownBits, SignBits, Widen};
    let (kind, is_bundled) = (rule.kind, program.target.as_ref().is_some_and(|target| !target.is_standalone));
    let root = rule.nodes[rule.root].kind.as_op().map(|root| program.operation(root.op));
    let acts = root.filter(|root| root.acts());
    let reads = root.filter(|root| root.reads());
    Some(match (kind, acts, reads) {
        // The library is compiled once for all targets.
        (KnownBits | SignBits | DemandedBits | Widen, ..) if is_bundled => {
            (format!("a target cannot add `{kind:?}` rules"), "the back end uses the built-in ones")
        }
        (Combine, ..) if is_bundled && rule.group.as_deref() == Some(UNTARGETED_GROUP) => (
            format!("the group `{UNTARGETED_GROUP}` does not run when compiling for a target"),
            "give the group another name",
        ),
        (Combine, Some(root), _) => (
            format!("`{}` has an effect, and the combiner replaces only values", root.name),
            "rewrite its operands, or write a `Lower` rule or a `Pat`",
        ),
        (KnownBits | SignBits | DemandedBits, Some(root), _)
        | (KnownBits | SignBits | DemandedBits, _, Some(root)) => (
            format!("`{}` is not pure, so no analysis looks into it", root.name),
            "state the fact of an operation that uses its result",
        ),
        _ => return None,
    })
}

fn spare_jumps(program: &Program) -> impl Iterator<Item = Diagnostic> {
    program.jump().into_iter().flat_map(|(chosen, _)| {
        program.jump_rules().filter(|rule| rule.name != chosen.name).map(|rule| {
            rule.warning(format!("rule `{}` never fires: one jump serves every processor", rule.name), "")
                .label(chosen.origin.span, "this is the one")
        })
    })
}
