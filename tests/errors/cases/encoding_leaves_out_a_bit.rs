patsel::rules!("encoding_leaves_out_a_bit.pat");

fn main() {}
