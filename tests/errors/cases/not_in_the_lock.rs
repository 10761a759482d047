patsel::rules!("not_in_the_lock.pat", lock = "not_in_the_lock.lock");

fn main() {}
