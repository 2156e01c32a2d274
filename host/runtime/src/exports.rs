//! WIT has no optional exports, so each interface is looked up and type-checked on its own.

use std::collections::BTreeSet;

use wasmtime::Store;
use wasmtime::component::{Instance, InstancePre};
use wasmtime::error::Context;

use crate::bindings::{guest, with_exports};
use crate::imports::State;

macro_rules! optional_exports {
    ($($module:ident = $name:literal),*) => {
        /// Each interface that an engine exports.
        pub(crate) const ALL_EXPORTS: &[&str] = &[$($name),*];

        #[derive(Clone)]
        pub(crate) struct ExportIndices {
            $($module: Option<guest::$module::GuestIndices>,)*
        }

        pub(crate) struct Exports {
            $(pub $module: Option<guest::$module::Guest>,)*
        }

        impl ExportIndices {
            pub fn find(pre: &InstancePre<State>, names: &BTreeSet<String>) -> wasmtime::Result<Self> {
                Ok(Self {
                    $($module: names
                        .contains($name)
                        .then(|| guest::$module::GuestIndices::new(pre))
                        .transpose()?,)*
                })
            }

            pub fn load(&self, store: &mut Store<State>, instance: &Instance) -> wasmtime::Result<Exports> {
                Ok(Exports {
                    $($module: self.$module
                        .as_ref()
                        .map(|indices| indices.load(&mut *store, instance))
                        .transpose()
                        .context(concat!("its export `", $name, "` differs from the WIT"))?,)*
                })
            }
        }
    };
}

with_exports!(optional_exports);
