use sideroom_api::AnswerForm;

use super::{Answer, State};
use crate::bindings::host::expiring::Host;

impl Host for State {
    async fn confirm(&mut self, question: String, within_ms: u32) -> Answer<bool> {
        Ok(self.ask_user(question, AnswerForm::Confirm, Some(within_ms)).await?.is_some())
    }

    async fn choose(
        &mut self,
        question: String,
        choices: Vec<String>,
        within_ms: u32,
    ) -> Answer<Option<String>> {
        self.ask_user(question, AnswerForm::Choose { choices }, Some(within_ms)).await
    }

    async fn input(&mut self, question: String, within_ms: u32) -> Answer<Option<String>> {
        self.ask_user(question, AnswerForm::Input, Some(within_ms)).await
    }
}
