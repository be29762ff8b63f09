//! What the syntax of a hunk says of the cost that it can have.

use std::sync::Arc;

use flameline_source::{Diff, SourceFile, Version};

fn diff(name: &str, old: &str, new: &str) -> Diff {
    let version =
        |text| Some(Version { name: name.into(), file: Arc::new(SourceFile::new(name.into(), text)) });
    Diff::new(vec![[version(old), version(new)]])
}

#[test]
fn only_comments_and_the_project_s_own_imports_are_cosmetic() {
    for (name, old, new, is_cosmetic) in [
        ("a.c", "int f() { return 2\n * 3; }", "int f() { return 2\n * 30; }", false),
        ("a.c", "/* one\n   two */ int x;", "/* one\n   three */ int x;", true),
        ("a.go", "package a\nvar x = 1 // one", "package a\nvar x = 1 // two", true),
        ("a.py", "x = '''\n# one\n'''", "x = '''\n# two\n'''", false),
        ("a.py", "from .a import (\n  b,\n)", "from .a import (\n  c,\n)", true),
        ("a.py", "from json import loads", "from yaml import loads", false),
        ("a.js", "import {\n  a,\n} from './a';", "import {\n  b,\n} from './a';", true),
        ("a.js", "f();", "import './slow';\nf();", false),
        ("a.rs", "/// One.\nuse crate::a;\nfn f() {}", "/// Two.\nuse crate::b;\nmod c;\nfn f() {}", true),
    ] {
        assert_eq!(diff(name, old, new).hunks[0].is_cosmetic, is_cosmetic, "{new}");
    }
}

#[test]
fn a_constant_is_known_by_its_name_on_whichever_line_its_value_changed() {
    for (name, old) in [
        ("a.c", "#define SIZE 5\nint f() { int other = 1; }"),
        ("a.c", "static const int SIZE[] = {\n  5,\n};"),
        ("a.go", "package a\nconst (\n  other = 1\n  SIZE int = 5\n)"),
        ("a.rs", "const SIZE: usize =\n    5;"),
        ("a.py", "SIZE = [\n  5,\n]"),
        ("a.ts", "export const SIZE: number = 5;"),
        ("A.java", "class A {\n  static final int SIZE = 5;\n}"),
    ] {
        let diff = diff(name, old, &old.replace('5', "500"));
        assert_eq!([diff.constant_in("f(SIZE)"), diff.constant_in("f(other)")], [Some(0), None], "{old}");
    }
}
