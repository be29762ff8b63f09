//! Where the lists differ, the baseline gets its own packages, and the user's stay as they are.

use super::{Project, said};
use crate::support::tool;

const CHECK: &str = "flameline check --max-increase 1000";

/// It is committed with version 1 of a package, and now lists version 2.
fn in_node() -> Project {
    let project = Project::commit(&[
        ("main.js", "console.log('says', require('lib/package.json').version)"),
        ("package.json", r#"{ "dependencies": { "lib": "file:lib-1.tgz" } }"#),
        (".gitignore", "node_modules"),
    ]);
    let pack = r#"mkdir package && for age in 1 2; do echo "{ \"name\": \"lib\", \"version\": \"$age.0.0\" }" > package/package.json
        tar czf lib-$age.tgz package; done && rm -r package"#;
    project
        .run(&format!("{pack} && npm install --silent --offline && git add . && git commit -qm lib"))
        .text();
    project.run("sed -i s/lib-1/lib-2/ package.json").text();
    project
}

#[test]
#[ignore = "needs npm"]
fn a_bump_in_node_is_compared_once_it_is_installed() {
    let project = in_node();
    assert_eq!(said(&project.record("-- node main.js")), ["1.0.0", "1.0.0"]);
    project
        .run(CHECK)
        .assert_refused("The lib that you have installed is not the one that package.json names");

    project.run("npm install --silent --offline").text();
    assert_eq!(said(&project.record("-- node main.js")), ["2.0.0", "1.0.0"]);
    assert_eq!(project.run(CHECK).code, Some(0));
    assert_eq!(project.run("node main.js").text(), "says 2.0.0\n");
}

#[test]
#[ignore = "needs npm"]
fn packages_that_cannot_be_had_do_not_pass() {
    let project = in_node();
    project.run("npm install --silent --offline && git rm -q lib-1.tgz package-lock.json -f && git commit -qm gone").text();
    assert_eq!(said(&project.record("-- node main.js")), ["2.0.0", "2.0.0"]);
    project
        .run(CHECK)
        .assert_refused("package.json differs between the sides, but the baseline could not get its own");
}

/// `../python` has pip and setuptools, and `wheels/` has two versions of a package.
fn in_python(files: &[(&str, &str)]) -> Project {
    let project = Project::commit(&[files, &[(".gitignore", "*.egg-info\nwheels\n")]].concat());
    let pack = r#"
import os, zipfile
os.mkdir('wheels')
for age in '12':
    with zipfile.ZipFile(f'wheels/lib-{age}-py3-none-any.whl', 'w') as wheel:
        wheel.writestr('lib.py', f'print("says {age}")')
        wheel.writestr(f'lib-{age}.dist-info/METADATA', f'Metadata-Version: 2.1\nName: lib\nVersion: {age}\n')
        wheel.writestr(f'lib-{age}.dist-info/WHEEL', 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n')
        wheel.writestr(f'lib-{age}.dist-info/RECORD', f'lib.py,,\nlib-{age}.dist-info/METADATA,,\nlib-{age}.dist-info/WHEEL,,\nlib-{age}.dist-info/RECORD,,\n')
"#;
    project.write("../pack.py", pack);
    let (python, packages) = (
        tool("pytest").unwrap().with_file_name("python"),
        "-c 'import site; print(site.getsitepackages()[0])'",
    );
    let setup = format!(
        "python3 ../pack.py && '{0}' -m venv --without-pip ../python && \
         '{0}' {packages} > \"$(../python/bin/python {packages})/tools.pth\"",
        python.display()
    );
    project.run(&setup).text();
    project
}

#[test]
#[ignore = "needs pytest"]
fn a_bump_in_an_environment_outside_the_project_is_compared() {
    let listed = "--no-index\n--find-links wheels\nlib==1\n";
    let project = in_python(&[("main.py", "import lib"), ("requirements.txt", listed)]);
    let install = ". ../python/bin/activate && python -m pip install -q -r requirements.txt";
    project.run(install).text();
    project.write("requirements.txt", &listed.replace("==1", "==2"));
    let record = |options: &str| {
        let line = format!(
            "flameline record --against HEAD --profiler none --budget 1ms {options} -- python main.py"
        );
        project.run(&format!(". ../python/bin/activate && {line}"))
    };
    assert_eq!(said(&record("")), ["1", "1"]);
    project.run(CHECK).assert_refused("The lib that you have installed is not the one");
    for options in [&*format!("--build '{install}'"), ""] {
        assert_eq!(said(&record(options)), ["2", "1"]);
        assert_eq!(project.run(CHECK).code, Some(0));
        assert_eq!(project.run("../python/bin/python main.py").text(), "says 2\n");
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_build_in_a_checkout_installs_into_no_environment_of_the_users() {
    let setup =
        "import setuptools\nsetuptools.setup(name='flameline-test-shop', version='1', py_modules=['shop'])";
    let project = in_python(&[("setup.py", setup), ("shop.py", "print('says old')")]);
    project.run("sed -i s/old/new/ shop.py && git commit -qam new").text();
    let tools =
        "$(../python/bin/python -c 'import os, setuptools; print(os.path.dirname(setuptools.__path__[0]))')";
    let plain = format!("PYTHONPATH={tools} PIP_BREAK_SYSTEM_PACKAGES=1 PYTHONUSERBASE=$PWD/../user");
    for (variables, python) in [("", "../python/bin/python"), (&*plain, "python3")] {
        let build = format!("{python} -m pip install -q --no-index --no-build-isolation -e .");
        let outcome = project.run(&format!("{variables} flameline bisect HEAD~1 --budget 1ms --profiler none --build '{build}' -- {python} -Pc 'import shop'"));
        assert!(
            outcome.stderr.contains("says old\n") && outcome.stderr.contains("says new\n"),
            "{outcome:?}"
        );
        let shown = project.run(&format!("{variables} {python} -m pip show flameline-test-shop"));
        assert!(shown.stderr.contains("not found"), "{shown:?}");
    }

    project
        .run("echo \"$(realpath ../python)/bin/python -m pip install --no-index -e .\" > ../install.sh")
        .text();
    let hidden = project
        .run("flameline bisect HEAD~1 --profiler none --build \"sh $PWD/../install.sh\" -- python3 shop.py");
    hidden.assert_refused("pip would change your environment");
}

#[test]
#[ignore = "needs pytest"]
fn both_sides_are_told_of_the_environment_that_poetry_keeps() {
    let project = in_python(&[
        ("pyproject.toml", ""),
        ("main.py", "import sys; print('says', sys.prefix.split('/')[-1].split('-')[0])"),
    ]);
    // It stands in for Poetry, which searches for the environment unless one is active.
    let poetry = r#"#!/bin/sh\n[ $1 = env ] && exec realpath ../python\nshift 2; exec "${VIRTUAL_ENV:?}/bin/python" "$@"\n"#;
    project.run(&format!("printf '{poetry}' > ../poetry && chmod +x ../poetry")).text();
    assert_eq!(said(&project.record("-- \"$PWD/../poetry\" run python main.py")), ["python", "environment"]);
}
