//! A tool with which the model asks the user.

use serde::Deserialize;
use sideroom_sdk::{Call, Result, ToolProvider, parse, ui};

struct Ask;

sideroom_sdk::export!(Ask: ToolProvider);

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
            report.push("Do not ask again. Where there is no answer, use your judgement and say what you assumed.".into());
        }
        Ok(report.join("\n\n"))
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
