use patsel_core::{FeatureSet, Op};
use patsel_patterns::model::{NodeKind, Program, Rule};

use crate::{MACHINE, program};

fn only_rule(program: &Program) -> &Rule {
    let [rule] = program.rules.values() else { panic!("{} rules", program.rules.len()) };
    rule
}

/// The types of the named nodes, in each instance.
fn instances(text: &str, names: &[&str]) -> Vec<String> {
    let program = program(text);
    let rule = only_rule(&program);
    let node = |name: &str| rule.nodes.iter().find(|(_, node)| node.name.as_deref() == Some(name)).unwrap().0;
    let types = |instance| {
        names.iter().map(|name| rule.type_of(node(name), instance).to_string()).collect::<Vec<_>>()
    };
    rule.instances.iter().map(|instance| types(instance).join(" ")).collect()
}

#[test]
fn open_types_range_over_the_well_typed_choices() {
    assert_eq!(instances("def r : Combine<(add $x, 0), (value $x)>;", &["x"]), ["i8", "i16", "i32", "i64"]);
    assert_eq!(
        instances("def r : Combine<(trunc (zext:$w i16:$x)), (value $x)>;", &["x", "w"]),
        ["i16 i32", "i16 i64"]
    );
    assert_eq!(instances("def r : Combine<(fneg (fneg $x)), (value $x)>;", &["x"]), ["f32", "f64"]);
    assert_eq!(instances("def r : Combine<(bswap (bswap $x)), (value $x)>;", &["x"]), ["i16", "i32", "i64"]);
}

#[test]
fn literals_and_guards_on_widths_choose_instances() {
    assert_eq!(instances("def r : Combine<(and $x, 255), (value $x)>;", &["x"]).len(), 4);
    assert_eq!(instances("def r : Combine<(and $x, -129), (value $x)>;", &["x"]), ["i16", "i32", "i64"]);
    let text = "def r : Combine<(and $x, imm:$c), (value $x)> { let When = [{ width(x) > 32 && c == 1 }]; }";
    assert_eq!(instances(text, &["x"]), ["i64"]);
    assert_eq!(only_rule(&program(text)).guards.len(), 1);
}

#[test]
fn only_rules_that_keep_lanes_apart_cover_vectors() {
    let is_lane_wise = |text| only_rule(&program(text)).is_lane_wise;
    assert!(is_lane_wise("def r : Combine<(select (icmp eq, $x, $y), $x, $y), (value $y)>;"));
    let splats =
        "def r : Combine<(add:$v (splat_vector i8:$a), (splat_vector i8:$b)), (splat_vector (add $a, $b))>;";
    assert!(!is_lane_wise(splats));
    assert_eq!(instances(splats, &["v"]), ["v2i8", "v4i8", "v8i8", "v16i8"]);
}

#[test]
fn a_name_given_twice_is_one_node() {
    let program = program("def r : Combine<(sub $t, (trunc $x):$t), (value 0)>;");
    let rule = only_rule(&program);
    let operands = rule.nodes[rule.root].kind.operands();
    assert_eq!(operands[0], operands[1]);
    assert_eq!(rule.nodes[operands[0]].kind.as_op().unwrap().op, Op::TRUNC);
}

#[test]
fn equal_parts_of_the_right_side_are_built_once_unless_their_types_differ() {
    let built = |to: &str| only_rule(&program(&format!("def r : Combine<(i64 (sext i8:$x)), {to}>;"))).cost;
    assert_eq!(built("(add (zext $x), (zext $x))"), 2);
    assert_eq!(built("(add (zext $x), (zext (i32 (zext $x))))"), 4);
}

#[test]
fn fragments_give_a_rule_for_each_form_and_keep_their_names_to_themselves() {
    let program = program(
        "def scaled : PatFrags<(ops $v), [(shl $v, imm:$x), (mul $v, imm:$x)]> { let When = [{ x > 1 }]; }
         def r : Combine<(and (scaled $x), (scaled $y)), (value $x)>;",
    );
    assert_eq!(program.rules.len(), 4);
    assert!(program.rules.values().iter().all(|rule| rule.guards.len() == 2 && rule.name == "r"));
}

#[test]
fn rules_order_themselves() {
    let program = program(&format!(
        "{MACHINE}
         def general : Pat<(add $a, $b), (ADD $a, $b)>;
         def constant : Pat<(add $a, simm8:$c), (ADDI $a, $c)>;
         def dear : Pat<(shl $a, 1), (ADD (ADDI $a, 0), $a)>;
         def cheap : Pat<(shl $a, 1), (TWICE $a)>;"
    ));
    let names: Vec<_> = program.rules.values().iter().map(|rule| rule.name.as_str()).collect();
    assert_eq!(names, ["cheap", "dear", "constant", "general"]);
}

#[test]
fn a_rule_needs_the_features_of_what_it_emits() {
    let program = program(&format!(
        "{MACHINE} def Doubled : OutPatFrag<(ops $x), (TWICE $x)>; def : Pat<(add $a, $a), (Doubled $a)>;"
    ));
    let rule = only_rule(&program);
    let holds = |feature| rule.condition.holds(program.subtargets.closure(FeatureSet::single(feature)));
    assert_eq!((holds(1), holds(2)), (false, true));
    assert_eq!(rule.name, "add.TWICE");
}

#[test]
fn types_follow_the_mode_and_the_register_class() {
    let text = format!("{MACHINE} def : Pat<(add $a, $b), (ADD $a, $b)>;");
    assert_eq!(instances(&text, &["a"]), ["i32", "i8", "i64", "i8"]);
}

#[test]
fn the_producer_of_flags_runs_last() {
    let program = program(&format!(
        "{MACHINE} def : Pat<(select (icmp ult, Word:$a, $b), (add $a, 1), $b), (PICK (CMP $a, $b), (ADDI $a, 1), $b)>;"
    ));
    let emitted = only_rule(&program).right().filter_map(|(_, node)| match node.kind {
        NodeKind::Instruction { instruction, .. } => {
            Some(program.machine.instructions[instruction].name.as_str())
        }
        _ => None,
    });
    assert_eq!(emitted.collect::<Vec<_>>(), ["ADDI", "CMP", "PICK"]);
}
