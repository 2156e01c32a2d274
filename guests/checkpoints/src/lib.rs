//! `/diff`, `/undo` and `/redo`. The host's journal knows what each turn has changed and takes it back;
//! this picks the turn, asks where the journal is unsure, and tells the user and the model.

mod request;
mod wording;

use sideroom_sdk::journal::{self, Consent, Plan, Remark};
use sideroom_sdk::{Call, Commands, Failure, Result, ui};

use crate::request::Request;
use crate::wording::Wording;

struct Checkpoints;

sideroom_sdk::export!(Checkpoints: Commands);

impl Commands for Checkpoints {
    fn run_command(call: &Call, name: &str, arguments: &str) -> Result<String> {
        let (request, words) = (Request::parse(arguments)?, Wording::of(call));
        match name {
            "diff" => diff(&request, &words),
            "undo" => undo(call, &request, &words),
            "redo" => redo(call, &request, &words),
            _ => Err(Failure::unknown(name)),
        }
    }
}

/// The last turn that has anything left to undo.
struct Found {
    turn: Option<(String, Plan)>,
    /// What the turns after it have changed that no undo touches.
    passed_over: Vec<Remark>,
}

fn last_turn(path: Option<&str>) -> Result<Found> {
    let mut passed_over = Vec::new();
    for turn in journal::turns()? {
        let plan = journal::plan_undo(&turn, path)?;
        if !plan.steps.is_empty() || !plan.obstacles.is_empty() || plan.is_unfinished {
            return Ok(Found { turn: Some((turn, plan)), passed_over });
        }
        passed_over.extend(plan.left_alone);
    }
    Ok(Found { turn: None, passed_over })
}

fn diff(Request { path, .. }: &Request, words: &Wording) -> Result<String> {
    let Found { turn, passed_over } = last_turn(*path)?;
    let Some((turn, plan)) = turn else { return Ok(words.nothing_left(*path, &passed_over)) };
    let patch = journal::diff(&turn, *path)?;
    let shown =
        if patch.is_empty() { words.steps("An undo would do this:", &plan.steps) } else { patch };
    let obstacles = words.remarks("In the way of an undo:", &plan.obstacles);
    Ok(wording::joined([
        shown,
        obstacles,
        words.left_alone(&plan),
        words.passed_over(&passed_over),
    ]))
}

fn undo(call: &Call, request: &Request, words: &Wording) -> Result<String> {
    if call.run_id().is_some() {
        return Err(refusal("undone", "a turn is running; stop it first"));
    }
    let Found { turn, passed_over } = last_turn(request.path)?;
    let Some((turn, plan)) = turn else {
        return Ok(words.nothing_left(request.path, &passed_over));
    };
    let consent = seek_consent(("undo", "undone"), &plan, request, words)?;
    let done = journal::undo(&turn, request.path, consent)?;
    tell_model(call, "The user has undone changes of yours:", &done, words);
    Ok(wording::joined([words.done("Undid the changes:", &done), words.passed_over(&passed_over)]))
}

fn redo(call: &Call, request: &Request, words: &Wording) -> Result<String> {
    if request.path.is_some() {
        return Err(Failure::invalid(
            "/redo takes no path: it takes back the whole of the last undo",
        ));
    }
    let Some(plan) = journal::plan_redo()? else {
        return Ok("There is no undo to take back.".into());
    };
    let done = journal::redo(seek_consent(("redo", "redone"), &plan, request, words)?)?;
    tell_model(
        call,
        "The user has brought back changes of yours that they had undone:",
        &done,
        words,
    );
    Ok(words.done("Redid the changes:", &done))
}

fn seek_consent(
    (command, done): (&str, &str),
    plan: &Plan,
    request: &Request,
    words: &Wording,
) -> Result<Consent> {
    // With --force, the journal decides what is still in the way.
    if !plan.obstacles.is_empty() && !request.skips_obstacles && !request.overwrites_edits {
        // The advice comes first, since a terminal may show only the start of a long list.
        let rest = if plan.steps.is_empty() { "moves on" } else { "does all else" };
        let mut heading = format!(
            "what follows is in the way. /{command} --rest leaves it as it is, and {rest}."
        );
        if plan.obstacles.iter().any(|obstacle| obstacle.text.ends_with("since")) {
            heading +=
                &format!(" /{command} --force goes over the edits, and can be taken back too.");
        }
        return Err(refusal(done, &words.remarks(&heading, &plan.obstacles)));
    }
    let uncertain = Vec::from_iter(plan.steps.iter().filter(|step| step.is_uncertain).cloned());
    if !uncertain.is_empty() {
        let doubt = words.steps(
            "Sideroom could not watch these changes, so they may be someone else's:",
            &uncertain,
        );
        if !ui::confirm(&format!("{doubt}\nGo on? /redo can take an undo back."))? {
            return Err(refusal(done, &format!("that needs your yes.\n{doubt}")));
        }
    }
    let Request { skips_obstacles: skip_obstacles, overwrites_edits: overwrite_edits, .. } =
        *request;
    Ok(Consent { include_uncertain: !uncertain.is_empty(), skip_obstacles, overwrite_edits })
}

/// The files have changed by now, so a failure is only a warning.
fn tell_model(call: &Call, heading: &str, done: &Plan, words: &Wording) {
    if !done.steps.is_empty()
        && let Err(failure) = call.tell_model(None, &words.steps(heading, &done.steps))
    {
        call.warn(&format!("The model has not been told: {}", failure.message));
    }
}

fn refusal(done: &str, why: &str) -> Failure {
    Failure::new(409, "conflict", format!("Nothing was {done}: {why}"))
}
