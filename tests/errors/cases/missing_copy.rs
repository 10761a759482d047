patsel::rules!("missing_copy.pat");

fn main() {}
