use sideroom_test_support::json;

use crate::day::Day;
use crate::desk::Desk;

sideroom_test_support::tests!(make_and_gcc_build_in_the_workspace_and_in_tmp);

fn make_and_gcc_build_in_the_workspace_and_in_tmp(desk: Desk) {
    desk.write("hello.c", "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n");
    desk.write(
        "Makefile",
        "hello: hello.o\nlibhello.a: hello.o\n\tar rcs $@ $^\ncheck: hello\n\t./hello\n\
         install: hello\n\tinstall -D hello $(DESTDIR)/bin/hello\nclean:\n\trm -f hello *.o *.a\n",
    );
    let repro = format!("/tmp/{}-repro.c", desk.unique());
    let mut day = Day::begin(desk);
    day.run("make -j2 hello libhello.a", "ar rcs");
    day.run("make check > /tmp/$UNIQUE.log 2>&1; tail -1 /tmp/$UNIQUE.log", "hello");
    day.run("grep -c hello /tmp/$UNIQUE.log", "2");
    day.run("gcc -O2 hello.c -o /tmp/$UNIQUE-a && /tmp/$UNIQUE-a", "hello");
    day.run("gcc hello.c -o /tmp/$UNIQUE-a && /tmp/$UNIQUE-a | tee /dev/stderr", "hello");
    let source = "#include <stdio.h>\nint main(void) { puts(\"again\"); }\n";
    day.call(&[], "write", json!({ "path": repro, "content": source }), "");
    day.run("cd /tmp && gcc $UNIQUE-repro.c -o $UNIQUE-repro && ./$UNIQUE-repro", "again");
    day.run("make install DESTDIR=/tmp/$UNIQUE-root && /tmp/$UNIQUE-root/bin/hello", "hello");
    day.run("d=$(mktemp -d) && cp -a . $d && make -C $d clean check && rm -r $d", "./hello");
    day.run("tar czf /tmp/$UNIQUE.tgz *.c && mv /tmp/$UNIQUE.tgz . && tar tf *.tgz", "hello.c");
    day.run(
        "sed -i s/hello/bye/ /tmp/$UNIQUE.log && diff <(tail -1 /tmp/$UNIQUE.log) <(echo bye)",
        "",
    );
    day.run("make clean && rm -r /tmp/$UNIQUE*", "rm -f");
    day.end();
}
