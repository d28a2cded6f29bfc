//! No turn runs wider than the user chose: what a mode means, and every way round it that is refused.

mod config_writes;
mod echo;
mod folder;
mod methods;
mod overrides;
mod policy;
mod profile;
mod requirements;
mod standing_grants;

pub use config_writes::check_config_write;
pub use echo::Echo;
pub use folder::{Folder, same_path};
#[cfg(test)]
pub use methods::{Class, METHODS};
pub use methods::{Handling, check_method, default_params, depends_on_account};
pub use overrides::{check_config, check_settings, check_turn_options, force_config};
pub use policy::{Mode, Policy, Workspace};
pub use profile::Profile;
pub use requirements::{allowed_modes, check_allowed, check_sandbox};
pub use standing_grants::{Grant, allow_rules, trusted_folder};
