use flameline_source::{Position, SourceFile};

/// Each definition as `name@line`.
fn outline(path: &str, text: &str) -> String {
    let file = SourceFile::new(path.into(), text);
    let outline = file.outline().unwrap();
    let entry = |id| format!("{}@{}", outline.qualified_name(id), outline[id].name_line + 1);
    outline.functions().map(entry).collect::<Vec<_>>().join(", ")
}

#[test]
fn rust() {
    let text = "trait T { fn a(&self);\n fn b(&self) {} }\nimpl<X> T for &mut Vec<X> {\n #[inline]\n fn a(&self) { f(|x| x) } }\nmod m { async fn r#type() {} }";
    assert_eq!(outline("a.rs", text), "T.b@2, Vec.a@5, (anonymous) in a@5, type@6");
}

#[test]
fn python() {
    let text = "class A:\n    @cache\n    async def f(\n        self,\n    ):\n        def g(): pass\n        h = lambda: 1\n";
    assert_eq!(outline("a.py", text), "A.f@3, g@6, h@7");
}

#[test]
fn javascript() {
    let text = "class A {\n constructor() {}\n get b() {}\n #c = () => 1;\n}\nconst d = async x => x;\nA.prototype.e = function () {};\nf({ 'g': function* () {}, h() {} }, () => <p/>);";
    assert_eq!(outline("a.jsx", text), "A@2, A.b@3, A.#c@4, d@6, e@7, g@8, h@8, (anonymous)@8");
}

#[test]
fn typescript_skips_signatures() {
    let text = "function f(a: string): void;\nfunction f(a: unknown) {}\nabstract class A<T> {\n abstract g(): void;\n private h = <U,>(u: U) => u;\n}\nnamespace N { export function i() {} }";
    assert_eq!(outline("a.ts", text), "f@2, A.h@5, i@7");
    assert_eq!(
        outline("a.tsx", "export const Row = (p: P) =>\n <a onClick={() => p.go()} />;"),
        "Row@1, (anonymous) in Row@2"
    );
}

#[test]
fn go() {
    let text =
        "package p\nfunc (s *Set[T]) Add(t T) {\n go func() {}()\n}\nfunc Map[T any]() {}\nfunc asm()\n";
    assert_eq!(outline("a.go", text), "Set.Add@2, (anonymous) in Add@3, Map@5");
}

#[test]
fn java() {
    let text = "class A {\n @Inject\n A() {}\n interface B { void c(); default void d() { e(() -> 1); } }\n record R(int x) {\n R {} }\n}";
    assert_eq!(outline("A.java", text), "A@3, B.d@4, (anonymous) in d@4, R@6");
}

#[test]
fn c() {
    let text = "int declared(void);\nstatic char **\nsplit(const char *s) { return 0; }\nint (*pick(int n))(void) { return 0; }\n";
    assert_eq!(outline("a.c", text), "split@3, pick@4");
}

#[test]
fn cpp() {
    let text = "namespace a::b {\nstruct S { S() {}\n ~S() {}\n bool operator ==(const S&) const { return true; } };\ntemplate <class T> T& V<T>::at(int i) { auto f = [](int) {}; }\n}";
    assert_eq!(outline("a.cpp", text), "S@2, S.~S@3, S.operator==@4, V.at@5, f@5");
}

#[test]
fn positions_count_utf16_units_and_no_line_ending() {
    let file = SourceFile::new("a.js".into(), "\u{feff}/*😀*/ function é() {}\r\nlet x;\r\n");
    let name = file.name_range(file.outline().unwrap().functions().next().unwrap());
    assert_eq!((name.start.character, name.end.character), (16, 17));
    assert_eq!(file.end_of_line(0), Position { line: 0, character: 22 });
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let file = SourceFile::new("a.js".into(), &format!("{}1", "x => ".repeat(5_000)));
    assert_eq!(file.outline().unwrap().functions().count(), 5_000);
}
