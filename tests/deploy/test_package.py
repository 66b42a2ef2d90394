"""`cmake --install` and the Debian package, away from the checkout. Run `./dev package` first."""

import shutil

import pytest

from processes import PROGRAMS, ROOT, clean_environment, run

CONSUMER = """
cmake_minimum_required(VERSION 3.25)
project(Mine CXX)
find_package(Millrace 0.1 REQUIRED)
millrace_add_job(lengths word_lengths.cc)
"""


@pytest.fixture(scope="module", params=["cmake", "deb"])
def prefix(request, tmp_path_factory):
    """An installation that has been moved since it was made."""
    folder = tmp_path_factory.mktemp("installed")
    if request.param == "cmake":
        run("cmake", "--install", ROOT / "build", "--prefix", folder / "usr")
    else:
        (package,) = ROOT.glob("build/millrace_*.deb")
        run("dpkg-deb", "--extract", package, folder)
    return (folder / "usr").rename(folder / "moved here")


@pytest.fixture
def submit(prefix, tmp_path):
    (tmp_path / "in").write_text("to be or not to be\n")
    shutil.copy(ROOT / "data/word_lengths.cc", tmp_path)
    options = {"cwd": tmp_path, "env": clean_environment(tmp_path)}
    return lambda job: run(prefix / "bin/mr-submit", job, "--input", "in", **options).stdout


def test_nothing_points_back_at_the_checkout(prefix):
    assert [path for path in prefix.rglob("*") if not path.resolve().is_relative_to(prefix)] == []
    run("grep", "-rlF", "-I", f"{ROOT}/", prefix, status=1)


def test_it_runs_a_bundled_job_and_a_source_file(submit):
    assert submit("wordcount") == "be\t2\nnot\t1\nor\t1\nto\t2\n"
    assert submit("word_lengths.cc") == "2\t5\n3\t1\n"


def test_a_cmake_project_builds_a_job(prefix, submit, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(CONSUMER)
    run("cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert submit("build/lengths.so") == "2\t5\n3\t1\n"


def test_systemd_accepts_the_units(prefix, tmp_path):
    # systemd looks for a bare program name only in the system's folders.
    for unit in prefix.glob("lib/systemd/system/*.service"):
        text = unit.read_text().replace("ExecStart=", f"ExecStart={PROGRAMS}/")
        (tmp_path / unit.name).write_text(text)
    units = [tmp_path / f"millrace-{daemon}.service" for daemon in ("master", "worker")]
    assert "millrace" not in run("systemd-analyze", "verify", *units).stderr
