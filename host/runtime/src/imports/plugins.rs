use sideroom_api::{Error, Result};

use super::{Answer, State};
use crate::bindings::host::plugins::{Delivery, Host};
use crate::plugin::Plugin;

impl State {
    /// `plugin` is none for a broadcast.
    fn check_service_call(
        &self,
        plugin: Option<&str>,
        service: &str,
        argument: &str,
    ) -> Result<()> {
        if !self.profile.manifest.may_call(plugin, service) {
            let callee = format!("{}/{service}", plugin.unwrap_or("*"));
            return Err(
                self.ungranted(&format!("call {callee}"), &format!("{callee:?} under `calls`"))
            );
        }
        self.profile.check_service_json(argument, "the argument")
    }

    /// The outer error is the caller's own fault, and the inner one the service's.
    async fn call_service(
        &mut self,
        plugin: &Plugin,
        service: &str,
        argument: &String,
    ) -> Result<Result<String>> {
        let (call, chain) = (self.nested_call()?, self.chain.get_or_insert_default().clone());
        chain.count_call()?;
        let serving = Box::pin(plugin.serve(&call, self.budget, &chain, service, argument));
        Ok(self.pauses.during(serving).await)
    }
}

impl Host for State {
    async fn call(&mut self, plugin: String, service: String, argument: String) -> Answer<String> {
        self.check_service_call(Some(&plugin), &service, &argument)?;
        let plugin_set = self.runtime()?.plugin_set();
        let named = plugin_set.enabled.iter().find(|it| it.id().name() == plugin);
        let callee = named.filter(|it| it.offers(&service)).ok_or_else(|| {
            Error::NotFound(match named {
                Some(_) => {
                    format!("the plugin {plugin} has no service `{service}`; it may need an update")
                }
                None => format!("the plugin {plugin} is needed; install it, or enable it"),
            })
        })?;
        Ok(self.call_service(callee, &service, &argument).await??)
    }

    async fn broadcast(&mut self, service: String, argument: String) -> Answer<Vec<Delivery>> {
        self.check_service_call(None, &service, &argument)?;
        let (plugin_set, mut deliveries) = (self.runtime()?.plugin_set(), Vec::new());
        for callee in &plugin_set.enabled {
            if !callee.offers(&service) {
                continue;
            }
            let (answer, problem) = match self.call_service(callee, &service, &argument).await? {
                Ok(answer) => (Some(answer), None),
                Err(problem) => (None, Some(problem.to_string())),
            };
            deliveries.push(Delivery { plugin: callee.id().name().into(), answer, problem });
        }
        Ok(deliveries)
    }
}
