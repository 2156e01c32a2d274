//! Where what a plugin was built against differs from what Sideroom has.

use crate::outline::{ALIAS, FUNCTION, Interface, Item, Member, Outline};

pub(crate) const PACKAGE: &str = "sideroom:plugin";

/// The parts of WASI 0.2 that the runtime links.
const WASI: [&str; 6] =
    ["wasi:cli", "wasi:clocks", "wasi:filesystem", "wasi:io", "wasi:random", "wasi:sockets"];

/// Sideroom may offer more than a plugin imports. All else must be the same.
pub(crate) fn differences(plugin: &Outline, host: &Outline) -> Vec<String> {
    let mut found = Vec::new();
    for theirs in &plugin.interfaces {
        let Interface { package, name, is_exported, .. } = theirs;
        if package != PACKAGE {
            if !is_exported && !WASI.contains(&package.as_str()) {
                let name =
                    if package.is_empty() { name.clone() } else { format!("{package}/{name}") };
                found.push(format!("it imports `{name}`, which Sideroom does not provide"));
            }
            continue;
        }
        let ours =
            host.interfaces.iter().find(|it| it.name == *name && it.is_exported == *is_exported);
        let problems = match ours {
            Some(ours) if ours.version == theirs.version => of_interface(theirs, ours),
            Some(ours) => {
                vec![format!(
                    "it is of version {}, and Sideroom's of {}",
                    version(theirs),
                    version(ours)
                )]
            }
            None if *is_exported => vec!["Sideroom calls no such export".into()],
            None => vec!["Sideroom provides no such import".into()],
        };
        found.extend(problems.into_iter().map(|it| format!("interface `{name}`: {it}")));
    }
    found
}

fn version(interface: &Interface) -> String {
    interface.version.map_or("none".into(), |(major, minor)| format!("{major}.{minor}"))
}

fn of_interface(theirs: &Interface, ours: &Interface) -> Vec<String> {
    let mut found = Vec::new();
    for item in &theirs.items {
        let problems = match ours.counterpart(item) {
            Some(counterpart) => of_item(item, counterpart),
            // Its uses are compared as what it stands for.
            None if item.kind == ALIAS => Vec::new(),
            None => vec!["is unknown to Sideroom".into()],
        };
        found.extend(problems.into_iter().map(|it| format!("{} `{}` {it}", item.kind, item.name)));
    }
    if theirs.is_exported {
        let missing = ours.functions().filter(|function| theirs.counterpart(function).is_none());
        found.extend(missing.map(|function| format!("function `{}` is missing", function.name)));
    }
    found
}

fn of_item(theirs: &Item, ours: &Item) -> Vec<String> {
    if theirs.kind != ours.kind {
        return vec![format!("is a {} in Sideroom", ours.kind)];
    }
    let mut found = of_members(theirs, ours);
    if theirs.value != ours.value {
        let verb = if theirs.kind == FUNCTION { "returns" } else { "is" };
        found.push(format!(
            "{verb} {}, but {} in Sideroom",
            shown(&theirs.value),
            shown(&ours.value)
        ));
    }
    found
}

fn of_members(theirs: &Item, ours: &Item) -> Vec<String> {
    let noun = match theirs.kind {
        "record" => "field",
        "flags" => "flag",
        FUNCTION => "parameter",
        _ => "case",
    };
    // Parameters go by position, so their names matter only to say which one is at fault.
    if theirs.kind != FUNCTION || theirs.members.len() != ours.members.len() {
        let lacking = only_in(ours, theirs).map(|it| format!("lacks the {noun} `{}`", it.name));
        let extra = only_in(theirs, ours)
            .map(|it| format!("has the {noun} `{}`, which Sideroom lacks", it.name));
        let found: Vec<_> = lacking.chain(extra).collect();
        if !found.is_empty() {
            return found;
        }
        if let Some((it, other)) = pairs(theirs, ours).find(|(a, b)| a.name != b.name) {
            return vec![format!(
                "has the {noun} `{}` where Sideroom has `{}`",
                it.name, other.name
            )];
        }
    }
    let retyped = pairs(theirs, ours).filter(|(a, b)| a.ty != b.ty).map(|(it, other)| {
        format!(
            "has the {noun} `{}` as {}, but {} in Sideroom",
            it.name,
            shown(&it.ty),
            shown(&other.ty)
        )
    });
    retyped.collect()
}

fn pairs<'a>(one: &'a Item, other: &'a Item) -> impl Iterator<Item = (&'a Member, &'a Member)> {
    one.members.iter().zip(&other.members)
}

fn only_in<'a>(one: &'a Item, other: &'a Item) -> impl Iterator<Item = &'a Member> {
    one.members.iter().filter(|member| other.members.iter().all(|it| it.name != member.name))
}

fn shown(ty: &Option<String>) -> String {
    ty.as_ref().map_or("nothing".into(), |ty| format!("`{ty}`"))
}
