"""The `hadoop` command on real HDFS, where bare paths lie."""

import uuid

import pytest

from processes import BUILD

pytestmark = pytest.mark.parametrize("store", ["hdfs"], indirect=True)


def test_a_streaming_script_runs_unchanged(store, user):
    def hadoop(line):
        return user.run(BUILD / "lib/millrace/hadoop/bin/hadoop", *line.split()).stdout

    user.environment["MR_DEFAULT_FS"] = store.root
    name = uuid.uuid4().hex
    user.write(name, {"in": "b\na\n", "m.sh": "tr a-z A-Z\n"})
    hadoop(f"fs -put {name} {name}")
    script = f"hdfs:///user/ann/{name}/m.sh"
    hadoop(
        f"jar hadoop-streaming.jar -files {script} -mapper m.sh -input {name}/in -output {name}/out"
    )
    assert hadoop(f"fs -cat /user/ann/{name}/out/part-*") == "A\t\nB\t\n"

    assert hadoop(f"fs -rm -skipTrash {name}/m.sh").startswith("Deleted")
    hadoop(f"fs -rm -r {name}")  # Only the NameNode has fs.trash.interval.
    assert (user.folder / name / "in").exists()
    trash = f"{store.root}/user/ann/.Trash/Current/user/ann/{name}/out"
    assert user.download(store, trash) == {"_SUCCESS": b"", "part-00000": b"A\t\nB\t\n"}
