//! A tool with which the model asks the user.

use serde::Deserialize;
use sideroom_sdk::storage::Scope;
use sideroom_sdk::view::{Node, Tone};
use sideroom_sdk::{
    Call, FinishedCall, Result, Stored, ToolCards, ToolProvider, parse, to_json, ui,
};

struct Ask;

sideroom_sdk::export!(Ask: ToolProvider, ToolCards);

const ADVICE: &str =
    "Do not ask again. Where there is no answer, use your judgement and say what you assumed.";

#[derive(Deserialize)]
struct Arguments {
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    question: String,
    #[serde(default)]
    choices: Vec<String>,
}

impl ToolProvider for Ask {
    fn run_tool(call: &Call, _: &str, arguments: &str) -> Result<String> {
        let Arguments { questions } = parse(arguments)?;
        // With `lazy-views`, only a session that holds something of the plugin's gets its cards.
        Stored::new(Scope::Session(call.session_id().unwrap_or_default()), "used").set(&true)?;
        let (mut report, mut are_all_answered) = (Vec::new(), true);
        for (Question { question, choices }, number) in questions.iter().zip(1..) {
            let shown = match questions.len() {
                1 => question.clone(),
                count => format!("({number}/{count}) {question}"),
            };
            let answer = ask(call, &shown, choices)?;
            are_all_answered &= answer.is_some();
            report
                .push(format!("Q: {question}\nA: {}", answer.as_deref().unwrap_or("(no answer)")));
        }
        if !are_all_answered {
            report.push(ADVICE.into());
        }
        Ok(report.join("\n\n"))
    }
}

impl ToolCards for Ask {
    /// Keeps the user's answers in view.
    fn draw_call(_: &Call, _: &str, finished: FinishedCall) -> Result<Option<String>> {
        let answers = finished.output.trim_end_matches(ADVICE).trim_end();
        Ok((!finished.is_error).then(|| to_json(&[Node::text(answers, Tone::Normal)])))
    }
}

fn ask(call: &Call, question: &str, choices: &[String]) -> Result<Option<String>> {
    if !choices.is_empty() {
        let other = if call.speaks("zh") { "其他…" } else { "Something else…" };
        let chosen = ui::choose(question, &[choices, &[other.to_owned()]].concat())?;
        if chosen.as_deref() != Some(other) {
            return Ok(chosen);
        }
    }
    Ok(ui::input(question)?)
}
