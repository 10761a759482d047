//! Warnings about rules that the library of combines makes idle. They take a second program, so no build gives them.

use std::sync::OnceLock;

use patsel_tablegen::{Diagnostic, Sources};

use super::shadows::Cover;
use crate::interpreter::RuleIndex;
use crate::model::{ModeId, NodeId, Program, Rule, RuleKind};

/// Groups that do not run before selection, or whose results are often turned down for their cost.
const UNSURE_GROUPS: [&str; 2] = ["canonical", "reciprocals"];

/// A target's rules run beside the whole library, and another file's beside the parts that it includes.
pub fn against_library(program: &Program) -> Vec<Diagnostic> {
    let library = if is_bundled(program) { whole_library() } else { program };
    let index = RuleIndex::new(library);
    let own: Vec<&Rule> = program.rules.values().iter().filter(|rule| !rule.origin.is_built_in).collect();
    let warning = |rule: &Rule| match rule.kind {
        RuleKind::Combine | RuleKind::Pat => warning(program, &index, rule),
        _ => None,
    };
    // A record is idle only if all of its forms are.
    let is_idle =
        |rule: &Rule| own.iter().filter(|form| form.name == rule.name).all(|form| warning(form).is_some());
    own.iter().filter_map(|rule| warning(rule).filter(|_| is_idle(rule))).collect()
}

fn is_bundled(program: &Program) -> bool {
    program.target.as_ref().is_some_and(|target| !target.is_standalone)
}

fn whole_library() -> &'static Program {
    static LIBRARY: OnceLock<Program> = OnceLock::new();
    LIBRARY.get_or_init(|| {
        let mut sources = Sources::new(crate::BUILT_IN_FILES);
        let root = sources.add_text("<library>", "include \"combines.pat\"");
        crate::load(&mut sources, root).unwrap_or_default()
    })
}

fn warning(program: &Program, index: &RuleIndex, rule: &Rule) -> Option<Diagnostic> {
    let taking = |node: NodeId| {
        index.at(RuleKind::Combine, rule, node).into_iter().map(|(_, rival)| rival).find(|rival| {
            let is_sure = rival.origin.is_built_in
                && !UNSURE_GROUPS.contains(&rival.group.as_deref().unwrap_or_default());
            let mut covers = if is_sure { Cover::all(rival, rule, node) } else { Vec::new() };
            // Where what the library computes has no value, the left side is mostly poison.
            covers.iter_mut().for_each(|cover| cover.computations.clear());
            rule.instances.iter().all(|instance| {
                let own_mode = instance.modes.first();
                let rival_mode = if is_bundled(program) { ModeId(0) } else { own_mode };
                covers.iter().any(|cover| cover.holds_at(program, rule, instance, [own_mode, rival_mode]))
            })
        })
    };
    let name = &rule.name;
    rule.left().rev().filter(|(_, node)| node.kind.as_op().is_some()).find_map(|(id, node)| {
        let rival = taking(id)?;
        if rule.kind == RuleKind::Combine && id == rule.root {
            // A rule is tried before the library's, so one that builds something else has its use.
            let warning =
                Diagnostic::warning(format!("rule `{name}` is a copy of the library's `{}`", rival.name));
            return (built(rule) == built(rival)).then(|| rule.origin.locate(warning, "").help("remove it"));
        }
        let warning =
            Diagnostic::warning(format!("rule `{name}` matches what the library always rewrites first"));
        (rival.cost <= 1).then(|| {
            (rule.origin.locate(warning, "").label(node.span, format!("`{}` rewrites this", rival.name)))
                .help("match what it leaves: `patsel opt --trace` shows that")
        })
    })
}

/// The operations of the right side, with their flags.
fn built(rule: &Rule) -> Vec<(patsel_core::Op, patsel_core::Flags)> {
    let operations = rule.right().filter_map(|(_, node)| node.kind.as_op());
    operations.map(|node| (node.op, node.flags)).collect()
}
