patsel::rules!("false_commutativity.pat");

fn main() {}
