patsel::rules!("new_division_by_zero.pat");

fn main() {}
