use sideroom_protocol::PluginInfo;
use sideroom_protocol::text::on_one_line;
use sideroom_terminal::answer;

const LONGEST_LINE: usize = 400;

pub fn show(plugin: &PluginInfo) {
    let PluginInfo { name, version, description, origin, installed, .. } = plugin;
    let state = match plugin {
        PluginInfo { awaits_consent: Some(_), .. } => "waits for consent",
        PluginInfo { enabled: true, .. } => "enabled",
        _ => "disabled",
    };
    let [origin, description] = [origin, description].map(|it| on_one_line(it, LONGEST_LINE));
    answer(&format!("{name} {version}  {state}  {origin}\n  {description}"));
    let lists: [(_, Vec<_>); 6] = [
        ("commands", plugin.commands.iter().map(|command| format!("/{}", command.name)).collect()),
        ("tools", plugin.tools.clone()),
        ("permissions", plugin.permissions.iter().map(|grant| grant.name.clone()).collect()),
        ("digest", installed.iter().map(|it| it.digest.clone()).collect()),
        ("rolls back to", installed.iter().filter_map(|it| it.previous_version.clone()).collect()),
        ("problems", plugin.problems.clone()),
    ];
    for (label, items) in lists.iter().filter(|(_, items)| !items.is_empty()) {
        answer(&format!("  {label}: {}", on_one_line(&items.join(", "), usize::MAX)));
    }
}
