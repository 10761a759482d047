//! Instructions with two results, and the target's own intrinsics.

use crate::flags::{check, compile};

#[test]
fn one_instruction_serves_both_its_results() {
    let count = |body: &str, mnemonic: &str| {
        let text = format!(
            "define i64 @f(i64 %a, i64 %b) {{\n{}\n%r = xor i64 %x, %y\nret i64 %r\n}}",
            body.replace(';', "\n")
        );
        compile(&text, "--mtriple x86_64").1.matches(mnemonic).count()
    };
    assert_eq!(count("%x = sdiv i64 %a, %b; %y = srem i64 %a, %b", "idivq"), 1);
    let overflow = |name: &str| {
        format!(
            "%p = call {{i64, i1}} @llvm.{name}.with.overflow(i64 %a, i64 %b); %x = extractvalue {{i64, i1}} %p, 0; \
             %o = extractvalue {{i64, i1}} %p, 1; %y = zext i1 %o to i64"
        )
    };
    assert_eq!(count(&overflow("uadd"), "addq") + count(&overflow("uadd"), "leaq"), 1);
    assert_eq!(count(&overflow("smul"), "imulq"), 1);
    let wide = "%c = zext i64 %a to i128; %d = zext i64 %b to i128; %m = mul i128 %c, %d; %h = lshr i128 %m, 64; \
                %x = trunc i128 %m to i64; %y = trunc i128 %h to i64";
    assert_eq!(count(wide, "mulq"), 1);
}

#[test]
fn an_intrinsic_is_selected_at_its_own_types_and_features() {
    let call = |name: &str, ty: &str| {
        format!(
            "define <16 x i8> @f(<16 x i8> %a, {ty} %b) {{\n%r = call <16 x i8> @llvm.x86.{name}(<16 x i8> %a, {ty} %b)\nret <16 x i8> %r\n}}"
        )
    };
    let (average, lookup) = (call("sse2.pavg.b", "<16 x i8>"), call("ssse3.pshuf.b.128", "<16 x i8>"));
    check(&average, "--mtriple x86_64", 0, &["pavgb %xmm1, %xmm0"]);
    check(&average, "--mtriple riscv64", 1, &["llvm.x86.sse2.pavg.b", "in.ll:"]);
    check(&call("sse2.pavg.b", "i32"), "--mtriple x86_64", 1, &["not the types", "in.ll:"]);
    check(&lookup, "--mtriple x86_64 --mattr +ssse3", 0, &["pshufb"]);
    check(&lookup, "--mtriple x86_64", 1, &["int_x86_ssse3_pshuf_b_128", "in.ll:"]);
}
