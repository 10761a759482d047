patsel::rules!("shadowed_rule.pat");

fn main() {}
