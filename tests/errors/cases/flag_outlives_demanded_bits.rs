patsel::rules!("flag_outlives_demanded_bits.pat");

fn main() {}
