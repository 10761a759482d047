patsel::rules!("misread_flags.pat");

fn main() {}
