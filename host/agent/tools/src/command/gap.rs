//! Why confinement cannot keep its promises for a command.

use sideroom_api::Error;
use sideroom_confine::{Access, Backend, Confiner};

use crate::blocking;

pub struct Gap {
    pub cause: String,
    pub is_total: bool,
}

impl Gap {
    /// The first call probes the back ends, which takes a process or two.
    pub async fn find(confiner: &Confiner, access: &Access) -> Result<Option<Self>, String> {
        let (confiner, access) = (confiner.clone(), access.clone());
        blocking::run(move || {
            let report = confiner.report_for(&access);
            // Where the back end that the user chose is broken, starting the command fails.
            let is_as_chosen = report.configured.is_none_or(|chosen| chosen == report.backend);
            if report.backend == Backend::None && is_as_chosen {
                let cause = "there is no sandbox to run them in".into();
                return Ok(Some(Self { cause, is_total: true }));
            }
            Ok(confiner.needs_approval(&access).map(|cause| Self { cause, is_total: false }))
        })
        .await
    }

    /// For a program that nobody is asked about.
    pub async fn forbid(confiner: &Confiner, access: &Access, program: &str) -> Result<(), Error> {
        match Self::find(confiner, access).await.map_err(Error::Other)? {
            None => Ok(()),
            Some(Self { cause, .. }) => Err(Error::Denied(format!(
                "`{program}` was not run, as commands need approval here: {cause}. Check with \
                 `sideroom doctor`."
            ))),
        }
    }
}
