patsel::rules!("encoding_of_the_wrong_width.pat");

fn main() {}
