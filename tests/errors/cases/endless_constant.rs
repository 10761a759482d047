patsel::rules!("endless_constant.pat");

fn main() {}
