patsel::rules!("unknown_feature.pat");

fn main() {}
