patsel::rules!("unknown_name.pat");

fn main() {}
