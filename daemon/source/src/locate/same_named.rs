//! The definitions of a file that a recorded name could mean.

use std::borrow::Cow;

use flameline_symbols::Language;
use flameline_symbols::symbol::{Form, Symbol};

use super::Recorded;
use crate::edits::only;
use crate::outline::ScopeKind;
use crate::{DefinitionId, Outline, SourceFile};

/// In source order. Only the name, the innermost scope and the parameters count here.
pub(super) fn same_named<'a>(
    file: &SourceFile,
    outline: &'a Outline,
    symbol: &Symbol,
) -> Cow<'a, [DefinitionId]> {
    let is_script = file.language().is_some_and(Language::is_script);
    match symbol.form {
        Form::TopLevel => Cow::Borrowed(&[DefinitionId::TOP_LEVEL]),
        Form::Unwritten => Cow::Borrowed(&[]),
        Form::Anonymous => closures(outline, symbol, is_script).into(),
        Form::Named => {
            let all = outline.named(&symbol.name);
            let mut found = match symbol.scope.last() {
                Some(owner) if all.len() > 1 => {
                    let owners = [Some(owner), symbol.implements.last(), None];
                    owners.map(|owner| outline.owned(&symbol.name, owner.map(String::as_str))).concat()
                }
                _ => all.to_vec(),
            };
            found.retain(|&id| outline[id].name == symbol.name && scope_fits(file, outline, id, symbol));
            found.sort_unstable();
            found.dedup();
            // V8 qualifies a name by whatever it was assigned to, which need not be a class.
            if found.is_empty() && is_script {
                return all.into();
            }
            found.retain(|&id| is_script || !outline[id].is_expression);
            best_overloads(file, outline, found, symbol).into()
        }
    }
}

/// The one of `candidates` that the sampled lines lie in.
pub(super) fn by_executing_lines(
    file: &SourceFile,
    outline: &Outline,
    candidates: &[DefinitionId],
    function: &Recorded,
) -> Option<DefinitionId> {
    let lines =
        || function.executing.iter().filter(|at| at.is_in(file)).filter_map(|at| at.line.checked_sub(1));
    only(
        outline
            .among_on_line(candidates, lines().next()?)
            .filter(|&id| lines().all(|line| outline[id].lines.contains(&line))),
    )
}

fn closures<'a>(outline: &'a Outline, symbol: &Symbol, is_script: bool) -> &'a [DefinitionId] {
    let Some(holder) = symbol.scope.last().filter(|_| !is_script) else { return outline.closures() };
    match outline.named(holder) {
        [] => outline.closures_in(""),
        sole @ [id] if outline[*id].is_async => sole,
        _ => outline.closures_in(holder),
    }
}

fn scope_fits(file: &SourceFile, outline: &Outline, id: DefinitionId, symbol: &Symbol) -> bool {
    let Some(recorded) = symbol.scope.last() else { return true };
    // The JVM names a class within a method without that method.
    let skips_functions = file.language() == Some(Language::Java);
    let mut scopes =
        outline.scopes(id).filter(|scope| !(skips_functions && scope.kind == ScopeKind::Function));
    match scopes.next() {
        Some(owner) if owner.kind != ScopeKind::Module => {
            let traits_agree = owner.implements.as_ref() == symbol.implements.last();
            (owner.name == *recorded && (traits_agree || symbol.implements.is_empty()))
                || (owner.implements.is_none() && symbol.implements.last() == Some(&owner.name))
        }
        Some(module) if module.name == *recorded => true,
        // A free function is qualified by a package or a module, never by a type.
        _ => {
            let is_type = recorded.starts_with(char::is_uppercase) || outline.has_type(recorded);
            let is_package = outline.package.as_ref() == Some(recorded);
            !is_type || is_package || file.path().file_stem().is_some_and(|stem| stem == recorded.as_str())
        }
    }
}

fn best_overloads(
    file: &SourceFile,
    outline: &Outline,
    found: Vec<DefinitionId>,
    symbol: &Symbol,
) -> Vec<DefinitionId> {
    let (Some(recorded), Some(language @ (Language::Java | Language::Cpp))) =
        (&symbol.parameters, file.language())
    else {
        return found;
    };
    // A class that does not parse spills its methods, so the one that is left need not be the right one.
    let has_spilled = |id: &DefinitionId| {
        !found.contains(id) && outline.scopes(*id).all(|scope| scope.kind != ScopeKind::Type)
    };
    // What a project adds to `std` stands beside overloads that it does not have.
    let is_lenient = language == Language::Cpp
        && symbol.scope.first().is_none_or(|outer| outer != "std")
        && (outline.errors == 0 || !outline.named(&symbol.name).iter().any(has_spilled));
    let likeness = |id: DefinitionId| {
        let written = &outline[id].parameters;
        // The constructors of inner classes and enums take hidden parameters first.
        let is_constructor = language == Language::Java && symbol.scope.last() == Some(&symbol.name);
        let hidden =
            recorded.len().checked_sub(written.len()).filter(|&hidden| hidden == 0 || is_constructor)?;
        let pairs = || recorded[hidden..].iter().zip(written);
        // C++ has aliases and templates, where Java only erases type variables.
        let is_erased = |(recorded, written): (&String, &String)| {
            let is_variable = written.trim_end_matches("[]").len() <= 2;
            written.starts_with(char::is_uppercase)
                && written.ends_with("[]") == recorded.ends_with("[]")
                && (is_variable || recorded.starts_with("Object"))
        };
        let fits = is_lenient
            || pairs().all(|pair| pair.0 == pair.1 || (language == Language::Java && is_erased(pair)));
        fits.then(|| (hidden == 0, pairs().filter(|(recorded, written)| recorded == written).count()))
    };
    let best = found.iter().filter_map(|&id| likeness(id)).max();
    found.into_iter().filter(|&id| best.is_some() && likeness(id) == best).collect()
}
