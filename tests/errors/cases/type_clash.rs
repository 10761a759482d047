patsel::rules!("type_clash.pat");

fn main() {}
