//! A user who signs in by oidc-provider's own pages.

use std::collections::BTreeMap;

use sideroom_test_support::*;

/// Follows redirects on loopback, keeps cookies, and sends each page's first form.
#[derive(Default)]
pub struct Browser {
    cookies: BTreeMap<String, String>,
}

impl Browser {
    /// Does what a sign-in's prompt says, as `ada`, and returns the last page.
    pub fn follow(prompt: &str) -> String {
        let code = prompt.split_once("type the code ").and_then(|(_, rest)| rest.lines().next());
        let mut browser = Self::default();
        let (mut url, mut page) = browser.open(address_in(prompt), None);
        for _ in 0..10 {
            let Some((_, form)) = page.split_once("<form") else { return page };
            let form = form.split("</form>").next().unwrap();
            let fields = form.split("<input").skip(1).filter_map(|input| {
                let input = input.split('>').next()?;
                let name = attribute(input, "name")?;
                let typed = if name == "user_code" { code? } else { "ada" };
                Some(format!("{name}={}", attribute(input, "value").unwrap_or(typed)))
            });
            let body = Vec::from_iter(fields).join("&");
            let action = resolve(&url, attribute(form, "action").unwrap());
            (url, page) = browser.open(&action, Some(body));
        }
        panic!("the forms do not end: {page}")
    }

    /// Also returns where the page came from.
    fn open(&mut self, url: &str, form: Option<String>) -> (String, String) {
        let cookies = self.cookies.iter().map(|(name, value)| format!("{name}={value}"));
        let response = request(url, &Vec::from_iter(cookies).join("; "), form);
        for cookie in response.headers.get_all("set-cookie") {
            let pair = cookie.to_str().unwrap().split(';').next().unwrap();
            self.cookies
                .extend(pair.split_once('=').map(|(name, value)| (name.into(), value.into())));
        }
        match response.headers.get("location") {
            Some(location) => self.open(&resolve(url, location.to_str().unwrap()), None),
            None => (url.into(), response.body),
        }
    }
}

pub fn address_in(prompt: &str) -> &str {
    prompt.lines().find(|line| line.starts_with("http://")).expect("the prompt has an address")
}

/// Gets a URL on loopback, or posts a form to it.
pub fn request(url: &str, cookies: &str, form: Option<String>) -> Response {
    let (port, path) = url.strip_prefix("http://127.0.0.1:").unwrap().split_once('/').unwrap();
    let client = Client::new(port.parse().unwrap()).without_header("authorization");
    let client = client.with_header("cookie", cookies).with_header("accept", "text/html");
    match form {
        Some(form) => client
            .with_header("content-type", "application/x-www-form-urlencoded")
            .post(&format!("/{path}"), form),
        None => client.get(&format!("/{path}")),
    }
}

pub fn resolve(base: &str, reference: &str) -> String {
    match reference.starts_with('/') {
        true => Vec::from_iter(base.split('/').take(3)).join("/") + reference,
        false => reference.into(),
    }
}

fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    tag.split_once(&format!(" {name}=\""))?.1.split('"').next()
}
