patsel::rules!("unexpanded_pseudo.pat");

fn main() {}
