use std::sync::Arc;

use sideroom_api::capability::Questions;
use sideroom_api::{AnswerForm, Author, Call, Error, PluginId, Result};
use sideroom_oauth::{Account, Flow, Prompt};

use super::{Answer, State};
use crate::bindings::host::oauth::Host;
use crate::deadline::Budget;

const OPEN_BROWSER: &str = "Open it in my browser";
const GIVE_UP: &str = "Give up";

impl State {
    pub(super) fn account(&self, name: &str) -> Result<Account> {
        if !self.profile.manifest.oauth.contains_key(name) {
            return Err(self.ungranted(&format!("sign in to {name}"), &format!("[oauth.{name}]")));
        }
        self.runtime()?.account(&self.profile, name)
    }

    /// The account, in a call that may sign the user in or out.
    fn account_to_change(&self, name: &str) -> Result<Account> {
        let account = self.account(name)?;
        // A view is rendered for the user, who has not asked for anything.
        if self.call()?.caller != Author::User || self.budget == Budget::Hook {
            let why = "only a command, remote or action of the user's can sign in or out";
            return Err(Error::Denied(why.into()));
        }
        self.check_may_persist().map(|()| account)
    }
}

impl Host for State {
    async fn sign_in(&mut self, account: String, by_device_code: Option<bool>) -> Answer<bool> {
        let account = self.account_to_change(&account)?;
        if self.calling_session().is_none() {
            return Err(Error::Invalid("this call has no session to ask in".into()).into());
        }
        self.count_announcement()?;
        let call = self.call()?.clone();
        let questions = call.agent.questions()?;
        let flow = if by_device_code == Some(true) { Flow::DeviceCode } else { Flow::Preferred };
        let sign_in = account.begin_sign_in(flow).await?;
        let (prompt, plugin) = (sign_in.prompt.clone(), &self.profile.id);
        let waiting = async {
            tokio::select! {
                finished = sign_in.finish() => finished.map(|()| true),
                () = show_until_given_up(&prompt, questions, &call, plugin) => Ok(false),
            }
        };
        Ok(self.pauses.during(waiting).await?)
    }

    async fn sign_out(&mut self, account: String) -> Answer<()> {
        let account = self.account_to_change(&account)?;
        Ok(account.sign_out().await?)
    }

    fn is_signed_in(&mut self, account: String) -> Answer<bool> {
        Ok(self.account(&account)?.is_signed_in()?)
    }
}

/// The address and the code stay in view after the browser has been opened.
async fn show_until_given_up(
    prompt: &Prompt,
    questions: &dyn Questions,
    call: &Arc<Call>,
    plugin: &PluginId,
) {
    let ask = |text: String, choices: &[&str]| {
        let choices = choices.iter().map(ToString::to_string).collect();
        questions.ask_user(call, plugin, text, AnswerForm::Choose { choices }, None)
    };
    if ask(prompt.to_string(), &[OPEN_BROWSER, GIVE_UP]).await.as_deref() == Some(OPEN_BROWSER) {
        let outcome = if prompt.open_in_browser() {
            "Waiting for you there."
        } else {
            "No browser could be started."
        };
        ask(format!("{prompt}\n{outcome}"), &[GIVE_UP]).await;
    }
}
