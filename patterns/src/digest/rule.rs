//! The canonical form of a rule.

use super::form::{Form, flag_names};
use super::meanings::{Meanings, sorted};
use crate::model::{Instance, ModeId, Node, NodeId, NodeKind, OpNode, Outcome, Rule, RuleKind};

/// Raised when obligations come to demand more, so that old proofs lapse.
const VERSION: u32 = 2;

pub fn form(rule: &Rule, meanings: &mut Meanings) -> Form {
    let Rule {
        kind,
        nodes,
        root,
        outcome,
        guards,
        instances,
        condition,
        class,
        read_unit,
        // A rule is proved only if it is right whatever the method answers.
        rust_guard: _,
        // These follow from the rest.
        is_adapted: _,
        commuted: _,
        is_lane_wise: _,
        // These say which rule is tried first, or are for people.
        name: _,
        form: _,
        origin: _,
        guard_spans: _,
        trusted: _,
        cost: _,
        specificity: _,
        group: _,
        examples: _,
    } = rule;
    let nodes: Vec<Form> = nodes.values().iter().map(|each| node(each, meanings)).collect();
    let modes = meanings.program.subtargets.modes.ids();
    let modes = sorted(modes.filter_map(|mode| in_mode(*kind, instances, mode, meanings)));
    // The features decide which class a value lives in, and nothing else that a proof reads.
    let condition = if kind.emits_instructions() { meanings.condition(condition) } else { Vec::new() };
    Form::new(kind_name(*kind))
        .with(VERSION)
        .marked("no_poison", !meanings.program.has_poison())
        .with_all(class.map(|class| meanings.class(class)))
        .listing("read_unit", Some(read_unit).filter(|&&bytes| bytes > 1))
        .listing("nodes", nodes)
        .listing("root", [root.0])
        .listing("when", guards.iter().map(|guard| meanings.expression(guard)))
        .with(stated(outcome, meanings))
        .listing("where", condition)
        .with_all(modes)
}

fn kind_name(kind: RuleKind) -> &'static str {
    match kind {
        RuleKind::Combine => "Combine",
        RuleKind::KnownBits => "KnownBits",
        RuleKind::SignBits => "SignBits",
        RuleKind::DemandedBits => "DemandedBits",
        RuleKind::Widen => "Widen",
        RuleKind::Lower => "Lower",
        RuleKind::AddressPat => "AddressPat",
        RuleKind::Pat => "Pat",
        RuleKind::Expand => "Expand",
        RuleKind::Fuse => "Fuse",
        RuleKind::Retie => "Retie",
        RuleKind::Invert => "Invert",
        RuleKind::Copy => "Copy",
        RuleKind::Spill => "Spill",
        RuleKind::Reload => "Reload",
    }
}

/// The types at which the rule applies in `mode`, if there are any, and what the mode makes of the machine.
fn in_mode(kind: RuleKind, instances: &[Instance], mode: ModeId, meanings: &mut Meanings) -> Option<Form> {
    let instances = instances.iter().filter(|instance| instance.modes.contains(mode));
    let types = sorted(instances.map(|instance| Form::new("at").with_all(instance.types.values())));
    let program = meanings.program;
    (!types.is_empty()).then(|| {
        Form::new("mode")
            .with_name(&program.subtargets.modes[mode].name)
            .listing("pointer", program.target.iter().map(|target| target.pointer[mode]))
            .with_all(kind.emits_instructions().then(|| meanings.machine(mode)))
            .with_all(types)
    })
}

fn numbers(nodes: &[NodeId]) -> impl Iterator<Item = u32> {
    nodes.iter().map(|node| node.0)
}

fn node(Node { kind, ty, class, name: _, span: _ }: &Node, meanings: &mut Meanings) -> Form {
    let machine = &meanings.program.machine;
    let form = match kind {
        NodeKind::Value => Form::new("any"),
        NodeKind::Constant => Form::new("imm"),
        NodeKind::Symbol => Form::new("symbol"),
        NodeKind::FrameSlot => Form::new("frame_slot"),
        NodeKind::Block => Form::new("block"),
        NodeKind::AnyCond => Form::new("any_cond"),
        NodeKind::Cond(cond) => Form::new("cond").with(cond.name()),
        NodeKind::Literal(number) => Form::new("literal").with(number),
        NodeKind::Op(node) => operation(node, meanings),
        NodeKind::Computed(expr) => Form::new("computed").with(meanings.expression(expr)),
        NodeKind::ComputedCond(expr) => Form::new("computed_cond").with(meanings.expression(expr)),
        NodeKind::Immediate(expr) => Form::new("immediate").with(meanings.expression(expr)),
        NodeKind::Relocated { relocation, symbol } => {
            let relocation = &machine.relocations[*relocation];
            let expressions = [&relocation.value, &relocation.assumes].map(|expr| meanings.expression(expr));
            Form::new("relocated").with_all(expressions).with(symbol.0)
        }
        NodeKind::Register(register) => Form::new("register").with_all(machine.registers[*register].constant),
        NodeKind::Instruction { instruction, inputs } => {
            Form::new("instruction").with(meanings.instruction(*instruction)).with_all(numbers(inputs))
        }
        NodeKind::Output { of, index } => Form::new("output").with(index).with(of.0),
        NodeKind::Outputs(values) => Form::new("outs").with_all(numbers(values)),
        NodeKind::Sequence(steps) => Form::new("seq").with_all(numbers(steps)),
    };
    form.listing("type", [ty.0]).with_all(class.map(|class| meanings.class(class)))
}

fn operation(
    OpNode { op, cond, operands, flags, flags_if, one_use }: &OpNode,
    meanings: &mut Meanings,
) -> Form {
    let form = Form::new("op").with(meanings.operation(*op)).with_all(numbers(operands));
    let flags_if = flags_if.iter().map(|(flags, when)| {
        Form::new("flags_if").with_all(flag_names(*flags)).with(meanings.expression(when))
    });
    form.listing("cond", cond.map(|cond| cond.0))
        .listing("flags", flag_names(*flags))
        .with_all(flags_if)
        .marked("one_use", *one_use)
}

fn stated(outcome: &Outcome, meanings: &Meanings) -> Form {
    match outcome {
        Outcome::Replace(node) => Form::new("replace").with(node.0),
        Outcome::KnownBits { zeros, ones } => {
            Form::new("known").with(meanings.expression(zeros)).with(meanings.expression(ones))
        }
        Outcome::SignBits(count) => Form::new("sign_bits").with(meanings.expression(count)),
        Outcome::DemandedBits { masks, keeps } => {
            let masks = masks
                .iter()
                .map(|(node, mask)| Form::new("mask").with(node.0).with(meanings.expression(mask)));
            Form::new("demands").with_all(masks).listing("keeps", flag_names(*keeps))
        }
    }
}
