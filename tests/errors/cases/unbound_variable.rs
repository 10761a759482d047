patsel::rules!("unbound_variable.pat");

fn main() {}
