//! Generates `js/core.ts` from the Rust types of calls, events and errors. `pnpm format` writes it.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use super::generated::check_up_to_date;
use crate::events::{Event, Interest, WrittenEvent};
use crate::operations::declare_calls;

const HEADER: &str = "\
// Generated from the Rust core by `pnpm format`. Do not edit.
import type * as Protocol from './protocol.js';
import type { TraceRecord } from './types/diagnostics.js';
import type { CodexNotification } from './types/threads.js';
";

pub struct Declarations {
    config: Config,
    types: BTreeMap<String, String>,
    calls: String,
}

impl Declarations {
    pub fn call<Arguments: TS + 'static, Result: TS + 'static>(&mut self, name: &str) {
        self.visit::<Arguments>();
        self.visit::<Result>();
        let (arguments, result) = (Arguments::name(&self.config), Result::name(&self.config));
        self.calls += &format!("  {name}: {{ arguments: {arguments}; result: {result} }};\n");
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        let name = T::ident(&self.config);
        if T::output_path().is_some() && !self.types.contains_key(&name) {
            self.types.insert(name, format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config)));
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_typescript_is_up_to_date() {
    let config = Config::new().with_large_int("number");
    let mut declarations = Declarations { config, types: BTreeMap::new(), calls: String::new() };
    declare_calls(&mut declarations);
    declarations.visit::<Event<'static>>();
    declarations.visit::<WrittenEvent>();
    declarations.visit::<Interest>();
    declarations.visit::<crate::bridge::PageMessage>();
    let types: Vec<String> = declarations.types.into_values().collect();
    let generated = format!("{HEADER}\nexport interface Calls {{\n{}}}\n\n{}", declarations.calls, types.join("\n"));
    let generated: String = generated.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();

    check_up_to_date("js/core.ts", &generated);
}
