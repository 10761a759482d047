//! Rules that load.

use super::graph::Graph;
use patsel_rewrite::{Combiner, Ir, Op, Type};

patsel_macros::rules!("tests/library/engine/memory.pat", crate = patsel_rewrite);

/// What `result` becomes.
fn combine(graph: &mut Graph, result: usize) -> usize {
    let sink = graph.add(Op::OPAQUE, &[result]);
    let operations = graph.operations.clone();
    Combiner::default().run::<Rules, _>(graph, &operations).unwrap();
    graph.operand(sink, 0)
}

/// Loads a word, lets `between` add to the graph, and cuts the word to a byte.
fn is_narrowed(between: impl Fn(&mut Graph, usize, usize)) -> bool {
    let mut graph = Graph::default();
    let address = graph.typed(Op::OPAQUE, Type::I64, &[]);
    let word = graph.add(Op::LOAD, &[address]);
    between(&mut graph, address, word);
    let byte = graph.typed(Op::TRUNC, Type::I8, &[word]);
    let byte = combine(&mut graph, byte);
    graph.op(byte) == Op::LOAD
}

#[test]
fn a_load_moves_past_arithmetic_and_plain_loads() {
    assert!(is_narrowed(|_, _, _| {}));
    assert!(is_narrowed(|graph, address, _| {
        let other = graph.typed(Op::LOAD, Type::I64, &[address]);
        graph.typed(Op::ADD, Type::I64, &[other, address]);
    }));
}

#[test]
fn a_load_stays_before_what_may_write() {
    for op in [Op::STORE, Op::CALL, Op::OPAQUE] {
        assert!(
            !is_narrowed(|graph, address, _| _ = graph.typed(op, Type::VOID, &[address, address])),
            "{op:?}"
        );
    }
    assert!(!is_narrowed(|graph, address, _| {
        let other = graph.add(Op::LOAD, &[address]);
        graph.volatile.push(other);
    }));
}

#[test]
fn a_volatile_load_stays_whole_and_a_load_stays_in_its_block() {
    assert!(!is_narrowed(|graph, _, word| graph.volatile.push(word)));
    assert!(!is_narrowed(|graph, _, _| graph.block += 1));
}

#[test]
fn two_loads_are_equal_only_with_no_store_between() {
    for has_store in [false, true] {
        let mut graph = Graph::default();
        let address = graph.typed(Op::OPAQUE, Type::I64, &[]);
        let first = graph.add(Op::LOAD, &[address]);
        if has_store {
            graph.typed(Op::STORE, Type::VOID, &[address, address]);
        }
        let second = graph.add(Op::LOAD, &[address]);
        let difference = graph.add(Op::SUB, &[first, second]);
        let difference = combine(&mut graph, difference);
        assert_eq!(graph.op(difference), if has_store { Op::SUB } else { Op::CONSTANT });
    }
}

#[test]
fn a_root_load_is_rewritten_unless_it_is_volatile() {
    for is_volatile in [false, true] {
        let mut graph = Graph::default();
        let address = graph.typed(Op::OPAQUE, Type::I64, &[]);
        let load = graph.typed(Op::LOAD, Type::F32, &[address]);
        graph.volatile.extend(is_volatile.then_some(load));
        let load = combine(&mut graph, load);
        assert_eq!(graph.op(load), if is_volatile { Op::LOAD } else { Op::BITCAST });
    }
}
