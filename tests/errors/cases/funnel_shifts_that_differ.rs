patsel::rules!("funnel_shifts_that_differ.pat");

fn main() {}
