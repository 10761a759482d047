//! Bounds that keep the cost of a large function in proportion.

use crate::{output_of, patsel};

#[test]
fn a_computed_goto_is_copied_into_its_cases_only_while_they_are_few() {
    let dispatches = |count: usize| {
        let targets: Vec<String> = (0..count).map(|n| format!("label %case{n}")).collect();
        let case =
            |n| format!("case{n}:\nstore volatile ptr blockaddress(@f, %case{n}), ptr %p\nbr label %next\n");
        let text = format!(
            "define void @f(ptr %p) {{\nbr label %next\nnext:\n%to = load volatile ptr, ptr %p\nindirectbr ptr %to, [{}]\n{}}}",
            targets.join(", "),
            (0..count).map(case).collect::<String>()
        );
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        output_of(&mut patsel(file.path(), ["--mtriple=riscv64", "-o", "-"])).matches("\tjr").count()
    };
    let [few, many] = [200, 2000].map(dispatches);
    assert!(few >= 200 && many < 200, "{few} and {many} indirect jumps");
}
