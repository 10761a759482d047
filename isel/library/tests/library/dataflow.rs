//! Rules with two results, through phis and over loads, on the bundled IR.

use crate::files::combined;
use patsel_core::{FeatureSet, Op, Type};
use patsel_ir::{Access, Align, Block, Function};
use patsel_library::{Combiner, Stage};
use patsel_rewrite::{ExtraRules, Operation};

patsel_macros::rules!("tests/library/beyond_trees.pat", crate = patsel_rewrite);

fn combiner() -> Combiner {
    let mut combiner = Combiner::default();
    combiner.set_target(Some(ExtraRules::of::<Rules>()), FeatureSet::EMPTY);
    combiner
}

/// The operations and labels that are left of a body, which the verifier has passed, and the whole text.
fn outline(body: &str) -> (String, String) {
    let text = format!(
        "declare void @use(i32)\ndefine void @f(i32 %a, i32 %b, i1 %c) {{\nentry:\n{body}\n  ret void\n}}\n"
    );
    let text = combined(&text, &mut combiner(), Stage::Optimize);
    let lines =
        text.lines().skip_while(|line| *line != "entry:").skip(1).take_while(|line| *line != "  ret void");
    let words = lines.filter_map(|line| line.rsplit(" = ").next()?.split_whitespace().next());
    (words.collect::<Vec<_>>().join(" "), text)
}

const QUOTIENT: &str = "  %q = udiv i32 %a, %b\n  call void @use(i32 %q)\n";
const REMAINDER: &str = "  %r = urem i32 %a, %b\n  call void @use(i32 %r)\n";

/// The entry goes to `left` or `right`, and each of those to `join`.
fn diamond(left: &str, right: &str, join: &str) -> (String, String) {
    let arms = format!("left:\n{left}  br label %join\nright:\n{right}  br label %join");
    outline(&format!("  br i1 %c, label %left, label %right\n{arms}\njoin:\n{join}"))
}

#[test]
fn one_division_serves_both_results_in_either_order() {
    assert_eq!(outline(&[QUOTIENT, REMAINDER].concat()).0, "udiv call mul sub call");
    assert_eq!(outline(&[REMAINDER, QUOTIENT].concat()).0, "udiv mul sub call call");
}

#[test]
fn two_results_stay_apart_unless_one_dominates_the_other() {
    assert_eq!(diamond(QUOTIENT, REMAINDER, "").0, "br left: udiv call br right: urem call br join:");
    assert_eq!(
        outline(&[QUOTIENT, &REMAINDER.replace("%a, %b", "%b, %a")].concat()).0,
        "udiv call urem call"
    );
}

#[test]
fn constants_fold_through_a_phi() {
    let join =
        "  %p = phi i32 [ 1, %left ], [ 20, %right ]\n  %s = add i32 %p, 300\n  call void @use(i32 %s)";
    let (operations, text) = diamond("", "", join);
    assert_eq!(operations, "br left: br right: br join: phi call");
    assert!(text.contains("[ 301, %left ], [ 320, %right ]"), "{text}");
}

#[test]
fn phis_match_with_their_edges_in_either_order() {
    let join = "  %p = phi i32 [ %a, %left ], [ 5, %right ]\n  %q = phi i32 [ 7, %right ], [ 0, %left ]\n  \
                %s = add i32 %p, %q\n  call void @use(i32 %s)";
    let (_, text) = diamond("", "", join);
    assert!(text.contains("[ %a, %left ], [ 12, %right ]"), "{text}");
}

#[test]
fn what_replaces_a_phi_goes_after_all_phis() {
    let join = "  %p = phi i32 [ %x, %left ], [ %y, %right ]\n  %q = phi i32 [ 1, %left ], [ %b, %right ]\n  \
                call void @use(i32 %p)\n  call void @use(i32 %q)";
    let (operations, text) = diamond("  %x = xor i32 %a, 3\n", "  %y = xor i32 %a, %b\n", join);
    assert_eq!(operations, "br left: br right: br join: phi phi xor call call");
    assert!(text.contains("[ 3, %left ], [ %b, %right ]"), "{text}");
}

#[test]
fn a_narrowed_load_keeps_its_space_and_no_more_alignment_than_it_has() {
    let mut function = Function::default();
    function.add_block();
    let (address, sixteen) = (function.add_argument(Type::I64, 0), function.intern_constant(Type::I32, 16));
    let mut append =
        |op, ty, operands: &[_]| function.append(Block::ENTRY, Operation::new(op, ty), operands, 0);
    let word = append(Op::LOAD, Type::I32, &[address]);
    let shifted = append(Op::LSHR, Type::I32, &[word, sixteen]);
    let half = append(Op::TRUNC, Type::I16, &[shifted]);
    let end = append(Op::RET, Type::VOID, &[half]);
    function.set_access(word, Access { space: 3, ..Access::plain(Align::covering(8)) });

    combiner().run(&mut function, Stage::Optimize).unwrap();
    let load = function.operand(end, 0);
    assert_eq!((function.op(load), function.ty(load)), (Op::LOAD, Type::I16));
    assert_eq!(function.access(load), Access { space: 3, ..Access::plain(Align::covering(2)) });
}
