include "encoded.pat"

def ADDI : WithNumber<"addi", [{ rs + imm }], [{ 00001 imm[7:4|2:0] rs rd }]>;
