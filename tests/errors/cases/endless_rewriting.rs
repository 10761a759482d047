patsel::rules!("endless_rewriting.pat");

fn main() {}
