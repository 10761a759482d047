//! `Pat` rules: from IR to instructions.

use patsel_core::{Op, Type};
use patsel_meaning::{Expr, Input};
use patsel_patterns::model::{InstructionId, NodeId, NodeKind, OperandKind, Rule, RuleKind};

use super::emit::{RightSide, Stage};
use crate::code::{Code, Ident, code, format_code};
use crate::generator::{Generator, number};
use crate::scope::{Scope, number_name};
use crate::tree::Family;

/// The function `select`, and one for each `AddressMode`.
pub fn functions(generator: &Generator) -> Code {
    let family = |kind| Family { generator, kind, takes_pair: false, answer: None, body };
    let (program, mut items) = (generator.program, family(RuleKind::Pat).functions("select"));
    for (id, record) in program.machine.instructions.iter() {
        let Some(mode) = &record.address_mode else { continue };
        let rules =
            program.rules_of(RuleKind::AddressPat).filter(|(_, rule)| rule.address_mode() == Some(id));
        let (name, try_rules) = (address_function(id), format_code!("try_address_{}", id.0));
        let matcher = (try_rules.clone(), rules.map(|(id, _)| id).collect());
        items.append(family(RuleKind::AddressPat).modules(name.as_str(), [matcher]));
        let defaults = mode.defaults.iter().map(|&default| super::tables::part_default(generator, default));
        let (count, hooks) = (number(record.inputs().len()), crate::hooks::bound(generator));
        items.append(code! {
            fn #name<I: Ir, H: Host<I, S>, S: Sink>(cx: &mut Selector<'_, H, I, S>, value: I::Value) -> [Operand; #count] #hooks {
                match cx.address(value, #try_rules::<I, H, S>) { Some(parts) => parts, None => [cx.read(value), #(#defaults),*] }
            }
        });
    }
    items
}

/// The function that gives the parts of a pointer in `mode`.
pub fn address_function(mode: InstructionId) -> Ident {
    format_code!("select_address_{}", mode.0)
}

fn body(scope: &mut Scope) -> Code {
    let (rule, root) = (scope.rule, scope.value(scope.rule.root));
    let result = rule.result();
    let mut side = RightSide::new(scope, &Selection);
    let finish = if rule.type_of(rule.root, &rule.instances[0]) == Type::VOID {
        code!(true)
    } else if rule.is_left(result)
        || matches!(rule.nodes[result].kind, NodeKind::Literal(_) | NodeKind::Computed(_))
    {
        let value = ir_value(side.scope, result);
        code!(let result = #value; cx.finish_as(result))
    } else if let parts @ [_, _, ..] = &parts_of(rule, result)[..] {
        let parts: Vec<Code> = parts.iter().map(|&part| side.operand(part, None)).collect();
        code!(cx.finish_pair(#root, &[#(#parts),*]))
    } else {
        let result = side.operand(result, None);
        code!(cx.finish(#result))
    };
    let (computed, emitted) = (&side.computed, side.emitted());
    code! {
        #computed
        if !cx.fires(rule, #root) { return true; }
        #emitted
        #finish
    }
}

/// The registers of a result, lowest first: more than one if it is a `pair` that no class holds.
fn parts_of(rule: &Rule, result: NodeId) -> Vec<NodeId> {
    let (mut parts, mut pending) = (Vec::new(), vec![result]);
    while let Some(id) = pending.pop() {
        match (&rule.nodes[id].kind, rule.nodes[id].class) {
            (NodeKind::Op(node), None) if node.op == Op::PAIR && !rule.is_left(id) => {
                pending.extend(node.operands.iter().rev())
            }
            _ => parts.push(id),
        }
    }
    parts
}

/// A value that matched, or a constant of the right side.
fn ir_value(scope: &mut Scope, node: NodeId) -> Code {
    let bits = match scope.rule.nodes[node].kind {
        _ if scope.rule.is_left(node) => return scope.value(node),
        NodeKind::Literal(literal) => scope.bits(&Expr::int(literal), node),
        _ => {
            let name = number_name(node);
            code!(#name)
        }
    };
    let ty = scope.ty(node);
    code!(cx.build_constant(#ty, #bits))
}

struct Selection;

impl Stage for Selection {
    fn leaf(&self, scope: &mut Scope, id: NodeId, kind: Option<OperandKind>) -> Code {
        let rule = scope.rule;
        match (&rule.nodes[id].kind, kind) {
            (NodeKind::Block, _) => code!(cx.target()),
            (&NodeKind::Relocated { relocation, symbol }, _) => {
                let (symbol, relocation) = (scope.value(symbol), Scope::relocation(relocation));
                code!(cx.symbol(#symbol, #relocation))
            }
            (
                NodeKind::Symbol,
                Some(OperandKind::Immediate(_) | OperandKind::Symbol | OperandKind::Block),
            ) => {
                let symbol = scope.value(id);
                code!(cx.symbol(#symbol, 0))
            }
            (_, Some(OperandKind::Immediate(immediate))) => {
                let (bits, width) = (Expr::input(Input::Value(id.0)), Expr::input(Input::Width(id.0)));
                let is_signed = scope.generator.program.machine.immediates[immediate].is_signed;
                let (bits, width) = (scope.signed(&bits), scope.signed(&width));
                if is_signed {
                    code!(Operand::Imm(sign_extended(#bits, #width)))
                } else {
                    code!(Operand::Imm(#bits))
                }
            }
            _ => {
                let (mut whole, mut path) = (id, Vec::new());
                while let Some(half) = rule.nodes[whole].kind.as_op().filter(|_| !rule.is_left(whole)) {
                    path.insert(0, half.op == Op::HIGH_HALF);
                    whole = half.operands[0];
                }
                let value = ir_value(scope, whole);
                let read = |value| {
                    if path.is_empty() {
                        code!(cx.read(#value))
                    } else {
                        code!(cx.read_half(#value, &[#(#path),*]))
                    }
                };
                if rule.is_left(whole) {
                    read(value)
                } else {
                    let read = read(code!(constant));
                    code!({ let constant = #value; #read })
                }
            }
        }
    }

    fn emitter(&self) -> Option<Code> {
        Some(code!(cx.emitter))
    }
}
