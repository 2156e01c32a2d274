//! Whether to try again, and when.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;

use crate::ErrorKind;
use crate::fault::Fault;

const FIRST_WAIT: Duration = Duration::from_millis(500);
/// Told to wait longer than this, we hand the decision to the user.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// Three failures this quick, and the waits between them, take 3 s at most.
const QUICK_FAILURE: Duration = Duration::from_millis(500);

/// The wait after attempt number `attempt`, which failed after `took`. `None` gives up.
pub(super) fn wait(
    fault: &Fault,
    attempt: u32,
    retries: u32,
    took: Duration,
    was_reached: bool,
) -> Option<Duration> {
    let worthwhile = match fault {
        Fault::Api(error) => error.should_retry.unwrap_or_else(|| {
            matches!(fault.kind(), ErrorKind::RateLimited | ErrorKind::Unavailable)
        }),
        Fault::Broken(_) => true,
        Fault::Unreachable(_) => was_reached || attempt <= 2 && took < QUICK_FAILURE,
        // Each stall costs minutes.
        Fault::Stalled => attempt == 1,
        Fault::NoTls(_) | Fault::LostImage(_) | Fault::Endless | Fault::WindowFull => false,
    };
    if !worthwhile || attempt > retries {
        return None;
    }
    if let Fault::Api(error) = fault
        && let Some(requested) = error.retry_after
    {
        return (requested <= LONGEST_WAIT).then_some(requested);
    }
    // Most rate limits are by the minute, so the usual four retries must outlast one.
    let (first, growth) = match fault.kind() {
        ErrorKind::RateLimited => (5 * FIRST_WAIT, 3u32),
        _ => (FIRST_WAIT, 2),
    };
    let grown = first.saturating_mul(growth.saturating_pow(attempt - 1)).min(LONGEST_WAIT);
    // Sessions that failed together should not return together.
    Some(grown.mul_f64(1.0 - fastrand::f64() / 4.0))
}

/// `retry-after-ms`, or else `Retry-After` in seconds or as a date.
pub(super) fn requested_wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    if let Some(thousandfold) = header("retry-after-ms").and_then(seconds) {
        return Some(thousandfold / 1000);
    }
    let text = header("retry-after")?;
    seconds(text).or_else(|| {
        let date = httpdate::parse_http_date(text).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waits(fault: &Fault, retries: u32, took: Duration) -> Vec<Duration> {
        (1..).map_while(|attempt| wait(fault, attempt, retries, took, false)).collect()
    }

    #[test]
    fn an_unreachable_server_is_given_up_within_three_seconds() {
        for took in [0, 499, 500, 3000].map(Duration::from_millis) {
            let waits = waits(&Fault::Unreachable(String::new()), 100, took);
            let total = took + waits.iter().map(|wait| *wait + took).sum();
            assert!(total <= Duration::from_secs(3), "{total:?}");
        }
    }

    #[test]
    fn a_rate_limit_that_names_no_wait_is_outlasted() {
        let limited = crate::api_error::ApiError { status: Some(429), ..Default::default() };
        let total: Duration = waits(&Fault::Api(limited), 4, Duration::ZERO).iter().sum();
        assert!(total > Duration::from_secs(60), "{total:?}");
    }

    #[test]
    fn waits_grow_up_to_a_minute() {
        let waits = waits(&Fault::Broken(String::new()), 100, Duration::ZERO);
        assert_eq!(waits.len(), 100);
        assert!(waits[..7].is_sorted());
        assert!(waits.iter().all(|wait| *wait <= LONGEST_WAIT));
    }

    #[test]
    fn retry_after_is_read_in_each_of_its_forms() {
        for (name, value, millis) in [
            ("retry-after", "2", Some(2000)),
            ("retry-after", "0.5", Some(500)),
            ("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT", Some(0)),
            ("retry-after-ms", "250", Some(250)),
            ("retry-after", "-1", None),
            ("retry-after", "1e99", None),
            ("retry-after", "soon", None),
        ] {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            assert_eq!(requested_wait(&headers), millis.map(Duration::from_millis), "{value}");
        }
    }
}
