//! What may be stored of a parameter.

use sha2::{Digest, Sha256};

use crate::data::Value;

/// Longer text is stored as a digest, which tells categories apart as well.
const LONGEST_TEXT_BYTES: usize = 200;
/// These give a name away wherever they stand in it.
const CREDENTIAL_PARTS: [&str; 10] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "credential",
    "apikey",
    "accesskey",
    "privatekey",
    "licensekey",
];
/// These do only as whole words, since `spin` and `passes` are ordinary.
const CREDENTIAL_WORDS: [&str; 8] = ["pass", "pwd", "pw", "pin", "otp", "key", "auth", "passcode"];

pub fn may_be_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let words = || name.split(|c: char| !c.is_ascii_alphabetic());
    let letters: String = words().collect();
    CREDENTIAL_PARTS.iter().any(|part| letters.contains(part)) || words().any(|word| CREDENTIAL_WORDS.contains(&word))
}

/// The value to learn from and store for a parameter that a user has named: none if it is empty, or is text that
/// may be a credential.
pub fn storable(name: &str, text: &str) -> Option<Value> {
    match Value::infer(text) {
        Value::Text(text) if text.is_empty() || may_be_credential(name) => None,
        Value::Text(text) if text.len() > LONGEST_TEXT_BYTES => {
            Some(Value::Text(format!("sha256:{}", hex::encode(Sha256::digest(text)))))
        }
        value => Some(value),
    }
}
