patsel::rules!("operand_left_out.pat");

fn main() {}
