//! The API through the real router, in files that follow the routes.

mod delivery;
