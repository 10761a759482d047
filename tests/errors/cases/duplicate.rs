patsel::rules!("duplicate.pat");

fn main() {}
