patsel::rules!("tied_rules.pat");

fn main() {}
