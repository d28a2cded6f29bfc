//! No turn runs wider than the user chose: what a mode means, and every way round it that is refused.

mod echo;
mod folder;
mod methods;
mod overrides;
mod policy;
mod profile;
mod requirements;
mod standing_grants;

pub use echo::Echo;
pub use folder::{Folder, same_path};
pub use methods::{Access, check_method, default_params};
pub use overrides::{check_config, check_turn_options, force_config};
pub use policy::{Mode, Policy, Workspace};
pub use profile::Profile;
pub use requirements::{allowed_modes, check_allowed, check_sandbox};
pub use standing_grants::{Grant, allow_rules, trusted_folder};
