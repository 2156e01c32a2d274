use sideroom_sdk::sessions::{Waiting, WhenBusy};
use sideroom_sdk::{Call, Commands, Failure, Result, ui};

use crate::SideChatPlugin;
use crate::chat::{SideChat, check_question};
use crate::view::PANEL;

impl Commands for SideChatPlugin {
    fn run_command(call: &Call, name: &str, question: &str) -> Result<String> {
        let chat = SideChat::current()?;
        if matches!(name, "side" | "btw") {
            ui::show_panel(PANEL, None);
        }
        match name {
            "side" | "btw" if question.is_empty() => Ok(format!("Ask with /{name} QUESTION.")),
            "side" => {
                if !chat.is_open()? {
                    check_question(question)?;
                    chat.open()?;
                }
                chat.ask(question, WhenBusy::Queue).map(|_| String::new())
            }
            "btw" => Ok(handing_back("", chat.replace(question)?)),
            "side-close" | "btw-close" if !chat.is_open()? => Ok("No side chat is open.".into()),
            "side-close" | "btw-close" => Ok(handing_back("Closed the side chat.", chat.close()?)),
            "side-keep" => {
                let (id, undelivered) = chat.keep()?;
                Ok(handing_back(&format!("Kept the side chat as session {id}"), undelivered))
            }
            "side-send" => {
                chat.send_to_parent(call)?;
                Ok("The model will read the side answer at its next step.".into())
            }
            _ => Err(Failure::unknown(name)),
        }
    }
}

fn handing_back(report: &str, undelivered: Vec<Waiting>) -> String {
    let lines = undelivered.iter().map(|waiting| format!("\nNot asked: {}", waiting.text));
    format!("{report}{}", lines.collect::<String>()).trim_start().into()
}
