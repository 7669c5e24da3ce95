//! Write-only fields whose value the router gives away in another form.
//!
//! RouterOS never shows an SSH key again, but it shows the key's fingerprint. The same fingerprint
//! can be computed from a declared key, so the two can be compared after all.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::scalar;
use crate::base::text::Text;

/// The read-only field in which the router shows an SSH key's fingerprint.
pub const FINGERPRINT: &str = "fingerprint";

const SHA256: &str = "SHA256:";

/// How a write-only field can be seen on the router.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ShownAs {
    /// It is an SSH public key, and the row shows its [`FINGERPRINT`].
    Fingerprint,
    /// It repeats the prefix length of the row's `address`.
    Netmask,
    /// It repeats the last address of the network that the row's `address` is in.
    Broadcast,
    /// It is a container's image, which reads back with a registry and a tag.
    Image,
}

impl ShownAs {
    /// The only value that agrees with `address`, for a field that repeats a part of it.
    pub fn implied_by(self, address: &str) -> Option<String> {
        let network = scalar::prefix(address)?;
        match self {
            Self::Fingerprint | Self::Image => None,
            Self::Netmask => Some(network.netmask().to_string()),
            Self::Broadcast => Some(network.broadcast().to_string()),
        }
    }
}

/// What `ssh-keygen -l` prints for a line such as `ssh-ed25519 AAAAC3... alice@laptop`.
/// `None` if the text is not one public key in OpenSSH's format.
pub fn ssh_fingerprint(key: &Text) -> Option<Text> {
    let line = key.lossy();
    if line.trim().contains('\n') {
        return None;
    }
    let mut words = line.split_whitespace();
    let algorithm = words.next()?;
    if !["ssh-", "sk-", "ecdsa-"]
        .iter()
        .any(|prefix| algorithm.starts_with(prefix))
    {
        return None;
    }
    let digest = Sha256::digest(BASE64_STANDARD.decode(words.next()?).ok()?);
    Some(format!("{SHA256}{}", BASE64_STANDARD_NO_PAD.encode(digest)).into())
}

/// A fingerprint as `ssh-keygen` spells it. MikroTik's manual says only "SHA256 (Base64)", so the
/// prefix may be missing and the padding may be there.
pub fn spell_fingerprint(shown: &Text) -> Text {
    let shown = shown.lossy();
    let digest = shown
        .strip_prefix(SHA256)
        .unwrap_or(&shown)
        .trim_end_matches('=');
    if digest.is_empty() {
        Text::default()
    } else {
        format!("{SHA256}{digest}").into()
    }
}

/// The fingerprint that a comment such as `alice SHA256:+DiY3...` gives.
pub fn fingerprint_in_comment(comment: &str) -> Option<Text> {
    let word = comment
        .split_whitespace()
        .find(|word| word.starts_with(SHA256))?;
    Some(spell_fingerprint(&word.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// GitHub publishes this host key together with its fingerprint.
    const KEY: &str =
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl";
    const DIGEST: &str = "SHA256:+DiY3wvvV6TuJJhbpZisF/zLDA0zPMSvHdkr4UvCOqU";

    #[test]
    fn a_key_has_the_fingerprint_that_openssh_gives_it() {
        for line in [KEY.to_owned(), format!("{KEY} alice@laptop\r\n")] {
            assert_eq!(ssh_fingerprint(&line.into()), Some(DIGEST.into()));
        }
        for line in [
            String::new(),
            "-----BEGIN PUBLIC KEY-----".to_owned(),
            format!("{KEY}\n{KEY}"),
        ] {
            assert_eq!(ssh_fingerprint(&line.into()), None);
        }
    }

    #[test]
    fn prefix_and_padding_make_no_difference() {
        for shown in [
            DIGEST.to_owned(),
            format!("{DIGEST}="),
            DIGEST.replace(SHA256, ""),
        ] {
            assert_eq!(spell_fingerprint(&shown.into()), DIGEST);
        }
    }
}
