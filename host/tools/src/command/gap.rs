//! Asks whether confinement can keep its promises for a command.

use sideroom_api::Error;
use sideroom_confine::{Access, Confiner, Gap};

use crate::blocking;

/// The first call probes the back ends, which takes a process or two.
pub async fn find_gap(confiner: &Confiner, access: &Access) -> Result<Option<Gap>, String> {
    let (confiner, access) = (confiner.clone(), access.clone());
    blocking::run(move || Ok(confiner.gap(&access))).await
}

/// For a program that nobody is asked about.
pub async fn forbid_gap(confiner: &Confiner, access: &Access, program: &str) -> Result<(), Error> {
    match find_gap(confiner, access).await.map_err(Error::Other)? {
        None => Ok(()),
        Some(gap) => Err(Error::Denied(format!(
            "`{program}` was not run, as commands need approval here: {gap}. Check with \
             `sideroom doctor`."
        ))),
    }
}
