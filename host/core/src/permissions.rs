use sideroom_api::{Header, LockedFile, expand_home};
use sideroom_protocol::{Error, NewPermission, PermissionList, Remember, Result, Rule, SessionId};
use sideroom_tools::{PlainLine, resolve};

use crate::Host;

/// What the user has allowed for good, so that they are not asked.
pub struct Permissions<'a>(pub(crate) &'a Host);

/// Commands are kept from a port until this is dropped.
pub struct ServedPort(#[expect(dead_code, reason = "it holds the lock")] LockedFile);

impl Permissions<'_> {
    pub fn list(&self, session: &SessionId) -> Result<PermissionList> {
        let (agent, session) = (&self.0.parts.agent, self.header(session)?);
        let call = self.0.user_call(Some(session.clone()));
        let permissions = agent.approvals.permissions.list(&call, &session)?;
        Ok(PermissionList { permissions, withheld: agent.withheld_variables().into() })
    }

    /// Returns the rule as it is stored.
    pub async fn allow(&self, session: &SessionId, new: NewPermission) -> Result<Rule> {
        if new.remember == Remember::Once {
            return Err(Error::Invalid(
                "a rule is remembered for the `session` or the `workspace`".into(),
            ));
        }
        let session = self.header(session)?;
        let (rule, call) =
            (self.checked(new.rule, &session)?, self.0.user_call(Some(session.clone())));
        let permissions = &self.0.parts.agent.approvals.permissions;
        permissions.remember(&call, &session, new.remember, &rule, None).await.map(|()| rule)
    }

    /// Without an id, it revokes all that the session and its workspace have remembered.
    pub async fn revoke(&self, session: &SessionId, id: Option<&str>) -> Result<()> {
        let session = self.header(session)?;
        let call = self.0.user_call(Some(session.clone()));
        self.0.parts.agent.approvals.permissions.revoke(&call, &session, id).await
    }

    /// For a front end that serves on this port of loopback. No rule lets a command reach it.
    pub fn bar_port(&self, port: u16) -> std::io::Result<ServedPort> {
        sideroom_tools::announce_own_server(&self.0.parts.home, port).map(ServedPort)
    }

    fn checked(&self, rule: Rule, session: &Header) -> Result<Rule> {
        match rule {
            Rule::Host { host } => Rule::for_host(&host),
            Rule::Port { port: 0 } => Err("a port is a number from 1 to 65535".into()),
            Rule::Read { path } => {
                let path = session.workspace.join(expand_home(&path));
                let (home, shown) = (resolve(&self.0.parts.home), path.display());
                match path.canonicalize() {
                    Ok(real) if home.is_ok_and(|home| real.starts_with(home)) => {
                        Err(format!("{shown} is in Sideroom's home, which nothing opens"))
                    }
                    Ok(_) => Ok(Rule::Read { path }),
                    Err(error) => Err(format!("cannot open {shown}: {error}; check the path")),
                }
            }
            Rule::Command { prefix, access } => {
                check_prefix(&prefix).map(|()| Rule::Command { prefix, access })
            }
            Rule::Call { .. } => Err("a call is remembered only by answering its approval".into()),
            port @ Rule::Port { .. } => Ok(port),
        }
        .map_err(Error::Invalid)
    }

    fn header(&self, session: &SessionId) -> Result<Header> {
        self.0.parts.store.header(session)
    }
}

pub(crate) fn check_prefix(prefix: &str) -> Result<(), String> {
    PlainLine::words_of_one(prefix).map(drop).ok_or_else(|| {
        format!("{prefix:?} is not the start of one command; give only plain words, such as \"git push\"")
    })
}
