patsel::rules!("missing_include.pat");

fn main() {}
