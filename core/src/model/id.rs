//! Object ids.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::model::Error;

/// The SHA-1 or SHA-256 id of a git object. It prints and parses as hexadecimal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectId {
    bytes: [u8; 32],
    len: u8,
}

impl ObjectId {
    /// Fewer digits than git abbreviates to are more likely a number or a word.
    pub const LEAST_DIGITS: usize = 7;

    pub fn from_bytes(raw: &[u8]) -> Option<Self> {
        let mut bytes = [0; 32];
        matches!(raw.len(), 20 | 32).then(|| {
            bytes[..raw.len()].copy_from_slice(raw);
            Self {
                bytes,
                len: raw.len() as u8,
            }
        })
    }

    pub fn from_hex(hex: &[u8]) -> Option<Self> {
        let mut bytes = [0; 32];
        let raw = bytes.get_mut(..hex.len() / 2)?;
        faster_hex::hex_decode(hex, raw).ok()?;
        Self::from_bytes(raw)
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }

    /// The first eight digits, for display.
    pub fn short(&self) -> String {
        format!("{self:.8}")
    }
}

/// Ids in saved rows may be made up, and then share their start or their end.
impl Hash for ObjectId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.as_bytes());
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = [0; 64];
        let digits = &mut digits[..2 * usize::from(self.len)];
        f.pad(faster_hex::hex_encode(self.as_bytes(), digits).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for ObjectId {
    type Err = Error;

    fn from_str(hex: &str) -> Result<Self, Error> {
        Self::from_hex(hex.as_bytes()).ok_or_else(|| {
            Error::input(
                format!("{hex:?} is not an object id"),
                "Give all 40 or 64 digits.",
            )
        })
    }
}

impl Serialize for ObjectId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_bytes(self.as_bytes())
        }
    }
}

impl<'de> Deserialize<'de> for ObjectId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            crate::model::name::parse_str(deserializer)
        } else {
            Self::from_bytes(<&[u8]>::deserialize(deserializer)?)
                .ok_or_else(|| de::Error::custom("not an object id"))
        }
    }
}
