//! `sideroom plugin login` and `logout`.

use std::io::{IsTerminal, stdin};

use anyhow::Result;
use clap::Args;
use sideroom_core::{Host, SignInFlow};
use sideroom_terminal::{answer, progress};

#[derive(Args)]
pub struct Account {
    /// The plugin
    name: String,
    /// Which of its accounts, if it has several
    account: Option<String>,
}

#[derive(Args)]
pub struct Login {
    #[command(flatten)]
    account: Account,
    /// Type a code on any device, for a machine with no browser
    #[arg(long)]
    device: bool,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

pub async fn login(host: &Host, Login { account, device, no_open }: Login) -> Result<()> {
    let (name, found) = host.accounts().find(&account.name, account.account.as_deref())?;
    let flow = if device { SignInFlow::DeviceCode } else { SignInFlow::Preferred };
    let sign_in = found.begin_sign_in(flow).await?;
    progress(&sign_in.prompt.to_string());
    if !no_open && !device && stdin().is_terminal() {
        sign_in.prompt.open_in_browser();
    }
    sign_in.finish().await?;
    answer(&format!("Signed in to {name} for {}.", account.name));
    Ok(())
}

pub async fn logout(host: &Host, account: Account) -> Result<()> {
    let (name, found) = host.accounts().find(&account.name, account.account.as_deref())?;
    found.sign_out().await?;
    answer(&format!("Signed out of {name} for {}.", account.name));
    Ok(())
}

/// Says of each of a plugin's accounts whether the user is signed in to it.
pub fn list(host: &Host, plugin: &str) -> Result<()> {
    for (name, account) in host.accounts().of(plugin)? {
        answer(&match account.is_signed_in()? {
            true => format!("{name}: an account, signed in"),
            false => {
                format!("{name}: an account; sign in with `sideroom plugin login {plugin} {name}`")
            }
        });
    }
    Ok(())
}
