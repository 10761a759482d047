include "flags_machine.pat"

foreach i = 0...1 in def F#i : Register<"f"#i>;
def FPR : RegisterClass<[f32], [F0, F1]>;
