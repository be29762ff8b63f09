//! JVM method descriptors, which tell overloads apart.

/// `Planner.cost(int[], String)` for `Planner.cost([ILjava/lang/String;)J`. `None` for any other name.
pub(super) fn spell_parameters(name: &str) -> Option<String> {
    let (call, mut result) = name.rsplit_once(')')?;
    if result != "V" {
        take_type(&mut result).filter(|_| result.is_empty())?;
    }
    let (method, mut rest) = call.split_once('(')?;
    let mut parameters = Vec::new();
    while !rest.is_empty() {
        parameters.push(take_type(&mut rest)?);
    }
    Some(format!("{method}({})", parameters.join(", ")))
}

fn take_type(text: &mut &str) -> Option<String> {
    let element = text.trim_start_matches('[');
    let brackets = "[]".repeat(text.len() - element.len());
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
    Some(format!("{}{brackets}", name.rsplit(['/', '.']).next()?))
}
