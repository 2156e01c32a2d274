use crate::day::Day;
use crate::desk::{Desk, free_port};

sideroom_test_support::tests!(
    later_commands_reach_a_server_that_is_a_job,
    the_users_server_takes_one_approval
);

/// Debian keeps the server's programs off `PATH`.
const ON_PATH: &str = "PATH=$(ls -dv /usr/lib/postgresql/*/bin | tail -1):$PATH";
const INITDB: &str = "initdb --no-sync -U me -A trust";
const READY: &str = "ready to accept connections";

fn later_commands_reach_a_server_that_is_a_job(desk: Desk) {
    let (mut day, port) = (Day::begin(desk), free_port());
    let login = format!("-U me -p {port}");
    day.run(&format!("{ON_PATH}; {INITDB} /tmp/$UNIQUE"), "Success");
    let job =
        day.start_job(&format!("{ON_PATH}; postgres -D /tmp/$UNIQUE -F -k /tmp -p {port}"), READY);
    day.run(&format!("pg_isready -h /tmp {login} && createdb -h /tmp {login} app"), "accepting");
    day.run(&format!("psql -h /tmp {login} app -c 'create table t as select 42 n'"), "SELECT 1");
    day.run(&format!("psql -h localhost {login} app -c 'table t'"), "42");
    day.run(&format!("pg_dump -h 127.0.0.1 {login} app -f /tmp/$UNIQUE.sql"), "");
    day.run(&format!("psql -h /tmp {login} postgres -f /tmp/$UNIQUE.sql"), "COPY 1");
    day.call(&[], "job_kill", sideroom_test_support::json!({ "id": job }), "");
    day.run(
        &format!(
            "{ON_PATH}; export PGDATA=/tmp/$UNIQUE; pg_ctl start -l /tmp/$UNIQUE.log -o '-F -k /tmp -p {port}' \
             && psql -h /tmp {login} app -c 'table t' && pg_ctl stop"
        ),
        "server stopped",
    );
    day.end();
}

fn the_users_server_takes_one_approval(desk: Desk) {
    let line = format!("{ON_PATH}; {INITDB} ../db; exec postgres -D ../db -F -k '' -p $PORT");
    let (server, port) = desk.start_server(&line, READY);
    let (mut day, login) = (Day::begin(desk), format!("-U me -p {port} -d postgres"));
    let first = format!("psql -h 127.0.0.1 {login} -c 'create table t as select 42 n'");
    day.run_reaching(&[&format!("port {port}")], &first, "SELECT 1");
    day.run(&format!("psql -h localhost {login} -c 'table t'"), "42");
    day.run(&format!("pg_dump -h localhost {login} > dump.sql && cat dump.sql"), "CREATE TABLE");
    server.interrupt().succeeds();
    day.end();
}
