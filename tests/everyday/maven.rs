use crate::day::Day;
use crate::desk::Desk;

sideroom_test_support::tests!(maven_fetches_builds_and_installs);

/// The registry has Debian's builds of the plugins.
const REPOSITORY: &str = "/usr/share/maven-repo";
/// The compiler's plugin imports this list of versions, and uses none of them.
const JUNIT: &str = "$REGISTRIES/maven.test/org/junit/junit-bom/debian";

fn pom_of(group: &str, name: &str, version: &str, rest: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>{group}</groupId>\
         <artifactId>{name}</artifactId><version>{version}</version>{rest}</project>"
    )
}

fn maven_fetches_builds_and_installs(desk: Desk) {
    let plugin = |name| {
        let folder = format!("{REPOSITORY}/org/apache/maven/plugins/maven-{name}-plugin");
        let version = desk.shell(&format!("set -o pipefail; ls -v {folder} | tail -1"));
        format!(
            "<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        )
    };
    let plugins = ["compiler", "install", "jar", "resources"].map(plugin).concat();
    let build = format!(
        "<properties><maven.compiler.source>11</maven.compiler.source>\
         <maven.compiler.target>11</maven.compiler.target></properties>\
         <build><plugins>{plugins}</plugins></build>"
    );
    desk.write("pom.xml", &pom_of("test", "app", "1", &build));
    desk.write(
        "src/main/java/App.java",
        r#"class App { public static void main(String[] all) { System.out.println("app works"); } }"#,
    );
    desk.shell(&format!("cp -rs {REPOSITORY} $REGISTRIES/maven.test; rm -rf {JUNIT}"));
    desk.write(
        &format!("{JUNIT}/junit-bom-debian.pom"),
        &pom_of("org.junit", "junit-bom", "debian", "<packaging>pom</packaging>"),
    );
    desk.shell("mvn -B -q process-resources");
    let mut day = Day::begin(desk);
    if day.has_warm_caches() {
        day.run("mvn -B -o process-resources", "BUILD SUCCESS");
    }
    day.run_reaching(&["maven.test"], "mvn -B -q compile", "");
    day.run("rm -r target && mvn -B -o compile", "BUILD SUCCESS");
    day.run("mvn -B -q jar:jar install:install", "");
    day.run("java -cp target/app-1.jar App", "app works");
    day.end();
}
