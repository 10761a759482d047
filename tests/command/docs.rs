//! The manual's examples and links.

use crate::patsel;
use std::fs::{read_dir, read_to_string};
use std::path::PathBuf;

fn pages() -> Vec<(PathBuf, String)> {
    let paths = ["docs", "."].into_iter().flat_map(|folder| read_dir(folder).unwrap());
    let paths =
        paths.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref()));
    paths.map(|path| (path.clone(), read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("\n```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// A block that includes nothing goes on from the one before it.
#[test]
fn every_block_of_rules_passes_the_checks() {
    let mut count = 0;
    for (path, page) in pages() {
        let mut rules = String::new();
        for block in blocks(&page, "tablegen") {
            if block.lines().any(|line| line.starts_with("include ")) {
                rules.clear();
            }
            rules += &format!("{block}\n");
            let run = patsel(&["check", "-"], &rules);
            assert_eq!((run.status, &*run.errors), (Some(0), ""), "in {}:\n{block}", path.display());
            count += 1;
        }
    }
    assert!(count >= 10, "only {count} blocks were found");
}

#[test]
fn the_tutorials_code_is_the_examples() {
    let tutorial = read_to_string("docs/tutorial.md").unwrap();
    for (language, file) in [("tablegen", "src/wren.pat"), ("rust", "src/main.rs"), ("llvm", "scale.ll")] {
        let example = read_to_string(format!("examples/wren/{file}")).unwrap();
        assert_eq!(blocks(&tutorial, language).join("\n\n") + "\n", example, "{file}");
    }
}

#[test]
fn links_lead_somewhere() {
    for (path, page) in pages() {
        let prose: String = page.split("\n```").step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for link in links.filter(|link| !link.is_empty() && !link.contains(':')) {
            assert!(path.with_file_name(link).exists(), "{} links to {link}", path.display());
        }
    }
}

#[test]
fn every_subcommand_is_described_and_its_help_has_an_example() {
    let (page, help) = (read_to_string("docs/command.md").unwrap(), patsel(&["--help"], "").output);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names: Vec<&str> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"explain"), "{help}");
    for name in names.into_iter().filter(|name| *name != "help") {
        assert!(page.contains(&format!("| `{name} ")), "docs/command.md lacks {name}");
        assert!(patsel(&[name, "--help"], "").output.contains("Example"), "{name} has no example");
    }
}

#[test]
fn a_newcomers_slips_get_advice() {
    let wren = read_to_string("examples/wren/src/wren.pat").unwrap();
    let slips = [
        ("include \"target.pat\"", "", "it is declared by `include \"target.pat\"`"),
        ("include \"lowerings.pat\"", "", "it is declared by `include \"lowerings.pat\"`"),
        ("def : Processor", "// ", "a claim needs a `Processor` record"),
        ("int(a == b)", "a == b", "`int(...)` makes 0 or 1"),
        ("lshr i32:$a", "lshr $a", "the bits of a register above a narrow value are unknown"),
    ];
    for (right, wrong, advice) in slips {
        let errors = patsel(&["check", "-"], &wren.replace(right, wrong)).errors;
        assert!(errors.contains(advice), "without `{right}`:\n{errors}");
    }
}
