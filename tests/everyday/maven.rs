use crate::day::Day;
use crate::user::User;

/// The registry has Debian's builds of the plugins.
const REPOSITORY: &str = "/usr/share/maven-repo";

pub fn maven_fetches_builds_and_installs(user: User) {
    let plugin = |name| {
        let folder = format!("{REPOSITORY}/org/apache/maven/plugins/maven-{name}-plugin");
        let version = user.shell(&format!("set -o pipefail; ls -v {folder} | tail -1"));
        format!("<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>")
    };
    let plugins = ["compiler", "install", "jar", "resources"].map(plugin).concat();
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion>\
         <groupId>test</groupId><artifactId>app</artifactId><version>1</version>\
         <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>\
         <build><plugins>{plugins}</plugins></build></project>"
    );
    user.write("pom.xml", &pom);
    user.write(
        "src/main/java/App.java",
        r#"class App { public static void main(String[] all) { System.out.println("app works"); } }"#,
    );
    user.shell(&format!("ln -s {REPOSITORY} $REGISTRIES/maven.test; mvn -B -q process-resources"));
    let mut day = Day::begin(user);
    if day.has_warm_caches() {
        day.run("mvn -B -o process-resources", "BUILD SUCCESS");
    }
    day.run_reaching(&["maven.test"], "mvn -B -q compile", "");
    day.run("rm -r target && mvn -B -o compile", "BUILD SUCCESS");
    day.run("mvn -B -q jar:jar install:install", "");
    day.run("java -cp target/app-1.jar App", "app works");
    day.end();
}
