//! A type on the wire is never a stored one, so that either can change alone. Some have the same fields all the same.

/// Converts both ways between a view and the stored type whose fields it repeats.
macro_rules! mirror {
    ($view:ident, $stored:ident { $($field:ident),+ }) => {
        impl From<$stored> for $view {
            fn from($stored { $($field),+ }: $stored) -> Self {
                Self { $($field),+ }
            }
        }

        impl From<$view> for $stored {
            fn from($view { $($field),+ }: $view) -> Self {
                Self { $($field),+ }
            }
        }
    };
}
pub(crate) use mirror;
