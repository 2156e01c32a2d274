//! Fetching the plugins' cards for the part of the main transcript that is in view.

use sideroom_protocol::Level;

use super::App;

impl App {
    pub(super) fn fetch_cards(&mut self) {
        let Some(within) = self.main.next_card_request() else { return };
        let (host, session) = (self.host.clone(), self.main.summary.id.clone());
        let work = async move { (host.extensions().cards(&session, within).await, session) };
        self.run_at_once(work, |app, (answer, session)| {
            if session != app.main.summary.id {
                return;
            }
            // An empty answer names no plugin, and so ends the asking.
            let answer = app.or_complain(answer).unwrap_or_default();
            let errors = app.main.cards.take_answer(&answer);
            app.main.transcript.set_cards(answer.from..answer.before, answer.cards);
            errors.into_iter().for_each(|error| app.notify(None, Level::Warning, error));
        });
    }
}
