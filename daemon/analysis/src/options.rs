//! The choices that a comparison is made under.

use std::fmt;
use std::str::FromStr;

use flameline_model::Dimension;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The choices that change a comparison's rows. Basis and metric only pick among a row's numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// `None` is `exact`, or `follow` where the code moved.
    pub matching: Option<Matching>,
    pub normalize: Option<Normalize>,
}

/// Defines a choice whose words are the same in flags, settings and JSON, in any letter case.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $variant:ident = $word:literal,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
        $(#[$doc])*
        #[serde(try_from = "String")]
        #[ts(export)]
        pub enum $name {
            $($(#[$meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                match text.trim().to_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(format!("`{text}` is not one of {}", Self::WORDS.join(", "))),
                }
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(self.as_str())
            }
        }
    };
}

choice! {
    /// How baseline functions are paired with current ones.
    Matching {
        Exact = "exact",
        NameFile = "name-file",
        Follow = "follow",
    }
}

choice! {
    /// Which weight of a function is meant.
    Basis {
        SelfWeight = "self",
        Inclusive = "inclusive",
    }
}

choice! {
    /// Which delta ranks and colours.
    Metric {
        Share = "share",
        Absolute = "absolute",
    }
}

choice! {
    /// What the baseline is scaled to match in the current side.
    Normalize {
        Total = "total",
        Duration = "duration",
    }
}

impl Metric {
    /// Memory is judged by its size, since a share of the heap says little.
    pub fn default_for(dimension: Dimension) -> Self {
        if dimension == Dimension::Bytes { Self::Absolute } else { Self::Share }
    }
}
