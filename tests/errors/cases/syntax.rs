patsel::rules!("syntax.pat");

fn main() {}
