patsel::rules!("immediate_out_of_range.pat");

fn main() {}
