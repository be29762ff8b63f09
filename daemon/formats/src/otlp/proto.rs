//! As much of OTLP's `profiles.proto` as is used, for protobuf and JSON alike. A `u32` is an index into one of
//! the dictionary's tables, whose entry 0 stands for none.

use std::str::FromStr;

use prost::Message;
use serde::de::{self, IgnoredAny};
use serde::{Deserialize, Deserializer};

use crate::error::quoted;

/// Defines messages that both prost and serde read. In JSON, any field may be left out.
macro_rules! messages {
    ($($message:item)*) => {
        $(#[derive(Clone, PartialEq, Message, Deserialize)] #[serde(default, rename_all = "camelCase")] $message)*
    };
}

messages! {
    /// `ProfilesData` and `ExportProfilesServiceRequest` both.
    pub(super) struct Data {
        #[prost(message, repeated, tag = "1")]
        pub resource_profiles: Vec<ResourceProfiles>,
        #[prost(message, optional, tag = "2")]
        pub dictionary: Option<Dictionary>,
    }

    pub(super) struct ResourceProfiles {
        #[prost(message, optional, tag = "1")]
        pub resource: Option<Resource>,
        #[prost(message, repeated, tag = "2")]
        pub scope_profiles: Vec<ScopeProfiles>,
    }

    pub(super) struct Resource {
        #[prost(message, repeated, tag = "1")]
        pub attributes: Vec<KeyValue>,
    }

    pub(super) struct KeyValue {
        #[prost(string, tag = "1")]
        pub key: String,
        #[prost(message, optional, tag = "2")]
        pub value: Option<AnyValue>,
        #[prost(uint32, tag = "3")]
        pub key_strindex: u32,
    }

    pub(super) struct AnyValue {
        #[prost(string, tag = "1")]
        pub string_value: String,
        #[prost(bool, optional, tag = "2")]
        pub bool_value: Option<bool>,
        #[prost(int64, optional, tag = "3")]
        #[serde(deserialize_with = "optional_integer")]
        pub int_value: Option<i64>,
        #[prost(uint32, tag = "8")]
        pub string_value_strindex: u32,
    }

    pub(super) struct ScopeProfiles {
        #[prost(message, repeated, tag = "2")]
        pub profiles: Vec<Profile>,
    }

    pub(super) struct Profile {
        #[prost(message, optional, tag = "1")]
        #[serde(deserialize_with = "sample_type")]
        pub sample_type: Option<ValueType>,
        #[prost(message, repeated, tag = "2")]
        #[serde(alias = "sample")]
        pub samples: Vec<Sample>,
        #[prost(fixed64, tag = "3")]
        #[serde(deserialize_with = "integer")]
        pub time_unix_nano: u64,
        #[prost(uint64, tag = "4")]
        #[serde(deserialize_with = "integer")]
        pub duration_nano: u64,
        #[prost(message, optional, tag = "5")]
        pub period_type: Option<ValueType>,
        #[prost(int64, tag = "6")]
        #[serde(deserialize_with = "integer")]
        pub period: i64,
    }

    pub(super) struct ValueType {
        #[prost(uint32, tag = "1")]
        pub type_strindex: u32,
        #[prost(uint32, tag = "2")]
        pub unit_strindex: u32,
    }

    /// Numbered as from 1.10 on. Before, field 2 held the values, 3 the attributes and 4 the link.
    pub(super) struct Sample {
        #[prost(uint32, tag = "1")]
        pub stack_index: u32,
        #[prost(int64, repeated, tag = "2")]
        #[serde(deserialize_with = "integers")]
        pub attribute_indices: Vec<i64>,
        #[prost(int64, repeated, tag = "3")]
        #[serde(skip)]
        pub link: Vec<i64>,
        #[prost(int64, repeated, tag = "4")]
        #[serde(deserialize_with = "integers")]
        pub values: Vec<i64>,
        #[prost(fixed64, repeated, tag = "5")]
        #[serde(deserialize_with = "integers")]
        pub timestamps_unix_nano: Vec<u64>,
    }

    pub(super) struct Dictionary {
        #[prost(message, repeated, tag = "1")]
        pub mapping_table: Vec<Mapping>,
        #[prost(message, repeated, tag = "2")]
        pub location_table: Vec<Location>,
        #[prost(message, repeated, tag = "3")]
        pub function_table: Vec<Function>,
        #[prost(string, repeated, tag = "5")]
        pub string_table: Vec<String>,
        #[prost(message, repeated, tag = "6")]
        pub attribute_table: Vec<Attribute>,
        #[prost(message, repeated, tag = "7")]
        pub stack_table: Vec<Stack>,
    }

    pub(super) struct Mapping {
        #[prost(uint64, tag = "1")]
        #[serde(deserialize_with = "integer")]
        pub memory_start: u64,
        #[prost(uint64, tag = "2")]
        #[serde(deserialize_with = "integer")]
        pub memory_limit: u64,
        #[prost(uint64, tag = "3")]
        #[serde(deserialize_with = "integer")]
        pub file_offset: u64,
        #[prost(uint32, tag = "4")]
        pub filename_strindex: u32,
        #[prost(uint32, repeated, tag = "5")]
        pub attribute_indices: Vec<u32>,
    }

    pub(super) struct Location {
        #[prost(uint32, tag = "1")]
        pub mapping_index: u32,
        #[prost(uint64, tag = "2")]
        #[serde(deserialize_with = "integer")]
        pub address: u64,
        /// Innermost first.
        #[prost(message, repeated, tag = "3")]
        #[serde(alias = "line")]
        pub lines: Vec<Line>,
        #[prost(uint32, repeated, tag = "4")]
        pub attribute_indices: Vec<u32>,
    }

    pub(super) struct Line {
        #[prost(uint32, tag = "1")]
        pub function_index: u32,
        #[prost(int64, tag = "2")]
        #[serde(deserialize_with = "integer")]
        pub line: i64,
    }

    pub(super) struct Function {
        #[prost(uint32, tag = "1")]
        pub name_strindex: u32,
        #[prost(uint32, tag = "2")]
        pub system_name_strindex: u32,
        #[prost(uint32, tag = "3")]
        pub filename_strindex: u32,
        #[prost(int64, tag = "4")]
        #[serde(deserialize_with = "integer")]
        pub start_line: i64,
    }

    pub(super) struct Attribute {
        #[prost(uint32, tag = "1")]
        pub key_strindex: u32,
        #[prost(message, optional, tag = "2")]
        pub value: Option<AnyValue>,
        #[prost(uint32, tag = "3")]
        pub unit_strindex: u32,
    }

    pub(super) struct Stack {
        /// Innermost first.
        #[prost(uint32, repeated, tag = "1")]
        pub location_indices: Vec<u32>,
    }
}

impl Data {
    pub fn samples_mut(&mut self) -> impl Iterator<Item = &mut Sample> {
        let scopes = self.resource_profiles.iter_mut().flat_map(|resource| &mut resource.scope_profiles);
        scopes.flat_map(|scope| &mut scope.profiles).flat_map(|profile| &mut profile.samples)
    }
}

/// JSON has a 64-bit integer as a string or as a number.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an integer")]
enum Integer<T> {
    Number(T),
    Text(String),
}

impl<T: FromStr> Integer<T> {
    fn value<E: de::Error>(self) -> Result<T, E> {
        match self {
            Self::Number(number) => Ok(number),
            Self::Text(text) => {
                text.parse().map_err(|_| E::custom(format!("expected an integer, found {}", quoted(&text))))
            }
        }
    }
}

fn integer<'de, D: Deserializer<'de>, T: Deserialize<'de> + FromStr>(json: D) -> Result<T, D::Error> {
    Integer::deserialize(json)?.value()
}

fn optional_integer<'de, D: Deserializer<'de>>(json: D) -> Result<Option<i64>, D::Error> {
    Option::deserialize(json)?.map(Integer::value).transpose()
}

fn integers<'de, D: Deserializer<'de>, T: Deserialize<'de> + FromStr>(json: D) -> Result<Vec<T>, D::Error> {
    Vec::deserialize(json)?.into_iter().map(Integer::value).collect()
}

/// Before 1.8 this was a list.
fn sample_type<'de, D: Deserializer<'de>>(json: D) -> Result<Option<ValueType>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a sample type")]
    enum Either {
        Many(#[expect(dead_code)] Vec<IgnoredAny>),
        One(Option<ValueType>),
    }
    match Either::deserialize(json)? {
        Either::Many(_) => Err(de::Error::custom(super::OLDER)),
        Either::One(one) => Ok(one),
    }
}
