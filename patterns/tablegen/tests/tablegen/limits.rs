//! Inputs that would take all the time, memory or stack are refused, with a position.

use crate::{accepted, refused};

#[track_caller]
fn reaches_limit(text: &str, limit: &str) {
    let message = refused(text);
    assert!(message.contains(limit) && message.contains("test.td:") && message.len() < 5000, "{message}");
}

#[test]
fn deep_syntax() {
    for opening in ["(op ", "[", "{", "!not(", "A<"] {
        reaches_limit(&format!("defvar x = {}", opening.repeat(100_000)), "levels of nesting");
    }
    for link in ["foreach i = {1} in ", "let a = 1 in ", "if 0 then def; else "] {
        reaches_limit(&link.repeat(1000), "levels of nesting");
    }
    reaches_limit(&format!("defvar x = [0]{};", "[0,]".repeat(1000)), "levels of nesting");
}

#[test]
fn long_flat_syntax_is_not_deep() {
    let (_, records) = accepted(&"foreach i = [1] in if i then def; else { def; }\n".repeat(500));
    assert_eq!(records.iter().len(), 500);
}

#[test]
fn large_values() {
    reaches_limit("foreach i = 0...3000000000 in def;", "items in a value or a loop");
    reaches_limit("defvar x = !listsplat(0, 3000000000);", "items in a value or a loop");
    reaches_limit(r#"defvar x = !foldl("ab", !range(99), s, i, s # s);"#, "items in a value or a loop");
    reaches_limit("defvar x = !foldl((?), !range(99), d, i, (? d, d));", "items in a value or a loop");
    reaches_limit("defvar x = !foldl((?), !range(999), d, i, (? d));", "levels of nesting in a value");
    reaches_limit("def a { bits<3000000000> b; }", "bits in a value");
}

#[test]
fn endless_recursion() {
    reaches_limit("class A<int n> { A next = A<!add(n, 1)>; } def : A<0>;", "class instances that wait");
    let sum = format!("{}A<!add(n, 1)>.v{}", "!add(1, ".repeat(150), ")".repeat(150));
    reaches_limit(&format!("class A<int n> {{ int v = {sum}; }} def : A<0>;"), "levels of nested evaluation");
}

#[test]
fn endless_work() {
    reaches_limit("foreach i = 0...99999 in foreach j = 0...99999 in {}", "steps of evaluation");
    reaches_limit("foreach i = 0...999 in foreach j = 0...999 in def;", "more than");
}
