//! Turns a command's output into text, whichever characters its chunks cut in two.

pub struct Decoder(encoding_rs::Decoder);

impl Default for Decoder {
    fn default() -> Self {
        Self(encoding_rs::UTF_8.new_decoder_without_bom_handling())
    }
}

impl Decoder {
    pub fn append(&mut self, bytes: &[u8], is_last: bool, text: &mut String) {
        text.reserve(self.0.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = self.0.decode_to_string(bytes, text, is_last);
    }
}
