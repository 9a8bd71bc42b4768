//! The random text of a key, a link or a session, and what it grants.

use watchpost_domain::access::Scope;
use watchpost_domain::ids::{Tenant, digest};
use watchpost_store::ports::Random;
use watchpost_store::records::access::{Grant, TokenHash};

use crate::{Error, Result};

pub const OPERATOR_PREFIX: &str = "wp_admin_";

pub fn new_token(prefix: &str, random: &(dyn Random + 'static)) -> String {
    [prefix, &hex::encode(random.bytes::<24>())].concat()
}

pub fn new_operator_key(random: &(dyn Random + 'static)) -> String {
    new_token(OPERATOR_PREFIX, random)
}

/// Tokens are long and random, so a fast hash is enough.
pub fn hash(token: &str) -> TokenHash {
    digest(&[b"token", token.trim().as_bytes()])
}

pub fn grant(token: &str, tenant: Option<Tenant>, scopes: &[Scope]) -> Result<Grant> {
    let allowed = if tenant.is_some() { &Scope::WORKSPACE[..] } else { &Scope::OPERATOR };
    if scopes.is_empty() || !scopes.iter().all(|scope| allowed.contains(scope)) {
        let allowed: Vec<_> = allowed.iter().map(Scope::to_string).collect();
        return Err(Error::invalid_field("scopes", format!("give one or more of {}", allowed.join(", "))));
    }
    let actor = hex::encode(&digest(&[b"actor", &hash(token)])[..8]);
    let scopes = allowed.iter().copied().filter(|scope| scopes.contains(scope)).collect();
    Ok(Grant { actor, scopes, tenant, extras: Default::default() })
}
