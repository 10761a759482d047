patsel::rules!("../../../target/without_v60/hexagon.pat");

fn main() {}
