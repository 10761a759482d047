patsel::rules!("whole_register_of_bool.pat");

fn main() {}
