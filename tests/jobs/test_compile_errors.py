"""A mistake in a job's struct gives one short compile error that says what was expected."""

import os
import subprocess
import unittest

TYPES = "using Key = std::string_view; using Value = int;"
MAP = "void Map(std::string_view, mr::Emitter<Job>&) {}"
SOUND = TYPES + MAP

# The struct's members, and words of the error.
MISTAKES = [
    (TYPES, "a job needs a Map"),
    (TYPES + "void Map(std::string_view) {}", "void Map(Record, mr::Emitter<Job>& out)"),
    (MAP, "with no Key"),
    (TYPES + "void Map(std::string_view k, mr::Emitter<Job>& out) { out.Emit(k); }", "has a Value"),
    (SOUND + "static void Combine(int, int) {}", "static void Combine(Value& total"),
    (SOUND + "void Combine(int&, int) {}", "static void Combine(Value& total"),
    (SOUND + "void Reduce(Key, int, mr::Output&) {}", "mr::Values<Value>& values"),
    (SOUND + "void Write(Key) {}", "void Write(Key key, Value value"),
    (SOUND + "int Partition(Key) { return 0; }", "int Partition(Key key, int reducers)"),
    (SOUND + "void EndMap(int) {}", "void EndMap()"),
    ("struct Key {};" + MAP, "need an mr::Codec"),
    (SOUND + "using Input = mr::Table<std::string_view, int>;", "void Map(Record"),
    (SOUND + "using Input = mr::Table<std::string>;", "types that a column may have"),
]


def check(members):
    header = "table" if "Table" in members else "job"
    source = f"#include <mr/job.h>\n#include <mr/{header}.h>\nstruct Job {{ {members} }};\n"
    include = os.path.join(os.environ["MILLRACE_BUILD_DIR"], "include")
    return subprocess.run(
        [
            os.environ.get("CXX", "c++"),
            "-std=c++20",
            "-fsyntax-only",
            "-I",
            include,
            "-x",
            "c++",
            "-",
        ],
        input=source + 'MR_JOB(Job, "job", "");\n',
        env={**os.environ, "LC_ALL": "C"},
        capture_output=True,
        text=True,
        check=False,
    ).stderr


class CompileErrors(unittest.TestCase):
    def test_a_sound_job_compiles(self):
        self.assertEqual(check(SOUND), "")

    def test_each_mistake_is_one_short_error(self):
        for members, words in MISTAKES:
            with self.subTest(members):
                printed = check(members)
                errors = [line for line in printed.splitlines() if " error: " in line]
                self.assertEqual(len(errors), 1, printed)
                self.assertIn(words, errors[0])
                self.assertLess(printed.count("\n"), 30, printed)
