use super::*;
use crate::pattern::PatternErrorKind;
use crate::{Limits, TextBuilder};

fn heap() -> &'static Heap {
    Box::leak(Box::new(Heap::new(Limits::default())))
}

fn regex(source: &str) -> Regex {
    Regex::new(source).unwrap()
}

fn replaced(source: &str, text: &str, template: &str) -> Result<String, PatternError> {
    let mut output = TextBuilder::default();
    regex(source).replace_all(heap(), text, template, &mut output).map(|_| output.0)
}

#[test]
fn syntax_has_javas_meaning() {
    for (source, text, marked) in [
        (r"\d+", "4٤2", "<4>٤<2>"),
        (r"(?U)\w+", "né!", "<né>!"),
        (r"(?i)ké", "KÉ Ké \u{212a}é", "KÉ <Ké> \u{212a}é"),
        (r"(?iu)é", "É", "<É>"),
        (r"(a(?i)b)c", "aBc aBC", "<aBc> aBC"),
        (r"(?i)[^a-c]", "Bd", "B<d>"),
        (r".+", "a\rb\u{2028}c", "<a>\r<b>\u{2028}<c>"),
        (r"(?d).+", "a\rb\n", "<a\rb>\n"),
        (r"$", "a\r\n", "a<>\r\n<>"),
        (r"a$", "a\na", "a\n<a>"),
        (r"(?m)^", "a\r\nb\u{85}c\n", "<>a\r\n<>b\u{85}<>c\n"),
        (r"(?m)$", "a\r\nb", "a<>\r\nb<>"),
        (r"\Q1.*\E+", "1.** 12", "<1.**> 12"),
        (r"a*+a", "aaa", "aaa"),
        (r"[a-f&&[^cd]]+", "abcdef", "<ab>cd<ef>"),
        (r"[]\d-x]+", "]1-xw", "<]1-x>w"),
        (r"[[:alpha:]]+", "b:pa", "b<:pa>"),
        (r"\p{Alpha}\p{IsGreek}\PL", "aβ1", "<aβ1>"),
        (r"\p{InCombiningDiacriticalMarks}", "e\u{301}", "e<\u{301}>"),
        (r"\0101\x42\uD83D\uDE00\cI\<", "AB😀\t<", "<AB😀\t<>"),
        ("(?x) a # one\n [b c]", "a ac", "a <ac>"),
        (r"(?<twin>.)\k<twin>\11", "xxx1", "<xxx1>"),
        (r"(?<=a{1,2})b(?!c)", "abc aab", "abc aa<b>"),
        (r"\b", "né x", "<>né<> <>x<>"),
        (r"\G\d?", "12x3", "<1><2><>x3"),
        (r"x*", "axé", "<>a<x><>é<>"),
        (r"(?c)é", "e\u{301}é", "<e\u{301}><é>"),
    ] {
        assert_eq!(replaced(source, text, "<$0>").unwrap(), marked, "{source}");
    }
}

#[test]
fn a_whole_match_tries_every_alternative() {
    assert!(regex("a|ab").matches_whole(heap(), "ab").unwrap());
    assert!(!regex("a$").matches_whole(heap(), "a\n").unwrap());
    assert!(regex("a$").is_found_in(heap(), "a\n").unwrap());
    assert!(!regex("a").matches_whole(heap(), "aa").unwrap());
}

#[test]
fn split_drops_only_trailing_empty_pieces() {
    for (source, text, pieces) in [
        (";", ";x;;y;;", &["", "x", "", "y"][..]),
        (";", ";;", &[]),
        (";", "", &[""]),
        ("", "né", &["n", "é"]),
        (r"(?<=\G..)", "abcde", &["ab", "cd", "e"]),
        ("(?=[A-Z])", "OneTwo", &["One", "Two"]),
        (" *", "a b", &["a", "", "b"]),
    ] {
        assert_eq!(
            regex(source).split(heap(), text).collect::<Result<Vec<_>, _>>().unwrap(),
            pieces,
            "{source}"
        );
    }
}

#[test]
fn templates_name_groups() {
    assert_eq!(replaced("(?<key>a)(b)?", "a", r"${key}$2$10\$").unwrap(), "aa0$");
    assert_eq!(replaced("a", "b", "$").unwrap(), "b");
    for template in ["$", "$2", "${other}", "${", "\\"] {
        assert_eq!(replaced("(a)", "a", template).unwrap_err().kind(), PatternErrorKind::BadPattern);
    }
    let mut output = TextBuilder::default();
    let counts = regex("a?").replace_all_literally(heap(), "ab", "$", &mut output).unwrap();
    assert_eq!((&*output, counts), ("$$b$", Replaced { matches: 3, empty_matches: 2 }));
}

#[test]
fn named_captures_are_sorted() {
    let regex = regex(r"(?<unit>[a-z]+)(?<sign>-)?(?<count>\d)");
    let groups: Vec<_> = regex.named_captures(heap(), "= kg7").unwrap().unwrap().collect();
    assert_eq!(groups, [("count", Some("7")), ("sign", None), ("unit", Some("kg"))]);
    assert!(regex.named_captures(heap(), "=").unwrap().is_none());
}

#[test]
fn the_cheapest_engine_is_chosen() {
    assert!(matches!(regex(r"\|\Q.*\E").engine, Engine::Literal(_)));
    assert!(matches!(regex(r"(?m)^(a+)+$").engine, Engine::Automaton(_)));
    let literal = Regex::with_flags(r"\E.", Flags::new("LITERAL").unwrap()).unwrap();
    assert_eq!(literal.find_all(heap(), r"\Ex\E.").collect::<Vec<_>>(), [Ok(r"\E.")]);
}

#[test]
fn bad_and_runaway_patterns_are_refused() {
    let deep = "(".repeat(100_000);
    for source in
        ["(", ")", "[", "[z-a]", "*", "a**", "a{", "a{2,1}", r"\y", r"\p{Nope}", "(a{9999}){9999}", &deep]
    {
        assert_eq!(Regex::new(source).unwrap_err().kind(), PatternErrorKind::BadPattern);
    }
    assert_eq!(
        Regex::new("ab)").unwrap_err().message(),
        "invalid regex `ab)`: `)` closes no group (at character 3)"
    );
    let error = regex(r"(a|aa)+\1b").is_found_in(heap(), &"a".repeat(80)).unwrap_err();
    assert_eq!(error.kind(), PatternErrorKind::StepLimit);
}
