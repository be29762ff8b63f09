//! JVM method descriptors, which tell overloads apart.

/// `Planner.cost(int[], String)` for `Planner.cost([ILjava/lang/String;)J`. `None` for any other name.
pub(super) fn spell_parameters(name: &str) -> Option<String> {
    let (call, mut result) = name.rsplit_once(')')?;
    if result != "V" {
        take_type(&mut result).filter(|_| result.is_empty())?;
    }
    let (method, list) = call.split_once('(')?;
    let spell = |(name, dimensions): Type<'_>| format!("{name}{}", "[]".repeat(dimensions));
    Some(format!("{method}({})", types(list)?.into_iter().map(spell).collect::<Vec<_>>().join(", ")))
}

/// A type's name without its package, and how many array dimensions it has.
type Type<'a> = (&'a str, usize);

/// The types of a list such as `[ILjava/lang/String;`. `None` for any other text.
pub(crate) fn types(mut list: &str) -> Option<Vec<Type<'_>>> {
    let mut types = Vec::new();
    while !list.is_empty() {
        types.push(take_type(&mut list)?);
    }
    Some(types)
}

fn take_type<'a>(text: &mut &'a str) -> Option<Type<'a>> {
    let element = text.trim_start_matches('[');
    let dimensions = text.len() - element.len();
    let (code, rest) = element.split_at_checked(1)?;
    let (name, rest) = match code {
        "B" => ("byte", rest),
        "C" => ("char", rest),
        "D" => ("double", rest),
        "F" => ("float", rest),
        "I" => ("int", rest),
        "J" => ("long", rest),
        "S" => ("short", rest),
        "Z" => ("boolean", rest),
        // In folded text a semicolon ends the frame, so its writers put another mark.
        "L" => rest.split_once([';', ':', '|'])?,
        _ => return None,
    };
    *text = rest;
    Some((name.rsplit(['/', '.']).next()?, dimensions))
}
