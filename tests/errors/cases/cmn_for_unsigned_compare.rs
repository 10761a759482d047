patsel::rules!("cmn_for_unsigned_compare.pat");

fn main() {}
