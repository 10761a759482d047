patsel::rules!("saturating_shifts.pat");

fn main() {}
