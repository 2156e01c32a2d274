//! Tells a secret by its name or by its looks.

/// A name that has one of these words is a secret's.
const WORDS: &[&str] = &[
    "auth",
    "bearer",
    "cookie",
    "credential",
    "credentials",
    "creds",
    "dsn",
    "key",
    "keys",
    "pass",
    "pat",
    "pw",
    "pwd",
    "salt",
    "secrets",
    "webhook",
];
/// So is one with a word that ends in one of these, as `PGPASSWORD` does.
const ENDINGS: &[&str] = &[
    "accesskey",
    "apikey",
    "authorization",
    "authident",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "secretkey",
    "token",
];
/// How well-known kinds of tokens start.
const TOKEN_STARTS: &[&str] = &[
    "AIza",
    "AKIA",
    "ghp_",
    "gho_",
    "ghs_",
    "github_pat_",
    "glpat-",
    "hf_",
    "npm_",
    "pypi-",
    "rk_live_",
    "sk-",
    "sk_live_",
    "xoxb-",
    "xoxp-",
];
const SHORTEST_TOKEN: usize = 20;
/// Values that are settings, whatever their names say.
const SWITCHES: &[&str] = &["", "0", "1", "false", "no", "off", "on", "true", "yes"];

pub fn is_secret_name(name: &str) -> bool {
    // In `nexusPass`, a capital starts a word.
    let mut spaced = String::new();
    for letter in name.chars() {
        let starts_word =
            letter.is_ascii_uppercase() && spaced.ends_with(|it: char| it.is_ascii_lowercase());
        spaced.extend(starts_word.then_some('_').into_iter().chain([letter]));
    }
    let name = spaced.to_ascii_lowercase();
    if ["provider", "providers"].iter().any(|end| name.ends_with(end)) {
        return false;
    }
    let mut words = name.split(|letter: char| !letter.is_ascii_alphabetic());
    words.any(|word| WORDS.contains(&word) || ENDINGS.iter().any(|end| word.ends_with(end)))
}

pub fn is_switch(value: &str) -> bool {
    SWITCHES.iter().any(|switch| value.eq_ignore_ascii_case(switch))
}

/// Whether a line of settings, or a variable's value, has a password or a token in it.
pub fn holds_secret(text: &str) -> bool {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let is_token = |word: &str| {
        word.len() >= SHORTEST_TOKEN
            && word.contains(|letter: char| letter.is_ascii_digit())
            && TOKEN_STARTS.iter().any(|start| word.starts_with(start))
    };
    let is_assignment = |(at, _)| {
        let name = text[..at].trim_end_matches([' ', '\t', '"', '\'']);
        let name = name.rsplit(|letter| !is_in_word(letter)).next().unwrap_or_default();
        let value = text[at + 1..].trim().trim_matches(['"', '\'']);
        // In a list of folders, a colon assigns nothing, and the path of a key's file is no secret.
        let is_path = value.starts_with(['/', '~'])
            && (&text[at..=at] == ":" || sideroom_api::expand_home(value.as_ref()).exists());
        is_secret_name(name) && !is_switch(value) && !is_path
    };
    text.contains("PRIVATE KEY")
        || text.split(|letter| !is_in_word(letter)).any(is_token)
        || text.match_indices(['=', ':']).any(is_assignment)
        || logins(text).any(|login| login.contains(':'))
}

/// Drops `user:password@` from each address in `text`.
pub fn without_logins(text: &str) -> String {
    logins(text)
        .fold(text.into(), |text: String, login| text.replacen(&format!("://{login}@"), "://", 1))
}

/// What stands before the `@` in each address, but for the name of an ssh user.
pub fn logins(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("://").filter_map(|(at, separator)| {
        let rest = &text[at + separator.len()..];
        let authority = rest.split(|it: char| it.is_whitespace() || "/\"'".contains(it)).next()?;
        let (login, _) = authority.rsplit_once('@')?;
        (login.contains(':') || !text[..at].ends_with("ssh")).then_some(login)
    })
}
