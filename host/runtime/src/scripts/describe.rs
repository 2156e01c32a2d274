//! Learns which files a script needs and what it claims, by running it with no grants.

use std::sync::Arc;
use std::time::Duration;

use sideroom_api::{PluginId, limit_advice};
use sideroom_manifest::{Manifest, ScriptClaim};

use super::files::{Gathering, Packed, ScriptFolder};
use super::{ask_engine, memo_owner};
use crate::deadline::Budget;
use crate::error::Cause;
use crate::instance::{Code, Instance, explain_trap};
use crate::memory::Account;
use crate::output::PluginLog;
use crate::plugin::Profile;
use crate::{LoadError, Runtime, ShippedFiles};

/// A script that is still files on disk.
pub struct Draft<'a> {
    pub claim: &'a ScriptClaim,
    pub folder: Arc<dyn ScriptFolder>,
    /// Its plugin.toml as JSON, if it has one.
    pub written: Option<String>,
    pub origin: &'a str,
}

pub struct Described {
    /// JSON, with the keys of a plugin.toml.
    pub manifest: String,
    pub warnings: Vec<String>,
    pub files: ShippedFiles,
}

impl Runtime {
    pub async fn describe_script(&self, draft: Draft<'_>) -> Result<Described, LoadError> {
        let origin = draft.origin.into();
        self.run_draft(draft).await.map_err(|cause| LoadError { origin, cause: cause.at_start() })
    }

    async fn run_draft(&self, draft: Draft<'_>) -> Result<Described, Cause> {
        let Draft { claim, folder, written, origin } = draft;
        let plugin_set = self.plugin_set();
        let earlier =
            plugin_set.loaded.iter().find(|it| it.origin == origin).map(|it| &*it.profile);
        let (limits, profile) = (&self.shared.limits, self.profile_with_no_grants(origin, earlier));
        let owner = memo_owner(origin, &earlier.unwrap_or(&profile).manifest);
        let engine = self.shared.script_engine(&claim.engine).await.map_err(Cause::Unloadable)?;
        let code = engine.code(claim, Packed::default(), &owner);
        let mut instance = match self.take_blank(&code, &profile) {
            Some(blank) => blank,
            None => self.blank_instance(&code, &profile).await?,
        };

        let (files, room) = (ShippedFiles::new(), Some(limits.component_bytes));
        instance.script().gathering = Some(Gathering { folder, files, room });
        let gathered = ask_engine!(instance, code, &profile, call_gather()).await;
        // The disk is shut before any of the script's own code runs.
        let Some(Gathering { files, room: Some(_), .. }) = instance.script().gathering.take()
        else {
            let advice = limit_advice("component_bytes", limits.component_bytes);
            return Err(Cause::Unloadable(format!("its files are too large: {advice}")));
        };
        gathered?;
        let files = Arc::new(Packed(files));
        instance.script().files = files.clone();

        instance.start_script(&code, &profile).await?;
        let found = ask_engine!(instance, code, &profile, call_describe(written.as_ref())).await?;
        *self.shared.script_engines.described.lock() = earlier.map(|_| instance);
        if earlier.is_some() {
            tokio::spawn(self.clone().prepare_blank(code, profile));
        }
        let files = files.0.clone();
        Ok(Described { manifest: found.manifest, warnings: found.warnings, files })
    }

    async fn blank_instance(
        &self,
        code: &Code,
        profile: &Arc<Profile>,
    ) -> Result<Box<Instance>, Cause> {
        let account = Account::open(&self.shared.totals, &self.shared.limits)?;
        Instance::new(code, profile, account, None).await
    }

    /// Making an instance of Python's engine is a third of a save. The wait lets this save go live first.
    async fn prepare_blank(self, code: Code, profile: Arc<Profile>) {
        tokio::time::sleep(Duration::from_millis(20)).await;
        if self.shared.totals.has_room_for_idle(&self.shared.limits) {
            let blank = self.blank_instance(&code, &profile).await.ok();
            *self.shared.script_engines.blank.lock() = blank;
        }
    }

    fn take_blank(&self, code: &Code, profile: &Arc<Profile>) -> Option<Box<Instance>> {
        let script = code.script.as_ref()?;
        let mut blank = self.shared.script_engines.blank.lock().take()?;
        let fits = Arc::ptr_eq(&blank.script().engine, &script.engine)
            && blank.store.data_mut().adopt(profile);
        *blank.script() = script.clone();
        fits.then_some(blank)
    }

    /// It writes to the log of the version that is loaded, if there is one.
    fn profile_with_no_grants(&self, origin: &str, earlier: Option<&Profile>) -> Arc<Profile> {
        let manifest = Manifest::parse("name = 'script'\nversion = '0'").expect("it is sound");
        let (id, limits) = (PluginId::new(&manifest.name, origin), self.shared.limits);
        Arc::new(Profile {
            log: earlier.map_or_else(
                || PluginLog::new(id.clone(), limits.plugin_log_bytes, None),
                |it| it.log.clone(),
            ),
            id,
            manifest: Arc::new(manifest),
            settings: Default::default(),
            secrets: Vec::new(),
            limits,
            pace: Default::default(),
            switch: Arc::default(),
            tracer: None,
            runtime: self.downgrade(),
        })
    }
}
