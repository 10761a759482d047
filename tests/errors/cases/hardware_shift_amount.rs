patsel::rules!("hardware_shift_amount.pat");

fn main() {}
