//! Prints a function as LLVM IR. It leaves its results in `@results`, as 32-bit words.

use crate::evaluate::MEMORY_SIZE;
use crate::function::{CALL, Function, RESULT};
use crate::operations::Shape;
use patsel::{Cond, Ir, Op, Type};

pub fn module(function: &Function) -> String {
    let typed = |value: usize| format!("{} {}", function.ty(value), function.show(value));
    let (mut lines, mut results) = (Vec::new(), 0);
    for &value in &function.order {
        let node = &function.nodes[value];
        let (name, ty) = (function.show(value), node.operation.ty);
        let first = typed(node.operands[0]);
        let all = node.operands.iter().map(|&operand| typed(operand)).collect::<Vec<_>>().join(", ");
        let Some(operator) = node.operator else {
            assert_eq!(node.operation.op, RESULT);
            let cast = if function.ty(node.operands[0]) == Type::I32 { "bitcast" } else { "zext" };
            lines.push(format!("{name} = {cast} {first} to i32"));
            lines.push(format!("store i32 {name}, ptr getelementptr (i32, ptr @results, i32 {results})"));
            results += 1;
            continue;
        };
        if matches!(operator.shape, Shape::Load | Shape::Store) {
            lines.push(format!("{name}.at = inttoptr {} to ptr", typed(*node.operands.last().unwrap())));
        }
        let mut words = vec![operator.name];
        words.extend(node.operation.flags.iter().map(|(_, flag)| flag));
        words.extend((node.operation.cond != Cond::FALSE).then(|| node.operation.cond.name()));
        words.extend(node.is_volatile.then_some("volatile"));
        let head = words.join(" ");
        lines.push(match (node.operation.op, operator.shape) {
            (CALL, _) => {
                format!("call void @store.{}({first}, ptr {name}.at)", function.ty(node.operands[0]))
            }
            (Op::UMIN | Op::SMAX, _) => format!("{name} = call {ty} @llvm.{head}.{ty}({all})"),
            (_, Shape::Store) => format!("store {first}, ptr {name}.at, align 1"),
            (_, Shape::Load) => format!("{name} = {head} {ty}, ptr {name}.at, align 1"),
            (_, Shape::Narrow | Shape::Widen) => format!("{name} = {head} {first} to {ty}"),
            (_, Shape::Select | Shape::Unary) => format!("{name} = {head} {all}"),
            _ => format!("{name} = {head} {first}, {}", function.show(node.operands[1])),
        });
    }
    let parameters: Vec<String> = function.arguments.iter().map(|&argument| typed(argument)).collect();
    let mut text =
        format!("define void @f({}) {{\n  {}\n  ret void\n}}\n", parameters.join(", "), lines.join("\n  "));
    for ty in ["i8", "i16", "i32"] {
        if text.contains(&format!("@store.{ty}")) {
            text += &format!(
                "define void @store.{ty}({ty} %v, ptr %p) {{\n  store {ty} %v, ptr %p, align 1\n  ret void\n}}\n"
            );
        }
        for name in ["umin", "smax"].map(|name| format!("@llvm.{name}.{ty}")) {
            if text.contains(&name) {
                text += &format!("declare {ty} {name}({ty}, {ty})\n");
            }
        }
    }
    text + &format!(
        "@memory = global [{MEMORY_SIZE} x i8] zeroinitializer, align 8\n@results = global [{results} x i32] zeroinitializer\n"
    )
}
