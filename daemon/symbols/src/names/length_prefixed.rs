//! Paths whose separators were replaced by lengths, such as `array5Array3set`.

/// `array::Array::set`, when every length is exactly right. `sha256_finalize` and `utf16le` fail that test.
///
/// One length can be right by chance, as in `vec3add`, `md5Block` or `utf8Validate`, so two are asked for.
pub(super) fn restore(name: &str) -> Option<String> {
    let head = name.find(|c: char| c.is_ascii_digit()).filter(|&head| head > 0)?;
    if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return None;
    }
    let mut segments = vec![&name[..head]];
    let mut rest = &name[head..];
    while !rest.is_empty() {
        let digits = rest.find(|c: char| !c.is_ascii_digit())?;
        let length: usize = rest[..digits].parse().ok().filter(|_| !rest.starts_with('0'))?;
        let (segment, after) = rest[digits..].split_at_checked(length)?;
        segments.push(segment);
        rest = after;
    }
    (segments.len() > 2).then(|| segments.join("::"))
}
