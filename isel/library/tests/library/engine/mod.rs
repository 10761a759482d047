//! The combiner on another IR, with other rules.

mod graph;
mod memory;
mod wrapping;

use graph::Graph;
use patsel_rewrite::{Build, Combiner, ExtraRules, Ir, Op, Runaway, Settings, Type};

patsel_macros::rules!("tests/library/engine/rules.pat", crate = patsel_rewrite);

mod extra {
    patsel_macros::rules!("tests/library/engine/extra.pat", crate = patsel_rewrite);
}

struct WithExtra;

impl Settings<Graph> for WithExtra {
    fn extra_rules(&self) -> Option<ExtraRules<Graph>> {
        Some(ExtraRules::of::<extra::Rules>())
    }
}

/// What `results` have become.
fn combine(
    graph: &mut Graph,
    results: &[usize],
    mut settings: impl Settings<Graph>,
) -> Result<Vec<usize>, Runaway> {
    let sink = graph.add(Op::OPAQUE, results);
    let operations = graph.operations.clone();
    Combiner::default().run_with::<Rules, _>(graph, &operations, &mut settings)?;
    Ok((0..results.len()).map(|index| graph.operand(sink, index)).collect())
}

fn with_arguments() -> (Graph, usize, usize) {
    let mut graph = Graph::default();
    let [x, y] = [(); 2].map(|()| graph.add(Op::OPAQUE, &[]));
    (graph, x, y)
}

#[test]
fn a_declared_operation_is_built_shared_and_folded() {
    let (mut graph, x, _) = with_arguments();
    let three = graph.build_constant(Type::I32, 3);
    let results = [graph.add(Op::ADD, &[x, x]), graph.add(op::double, &[x]), graph.add(op::double, &[three])];
    let results = combine(&mut graph, &results, ()).unwrap();
    assert_eq!((graph.op(results[0]), results[1]), (op::double, results[0]));
    assert_eq!(results[2], graph.build_constant(Type::I32, 6));
}

#[test]
fn a_rule_fires_once_a_later_use_has_gone() {
    let (mut graph, x, y) = with_arguments();
    let sum = graph.add(Op::ADD, &[x, y]);
    let difference = graph.add(Op::SUB, &[sum, y]);
    graph.add(Op::MUL, &[sum, y]);
    assert_eq!(combine(&mut graph, &[difference], ()), Ok(vec![x]));
}

#[test]
fn a_runaway_names_its_rules() {
    let (mut graph, x, _) = with_arguments();
    let ones = graph.build_constant(Type::I32, Type::I32.mask());
    let inverted = graph.add(Op::XOR, &[x, ones]);
    let runaway = combine(&mut graph, &[inverted], WithExtra).unwrap_err();
    let names: Vec<&str> = runaway.rules.iter().map(|rule| rule.name).collect();
    assert_eq!(names, ["sub_from_not", "not_from_sub"]);
}

#[test]
fn a_freeze_moves_but_is_not_copied() {
    for is_shared in [false, true] {
        let (mut graph, x, y) = with_arguments();
        let reversed = graph.add(Op::BITREVERSE, &[x]);
        let frozen = graph.add(Op::FREEZE, &[reversed]);
        let count = graph.add(Op::CTPOP, &[frozen]);
        let results = combine(&mut graph, &[count, if is_shared { frozen } else { y }], ()).unwrap();
        assert_eq!(graph.operand(results[0], 0) == frozen, is_shared);
    }
}

#[test]
fn extra_rules_come_first() {
    let (mut graph, x, _) = with_arguments();
    let sum = graph.add(Op::ADD, &[x, x]);
    let results = combine(&mut graph, &[sum], WithExtra).unwrap();
    assert_eq!(graph.op(results[0]), Op::SHL);
}

#[test]
fn a_rule_with_too_many_tests_to_nest_makes_them_all() {
    for (depth, is_last_equal, fires) in [(20, true, true), (19, true, false), (20, false, false)] {
        let (mut graph, x, y) = with_arguments();
        let innermost = graph.add(Op::SUB, &[x, if is_last_equal { y } else { x }]);
        let differences = (1..depth).fold(innermost, |inner, _| graph.add(Op::SUB, &[inner, y]));
        let zero = graph.build_constant(Type::I32, 0);
        let masked = graph.add(Op::AND, &[differences, zero]);
        assert_eq!(combine(&mut graph, &[masked], ()).unwrap() == [zero], fires, "{depth} {is_last_equal}");
    }
}
