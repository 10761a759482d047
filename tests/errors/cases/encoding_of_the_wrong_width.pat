include "encoded.pat"

def ADDI : WithNumber<"addi", [{ rs + imm }], [{ 001 imm rs rd }]>;
