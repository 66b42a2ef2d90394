"""Every bundled job, run by mr-submit, gives a plain model's answer however its work is cut."""

import os
import random
import subprocess
import tempfile
import unittest
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

SUBMIT = Path(os.environ["MILLRACE_BUILD_DIR"]) / "bin/mr-submit"
ROWS = 300


def lines(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return sorted(groups.items())


def plain(number):
    return format(Decimal(str(number)).normalize(), "f")


class SameBytes(unittest.TestCase):
    def setUp(self):
        self.random = random.Random(17)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def submit(self, *arguments):
        environment = {name: text for name, text in os.environ.items() if name[:3] != "MR_"}
        run = subprocess.run(
            [SUBMIT, "--local", *arguments],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stdout

    def check(self, command, files, expected, order="within parts"):
        for name, text in files.items():
            (self.folder / name).write_text(text, "utf-8")
        self.assertTrue(expected)
        size = sum(map(len, files.values()))
        for reducers in [0] if order == "input" else [1, 3]:
            arguments = command.split() + (["--reducers", str(reducers)] if reducers else [])
            whole = self.submit(*arguments)
            if order == "within parts" and reducers > 1:
                self.assertEqual(sorted(whole.splitlines()), sorted(expected.splitlines()))
            else:
                self.assertEqual(whole, expected)
            for splits in [3, 41]:
                self.assertEqual(self.submit(*arguments, f"--split-size={size // splits}"), whole)

    def word(self):
        return self.random.choice(["a", "B", "名", "x" * 20]) + str(self.random.randrange(9))

    def text(self):
        return [[self.word() for _ in range(self.random.randrange(3))] for _ in range(ROWS)]

    def amount(self):
        return Decimal(self.random.randrange(-20, 99)).scaleb(-self.random.randrange(3))

    def employees(self):
        return [
            (i, f"E{i}", "clerk", "", date(1999, 12, 20) + timedelta(self.random.randrange(20)))
            + (self.amount(), self.random.choice(["", self.amount()]), self.random.randrange(7))
            for i in range(ROWS)
        ]

    def test_every_installed_job_is_covered(self):
        for plugin in (SUBMIT.parent.parent / "lib/millrace/jobs").glob("*.so"):
            if plugin.stem != "streaming":
                self.assertTrue(hasattr(self, "test_" + plugin.stem.replace("-", "_")), plugin)

    def test_wordcount(self):
        text = self.text()
        counts = Counter(word for line in text for word in line)
        self.check("wordcount --input in", {"in": lines(text, " ")}, lines(sorted(counts.items())))

    def test_dedup(self):
        text = lines(self.text(), " ")
        self.check("dedup --input in", {"in": text}, "".join(sorted(set(text.splitlines(True)))))

    def test_sort(self):
        text = lines(self.text(), " ")
        self.check("sort --input in", {"in": text}, "".join(sorted(text.splitlines(True))), "total")

    def test_grep(self):
        text = lines(self.text(), " ")
        kept = "".join(line for line in text.splitlines(True) if line.startswith("B"))
        self.check("grep --input in --param pattern=^B", {"in": text}, kept, "input")

    def test_terasort(self):
        records = [f"{self.random.randrange(99):10}{ROWS - i:90}" for i in range(ROWS)]
        ordered = sorted(records, key=lambda record: record[:10])
        self.check("terasort --input in", {"in": "".join(records)}, "".join(ordered), "total")

    def test_inverted_index(self):
        texts = {name: self.text()[:20] for name in ["c", "a", "b"]}
        pairs = {(word, name) for name, text in texts.items() for line in text for word in line}
        self.check(
            "inverted-index --input c --input a --input b",
            {name: lines(text, " ") for name, text in texts.items()},
            lines((word, ",".join(sorted(names))) for word, names in grouped(pairs)),
        )

    def test_max_temperature(self):
        rows = [(1990 + i % 9, self.random.randrange(-300, 40)) for i in range(ROWS)]
        text = "".join(f"{'':15}{year}{'':68}{reading:+05}1\n" for year, reading in rows)
        highest = lines((year, max(readings)) for year, readings in grouped(rows))
        self.check("max-temperature --input in", {"in": text}, highest)

    def test_sort_numbers(self):
        numbers = [
            self.random.randrange(-(2**63), 2**63) >> self.random.choice([0, 30, 61])
            for _ in range(ROWS)
        ]
        text = "numbers\n" + lines(zip(numbers))
        self.check(
            "sort-numbers --input in", {"in": text}, lines(enumerate(sorted(numbers), 1)), "total"
        )

    def test_average(self):
        rows = [(self.word(), self.amount()) for _ in range(ROWS)]
        means = [
            (name, plain(float(Fraction(sum(each)) / len(each)))) for name, each in grouped(rows)
        ]
        text = "Marks\nname;score\n" + lines(rows, ";").replace(".", ",")
        self.check("average --input in", {"in": text}, lines(means))

    def test_earliest_hire(self):
        rows = self.employees()
        firsts = [
            (f"D{deptno}", row[1], row[4])
            for deptno, staff in grouped((row[7], row) for row in rows)
            for row in staff
            if row[4] == min(other[4] for other in staff)
        ]
        files = {"in": lines(rows, ","), "dept": lines((i, f"D{i}", "York") for i in range(7))}
        self.check("earliest-hire --input in --file departments=dept", files, lines(firsts))

    def test_income_rank(self):
        rows = self.employees()
        incomes = sorted(
            ((row[1], row[5] + (row[6] or 0)) for row in rows), key=lambda row: -row[1]
        )
        ranked = [(name, plain(income)) for name, income in incomes]
        files = {"in": lines(rows, ",")}
        self.check("income-rank --input in", files, lines(ranked), "total")
        self.check("income-rank --input in --param top=9", files, lines(ranked[:9]), "total")

    def test_phone_carrier(self):
        pairs = [(self.random.randrange(130, 150), self.word()) for _ in range(ROWS)]
        text = lines(((prefix, 1, "p", "c", carrier, 2, 3, 4) for prefix, carrier in pairs), " ")
        firsts = lines((prefix, carriers[0]) for prefix, carriers in grouped(pairs))
        self.check("phone-carrier --input in", {"in": text}, firsts)

    def test_join(self):
        left, right = ([(self.word(), self.word()) for _ in range(50)] for _ in range(2))
        right = list(dict.fromkeys(right))
        matches = sorted((key, b, a) for key, a in left for other, b in right if key == other)
        self.check(
            "join --input right=r --input left=l",
            {"l": lines(left, ","), "r": lines(right, "|")},
            lines((key, a, b) for key, b, a in matches),
        )

    def test_sessionize(self):
        start = datetime.fromisoformat("2031-03-01")
        rows = [
            (self.word(), start + timedelta(minutes=self.random.randrange(400)))
            for _ in range(ROWS)
        ]
        sessions: list[tuple[str, list[datetime]]] = []
        for user, times in grouped(sorted(rows)):
            for before, time in zip([datetime.min, *times], times, strict=False):
                if time - before > timedelta(minutes=30):
                    sessions.append((user, []))
                sessions[-1][1].append(time)
        expected = lines((u, f"{t[0]:%FT%TZ}", f"{t[-1]:%FT%TZ}", len(t)) for u, t in sessions)
        self.check("sessionize --input in", {"in": lines(rows, ",")}, expected)
