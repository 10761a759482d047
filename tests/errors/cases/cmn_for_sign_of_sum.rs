patsel::rules!("cmn_for_sign_of_sum.pat");

fn main() {}
