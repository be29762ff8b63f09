use super::{Project, slowed};

const WORK: &str = "\
package shop;
public class Work {
  static int parse(int sum) { for (int i = 0; i < STEPS * 10000; i++) sum = sum * 31 + (sum >> 3) + i; return sum; }
  static int draw(int sum) { for (int i = 0; i < 100000; i++) sum = sum * 31 + (sum >> 3) + i; return sum; }
  public static void main(String[] words) {
    int sum = 0;
    for (int round = 0; round < 4000; round++) sum = draw(parse(sum));
    System.out.println(sum);
  }
}
";

const TEST: &str =
    "package shop;\npublic class WorkTest { @org.junit.Test public void works() { Work.main(null); } }\n";

/// Debian's packages of JUnit and of Maven's plugins, so that nothing is downloaded.
const REPOSITORY: &str = "/usr/share/maven-repo";

pub const GRADLE_TEST: &str = "GRADLE_USER_HOME=\"$TMPDIR/gradle\" gradle --offline test";

fn with(build_file: (&str, &str)) -> Project {
    slowed(("src/main/java/shop/Work.java", WORK), &[("src/test/java/shop/WorkTest.java", TEST), build_file])
}

#[test]
#[ignore = "needs java, javac"]
fn java_whose_output_is_read() {
    let arguments = "--build 'javac -d classes src/main/java/shop/Work.java' -- sh -c '[ $(java -cp classes shop.Work | wc -l) = 1 ]'";
    with((".gitignore", "classes")).finds("shop.Work.parse", arguments);
}

pub fn maven_test() -> String {
    format!("mvn --offline -Dmaven.repo.local={REPOSITORY} test")
}

/// That of a project with JUnit 4.
pub fn pom() -> String {
    let plugin = |name: &str| {
        let versions =
            std::fs::read_dir(format!("{REPOSITORY}/org/apache/maven/plugins/maven-{name}-plugin")).unwrap();
        let version = versions.map(|entry| entry.unwrap().file_name().into_string().unwrap()).min().unwrap();
        format!("<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>")
    };
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
         <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
         <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
         <build><plugins>{}</plugins></build></project>",
        ["resources", "compiler", "surefire"].map(plugin).concat()
    )
}

#[test]
#[ignore = "needs mvn, Debian's Maven plugins"]
fn maven() {
    let project = with(("pom.xml", &pom()));
    project.finds("shop.Work.parse", &format!("--precision 15 -- {}", maven_test()));
    assert!(!project.run("flameline delta").stderr.contains("stackdepth"));
    assert!(!project.stacks().iter().any(|stack| stack.contains("MavenCli")));
}

#[test]
#[ignore = "needs gradle, Debian's Maven plugins"]
fn gradle() {
    let script = "apply plugin: 'java'
        dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }";
    // Gradle's own start is most of the run, so the change is a smaller part of it.
    with(("build.gradle", script)).finds("shop.Work.parse", &format!("--precision 10 -- {GRADLE_TEST}"));
}

/// Otherwise a short baseline would measure bytes, and could not be compared with a current side that measures time.
#[test]
#[ignore = "needs javac"]
fn a_run_too_short_for_a_sample_of_time_still_measures_time() {
    let main = "public class Short { static Object last; public static void main(String[] words) { last = new byte[9000000]; } }";
    let project = Project::commit(&[("Short.java", main)]);
    let settings = "jdk.ExecutionSample#period=5s,filename=short.jfr";
    project.run(&format!("javac Short.java && java -XX:StartFlightRecording:{settings} Short")).text();
    assert_eq!(project.run("flameline hotspots short.jfr --json").json()["unit"], "milliseconds");
}
