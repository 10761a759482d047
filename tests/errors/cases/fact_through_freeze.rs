patsel::rules!("fact_through_freeze.pat");

fn main() {}
