//! Runs trees beside a matcher that tries each rule in turn, in every order of its operands.

use patsel_core::{Cond, Op};
use patsel_patterns::matcher::*;
use patsel_patterns::model::{BindingId, Id, NodeId, NodeKind, Program, Rule, RuleId, RuleKind};
use patsel_tablegen::Sources;

/// All values are `i32`, but for compares, which are only roots. Equal terms are the same value.
#[derive(Clone, Debug, PartialEq)]
enum Term {
    Argument(u64),
    Constant(i128),
    Cond(Cond),
    Op(Op, Cond, Vec<Term>),
}

impl Term {
    fn text(&self) -> String {
        match self {
            Term::Argument(number) => format!("$x{number}"),
            Term::Constant(number) => number.to_string(),
            Term::Cond(cond) => format!("{cond:?}"),
            Term::Op(Op::ICMP, cond, operands) => {
                format!("(icmp {cond:?}, {}, {})", operands[0].text(), operands[1].text())
            }
            Term::Op(op, _, operands) => format!("({op:?} {}, {})", operands[0].text(), operands[1].text()),
        }
    }

    fn key_like(&self, key: Key) -> Option<Key> {
        Some(match (key, self) {
            (Key::Op(_), Term::Op(op, ..)) => Key::Op(*op),
            (Key::Op(_), Term::Constant(_)) => Key::Op(Op::CONSTANT),
            (Key::Op(_), _) => return None,
            (Key::Bits(_), Term::Constant(number)) => Key::Bits(*number as u128),
            (Key::Cond(_), Term::Cond(cond)) => Key::Cond(*cond),
            _ => panic!("{key:?} is asked of {self:?}"),
        })
    }
}

struct Random(fastrand::Rng);

impl Random {
    fn below(&mut self, count: u64) -> u64 {
        self.0.u64(..count)
    }

    fn term(&mut self, depth: u32, is_root: bool) -> Term {
        let ops = [Op::ADD, Op::AND, Op::SUB, Op::ICMP];
        match self.below(8) {
            choice if is_root || depth > 0 && choice > 2 => {
                let op = ops[self.below(if is_root { 4 } else { 3 }) as usize];
                let cond = if op == Op::ICMP {
                    [Cond::EQ, Cond::SLT, Cond::SGT][self.below(3) as usize]
                } else {
                    Cond::FALSE
                };
                Term::Op(op, cond, vec![self.term(depth - 1, false), self.term(depth - 1, false)])
            }
            0 => Term::Constant(self.below(3) as i128 - 1),
            _ => Term::Argument(self.below(4)),
        }
    }
}

fn build(patterns: impl Iterator<Item = String>) -> (Program, Matcher) {
    let rules: String = patterns.map(|pattern| format!("def : Combine<{pattern}, (value 0)>;\n")).collect();
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES);
    let root = sources.add_text("test.pat", format!("include \"std.pat\"\n{rules}"));
    let program = patsel_patterns::load(&mut sources, root)
        .unwrap_or_else(|errors| panic!("{}", errors.render(&sources, false)));
    let matcher = Matcher::build(&program, program.rules_of(RuleKind::Combine).map(|(id, _)| id));
    (program, matcher)
}

/// Whether the nodes match the terms beside them, given what is `bound`.
fn all_match(rule: &Rule, pending: &[(NodeId, &Term)], bound: &[(NodeId, &Term)]) -> bool {
    let Some((&(id, term), rest)) = pending.split_first() else { return true };
    if let Some((_, earlier)) = bound.iter().find(|(node, _)| *node == id) {
        return *earlier == term && all_match(rule, rest, bound);
    }
    let bound = [bound, &[(id, term)]].concat();
    match (&rule.nodes[id].kind, term) {
        (NodeKind::Value, _) => all_match(rule, rest, &bound),
        (NodeKind::Literal(wanted), Term::Constant(number)) => {
            wanted == number && all_match(rule, rest, &bound)
        }
        (NodeKind::Op(node), Term::Op(op, cond, operands)) if node.op == *op => {
            let orders = [(*cond, [0, 1]), (cond.swapped(), [1, 0])];
            orders[..if *op == Op::SUB { 1 } else { 2 }].iter().any(|(cond, order)| {
                let pairs = node.operands.iter().copied().zip(order.map(|index| &operands[index]));
                node.cond.is_none_or(|id| rule.nodes[id].kind == NodeKind::Cond(*cond))
                    && all_match(rule, &pairs.chain(rest.iter().copied()).collect::<Vec<_>>(), &bound)
            })
        }
        _ => false,
    }
}

struct Run<'a> {
    matcher: &'a Matcher,
    root: &'a Term,
    /// By binding, inside its loop.
    exchanged: Vec<Option<bool>>,
    tried: Vec<RuleId>,
}

impl Run<'_> {
    fn term(&self, binding: BindingId) -> Term {
        let Some(of) = self.matcher.bindings[binding].parent() else { return self.root.clone() };
        let Term::Op(_, cond, operands) = self.term(of) else { panic!("a leaf is looked into") };
        let exchanged = || self.exchanged[of.index()].expect("an order is asked for outside its loop");
        match self.matcher.bindings[binding] {
            Binding::Operand { index, .. } => operands[index].clone(),
            Binding::EitherOperand { index, .. } => operands[index ^ usize::from(exchanged())].clone(),
            Binding::Cond { order, .. }
                if order == Order::Exchanged || order == Order::Either && exchanged() =>
            {
                Term::Cond(cond.swapped())
            }
            _ => Term::Cond(cond),
        }
    }

    fn steps(&mut self, steps: &[Decision]) {
        for step in steps {
            match step {
                Decision::Switch { on, arms } => {
                    let key = self.term(*on).key_like(arms[0].0);
                    arms.iter().filter(|(own, _)| Some(*own) == key).for_each(|(_, steps)| self.steps(steps));
                }
                Decision::If { test: Test::Equal(a, b), .. } if self.term(*a) != self.term(*b) => {}
                Decision::If { test: Test::Negative(at, number), .. }
                    if self.term(*at) != Term::Constant(*number) => {}
                Decision::If { then, .. } => self.steps(then),
                Decision::BothOrders { of, then } => {
                    for exchanged in [false, true] {
                        self.exchanged[of.index()] = Some(exchanged);
                        self.steps(then);
                    }
                    self.exchanged[of.index()] = None;
                }
                Decision::Try { rule, .. } => self.tried.push(*rule),
            }
        }
    }
}

fn size(steps: &[Decision]) -> usize {
    let inside = |step: &Decision| match step {
        Decision::Switch { arms, .. } => arms.iter().map(|(_, steps)| size(steps)).sum(),
        Decision::If { then, .. } | Decision::BothOrders { then, .. } => size(then),
        Decision::Try { .. } => 0,
    };
    steps.iter().map(|step| 1 + inside(step)).sum()
}

#[test]
fn a_tree_tries_exactly_the_rules_that_match_in_their_order() {
    let mut random = Random(fastrand::Rng::with_seed(1));
    let patterns: Vec<Term> = (0..120).map(|round| random.term(1 + round % 3, true)).collect();
    let (program, matcher) = build(patterns.iter().map(Term::text));
    let mut matches = 0;
    for root in &patterns.iter().cloned().chain((0..400).map(|_| random.term(4, true))).collect::<Vec<_>>() {
        let mut run =
            Run { matcher: &matcher, root, exchanged: vec![None; matcher.bindings.len()], tried: Vec::new() };
        run.steps(&matcher.steps);
        run.tried.dedup();
        let matching = program
            .rules_of(RuleKind::Combine)
            .filter(|(_, rule)| all_match(rule, &[(rule.root, root)], &[]));
        assert_eq!(run.tried, matching.map(|(id, _)| id).collect::<Vec<_>>(), "on {}", root.text());
        matches += run.tried.len();
    }
    assert!(matches > 2000, "only {matches} rules matched");
}

#[test]
fn commutative_operations_do_not_multiply() {
    let chain = (0..20).fold("$x".to_owned(), |inner, step| format!("(add {inner}, imm:$c{step})"));
    assert!(size(&build([chain].into_iter()).1.steps) < 300);
}

#[test]
fn rules_that_differ_in_one_number_share_one_switch() {
    let (_, matcher) = build((0..100).map(|number| format!("(sub $x, {number})")));
    assert_eq!(size(&matcher.steps), 104);
}

#[test]
fn a_rule_with_more_tests_than_are_weighed_still_makes_them_all() {
    fn tree(leaves: std::ops::Range<i128>, odd_one: i128) -> Term {
        let middle = leaves.start.midpoint(leaves.end);
        match leaves.end - leaves.start {
            1 if leaves.start % 2 == 0 => Term::Argument(leaves.start as u64),
            1 => Term::Constant(i128::from(leaves.start == odd_one)),
            _ => {
                let halves = vec![tree(leaves.start..middle, odd_one), tree(middle..leaves.end, odd_one)];
                Term::Op(Op::SUB, Cond::FALSE, halves)
            }
        }
    }
    let patterns = [1, 99, 127].map(|odd_one| tree(0..128, odd_one));
    let (program, matcher) = build(patterns.iter().map(Term::text));
    for (root, (rule, _)) in patterns.iter().zip(program.rules_of(RuleKind::Combine)) {
        let mut run =
            Run { matcher: &matcher, root, exchanged: vec![None; matcher.bindings.len()], tried: Vec::new() };
        run.steps(&matcher.steps);
        assert_eq!(run.tried, [rule]);
    }
}
