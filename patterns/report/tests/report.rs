//! The page of the tutorial's target.

use patsel_report::Subject;
use patsel_tablegen::Sources;

fn page(edit: impl Fn(String) -> String, filter: Option<&str>) -> String {
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES);
    let root = sources
        .add_text("wren.pat", edit(std::fs::read_to_string("../../examples/wren/src/wren.pat").unwrap()));
    let records = patsel_patterns::records(&mut sources, root).unwrap();
    let program = patsel_patterns::elaborate(&records, &sources).unwrap();
    let settings =
        filter.map(|name| patsel_prover::Settings { filters: vec![name.to_owned()], ..Default::default() });
    let proofs = settings.map(|settings| patsel_prover::prove(&program, &settings, |_, _| {}).unwrap());
    Subject {
        title: "wren",
        sources: &sources,
        records: &records,
        program: &program,
        proofs: proofs.as_ref(),
    }
    .page()
}

/// For each processor, the classes of the cells in an operation's row.
fn rows(page: &str, operation: &str) -> Vec<String> {
    let rows = page.lines().filter(|line| line.contains(&format!("<td>{operation}</td>")));
    let classes = |row: &str| {
        Vec::from_iter(row.split("<td class=\"").skip(1).filter_map(|cell| cell.split('"').next())).join(" ")
    };
    rows.map(classes).collect()
}

#[test]
fn the_grid_says_how_each_processor_compiles_an_operation() {
    let whole = page(|text| text, None);
    assert_eq!(rows(&whole, "add"), ["lowered one one one lowered"; 2]);
    let products = rows(&whole, "mul");
    assert!(products[0].ends_with("call call") && products[1].ends_with("one lowered"), "{products:?}");
    assert!(whole.contains("href=\"#rule-mul.MUL\"") && whole.contains("id=\"rule-mul.MUL\""));
    let holed = page(|text| text.replace("def : Pat<(lshr i32:$a, $b), (SHR $a, $b)>;", ""), None);
    assert!(rows(&holed, "lshr")[0].contains("missing"));
}

#[test]
fn instructions_have_their_meanings_and_rules_their_sides() {
    let page = page(|text| text, None);
    assert!(page.contains("load(a + signed(n), Bits)\nwhere Bits = 16"));
    assert!(page.contains("(zext i16:$a)\n→ (AND $a, (i32 [{ ones(a) }]))"));
}

#[test]
fn text_from_the_file_stays_text() {
    let markup = r#"\"><b>bold</b>&amp;"#;
    let page = page(
        |text| {
            text.replace("\"halt\"", &format!("\"{markup}\""))
                .replace("def scale", &format!("def \"{markup}\""))
        },
        None,
    );
    assert!(!page.contains("<b>bold") && !page.contains("\"\">bold"));
    assert_eq!(page.matches("&quot;&gt;&lt;b&gt;bold&lt;/b&gt;&amp;amp;").count(), 3);
}

#[test]
#[ignore = "needs z3"]
fn a_rule_has_its_proof_state() {
    let page = page(|text| text.replace("(XOR $a, $b)>", "(OR $a, $b)>"), Some("or.OR"));
    assert!(page.contains("class=\"proved\">proved") && page.contains("class=\"refuted\">refuted"));
}
