//! A type on the wire is never a stored one, so that either can change alone. Some have the same fields all the same.

/// Converts both ways between a view and the stored type whose fields it repeats. A field named after those is not
/// shown, and comes back as its default.
macro_rules! mirror {
    ($view:ident, $stored:ident { $($field:ident),+ } $(, $hidden:ident)?) => {
        impl From<$stored> for $view {
            fn from($stored { $($field),+ $(, $hidden: _)? }: $stored) -> Self {
                Self { $($field),+ }
            }
        }

        impl From<$view> for $stored {
            fn from($view { $($field),+ }: $view) -> Self {
                Self { $($field),+ $(, $hidden: Default::default())? }
            }
        }
    };
}
pub(crate) use mirror;
