patsel::rules!("copy_that_clobbers.pat");

fn main() {}
