//! The module `sideroom:engine`, which the SDK's primitives.d.ts describes.

use std::time::Duration;

use rquickjs::{Ctx, Exception, Result, Value};
use sha2::Digest;
use url::{Url, quirks};

use crate::bindings::host::script;
use crate::modules::load_now;
use crate::resolve::{PLUGIN, Way, resolve};
use crate::units::unit;
use crate::wire::{Import, Wire, argument, object_of};

pub const PRIMITIVES: Import = (
    "sideroom:engine",
    &[
        ("encode", |ctx, given| argument::<String>(ctx, given, 0)?.into_bytes().to_js(ctx)),
        ("decode", |ctx, given| {
            String::from_utf8_lossy(&argument::<Vec<u8>>(ctx, given, 0)?).into_owned().to_js(ctx)
        }),
        ("digest", digest),
        ("randomBytes", |ctx, given| {
            let mut bytes = vec![0u8; argument::<u32>(ctx, given, 0)? as usize];
            or_throw(ctx, getrandom::fill(&mut bytes))?;
            bytes.to_js(ctx)
        }),
        ("sleep", |ctx, given| {
            let seconds = argument::<f64>(ctx, given, 0)? / 1000.0;
            std::thread::sleep(Duration::try_from_secs_f64(seconds).unwrap_or_default());
            ().to_js(ctx)
        }),
        ("parseUrl", parse_url),
        ("resolve", |ctx, given| {
            let (from, specifier): (String, String) =
                (argument(ctx, given, 0)?, argument(ctx, given, 1)?);
            or_throw(ctx, resolve(&from, &specifier, Way::Require))?.to_js(ctx)
        }),
        ("load", |ctx, given| Ok(load_now(ctx, &argument::<String>(ctx, given, 0)?)?.into_value())),
        ("isCommonJs", |ctx, given| {
            or_throw(ctx, unit(&argument::<String>(ctx, given, 0)?))?.is_commonjs.to_js(ctx)
        }),
        ("sourceLine", |ctx, given| {
            let (path, line): (String, u32) = (argument(ctx, given, 0)?, argument(ctx, given, 1)?);
            let module = unit(&format!("{PLUGIN}{path}")).ok();
            let found =
                module.and_then(|it| it.source_lines.get(line.checked_sub(1)? as usize).copied());
            found.unwrap_or(line).to_js(ctx)
        }),
    ],
);

pub fn or_throw<T>(ctx: &Ctx, result: std::result::Result<T, impl ToString>) -> Result<T> {
    result.map_err(|why| Exception::throw_message(ctx, &why.to_string()))
}

fn digest<'js>(ctx: &Ctx<'js>, given: &[Value<'js>]) -> Result<Value<'js>> {
    let (algorithm, bytes): (String, Vec<u8>) =
        (argument(ctx, given, 0)?, argument(ctx, given, 1)?);
    let sum = match &*algorithm {
        "md5" => md5::Md5::digest(bytes).to_vec(),
        "sha1" => sha1::Sha1::digest(bytes).to_vec(),
        "sha256" => sha2::Sha256::digest(bytes).to_vec(),
        "sha384" => sha2::Sha384::digest(bytes).to_vec(),
        "sha512" => sha2::Sha512::digest(bytes).to_vec(),
        other => return or_throw(ctx, Err(format!("the hash {other} is not supported"))),
    };
    sum.to_js(ctx)
}

fn parse_url<'js>(ctx: &Ctx<'js>, given: &[Value<'js>]) -> Result<Value<'js>> {
    let text: String = argument(ctx, given, 0)?;
    let parsed = match argument::<Option<String>>(ctx, given, 1)? {
        Some(base) => Url::parse(&base).and_then(|base| base.join(&text)),
        None => Url::parse(&text),
    };
    let Ok(mut url) = parsed else { return ().to_js(ctx) };
    if let Some(part) = argument::<Option<String>>(ctx, given, 2)? {
        set_part(&mut url, &part, &argument::<String>(ctx, given, 3)?);
    }
    let parts = [
        ("href", quirks::href(&url)),
        ("origin", &quirks::origin(&url)),
        ("protocol", quirks::protocol(&url)),
        ("username", quirks::username(&url)),
        ("password", quirks::password(&url)),
        ("host", quirks::host(&url)),
        ("hostname", quirks::hostname(&url)),
        ("port", quirks::port(&url)),
        ("pathname", quirks::pathname(&url)),
        ("search", quirks::search(&url)),
        ("hash", quirks::hash(&url)),
    ];
    let fields = parts.into_iter().map(|(name, text)| Ok((name, text.to_owned().to_js(ctx)?)));
    object_of(ctx, &fields.collect::<Result<Vec<_>>>()?)
}

/// As in a browser, a value that does not fit changes nothing.
fn set_part(url: &mut Url, part: &str, value: &str) {
    match part {
        "href" => _ = quirks::set_href(url, value),
        "protocol" => _ = quirks::set_protocol(url, value),
        "username" => _ = quirks::set_username(url, value),
        "password" => _ = quirks::set_password(url, value),
        "host" => _ = quirks::set_host(url, value),
        "hostname" => _ = quirks::set_hostname(url, value),
        "port" => _ = quirks::set_port(url, value),
        "pathname" => quirks::set_pathname(url, value),
        "search" => quirks::set_search(url, value),
        "hash" => quirks::set_hash(url, value),
        _ => {}
    }
}

/// C's `struct tm`.
#[repr(C)]
struct BrokenDownTime {
    fields: [i32; 9],
    utc_offset: i32,
}

/// Takes the place of libc's, which knows no time zone. QuickJS reads only the offset from it.
#[unsafe(no_mangle)]
extern "C" fn localtime_r<'a>(at: &i64, time: &'a mut BrokenDownTime) -> &'a mut BrokenDownTime {
    *time = BrokenDownTime { fields: [0; 9], utc_offset: script::utc_offset(*at) };
    time
}
