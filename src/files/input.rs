//! The files that users hand us, as bytes and as text.
//!
//! A file is UTF-8, unless its byte order mark says that it is UTF-16, as `>` saves it in Windows PowerShell. Nothing
//! is guessed: a file in a code page such as Windows-1252 is refused, with the place of the first byte that shows it.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use crate::error::{Code, Error, Result, Source};

/// The largest file that is read.
pub const MAX_BYTES: usize = 64 << 20;

/// The content of a file, without its byte order mark.
pub struct Decoded<'a> {
    /// With U+FFFD in place of whatever could not be decoded.
    pub text: Cow<'a, str>,
    pub has_bad_bytes: bool,
    is_utf16: bool,
    original: &'a [u8],
}

pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, encoding, has_bad_bytes) = encoding_rs::UTF_8.decode(bytes);
    Decoded {
        text,
        has_bad_bytes,
        is_utf16: encoding != encoding_rs::UTF_8,
        original: bytes,
    }
}

/// `text` in the encoding of the file that held `original`, with its byte order mark if it had one.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let Some((encoding, length)) = encoding_rs::Encoding::for_bom(original) else {
        return text.into();
    };
    let mut bytes = original[..length].to_vec();
    if encoding == encoding_rs::UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == encoding_rs::UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.bytes());
    }
    bytes
}

impl Decoded<'_> {
    /// The content for a router, which stores bytes in no declared encoding. So a comment in Windows-1251 keeps its
    /// bytes. `None` for broken UTF-16, and for anything with a NUL, such as UTF-16 without its mark.
    pub fn router_bytes(&self) -> Option<&[u8]> {
        if self.text.contains('\0') || (self.is_utf16 && self.has_bad_bytes) {
            return None;
        }
        if self.is_utf16 {
            return Some(self.text.as_bytes());
        }
        Some(
            self.original
                .strip_prefix("\u{feff}".as_bytes())
                .unwrap_or(self.original),
        )
    }

    /// The offset in `text` of the first thing in the file that is not text.
    fn first_fault(&self) -> Option<usize> {
        if self.has_bad_bytes {
            self.text.find(['\0', char::REPLACEMENT_CHARACTER])
        } else {
            self.text.find('\0')
        }
    }
}

/// The bytes of a file, up to [`MAX_BYTES`].
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::unreadable(path, &cause))?;
    if bytes.len() > MAX_BYTES {
        Err(too_large(&path.display().to_string()))
    } else {
        Ok(bytes)
    }
}

/// A file that must be text from its first byte to its last.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read_bytes(path)?;
    let decoded = decode(&bytes);
    let Some(offset) = decoded.first_fault() else {
        return Ok(decoded.text.into_owned());
    };
    let source = Source::new(path.display().to_string(), decoded.text);
    Err(not_text(path).at(&source.place(offset..offset)))
}

pub fn not_text(path: &Path) -> Error {
    Error::new(
        Code::InvalidSyntax,
        format!("{} is not UTF-8 text", path.display()),
        "Save it as UTF-8.",
    )
}

pub fn too_large(name: &str) -> Error {
    let message = format!("{name} is larger than {} MiB", MAX_BYTES >> 20);
    Error::new(Code::LimitExceeded, message, "Split it into several files.")
}

/// A secret without the line end that editors and commands add. A single line also loses blank lines after it.
///
/// `None` if that line ends in a space or a tab, as `echo secret > file` leaves it on Windows. Nobody could log in with
/// the result, nor see why.
pub fn trim_secret(bytes: &[u8]) -> Option<&[u8]> {
    let line_end = bytes.iter().position(|byte| b"\r\n".contains(byte));
    let (line, rest) = bytes.split_at(line_end.unwrap_or(bytes.len()));
    if !rest.trim_ascii().is_empty() {
        let trimmed = bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n"));
        return Some(trimmed.unwrap_or(bytes));
    }
    (!line.ends_with(b" ") && !line.ends_with(b"\t")).then_some(line)
}
