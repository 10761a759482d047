patsel::rules!("only_for_uniform_values.pat");

fn main() {}
