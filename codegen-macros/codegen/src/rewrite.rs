//! The rules whose right sides are IR, or facts about it.

use patsel_core::Cond;
use patsel_patterns::model::{Construct, NodeId, NodeKind, OpNode, Outcome, RuleKind};

use crate::code::{Code, code, format_code};
use crate::generator::{self, Generator};
use crate::scope::{Scope, number_name, value_name};
use crate::tree::Family;

/// The function `name`, which tries the rules of `kind`.
pub fn functions(generator: &Generator, kind: RuleKind, name: &str) -> Code {
    family(generator, kind).functions(name)
}

/// The function `combine_pair`, which tries the rules with two results.
pub fn pair_functions(generator: &Generator) -> Code {
    let answer = Some(code!(Rewrite<[I::Value; 2]>));
    Family { takes_pair: true, answer, ..family(generator, RuleKind::Combine) }.functions("combine_pair")
}

pub fn family<'a>(generator: &'a Generator<'a>, kind: RuleKind) -> Family<'a> {
    let answer = match kind {
        RuleKind::KnownBits => code!(KnownBits),
        RuleKind::SignBits => code!(u32),
        RuleKind::DemandedBits => code!(Demands),
        RuleKind::Lower => code!(I::Value),
        _ => code!(Rewrite<I::Value>),
    };
    Family { generator, kind, takes_pair: false, answer: Some(answer), body }
}

fn body(scope: &mut Scope) -> Code {
    let root = scope.rule.root;
    match &scope.rule.outcome {
        Outcome::Replace(result) => replacement(scope, *result),
        Outcome::KnownBits { zeros, ones } => {
            let (zeros, ones) = (scope.bits(zeros, root), scope.bits(ones, root));
            code!(Some(KnownBits { zeros: #zeros, ones: #ones }))
        }
        Outcome::SignBits(count) => {
            let (count, ty) = (scope.signed(count), scope.ty(root));
            code!(Some(sign_bit_count(#count, #ty)))
        }
        Outcome::DemandedBits { masks, keeps } => {
            let operands = scope.rule.nodes[root].kind.operands();
            let demands = values_among(scope, operands).into_iter().map(|operand| {
                let mask = masks.iter().find(|(masked, _)| *masked == operand);
                let mask = mask.map_or(code!(u128::MAX), |(_, mask)| scope.bits(mask, operand));
                let value = scope.value(operand);
                code!((#value, #mask))
            });
            let (demands, keeps): (Vec<_>, _) = (demands.collect(), generator::flags(*keeps));
            let root = scope.value(root);
            code! {
                let demanded = [#(#demands),*];
                Some(Demands::new(cx.ir(), #root, &demanded, #keeps))
            }
        }
    }
}

/// A branch's block belongs to the host, and is no operand.
fn values_among(scope: &Scope, operands: &[NodeId]) -> Vec<NodeId> {
    operands.iter().copied().filter(|&operand| scope.rule.nodes[operand].kind != NodeKind::Block).collect()
}

/// Works out all that can fail, and only then builds.
fn replacement(scope: &mut Scope, result: NodeId) -> Code {
    let [mut computed, mut leaves, mut built] = [(); 3].map(|()| Code::default());
    let (program, rule) = (scope.generator.program, scope.rule);
    let accesses: Vec<NodeId> = scope.rule.accesses(scope.generator.program).collect();
    let matched = accesses.iter().copied().rfind(|&access| scope.rule.is_left(access));
    for (id, node) in scope.rule.right() {
        let name = value_name(id);
        match &node.kind {
            NodeKind::Literal(_) | NodeKind::Computed(_) => {
                computed.append(scope.define_constant(id));
                let (ty, bits) = (scope.ty(id), number_name(id));
                leaves.append(code!(let #name = cx.build_constant(#ty, #bits);));
            }
            NodeKind::ComputedCond(expr) => {
                let (number, known, exit) = (scope.signed(expr), conditions_for(scope, id), &scope.exit);
                computed.append(code!(let Some(#name) = cond_among(&#known, #number) else { #exit };));
            }
            NodeKind::Op(node) if let Some(construct) = rule.construct(program, id) => {
                let operands: Vec<_> = node.operands.iter().map(|&operand| scope.value(operand)).collect();
                match rule.phis(program).next().filter(|_| construct == Construct::Phi) {
                    Some(beside) => {
                        let (beside, ty) = (scope.value(beside), scope.ty(id));
                        leaves.append(code!(let #name = cx.build_phi(#beside, #ty, [#(#operands),*])?;));
                    }
                    None => built.append(code!(let #name = [#(#operands),*];)),
                }
            }
            NodeKind::Op(node) => {
                let root = match rule.two_results(program) {
                    Some([(first, last_for_first), _]) if id <= last_for_first => first,
                    Some([_, (second, _)]) => second,
                    None => rule.root,
                };
                let (operation, root) = (operation(scope, id, node, &mut computed), scope.value(root));
                let matched = matched.filter(|_| accesses.contains(&id)).map(|matched| scope.value(matched));
                let build = if matched.is_some() { code!(build_access) } else { code!(build) };
                let matched = matched.iter();
                let operands =
                    values_among(scope, &node.operands).into_iter().map(|operand| scope.value(operand));
                built.append(
                    code!(let #name = cx.#build(#root, #(#matched,)* #operation, &[#(#operands),*]);),
                );
            }
            NodeKind::Sequence(steps) => {
                let last = steps.last().map(|&last| scope.value(last));
                built.append(code!(let #name = #last;));
            }
            NodeKind::Cond(_) => {}
            _ => unreachable!("such a rule builds only IR"),
        }
    }
    let value = scope.value(result);
    let answer =
        if scope.rule.kind == RuleKind::Lower { value } else { code!(Rewrite { rule, value: #value }) };
    code!(#computed #leaves #built Some(#answer))
}

/// The conditions that the compare which uses `cond` takes.
fn conditions_for(scope: &Scope, cond: NodeId) -> Code {
    let compare =
        scope.rule.right().filter_map(|(_, node)| node.kind.as_op()).find(|node| node.cond == Some(cond));
    let is_float =
        compare.is_some_and(|node| scope.generator.program.operation(node.op).conditions() == Cond::FLOAT);
    if is_float { code!(Cond::FLOAT) } else { code!(Cond::INTEGER) }
}

fn operation(scope: &mut Scope, id: NodeId, node: &OpNode, computed: &mut Code) -> Code {
    let (op, ty) = (scope.generator.op(node.op), scope.ty(id));
    let mut flags: Vec<Code> = Vec::new();
    if !node.flags.is_empty() {
        flags.push(generator::flags(node.flags));
    }
    for (place, (flag, when)) in node.flags_if.iter().enumerate() {
        let (name, flag, when) =
            (format_code!("flags{}_{place}", id.0), generator::flags(*flag), scope.condition(when));
        computed.append(code!(let #name = if #when { #flag } else { Flags::NONE };));
        flags.push(code!(#name));
    }
    let flags = (!flags.is_empty()).then(|| code!(.with_flags(#(#flags)|*)));
    let cond = node.cond.map(|cond| scope.value(cond)).map(|cond| code!(.with_cond(#cond)));
    code!(Operation::new(#op, #ty) #flags #cond)
}
