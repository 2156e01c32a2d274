use sideroom_test_support::assert_lacks;

use crate::day::Day;
use crate::desk::{Desk, tool};

sideroom_test_support::tests!(pip_pytest_and_ruff_work, uv_manages_a_project);

/// Installs the tools as `pip install --user` does, and publishes two packages, each with a program.
pub fn set_up(desk: &Desk) {
    desk.install(tool(".build/python"), ".local");
    desk.shell(
        r#"for name in warm tiny; do
            mkdir -p $REGISTRIES/pypi.test/$name/$name-1.0.dist-info; cd $REGISTRIES/pypi.test/$name
            echo "def main(): print('$name works')" > $name.py
            printf "Metadata-Version: 2.1\nName: $name\nVersion: 1.0\n" > $(echo *-info)/METADATA
            printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' > $(echo *-info)/WHEEL
            printf "[console_scripts]\n$name = $name:main\n" > $(echo *-info)/entry_points.txt
            for file in *.py *-info/* $(echo *-info)/RECORD; do echo $file,,; done > ../record
            mv ../record $(echo *-info)/RECORD
            wheel=$name-1.0-py3-none-any.whl
            python3 -m zipfile -c $wheel *.py *-info
            echo "<!DOCTYPE html><a href='$wheel'>$wheel</a>" > index.html
        done"#,
    );
}

fn uv_manages_a_project(desk: Desk) {
    set_up(&desk);
    desk.write(
        "pyproject.toml",
        "[project]\nname = 'app'\nversion = '1'\nrequires-python = '>=3.9'\n",
    );
    desk.shell("uv add warm; rm -r .venv");
    let mut day = Day::begin(desk);
    if day.has_warm_caches() {
        day.run("uv sync --offline", "+ warm");
    }
    assert_lacks(day.run_reaching(&["pypi.test"], "uv add tiny", "+ tiny"), "warning");
    day.run("uv run python -c 'import tiny; tiny.main()'", "tiny works");
    day.run("rm -r .venv && uv sync --offline", "+ tiny");
    day.run("uv lock --upgrade && uv tree", "warm v1.0");
    day.run("uv remove tiny && uv run --with tiny tiny", "tiny works");
    day.run("uvx warm", "warm works");
    day.run("uv venv /tmp/$UNIQUE && uv pip install -p /tmp/$UNIQUE tiny", "+ tiny");
    day.run("/tmp/$UNIQUE/bin/tiny", "tiny works");
    day.run("uv cache clean && uv sync --reinstall", "warm");
    day.end();
}

fn pip_pytest_and_ruff_work(desk: Desk) {
    set_up(&desk);
    desk.write(
        "test_app.py",
        "import os\ndef test_files(tmp_path):\n  (tmp_path/'a').write_text('a')\n",
    );
    desk.shell("python3 -m pip download --dest $REGISTRIES/downloads warm");
    let mut day = Day::begin(desk);
    day.run("python3 -m venv .venv", "");
    day.run_reaching(&["pypi.test"], ".venv/bin/pip install tiny", "Successfully installed tiny");
    day.run(". .venv/bin/activate && pip install warm && warm && pip freeze", "tiny==1.0");
    day.run("python3 -m pip install --target /tmp/$UNIQUE-lib tiny", "Successfully installed");
    day.run("pytest -q", "1 passed");
    day.run("python3 -m pytest > /tmp/$UNIQUE.log 2>&1; tail -1 /tmp/$UNIQUE.log", "1 passed");
    day.run("ruff check --fix --select F .", "1 fixed");
    day.run("ruff format .", "1 file reformatted");
    day.run(
        "python3 -c 'import multiprocessing as m; print(m.Pool(2).map(abs, [-1, -2]))'",
        "[1, 2]",
    );
    let port = crate::desk::free_port();
    day.start_job(&format!("python3 -u -m http.server -b 127.0.0.1 {port}"), "Serving HTTP");
    day.run(&format!("curl -sS localhost:{port}/test_app.py"), "def test_files");
    day.end();
}
