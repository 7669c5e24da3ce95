//! What a terminal session adds to an export that was captured from it.

use bstr::ByteSlice;

/// `bytes` without control sequences such as `ESC [ 3 2 m`. RouterOS writes an ESC in a value as `\1B`, so none of them
/// is configuration. The usual libraries would also drop bytes of text in a code page.
pub fn without_colours(bytes: &[u8]) -> Vec<u8> {
    let mut pieces = bytes.split_str(b"\x1B[");
    let mut plain = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        // Digits and punctuation, then one final letter.
        let parameters = piece
            .iter()
            .take_while(|byte| (b' '..=b'?').contains(byte))
            .count();
        let has_final = piece
            .get(parameters)
            .is_some_and(|byte| (b'@'..=b'~').contains(byte));
        let length = if has_final {
            parameters + 1
        } else {
            parameters
        };
        plain.extend_from_slice(&piece[length..]);
    }
    plain
}
