//! The ssh key that the ranks of one attempt share. It is both the host's key and the user's.

use std::collections::BTreeMap;

use ssh_key::{Algorithm, LineEnding, PrivateKey};

pub(super) const PRIVATE_FILE: &str = "id_ed25519";
pub(super) const PUBLIC_FILE: &str = "id_ed25519.pub";

/// A fresh key pair, as the `stringData` of a Secret.
pub fn generate() -> Result<BTreeMap<String, String>, ssh_key::Error> {
    let key = PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519)?;
    Ok(BTreeMap::from([
        (PRIVATE_FILE.to_owned(), key.to_openssh(LineEnding::LF)?.to_string()),
        (PUBLIC_FILE.to_owned(), key.public_key().to_openssh()?),
    ]))
}
