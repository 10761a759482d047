use crate::printing::edited;
use crate::{EVERYTHING, dump, expect_file};

#[test]
fn each_error_has_its_place_and_cause() {
    let report = |line| format!("{line}\n    {}\n", dump(line).expect_err(line));
    expect_file("errors.expected", &include_str!("files/errors.txt").lines().map(report).collect::<String>());
}

#[test]
fn columns_count_characters_and_not_the_byte_order_mark() {
    assert_eq!(dump("\u{feff}oops").unwrap_err(), "in.ll:1:1: expected a definition, found `oops`");
    assert_eq!(
        dump("\r\n@\"é\" = oops").unwrap_err(),
        "in.ll:2:8: expected `global`, `constant` or `alias`, found `oops`"
    );
}

#[test]
fn nesting_is_limited() {
    let nest = |open: &str, middle: &str, close: &str| {
        [open.repeat(5000), middle.to_owned(), close.repeat(5000)].concat()
    };
    let expression = nest("xor (i64 ", "ptrtoint (ptr @f to i64)", ", i64 1)");
    let chain: String = (0..5000).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect();
    for text in [
        format!("@g = global {} zeroinitializer", nest("[1 x ", "i8", "]")),
        format!("@g = global {} null", nest("void (", "i8", ")*")),
        format!("@f = global i64 {expression}"),
        format!("define i64 @f() {{ ret i64 {expression} }}"),
        chain + "%t5000 = type i8",
    ] {
        assert!(dump(text).unwrap_err().ends_with("types and constants may nest at most 200 deep"));
    }
}

/// Reading may go either way, but what is read must print as something that reads.
fn survives(text: &[u8]) {
    if let Ok(printed) = edited(text, |function| function.remove_dead_code()) {
        assert_eq!(dump(printed).err(), None, "from {}", String::from_utf8_lossy(text));
    }
}

#[test]
fn damaged_text_is_refused_or_read() {
    let words: Vec<&str> = EVERYTHING.split_inclusive([' ', '\n', '(', ',']).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..600 {
        let mut damaged = words.clone();
        damaged[random.usize(..words.len())] =
            if random.usize(..4) == 0 { "" } else { words[random.usize(..words.len())] };
        survives(damaged.concat().as_bytes());
        survives(&EVERYTHING.as_bytes()[..random.usize(..EVERYTHING.len())]);
    }
}
