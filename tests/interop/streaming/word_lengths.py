"""An mrjob job of two steps: for each length of word, its words, the rarest first."""

from mrjob.job import MRJob
from mrjob.step import MRStep


class WordLengths(MRJob):
    SORT_VALUES = True

    def steps(self):
        return [
            MRStep(mapper=self.split, combiner=self.add, reducer=self.count),
            MRStep(combiner=self.pass_on, reducer=self.gather),
        ]

    def split(self, _, line):
        self.increment_counter("Text", "lines")
        for word in line.split():
            if word == "POISON":
                raise ValueError("a poisoned word")
            yield word, 1

    def add(self, word, counts):
        yield word, sum(counts)

    def count(self, word, counts):
        self.increment_counter("Text", "distinct words")
        yield len(word), f"{sum(counts):04} {word}"

    def pass_on(self, length, entries):
        for entry in entries:
            yield length, entry

    def gather(self, length, entries):
        yield length, list(entries)


if __name__ == "__main__":
    WordLengths.run()
