//! Times Extism when asked, so that its rounds alternate with ours. Each line of input is
//! `hook|instance REPEATS ARGUMENTS`, and the answer is the seconds for one.

use std::time::Instant;

use extism::{CompiledPlugin, Error, Manifest, Plugin, PluginBuilder, Wasm};

fn main() -> Result<(), Error> {
    let guard = std::env::args().nth(1).ok_or(Error::msg("give the guard's .wasm file"))?;
    let builder =
        PluginBuilder::new(Manifest::new([Wasm::data(std::fs::read(guard)?)])).with_wasi(false);
    let compiled = CompiledPlugin::new(builder)?;
    let mut kept = Plugin::new_from_compiled(&compiled)?;
    for line in std::io::stdin().lines() {
        let line = line?;
        let [work, repeats, arguments] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            return Err(Error::msg("expected three words"));
        };
        let input = format!(r#"{{"name":"write","arguments":{arguments}}}"#);
        let (repeats, started) = (repeats.parse::<u32>()?, Instant::now());
        for _ in 0..repeats {
            match work {
                "instance" => call(&mut Plugin::new_from_compiled(&compiled)?, &input)?,
                _ => call(&mut kept, &input)?,
            }
        }
        println!("{}", started.elapsed().as_secs_f64() / f64::from(repeats));
    }
    Ok(())
}

fn call(plugin: &mut Plugin, input: &str) -> Result<(), Error> {
    assert_eq!(plugin.call::<_, &str>("before_tool", input)?, r#"{"verdict":"pass"}"#);
    Ok(())
}
