patsel::rules!("bits_above_a_bool.pat");

fn main() {}
