//! The reader's short cut for common instructions, against its full way.

use crate::dump;

const COMMON: &str = "\
define void @f(ptr %0, i32 %1, i64 %2, i8 %3) {
  %5 = getelementptr inbounds nuw i8, ptr %0, i32 68
  %6 = getelementptr i8, ptr %5, i64 -1234567
  %7 = load ptr, ptr %6, align 8, !tbaa !0
  %8 = load i16, ptr %7, align 2
  store ptr null, ptr %0, align 4, !tbaa !0
  store i8 -3, ptr %7, align 1, !other !0
  %9 = add nuw nsw i32 %1, 9999999
  %10 = or i64 %2, %2
  %11 = zext i16 %8 to i32
  %12 = icmp ult i32 %9, %11
  br i1 %12, label %13, label %15, !prof !1

13:                                               ; preds = %4
  %14 = icmp eq ptr %7, null
  br label %15

15:                                               ; preds = %13, %4
  %16 = getelementptr inbounds i32, ptr %0, i64 %2
  %17 = getelementptr ptr, ptr %16, i32 -2
  %18 = ptrtoint ptr %17 to i64
  %19 = trunc nuw i64 %18 to i32
  %20 = sub nsw i32 0, %19
  %21 = lshr exact i32 %20, 2
  %22 = zext nneg i32 %21 to i64
  %23 = or disjoint i64 %22, 1
  %24 = icmp samesign ule i64 %23, %2
  %25 = select i1 %24, i32 7, i32 %1
  %26 = tail call fastcc noundef signext i8 @g(ptr noundef nonnull @g, i32 zeroext %25, i64 -5)
  %27 = and i64 %2, -999999999999999999
  %28 = add i32 %1, 4294967297
  %29 = getelementptr i32, ptr %0, i32 2147483647
  %30 = getelementptr i8, ptr %29, i32 4294967295
  call void @g() #0
  unreachable
}
declare i8 @g(ptr, i32, i64)
attributes #0 = { cold }
!0 = !{}
!1 = !{!\"branch_weights\", i32 1, i32 9}
";

/// What `text` reads as, with values numbered as they appear. The short cut needs many bytes to follow.
fn meaning(text: &str) -> Result<String, String> {
    let (dumped, mut values) = (dump(format!("{text};{:300}", ""))?, Vec::new());
    let renumber = |word: &str| match word.strip_prefix('v').and_then(|digits| digits.parse::<u32>().ok()) {
        Some(value) => {
            values.push(value);
            format!("v{:?} ", values.iter().position(|&known| known == value))
        }
        None => format!("{word} "),
    };
    Ok(dumped.split([' ', ',', '\n', '(', ')', ':']).map(renumber).collect())
}

#[test]
fn it_changes_no_meaning_and_no_error() {
    // A tab is as good as a blank, but not to the short cut.
    let check = |text: &str| assert_eq!(meaning(text), meaning(&text.replace(' ', "\t")), "{text}");
    assert_eq!(meaning(COMMON).err(), None);
    check(COMMON);
    let (body, mut random) =
        (COMMON.find('\n').unwrap()..COMMON.find('}').unwrap(), fastrand::Rng::with_seed(3));
    for _ in 0..5000 {
        let mut text = COMMON.to_owned();
        let [to, from] = [(); 2].map(|()| body.start + random.usize(..body.len()));
        text.replace_range(to..to + random.usize(..3), &COMMON[from..][..random.usize(..3)]);
        check(&text);
    }
}
