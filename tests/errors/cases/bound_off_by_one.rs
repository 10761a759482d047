patsel::rules!("bound_off_by_one.pat");

fn main() {}
