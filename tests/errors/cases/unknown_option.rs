patsel::rules!("nowhere.pat", proofs = "rules.lock");

fn main() {}
