//! A function that has to be found by its name.

use flameline_symbols::Language;
use flameline_symbols::symbol::{Form, Symbol};

use super::Recorded;

pub(super) struct Wanted<'a> {
    pub at: usize,
    pub function: &'a Recorded<'a>,
    pub symbol: Symbol,
    /// The function itself, or for a closure the function that holds it.
    pub named: Symbol,
}

impl<'a> Wanted<'a> {
    pub fn new(at: usize, function: &'a Recorded<'a>) -> Option<Self> {
        let symbol = Symbol::parse(function.name, None);
        let mut named = Symbol { form: Form::Named, ..symbol.clone() };
        match symbol.form {
            Form::Named => {}
            Form::Anonymous => named.name = named.scope.pop()?,
            Form::TopLevel | Form::Unwritten => return None,
        }
        Some(Self { at, function, symbol, named })
    }

    pub fn is_bare(&self) -> bool {
        self.named.scope.is_empty()
    }

    /// What the spelling of the name rules out need not be read.
    pub fn may_be(&self, language: Language) -> bool {
        use Language::{C, Cpp, Go, Java, Rust};
        let name = self.function.name;
        let is_bare_symbol = self.function.module.is_some() && self.symbol.scope.is_empty();
        match () {
            _ if name.contains("::") => matches!(language, Rust | Cpp | Java),
            _ if self.symbol.parameters.is_some() && !self.symbol.scope.is_empty() => {
                language == Java || !name.contains(';')
            }
            _ if is_bare_symbol => matches!(language, Rust | C | Cpp | Go),
            _ => true,
        }
    }
}
