patsel::rules!("wrong_expansion.pat");

fn main() {}
