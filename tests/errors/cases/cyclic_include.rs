patsel::rules!("cyclic_include.pat");

fn main() {}
