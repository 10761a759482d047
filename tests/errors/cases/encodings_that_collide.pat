include "encoded.pat"

def ADDI : WithNumber<"addi", [{ rs + imm }], [{ 0001 imm rs rd }]>;
def ANDI : WithNumber<"andi", [{ rs & imm }], [{ 0001 rd rs imm }]>;
