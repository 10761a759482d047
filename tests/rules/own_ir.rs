//! Generated rules over an IR of this test's own: a list of nodes in which equal ones are shared.

use patsel::{Cond, Context, Flags, Ir, KnownBits, Op, Operation, RuleId, RuleSet, Type};

patsel::rules!("tests/rules/files/own_ir.pat");

#[derive(Default)]
struct Graph {
    /// The number is a constant's bits, or an argument's letter.
    nodes: Vec<(Operation, Vec<usize>, u128)>,
    switched_off: &'static str,
}

impl Ir for Graph {
    type Value = usize;

    fn op(&self, value: usize) -> Op {
        self.nodes[value].0.op
    }

    fn ty(&self, value: usize) -> Type {
        self.nodes[value].0.ty
    }

    fn operand(&self, value: usize, index: usize) -> usize {
        self.nodes[value].1[index]
    }

    fn constant(&self, value: usize) -> u128 {
        self.nodes[value].2
    }

    fn cond(&self, value: usize) -> Cond {
        self.nodes[value].0.cond
    }

    fn flags(&self, value: usize) -> Flags {
        self.nodes[value].0.flags
    }

    fn has_one_use(&self, value: usize) -> bool {
        self.nodes.iter().flat_map(|node| &node.1).filter(|&&operand| operand == value).count() == 1
    }
}

impl Context<Graph> for Graph {
    fn ir(&self) -> &Graph {
        self
    }

    fn build_constant(&mut self, ty: Type, bits: u128) -> usize {
        self.node(Operation::new(Op::CONSTANT, ty), &[], bits)
    }

    fn build(&mut self, _root: usize, operation: Operation, operands: &[usize]) -> usize {
        self.node(operation, operands, 0)
    }

    fn known_bits(&mut self, value: usize) -> KnownBits {
        Rules::known_bits(self, value).unwrap_or_default()
    }

    fn is_enabled(&mut self, rule: RuleId) -> bool {
        info(rule).name != self.switched_off
    }
}

impl Hooks<Graph> for Rules {
    fn is_favoured(graph: &Graph, root: usize) -> bool {
        graph.text(graph.operand(root, 0)) == "x"
    }
}

fn info(rule: RuleId) -> patsel::RuleInfo {
    <Rules as RuleSet<Graph>>::RULES[rule.index()]
}

impl Graph {
    fn node(&mut self, operation: Operation, operands: &[usize], number: u128) -> usize {
        let node = (operation, operands.to_vec(), number);
        self.nodes.iter().position(|known| *known == node).unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    /// Reads postfix words. A leaf has type `ty`, and each `zext` or `sext` doubles the width.
    fn read(&mut self, ty: Type, text: &str) -> usize {
        let mut stack = Vec::<usize>::new();
        for word in text.split(' ') {
            let top = stack.last().map_or(ty, |&top| self.ty(top));
            let (name, flags) = word
                .split_once('.')
                .map_or((word, Flags::NONE), |(name, flag)| (name, Flags::named(flag).unwrap()));
            let (operation, arity) = match (Op::named(name), Cond::named(name)) {
                (Some(op @ (Op::ZEXT | Op::SEXT)), _) => {
                    (Operation::new(op, top.with_lane(Type::int(top.width() * 2))), 1)
                }
                (Some(op), _) => (Operation::new(op, top).with_flags(flags), 2),
                (_, Some(Cond::TRUE)) => (Operation::new(Op::CONSTANT, top), 0),
                (_, Some(cond)) => (Operation::new(Op::ICMP, top.with_lane(Type::I1)).with_cond(cond), 2),
                _ if word.parse::<i128>().is_ok() => (Operation::new(Op::CONSTANT, top), 0),
                _ => (Operation::new(Op::OPAQUE, ty), 0),
            };
            let number = match operation.op {
                Op::CONSTANT => word.parse::<i128>().unwrap_or(1) as u128 & top.mask(),
                Op::OPAQUE => word.as_bytes()[0].into(),
                _ => 0,
            };
            let operands = stack.split_off(stack.len() - arity);
            stack.push(self.node(operation, &operands, number));
        }
        stack[stack.len() - 1]
    }

    fn text(&self, value: usize) -> String {
        let (operation, operands, number) = &self.nodes[value];
        let word = match operation.op {
            Op::CONSTANT => number.to_string(),
            Op::OPAQUE => char::from(*number as u8).to_string(),
            Op::ICMP => operation.cond.name().to_owned(),
            op::average => "average".to_owned(),
            op => format!("{op:?}"),
        };
        operands.iter().map(|&operand| self.text(operand)).chain([word]).collect::<Vec<_>>().join(" ")
    }

    /// The rule that fires and what it gives, or nothing.
    fn rewrite(&mut self, ty: Type, text: &str) -> String {
        let root = self.read(ty, text);
        let Some(rewrite) = Rules::combine(self, root) else { return String::new() };
        assert_eq!(self.ty(rewrite.value), self.ty(root));
        format!("{}: {}", info(rewrite.rule).name, self.text(rewrite.value))
    }
}

#[track_caller]
fn check(ty: Type, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(Graph::default().rewrite(ty, text), *expected, "on `{text}` at {ty}");
    }
}

#[test]
fn patterns_match_values_numbers_and_flags() {
    check(
        Type::I32,
        &[("x 0 add", "add_zero: x"), ("x 1 add", ""), ("x x add", "add_self: x 1 shl"), ("x y add", "")],
    );
    check(Type::I32, &[("0 0 x sub.nsw sub", "negate_twice: x"), ("0 0 x sub.nuw sub", "")]);
    check(Type::I8, &[("x 255 and", "and_ones: x")]);
    check(Type::I16, &[("x 255 and", ""), ("x -1 and", "and_ones: x")]);
}

#[test]
fn operands_commute_and_compares_swap() {
    for and in ["x y and", "y x and"] {
        for half in ["x y xor 1 lshr", "y x xor 1 lshr"] {
            for text in [format!("{and} {half} add"), format!("{half} {and} add")] {
                let rewritten = Graph::default().rewrite(Type::I16, &text).replace("y x", "x y");
                assert_eq!(rewritten, "carry_free_average: x y average", "on `{text}`");
            }
        }
    }
    check(Type::I16, &[("x y and x z xor 1 lshr add", ""), ("x y and 1 x y xor lshr add", "")]);
    check(Type::I64, &[("x 1 ult", "below_one: x 0 eq"), ("1 x ugt", "below_one: x 0 eq"), ("1 x ult", "")]);
    check(Type::I64, &[("x y slt true xor", "invert: x y sge")]);
}

#[test]
fn a_second_use_stops_a_rule_that_asks_for_one() {
    let mut graph = Graph::default();
    graph.read(Type::I8, "x y xor 1 lshr z sub");
    assert_eq!(graph.rewrite(Type::I8, "x y and x y xor 1 lshr add"), "");
}

#[test]
fn the_more_specific_rule_fires_unless_it_is_switched_off() {
    check(
        Type::I32,
        &[("2 x mul", "double: x x add"), ("x 8 mul", "scale: x 3 shl"), ("x 6 mul", ""), ("x 0 mul", "")],
    );
    assert_eq!(
        Graph { switched_off: "double", ..Graph::default() }.rewrite(Type::I32, "x 2 mul"),
        "scale: x 1 shl"
    );
}

#[test]
fn a_rule_fires_only_at_the_types_that_were_checked() {
    for ty in [Type::I1, Type::int(24), Type::I128, Type::I128.with_lanes(2)] {
        check(ty, &[("x 0 add", "")]);
    }
    check(Type::I16.with_lanes(4), &[("x 8 mul", "scale: x 3 shl"), ("x zext zext", "extend_once: x zext")]);
    check(Type::I32, &[("x zext zext", "")]);
    check(Type::I64, &[("0 0 x sub.nsw sub", "")]);
}

#[test]
fn guards_ask_the_caller_and_the_hooks() {
    check(Type::I8, &[("x zext 511 and", "needless_mask: x zext"), ("x zext 127 and", "")]);
    check(Type::I8, &[("x x umin", "favoured: x"), ("y y umin", "")]);
}

#[test]
fn transfer_functions_answer_for_the_operands_as_they_stand() {
    let mut graph = Graph::default();
    let [zext, sext, and] = ["x zext", "x sext", "12 x and"].map(|text| graph.read(Type::I8, text));
    assert_eq!(Rules::known_bits(&mut graph, zext), Some(KnownBits { zeros: 0xff00, ones: 0 }));
    assert_eq!([sext, zext].map(|value| Rules::sign_bits(&mut graph, value)), [Some(9), None]);
    let demands = Rules::demanded_bits(&mut graph, and).unwrap();
    assert_eq!([0, 1].map(|operand| demands.of_operand(operand) as u8), [0xff, 12]);
}

#[test]
fn constants_fold_by_the_meanings() {
    let fold = |op, ty, a, b| <Rules as RuleSet<Graph>>::fold(Operation::new(op, ty), &[(ty, a), (ty, b)]);
    assert_eq!(fold(op::average, Type::I128, u128::MAX, u128::MAX - 2), Some(u128::MAX - 1));
    assert_eq!(fold(Op::SDIV, Type::int(5), 0b11001, 2), Some(0b11101));
    assert_eq!([fold(Op::UDIV, Type::I8, 1, 0), fold(Op::SDIV, Type::I8, 0x80, 0xff)], [None, None]);
    assert_eq!([op::average, Op::SUB].map(<Rules as RuleSet<Graph>>::is_commutable), [true, false]);
}

#[test]
fn a_rule_knows_its_group_and_position() {
    let rule = <Rules as RuleSet<Graph>>::RULES.iter().find(|rule| rule.name == "add_self").unwrap();
    assert_eq!((rule.kind, rule.group), ("Combine", "shifts"));
    assert_eq!(rule.to_string(), "add_self (tests/rules/files/own_ir.pat:9:1)");
}

#[test]
fn a_long_matcher_reaches_each_of_its_rules() {
    for number in 1000..1260 {
        for (text, rule) in [(format!("x {number} sub"), "minus"), (format!("{number} x sub"), "from")] {
            let rewrite = Graph::default().rewrite(Type::I32, &text);
            assert!(rewrite.starts_with(&format!("{rule}_{number}")), "{text}: {rewrite}");
        }
    }
}
