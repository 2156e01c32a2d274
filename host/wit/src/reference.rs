//! docs/wit.md, from the WIT's comments.

use crate::outline::{ALIAS, Aliases, FUNCTION, Interface, Item, Outline};

const HEADING: &str = "# WIT reference

The package `sideroom:plugin`, from the comments in [wit/](../wit). A plugin's world includes
`imports` and exports the interfaces that it implements. Each export is optional.";

/// The reference in Markdown, from the name and the text of each file of the package.
pub fn reference<'a>(
    files: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<String, String> {
    let outline = Outline::parse(files, Aliases::Keep)?;
    let (mut contents, mut chapters) = (Vec::new(), Vec::new());
    for (is_exported, title) in [(false, "The host provides"), (true, "A plugin may export")] {
        let interfaces = || outline.interfaces.iter().filter(|it| it.is_exported == is_exported);
        let links: Vec<_> = interfaces().map(|it| format!("[{0}](#{0})", it.name)).collect();
        contents.push(format!("- {title}: {}", links.join(", ")));
        chapters.push(format!("## {title}"));
        chapters.extend(interfaces().map(chapter));
    }
    Ok(format!(
        "{HEADING}\n\n{}\n\n{}\n\n{}\n",
        outline.docs,
        contents.join("\n"),
        chapters.join("\n\n")
    ))
}

fn chapter(interface: &Interface) -> String {
    let mut blocks = vec![format!("### {}", interface.name), interface.docs.clone()];
    let functions_of = |resource: Option<&str>| {
        let owned = |it: &&Item| it.name.split_once('.').map(|(owner, _)| owner) == resource;
        let lines: Vec<_> = interface.functions().filter(owned).map(function).collect();
        lines.join("\n")
    };
    blocks.push(functions_of(None));
    for item in interface.items.iter().filter(|it| it.kind != FUNCTION) {
        let value = item.value.as_ref().filter(|_| item.kind == ALIAS);
        let value = value.map(|it| format!(" = `{it}`")).unwrap_or_default();
        blocks.push(format!("**{} `{}`**{value}. {}", item.kind, item.name, item.docs));
        blocks.push(members(item));
        blocks.push(functions_of(Some(&item.name)));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}

fn function(item: &Item) -> String {
    bullet(&item.signature(), &item.docs)
}

fn members(item: &Item) -> String {
    let lines = item.members.iter().map(|member| match (&member.ty, item.kind) {
        (Some(ty), "record") => bullet(&format!("{}: {ty}", member.name), &member.docs),
        (Some(ty), _) => bullet(&format!("{}({ty})", member.name), &member.docs),
        (None, _) => bullet(&member.name, &member.docs),
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn bullet(code: &str, docs: &str) -> String {
    format!("- `{code}`: {}", docs.split_whitespace().collect::<Vec<_>>().join(" "))
}
