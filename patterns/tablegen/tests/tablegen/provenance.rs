//! What records know beyond TableGen: spans, captures, template arguments and how they were made.

use patsel_tablegen::Records;

use crate::accepted;

fn captures(records: &Records, record: &str) -> Vec<String> {
    let code = records.get(record).unwrap().value("Body").unwrap().as_code().unwrap();
    let mut all: Vec<_> =
        code.captures.iter().map(|(name, value)| format!("{name}={}", records.show(value))).collect();
    all.sort();
    all
}

#[test]
fn code_captures_the_variables_of_the_place_where_it_was_written() {
    let (_, records) = accepted(
        "defvar global = 7;
         class Has<code body, int N = 0> { code Body = body; int Field = 1; }
         class Width<int N> : Has<[{ x < N + global + Field }]> { defvar unused = N; }
         def class_argument : Width<12>;
         multiclass M<int N> {
           foreach i = [3] in { defvar sum = !add(N, i); def _a : Has<[{ sum*i-N + sums }]>; }
         }
         defm multi : M<4>;
         def operator : Has<!head(!foreach(k, [5], [{ k }]))>;",
    );
    assert_eq!(captures(&records, "class_argument"), ["N=12", "global=7"]);
    assert_eq!(captures(&records, "multi_a"), ["N=4", "i=3", "sum=7"]);
    assert_eq!(captures(&records, "operator"), ["k=5"]);
}

#[test]
fn pasted_code_keeps_the_captures_that_agree() {
    let (_, records) = accepted(
        r#"class Test<int n, int m> { code Body = [{ n < m }]; }
           def both { code Body = Test<1, 9>.Body # " && " # Test<2, 9>.Body; }"#,
    );
    assert_eq!(captures(&records, "both"), ["m=9", "n=?"]);
}

#[test]
fn instances_whose_code_captures_different_values_are_different_records() {
    let (_, records) = accepted(
        "class Has<code c> { code Body = c; } foreach n = [1, 2, 1] in def { Has h = Has<[{ n }]>; }",
    );
    let bodies: Vec<_> =
        records.derived_from("Has").map(|record| captures(&records, record.name())).collect();
    assert_eq!(bodies, [["n=1"], ["n=2"]]);
}

#[test]
fn spans_point_at_what_the_user_wrote() {
    let (sources, records) = accepted(
        "class Rule<dag from> { dag From = from; code When = ?; }
         class Wrapped<dag inner> : Rule<inner>;
         def add;
         def r : Wrapped<(add:$root $x, 0b1:$c)> { let When = [{ c > 0 }]; }",
    );
    let record = records.get("r").unwrap();
    assert_eq!(sources.text(record.span()), "def r");
    let from = record.field("From").unwrap();
    let dag = from.value.as_dag().unwrap();
    let spans = [from.span, dag.span, dag.operator.span, dag.args[0].span, dag.args[1].span];
    let whole = "(add:$root $x, 0b1:$c)";
    assert_eq!(spans.map(|span| sources.text(span)), [whole, whole, "add:$root", "$x", "0b1:$c"]);
    let when = record.value("When").unwrap().as_code().unwrap();
    assert_eq!([when.span, when.span_of(3..4)].map(|span| sources.text(span)), [" c > 0 ", ">"]);
}

#[test]
fn a_record_knows_its_template_arguments_and_its_making() {
    let (sources, records) = accepted(
        "class Imm<int N, bit Signed = 0>;
         class Scaled<int N> : Imm<!add(N, 1)>;
         multiclass Both<int n> { def _s : Scaled<n>; }
         foreach Bits = [5] in defm imm : Both<Bits>;",
    );
    let record = records.get("imm_s").unwrap();
    let argument = |name| record.template_argument(name).unwrap().value.as_int();
    assert_eq!((argument("N"), argument("Signed")), (Some(5), Some(0)));
    let chain: Vec<_> =
        record.chain(&records).into_iter().map(|label| (sources.text(label.span), label.text)).collect();
    assert_eq!(chain, [("defm imm", "in this expansion of `Both`".into()), ("Bits", "with Bits = 5".into())]);
}
