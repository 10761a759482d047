patsel::rules!("instruction_that_a_processor_lacks.pat");

fn main() {}
