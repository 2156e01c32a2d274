//! The rules for a manifest's names. They apply while it is read, so that an error has its line.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// The host's own frames start with one of these and a dot.
const HOST_FRAME_FAMILIES: [&str; 4] = ["approval", "host", "session", "view"];

const NAME_RULE: &str = "use up to 64 small letters, digits and hyphens, and start with a letter";

const TOOL: Rule =
    Rule("tool name", "models accept up to 64 letters, digits, hyphens and underscores", |it| {
        is_word(it, "-_")
    });

type Read<'de, D, T> = Result<T, <D as Deserializer<'de>>::Error>;

pub fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_lowercase())
        && is_word(word, "-")
        && !word.contains(|letter: char| letter.is_ascii_uppercase())
}

pub fn is_word(text: &str, punctuation: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || punctuation.contains(letter))
}

pub fn plugin<'de, D: Deserializer<'de>>(input: D) -> Read<'de, D, String> {
    Rule("plugin name", NAME_RULE, is_name).one(input)
}

pub fn version<'de, D: Deserializer<'de>>(input: D) -> Read<'de, D, String> {
    Rule("version", "use one such as 0.1.0", |it| is_word(it, ".-+")).one(input)
}

pub fn command<'de, D: Deserializer<'de>>(input: D) -> Read<'de, D, String> {
    Rule("command name", NAME_RULE, is_name).one(input)
}

pub fn remote<'de, D: Deserializer<'de>>(input: D) -> Read<'de, D, String> {
    let holds =
        |it: &str| it.split_once('/').is_some_and(|(a, b)| is_word(a, "-_") && is_word(b, "-_"));
    Rule("remote name", "write it as namespace/method", holds).one(input)
}

pub fn tools<'de, D: Deserializer<'de>>(input: D) -> Read<'de, D, Vec<String>> {
    TOOL.each(input)
}

pub fn check_tool(name: &str) -> Result<(), String> {
    TOOL.check::<serde::de::value::Error>(name.into()).map(drop).map_err(|it| it.to_string())
}

pub fn hooked<'de, D: Deserializer<'de>>(input: D) -> Read<'de, D, Vec<String>> {
    let fix = "name one tool, or use \"*\" for all";
    Rule("tool to hook", fix, |it| it == "*" || is_word(it, "-_")).each(input)
}

pub fn triggers<'de, D: Deserializer<'de>>(input: D) -> Read<'de, D, Vec<String>> {
    let holds = |it: &str| it.len() == 1 && "#$%&*+:;=?^~".contains(it);
    Rule("character to complete", "use one of # $ % & * + : ; = ? ^ ~", holds).each(input)
}

pub fn models<'de, D: Deserializer<'de>>(input: D) -> Read<'de, D, Vec<String>> {
    let holds = |it: &str| {
        it.split_once('/').is_some_and(|(provider, name)| is_name(provider) && !name.is_empty())
    };
    Rule("model", "write it as provider/name", holds).each(input)
}

pub fn programs<'de, D: Deserializer<'de>>(input: D) -> Read<'de, D, Vec<String>> {
    Rule("program", "give its bare name, such as \"git\"", is_program).each(input)
}

pub fn is_program(name: &str) -> bool {
    is_word(name, "-_.+")
}

pub fn services<'de, D: Deserializer<'de>>(input: D) -> Read<'de, D, Vec<String>> {
    Rule("service name", "use up to 64 letters, digits and any of - _ . :", is_service).each(input)
}

pub fn is_service(name: &str) -> bool {
    is_word(name, "-_.:")
}

pub fn frames<'de, D: Deserializer<'de>>(input: D) -> Read<'de, D, Vec<String>> {
    let holds = |it: &str| {
        is_word(it, "-_.")
            && it.split_once('.').is_some_and(|(family, _)| !HOST_FRAME_FAMILIES.contains(&family))
    };
    let fix = "write it as family.name, where approval, host, session and view are taken";
    Rule("frame type", fix, holds).each(input)
}

/// What is named, the fix, and the test.
struct Rule(&'static str, &'static str, fn(&str) -> bool);

impl Rule {
    fn one<'de, D: Deserializer<'de>>(&self, input: D) -> Read<'de, D, String> {
        self.check(String::deserialize(input)?)
    }

    fn each<'de, D: Deserializer<'de>>(&self, input: D) -> Read<'de, D, Vec<String>> {
        Vec::deserialize(input)?.into_iter().map(|found| self.check(found)).collect()
    }

    fn check<E: Error>(&self, found: String) -> Result<String, E> {
        let Self(what, fix, holds) = self;
        if holds(&found) {
            return Ok(found);
        }
        Err(E::custom(format_args!("{found:?} is not a valid {what}: {fix}")))
    }
}
