//! Files that are likely to hold secrets. No recording, snapshot or report has their text.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::Language;

/// For a path in lower case, with `/`.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (^|/) ( \.env([.\-_][^/]*|rc)? | [^/]*\.env | \.dev\.vars | \.(npm|yarn|pypi|net)rc(\.yml)? | _netrc | \.pgpass
            | \.my\.cnf | \.htpasswd | \.git-credentials | \.dockercfg | kubeconfig | auth\.json | id_(rsa|dsa|ecdsa|ed25519)
            | ([^/]*[._\-])?(secrets?|credentials?|passwords?)(\.[^/]*)? | local_settings\.py | service[_\-]?account[^/]*\.json
            | [^/]*\.(pem|key|p12|pfx|jks|keystore|ppk|kdbx|tfvars|tfstate) ) $
        | (^|/) \.(ssh|aws|gnupg|kube|docker) /";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Private keys, and the tokens that services mark so that they can be found.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u)
        -----BEGIN[A-Z\ ]*PRIVATE\ KEY[A-Z\ ]*-----(\s|\\n)+[A-Za-z0-9+/]{16}
        | \b( (AKIA|ASIA)[A-Z0-9]{16}\b | (gh[pousr]_|npm_)[A-Za-z0-9]{30} | (github_pat_|glpat-|pypi-AgE)[\w\-]{20}
            | xox[abprs]-[0-9]{6} | [sr]k_live_[A-Za-z0-9]{16} | sk-(proj|ant)-[\w\-]{20} | AIza[\w\-]{35} )";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A setting whose value is written out, or a URL with a password. In code, such lines are mostly tests and examples.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?ixm-u)
        (password|passwd|secret|token|api[_\-]?key|secret[_\-]?key|access[_\-]?key) ["']? [\ \t]* [:=] [\ \t]*
            ( ["'][A-Za-z][\w+/=!@\#%&*.\-]{5,}["'] | [A-Za-z0-9][\w+/=!@\#%&*\-]{5,}[\ \t\r]*$ )
        | ://[\w.\-]*:[\w+=!%&*.\-]+@"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Whether its name alone says so. Give the path from the project's root.
pub fn has_secret_name(path: &Path) -> bool {
    NAME.is_match(&path.to_string_lossy().to_lowercase().replace('\\', "/"))
}

/// Whether its name or its text says so.
pub fn holds_secrets(path: &Path, text: &str) -> bool {
    has_secret_name(path) || TOKEN.is_match(text) || (Language::of(path).is_none() && SETTING.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_contents_tell() {
        let secret =
            ".env web/.env.local prod.env .npmrc app/Secrets.py db-credentials.json tls.key .ssh/config";
        assert!(secret.split(' ').all(|path| has_secret_name(path.as_ref())));
        let plain = "env.js src/environment.ts secretary.py tokens.rs keyboard.c secrets/mod.rs package.json";
        assert!(!plain.split(' ').any(|path| has_secret_name(path.as_ref())));

        let token = format!("const t = 'ghp_{}';", "a".repeat(36));
        for (path, text, is_secret) in [
            ("a.js", &*token, true),
            ("config.yml", "db:\n  password: hunter22\n", true),
            ("config.json", r#"{ "url": "postgres://me:hunter22@db/shop" }"#, true),
            ("ci.yml", "token: ${{ secrets.TOKEN }}\n", false),
            ("package.json", r#"{ "jsonwebtoken": "9.0.100" }"#, false),
            ("lexer.py", "token = next_token\n", false),
        ] {
            assert_eq!(holds_secrets(path.as_ref(), text), is_secret, "{path}");
        }
    }
}
