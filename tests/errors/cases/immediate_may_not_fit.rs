patsel::rules!("immediate_may_not_fit.pat");

fn main() {}
