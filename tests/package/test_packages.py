"""The Debian package and `pip install`, used away from the checkout. Both start from the build of CLEARWAY_PROGRAM."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLEARWAY_PROGRAM", ROOT / "build/clearway")).resolve().parent
PLAIN = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


def run(*command, status=0, env=PLAIN, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, env=env, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout if status == 0 else done.stderr


def schemas(folder):
    return {file.name: file.read_bytes() for file in (folder / "schemas").iterdir()}


def owner(file):
    """The Debian package of a file, which dpkg may know under /lib or under /usr/lib."""
    path = os.path.normpath(file).removeprefix("/usr")
    found = subprocess.run(["dpkg", "--search", path, "/usr" + path], capture_output=True, text=True, check=False)
    assert found.stdout, f"no package owns {file}"
    return found.stdout.split(":")[0]


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    """The package, the folder that it is unpacked in, and the packages that it depends on."""
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("a Debian package needs dpkg-dev")
    folder = tmp_path_factory.mktemp("deb")
    run("cpack", "-B", folder, cwd=BUILD)
    (package,) = folder.glob("clearway_*.deb")
    run("dpkg-deb", "--extract", package, folder / "root")
    depends = {item.split()[0] for item in run("dpkg-deb", "--field", package, "Depends").split(",")}
    return package, folder / "root/usr", depends


def test_the_deb_can_be_installed_and_plans_its_examples(deb):
    package, prefix, depends = deb
    assert "Inst clearway " in run("apt-get", "install", "--simulate", "--reinstall", package)
    program = prefix / "bin/clearway"
    examples = prefix / "share/clearway/examples"
    for scene in ("bin.json", "two-arms.json"):
        assert json.loads(run(program, "plan", scene, "--timeout", 120, cwd=examples))["status"] == "success"
    assert schemas(prefix / "share/clearway") == schemas(ROOT)

    found = dict(re.findall(r"(\S+) => (\S+)", run("ldd", program)))
    needed = {owner(found[name]) for name in re.findall(r"NEEDED\s+(lib\S+)", run("objdump", "-p", program))}
    assert len(needed) > 5
    assert needed <= depends


def test_a_cmake_consumer_needs_only_what_the_deb_depends_on(deb, tmp_path):
    _, prefix, depends = deb
    source = shutil.copytree(ROOT / "tests/install/consumer", tmp_path / "source")
    run("cmake", "-S", source, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    commands = run("cmake", "--build", tmp_path / "build", "--verbose")
    assert str(ROOT) not in commands
    assert "a proved motion" in run(tmp_path / "build/consumer", cwd=prefix / "share/clearway/examples")

    cache = (tmp_path / "build/CMakeCache.txt").read_text()
    configs = [next(Path(folder).glob("*.cmake")) for folder in re.findall(r"_DIR:PATH=(/usr/\S*cmake\S*)", cache)]
    libraries = re.findall(r" (/usr/lib/\S+\.(?:so|a)\S*)", commands)
    used = {owner(file) for file in {*configs, *libraries}}
    skipped = [f"--no-{kind}" for kind in ("recommends", "suggests", "conflicts", "breaks", "replaces", "enhances")]
    brought = set(re.findall(r"^\w\S*", run("apt-cache", "depends", "--recurse", *skipped, *depends), re.MULTILINE))
    assert {"libeigen3-dev", "libompl-dev"} <= used <= brought


def test_a_missing_library_gives_the_apt_line(tmp_path):
    errors = run("cmake", "-S", ROOT, "-B", tmp_path, "-DCMAKE_DISABLE_FIND_PACKAGE_tinyxml2=ON", status=1)
    assert "clearway needs tinyxml2" in errors
    assert re.search(r"sudo apt-get install .*libtinyxml2-dev", errors)


def test_pip_installs_from_a_git_url(tmp_path):
    cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
    if "ccache" not in cache.get("CMAKE_CXX_COMPILER_LAUNCHER", ""):
        pytest.skip("it would compile the library again; .ci/run builds through ccache, and runs this test")

    # A repository of the files as they are now, committed or not.
    repository = tmp_path / "repository"
    git = ["git", "--git-dir", repository, "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email=test@invalid"]
    run("git", "init", "--bare", repository)
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "--message", "Test", cwd=ROOT)

    # pip clones into TMPDIR. With the same options and the same relative paths, ccache has every object of the library.
    (tmp_path / "tmp").mkdir()
    options = " ".join(f"-D{key}={cache[key]}" for key in ("CLEARWAY_PCH", "CLEARWAY_WERROR"))
    building = PLAIN | {"CMAKE_ARGS": options, "CMAKE_CXX_COMPILER_LAUNCHER": "ccache", "SKBUILD_BUILD_DIR": BUILD.name}
    building |= {"TMPDIR": str(tmp_path / "tmp"), "CCACHE_BASEDIR": str(tmp_path / "tmp")}
    building |= {"CXX": cache["CMAKE_CXX_COMPILER"]}
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    # The oldest NumPy that is allowed, as the other tests have a recent one.
    run(venv / "bin/pip", "install", f"git+file://{repository}", "numpy==1.24.*", env=building)

    examples = shutil.copytree(ROOT / "scenes/examples", tmp_path / "examples")
    program = shutil.copy(ROOT / "tests/compat/v1/program.py", tmp_path)
    assert run(venv / "bin/python", program, examples, cwd=tmp_path) == "all is well\n"
    assert json.loads(run(venv / "bin/clearway", "plan", "pillar.json", cwd=examples))["status"] == "success"
    (package,) = venv.glob("lib/*/site-packages/clearway")
    assert (package / "py.typed").exists()
    assert (package / "_core.pyi").exists()
    assert schemas(venv / "share/clearway") == schemas(ROOT)
