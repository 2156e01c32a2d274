//! The `deny` rules that a project or a user has written for Claude Code. They only take away, so they
//! need no consent. Nothing else of those settings is used.

mod commands;
mod paths;
mod policy;
mod settings;
mod shell;

use agent_files::{Project, TurnCache};
use sideroom_sdk::tools::Output;
use sideroom_sdk::{
    Amendment, Call, Caller, PromptSections, Result, Section, ToolHooks, Value, Verdict, parse,
};

use crate::policy::Policy;

struct DenyRules;

sideroom_sdk::export!(DenyRules: ToolHooks, PromptSections);

thread_local! {
    static POLICY: TurnCache<Policy> = TurnCache::default();
}

fn with_policy<R>(call: &Call, using: impl FnOnce(&mut Policy) -> R) -> R {
    POLICY.with(|cache| cache.with(call, || Policy::of(&Project::of(call)), using))
}

impl PromptSections for DenyRules {
    fn sections(call: &Call) -> Result<Vec<Section>> {
        let text = with_policy(call, |policy| policy.explain());
        Ok(vec![Section { name: "denied".into(), order: 140, text }])
    }
}

impl ToolHooks for DenyRules {
    fn before_tool(call: &Call, name: &str, arguments: &str) -> Verdict {
        // The rules are about the agent, and not about a `!command` that the user types.
        if name == "bash" && matches!(call.caller(), Caller::User) {
            return Verdict::Pass;
        }
        let arguments: Value = parse(arguments).unwrap_or_default();
        with_policy(call, |policy| policy.objection(name, &arguments))
            .map_or(Verdict::Pass, Verdict::Deny)
    }

    fn after_tool(call: &Call, _: &str, _: &str, output: Output) -> Amendment {
        let text = with_policy(call, |policy| policy.without_denied_files(&output.text));
        Amendment { output: text.map(|text| Output { text, ..output }), context: None }
    }
}
