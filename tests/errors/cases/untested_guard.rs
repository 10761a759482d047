patsel::rules!("untested_guard.pat");

fn main() {}
