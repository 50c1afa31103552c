//! Strings that many rows repeat, such as paths, kept in memory once.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::convert::Infallible;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::str::FromStr;

use arcstr::ArcStr;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Deserializer, Serialize, de};

/// The set of recent names is emptied at this size. Sharing is only an economy.
const MOST_REMEMBERED: usize = 1 << 15;

/// A shared, immutable string, one pointer wide.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Name(ArcStr);

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        thread_local! {
            static RECENT: RefCell<FxHashSet<Name>> = RefCell::default();
        }
        RECENT.with_borrow_mut(|recent| {
            if let Some(known) = recent.get(text) {
                return known.clone();
            }
            if recent.len() == MOST_REMEMBERED {
                recent.clear();
            }
            let name = Self(text.into());
            recent.insert(name.clone());
            name
        })
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl FromStr for Name {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.into())
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_str(deserializer)
    }
}

/// Deserializes a string through `FromStr`, without allocating it first.
pub fn parse_str<'de, D: Deserializer<'de>, T: FromStr<Err: fmt::Display>>(
    from: D,
) -> Result<T, D::Error> {
    struct Parse<T>(PhantomData<T>);

    impl<T: FromStr<Err: fmt::Display>> de::Visitor<'_> for Parse<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(E::custom)
        }
    }

    from.deserialize_str(Parse(PhantomData))
}
