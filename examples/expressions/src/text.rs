//! Expressions as text, such as `(add x (shl y 2))`.

use crate::graph::{Graph, Id, Node};
use crate::op;
use patsel::Op;

const OPERATIONS: [Op; 10] =
    [Op::ADD, Op::SUB, Op::MUL, Op::UDIV, Op::AND, Op::OR, Op::XOR, Op::SHL, Op::LSHR, op::average];

fn name(op: Op) -> &'static str {
    op.name().unwrap_or("average")
}

pub fn read(text: &str) -> Result<Graph, String> {
    let spaced = text.replace('(', " ( ").replace(')', " ) ");
    let (mut graph, mut words) = (Graph::default(), spaced.split_whitespace());
    let whole = read_expression(&mut graph, &mut words)?;
    graph.add(Node::Result(whole));
    words.next().map_or(Ok(graph), |word| Err(format!("expected the end, found `{word}`")))
}

fn read_expression(graph: &mut Graph, words: &mut std::str::SplitWhitespace) -> Result<Id, String> {
    let node = match words.next() {
        None | Some(")") => return Err("expected an expression".into()),
        Some("(") => {
            let word = words.next().unwrap_or_default();
            let op = OPERATIONS.into_iter().find(|&op| name(op) == word);
            let op = op.ok_or_else(|| format!("unknown operation `{word}`"))?;
            let operands = vec![read_expression(graph, words)?, read_expression(graph, words)?];
            words.next().filter(|&word| word == ")").ok_or("expected `)`")?;
            Node::Apply(op, operands)
        }
        Some(word) => word.parse().map_or_else(|_| Node::Variable(word.into()), Node::Number),
    };
    Ok(graph.add(node))
}

pub fn write(graph: &Graph, id: Id) -> String {
    match graph.node(id) {
        Node::Number(number) => number.to_string(),
        Node::Variable(name) => name.clone(),
        Node::Apply(op, operands) => {
            let operands: Vec<String> = operands.iter().map(|&operand| write(graph, operand)).collect();
            format!("({} {})", name(*op), operands.join(" "))
        }
        Node::Result(_) | Node::Removed => unreachable!("these are no operands"),
    }
}
