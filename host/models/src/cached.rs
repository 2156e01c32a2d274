//! A value that keeps its wire bytes, so that a long history is not encoded again at every step.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;

/// A message or prompt, with its encoding for each model that it has been sent to.
pub struct Cached<T> {
    value: T,
    encodings: Mutex<Vec<(Arc<str>, Bytes)>>,
}

impl<T> Cached<T> {
    pub fn new(value: T) -> Self {
        Self { value, encodings: Mutex::default() }
    }

    pub(crate) fn encoded(&self, model: &Arc<str>, encode: impl FnOnce(&T) -> Vec<u8>) -> Bytes {
        let mut encodings = self.encodings.lock();
        if let Some((_, bytes)) = encodings.iter().find(|(known, _)| known == model) {
            return bytes.clone();
        }
        let bytes = Bytes::from(encode(&self.value).into_boxed_slice());
        encodings.reserve_exact(1);
        encodings.push((model.clone(), bytes.clone()));
        bytes
    }

    pub(crate) fn replace(&self, model: &Arc<str>, bytes: Vec<u8>) {
        let mut encodings = self.encodings.lock();
        encodings.retain(|(known, _)| known != model);
        encodings.push((model.clone(), bytes.into()));
    }

    pub(crate) fn forget(&self, model: &Arc<str>) {
        self.encodings.lock().retain(|(known, _)| known != model);
    }
}

impl<T> Deref for Cached<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Cached<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_encoded_once_for_each_model() {
        let cached = Cached::new(());
        let encoded = |model: &str, bytes: &str| cached.encoded(&model.into(), |()| bytes.into());
        assert_eq!(encoded("a/one", "first"), "first");
        assert_eq!(encoded("a/two", "second"), "second");
        assert_eq!(encoded("a/one", "third"), "first");
    }
}
