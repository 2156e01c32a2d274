//! Compiles a module to bytecode, in a context of its own.
//!
//! QuickJS follows a module's imports both as it compiles and as it reads bytecode. Were the two mixed in
//! one context, compiling could follow a cycle into a module that is only half read.

use rquickjs::context::intrinsic::{Eval, RegExpCompiler};
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::module::{Declared, WriteOptions};
use rquickjs::{CatchResultExt, Context, Ctx, Module, Result, Runtime};

use crate::resolve::LIBRARY;

thread_local! {
    static CONTEXT: Context = {
        let runtime = Runtime::new().expect("out of memory");
        runtime.set_loader(Nothing, Nothing);
        Context::custom::<(Eval, RegExpCompiler)>(&runtime).expect("out of memory")
    };
}

pub fn compile(name: &str, code: String) -> std::result::Result<Vec<u8>, String> {
    // A script may look at a function's text. The library's is of no use.
    let options =
        WriteOptions { strip_source: name.starts_with(LIBRARY), ..WriteOptions::default() };
    CONTEXT.with(|context| {
        context.with(|ctx| {
            let bytecode =
                Module::declare(ctx.clone(), name, code).and_then(|it| it.write(options));
            bytecode.catch(&ctx).map_err(|error| error.to_string())
        })
    })
}

/// Answers each import with an empty module. Bytecode holds only the specifiers.
struct Nothing;

impl Resolver for Nothing {
    fn resolve<'js>(
        &mut self,
        _: &Ctx<'js>,
        _: &str,
        _: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        Ok("nothing".into())
    }
}

impl Loader for Nothing {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<Module<'js, Declared>> {
        Module::declare(ctx.clone(), name, "")
    }
}
