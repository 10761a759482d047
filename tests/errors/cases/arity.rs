patsel::rules!("arity.pat");

fn main() {}
