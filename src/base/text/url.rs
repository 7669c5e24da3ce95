//! URLs inside other text, and the parts of them that let someone in.

use std::ops::Range;

use bstr::ByteSlice;

use super::sounds_secret;

/// Each URL in `text`, from its scheme to the space, quote or next URL that ends it.
pub fn find_all(text: &[u8]) -> Vec<Range<usize>> {
    let mut urls: Vec<Range<usize>> = Vec::new();
    let mut marks = text.find_iter("://").peekable();
    while let Some(mark) = marks.next() {
        let limit = marks
            .peek()
            .map_or(text.len(), |next| scheme_start(text, *next).max(mark + 3));
        let length = text[mark..limit]
            .iter()
            .take_while(|byte| !byte.is_ascii_whitespace() && **byte != b'"')
            .count();
        urls.push(scheme_start(text, mark)..mark + length);
    }
    urls
}

fn scheme_start(text: &[u8], mark: usize) -> usize {
    mark - text[..mark]
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count()
}

/// What the URLs in `text` hold of credentials: a password before `@`, a token in the path, or one in the query.
pub fn secret_ranges(text: &[u8]) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for url in find_all(text) {
        let Some(mark) = text[url.clone()].find("://") else {
            continue;
        };
        let mut rest = url.start + mark + 3..url.end;
        // People leave `/`, `?` and `@` unescaped in a password, so the login ends at the last `@`.
        if let Some(at) = text[rest.clone()].rfind_byte(b'@') {
            let login = &text[rest.start..rest.start + at];
            let colon = login.find_byte(b':');
            if login[..colon.unwrap_or(at)].find_byteset("/?").is_none() {
                // With no password, the user's name is the token.
                ranges.push(rest.start + colon.map_or(0, |colon| colon + 1)..rest.start + at);
                rest.start += at + 1;
            }
        }
        let Some(host_length) = text[rest.clone()].find_byteset("/?") else {
            continue;
        };
        let mut start = rest.start + host_length;
        if let Some(hook) = hook_address(text, &rest, start) {
            ranges.push(hook);
        }
        for piece in text[start..rest.end].split(|byte| b"/?&#,\\".contains(byte)) {
            let end = start + piece.len();
            match piece.split_once_str("=") {
                Some((name, value)) if is_secret_parameter(name) || is_token(value) => {
                    ranges.push(end - value.len()..end);
                }
                _ if is_token(piece.trim_end_with(|c| c == '=')) => ranges.push(start..end),
                _ => {}
            }
            start = end + 1;
        }
    }
    // A variable of a script stands for a secret, and is none.
    ranges.retain(|range| !range.is_empty() && text[range.start] != b'$');
    ranges
}

/// Whoever knows a webhook's address can use it, however plain its words: the path after `/webhooks/`, or the whole
/// path on a host such as `hooks.slack.com`. `url` starts at the host, and `path` is where that ends.
fn hook_address(text: &[u8], url: &Range<usize>, path: usize) -> Option<Range<usize>> {
    const HOSTS: [&str; 6] = [
        "hooks.",
        "hook.",
        "webhook.",
        "ntfy.",
        "hc-ping.",
        "sync.afraid.",
    ];
    const FOLDERS: [&str; 9] = [
        "/webhooks/",
        "/webhook/",
        "/webhookb2/",
        "/hooks/",
        "/hook/",
        "/key/",
        "/token/",
        "/push/",
        "/ping/",
    ];
    let end = text[path..url.end]
        .find_byteset("?#,;$\\'")
        .map_or(url.end, |length| path + length);
    let start = if HOSTS
        .iter()
        .any(|host| text[url.start..path].starts_with_str(host))
    {
        path + 1
    } else {
        FOLDERS
            .iter()
            .filter_map(|folder| Some(path + text[path..end].find(folder)? + folder.len()))
            .min()?
    };
    Some(start..end)
}

fn is_secret_parameter(name: &[u8]) -> bool {
    let name = name.to_str_lossy().to_lowercase();
    sounds_secret(&name)
        || ["auth", "pwd", "sig"]
            .iter()
            .any(|word| name.contains(word))
}

/// Whether `word` looks drawn at random rather than written, as `Zq81xTa0` does and `hosts-v2.txt` does not.
fn is_token(word: &[u8]) -> bool {
    if word.find_byteset("=$").is_some() {
        return false;
    }
    let mut runs = word.split(|byte| !byte.is_ascii_alphanumeric());
    runs.any(|run| {
        let digits = run.iter().filter(|byte| byte.is_ascii_digit()).count();
        let switches = run
            .windows(2)
            .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit())
            .count();
        run.len() >= 20
            || run.len() >= 8 && digits >= 3 && digits < run.len()
            || run.len() >= 6 && switches >= 3
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::text::{HIDDEN, Text};

    #[test]
    fn credentials_and_tokens_are_found_and_ordinary_parts_are_not() {
        let cases = [
            (
                "https://u:p/a?s@s@dns.example/q",
                "https://u:*@dns.example/q",
            ),
            (
                "https://t0ken@git.example:8443/a",
                "https://*@git.example:8443/a",
            ),
            (
                "https://a:b@one.example/q,https://c:d@two.example/q",
                "https://a:*@one.example/q,https://c:*@two.example/q",
            ),
            ("https://dns.example/4f2a9c", "https://dns.example/*"),
            (
                "https://api.example/bot123456789:AAH-x/send",
                "https://api.example/*/send",
            ),
            (
                "https://h.example/l?format=hosts&apikey=abc&n=1",
                "https://h.example/l?format=hosts&apikey=*&n=1",
            ),
            (
                "fetch url=\"https://u:$pw@h.example/$token\"",
                "fetch url=\"https://u:$pw@h.example/$token\"",
            ),
            ("https://1.1.1.1/dns-query", "https://1.1.1.1/dns-query"),
            (
                "https://cdn.example/gh/lists@latest/hosts-v2.txt",
                "https://cdn.example/gh/lists@latest/hosts-v2.txt",
            ),
            ("://://a://", "://://a://"),
        ];
        for (url, shown) in cases {
            assert_eq!(
                Text::from(url)
                    .hiding(secret_ranges(url.as_bytes()))
                    .to_string(),
                shown.replace('*', HIDDEN)
            );
        }
    }
}
