//! WireGuard's keys, which are X25519 keys in base64.

use aws_lc_rs::agreement::{PrivateKey, X25519};
use base64::prelude::{BASE64_STANDARD, Engine};

/// What `wg pubkey` prints. `None` unless `private` is 32 bytes in base64.
pub fn public_key(private: &[u8]) -> Option<String> {
    let bytes: [u8; 32] = BASE64_STANDARD
        .decode(private.trim_ascii())
        .ok()?
        .try_into()
        .ok()?;
    let key = PrivateKey::from_private_key(&X25519, &bytes).ok()?;
    Some(BASE64_STANDARD.encode(key.compute_public_key().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_public_key_is_that_of_rfc_7748() {
        let base64 = |digits| BASE64_STANDARD.encode(hex::decode(digits).unwrap());
        let private = base64("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
        let public = base64("8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a");
        assert_eq!(public_key(private.as_bytes()), Some(public));
        for wrong in ["", "auto", &private[4..]] {
            assert_eq!(public_key(wrong.as_bytes()), None);
        }
    }
}
