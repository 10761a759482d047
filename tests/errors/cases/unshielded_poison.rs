patsel::rules!("unshielded_poison.pat");

fn main() {}
