//! The page's files, which are built into the binary and hold nothing secret.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::Redirect;
use axum::routing::get;
use include_dir::{Dir, include_dir};

use super::extract::Path;
use super::{Server, Shared};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../bundle/page");

pub fn routes() -> Router<Arc<Server>> {
    let router = Router::new().route("/sign-in/{ticket}", get(sign_in));
    PAGE.files().fold(router, |router, file| {
        let (path, caching) = match file.path().display().to_string() {
            name if name == "index.html" => ("/".into(), "no-store"),
            // Its name holds a hash of its content.
            name => (format!("/{name}"), "max-age=31536000, immutable"),
        };
        let kind =
            mime_guess::from_path(file.path()).first_raw().unwrap_or("application/octet-stream");
        router.route(
            &path,
            get(async move || ([(CONTENT_TYPE, kind), (CACHE_CONTROL, caching)], file.contents())),
        )
    })
}

/// A ticket that was used already leads to the page, which says how to sign in.
async fn sign_in(State(server): Shared, Path(ticket): Path<String>) -> Redirect {
    Redirect::to(server.guard.redeem(&ticket).as_deref().unwrap_or("/"))
}
