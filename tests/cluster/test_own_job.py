"""The author's loop: mr-submit my_job.cc."""

import pytest
from laptop import read_parts

from processes import PROGRAMS, run

SOURCE = """#include <mr/job.h>
#include "my words.h"
struct Greet {
  using Key = std::string_view;
  using Value = int64_t;
  void Map(std::string_view line, mr::Emitter<Greet>& out) {
    out.Emit(GREETING, line.size());
  }
};
MR_JOB(Greet, "greet", "Greets each line.");
"""
# A plugin needs none of the SDK to be refused, and this one compiles at once.
STRANGER = 'extern "C" [[gnu::visibility("default")]] int stranger() { return 0; }\n'
OTHER_ABI = """extern "C" [[gnu::visibility("default")]] const unsigned* millrace_plugin() {
  static const unsigned version = 999;
  return &version;
}
"""


def write_job(folder, greeting):
    (folder / "my words.h").write_text(f"#define GREETING {greeting}\n")
    if not (folder / "job.cc").exists():
        (folder / "job.cc").write_text(SOURCE)
    (folder / "in").write_text("abc\n")


def test_a_job_is_shipped_and_compiled_again_only_when_a_header_changes(cluster):
    def submit():
        result = cluster.run("mr-submit", "job.cc", "--input", "in", "--output=out", "--overwrite")
        return read_parts(cluster.folder / "out"), "Compiling" in result.stderr

    cluster.environment["CXXFLAGS"] = "-O0 '-DSALUTE=\"good day\"'"
    cluster.add_worker(1)
    write_job(cluster.folder, '"hello"')
    assert submit() == ("hello\t3\n", True)
    assert submit() == ("hello\t3\n", False)
    write_job(cluster.folder, "SALUTE")
    assert submit() == ("good day\t3\n", True)


def test_gdb_stops_at_a_breakpoint_in_map(laptop):
    write_job(laptop.folder, '"hello"')
    script = ["set breakpoint pending on", "break Greet::Map", "run", "info args", "continue"]
    gdb = ["gdb", "-batch", "-nx", *(f"-ex={line}" for line in script), "--args"]
    submit = [PROGRAMS / "mr-submit", "job.cc", "--debug", "--input", "in"]
    # LeakSanitizer cannot work under a debugger.
    environment = laptop.environment | {"ASAN_OPTIONS": "detect_leaks=0"}
    shown = run(*gdb, *submit, env=environment, cwd=laptop.folder).stdout
    for words in ("Breakpoint 1, Greet::Map", "job.cc:7", '"abc', "hello\t3\n", "exited normally"):
        assert words in shown


@pytest.mark.parametrize(
    ("name", "content", "variables", "says"),
    [
        ("job.cc", "int broken(\n", {}, "job.cc:1"),
        ("job.cc", STRANGER, {}, "MR_JOB"),
        ("job.cc", OTHER_ABI, {}, "built for plugin ABI 999"),
        ("job.cc", STRANGER, {"CXX": "no-such-compiler"}, "CXX"),
        ("job.cc", "int loading = (__builtin_trap(), 0);\n", {"CXXFLAGS": "-O0"}, "died of SIG"),
        ("job.so", "not a library\n", {}, "job.so"),
    ],
)
def test_a_file_that_is_no_job_is_refused(laptop, name, content, variables, says):
    (laptop.folder / name).write_text(content)
    assert says in laptop.submit(name, "a\n", status=2, **variables).stderr


def test_other_flags_are_another_build(laptop):
    (laptop.folder / "job.cc").write_text(STRANGER)
    runs = [laptop.submit("job.cc", "", status=2, CXXFLAGS=f) for f in ("-DA", "-DB", "-DA")]
    assert ["Compiling" in result.stderr for result in runs] == [True, True, False]
