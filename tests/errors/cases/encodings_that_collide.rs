patsel::rules!("encodings_that_collide.pat");

fn main() {}
