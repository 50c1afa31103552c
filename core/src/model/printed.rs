//! Turns the one declaration of a row into its struct, its JSON and its list of fields.

/// Declares a struct from sections, whose fields are printed in the order in which they stand:
///
/// - `stored` fields are kept in memory, saved and read back.
/// - `derived` fields are computed from the others whenever they are saved, and are never read.
/// - `unsaved` fields are kept in memory only.
macro_rules! declare_printed {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident {
            $(
                stored { $($(#[$about:meta])* $visibility:vis $stored:ident: $stored_type:ty,)* }
                $(derived { $($derived:ident: $derived_type:ty = $compute:expr,)* })?
            )+
            unsaved { $($(#[$note:meta])* $access:vis $unsaved:ident: $unsaved_type:ty,)* }
        }
    ) => {
        $(#[$attribute])*
        #[derive(serde::Deserialize)]
        pub struct $name {
            $($($(#[$about])* $visibility $stored: $stored_type,)*)+
            $($(#[$note])* #[serde(skip)] $access $unsaved: $unsaved_type,)*
        }

        impl $name {
            /// The names of the fields that are read back.
            pub const STORED: &[&str] = &[$($(stringify!($stored),)*)+];

            /// Only the fields that are read back, for a format that goes by their positions.
            pub(crate) fn stored(&self) -> impl serde::Serialize {
                #[derive(serde::Serialize)]
                struct Stored<'a> {
                    $($($stored: &'a $stored_type,)*)+
                }
                Stored { $($($stored: &self.$stored,)*)+ }
            }

            /// Every field that is saved, in order.
            pub fn fields() -> Vec<$crate::model::shape::Field> {
                use $crate::model::shape::Field;
                vec![$(
                    $(Field::of::<$stored_type>(stringify!($stored)),)*
                    $($(Field::of::<$derived_type>(stringify!($derived)),)*)?
                )+]
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;
                let mut map = serializer.serialize_map(None)?;
                $(
                    $(map.serialize_entry(stringify!($stored), &self.$stored)?;)*
                    $($(
                        let compute: fn(&Self) -> $derived_type = $compute;
                        map.serialize_entry(stringify!($derived), &compute(self))?;
                    )*)?
                )+
                map.end()
            }
        }
    };
}

pub(super) use declare_printed;
