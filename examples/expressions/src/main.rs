//! Simplifies expressions: `cargo run -p expressions -- '(add (and x y) (lshr (xor y x) 1))'`.

mod graph;
mod text;

use graph::{Graph, Id};
use patsel::{Combiner, RuleInfo, Settings};
use std::error::Error;

patsel::rules!("src/rules.pat");

/// Notes the rules that fire.
struct Trace(Vec<RuleInfo>);

impl Settings<Graph> for Trace {
    fn fired(&mut self, _: &Graph, rule: &RuleInfo, _old: Id, _new: Id) {
        self.0.push(*rule);
    }
}

/// The simpler expression, and the rules that led to it.
fn simplify(expression: &str) -> Result<(String, Vec<RuleInfo>), Box<dyn Error>> {
    let (mut graph, mut trace) = (text::read(expression)?, Trace(Vec::new()));
    let operations = graph.operations();
    Combiner::default().run_with::<Rules, _>(&mut graph, &operations, &mut trace)?;
    Ok((text::write(&graph, graph.result()), trace.0))
}

fn main() -> Result<(), Box<dyn Error>> {
    for expression in std::env::args().skip(1) {
        let (simpler, rules) = simplify(&expression)?;
        println!("{simpler}");
        rules.iter().for_each(|rule| println!("  by {rule}"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::simplify;

    #[track_caller]
    fn check(expression: &str, expected: &str) {
        assert_eq!(simplify(expression).unwrap().0, expected);
    }

    #[test]
    fn the_librarys_rules_apply() {
        check("(sub (add x y) y)", "x");
        check("(mul 8 (shl x 2))", "(shl x 5)");
    }

    #[test]
    fn our_own_rules_apply_in_any_order_of_operands() {
        let (simpler, rules) = simplify("(add (lshr (xor y x) 1) (and x y))").unwrap();
        assert_eq!(simpler, "(average x y)");
        assert_eq!(rules[0].to_string(), "average_without_carry (src/rules.pat:12:1)");
        check("(lshr (average 0 x) 2)", "(lshr x 3)");
    }

    #[test]
    fn our_own_operation_folds_by_its_meaning() {
        check("(average 4294967295 4294967293)", "4294967294");
    }

    #[test]
    fn equal_parts_are_shared() {
        check("(average (udiv x y) (udiv x y))", "(udiv x y)");
    }

    #[test]
    fn malformed_text_is_refused() {
        for text in ["", "(add x)", "(add x y", "(add x y z)", "(frob x y)", "x y", ")"] {
            assert!(simplify(text).is_err(), "{text}");
        }
    }
}
