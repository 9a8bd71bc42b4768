//! The logo of the setting `portal`.

use watchpost_domain::portal::Logo;

use crate::row::stored;
use crate::{Result, Seen, Store, Tx, keys};

stored!(Logo);

pub async fn load_logo(store: &Store) -> Result<Option<Logo>> {
    Ok(store.load(&keys::logo()).await?.map(|stored| stored.row))
}

/// It goes in the transaction that saves the settings, whose condition covers it.
pub fn replace_logo(tx: &mut Tx, logo: Option<&Logo>) {
    match logo {
        Some(logo) => tx.put_at(keys::logo(), logo, Seen::ANYTHING, None),
        None => tx.delete(keys::logo(), Seen::ANYTHING),
    };
}
