"""Jobs and `mr-ctl fs` behave on HDFS and S3 as they do on local files."""

import gzip
import json
import random

from user import read_tree

from processes import until

ODD_NAMES = ["a b", "100%", "%41", "a+b", "张三", "q?x=1&y#z", "semi;colon", "it's (1)~", "[1]*"]


def words(seed, lines):
    pick = random.Random(seed)
    return "".join(f"w{pick.randrange(5000)} x{pick.randrange(10**9)}\n" for _ in range(lines))


def sample_inputs():
    pick = random.Random(1)
    numbers = [pick.randrange(1000) for _ in range(2000)]

    def rows(form):
        return "".join(form.format(i=i, n=n, few=n % 9 + 1) for i, n in enumerate(numbers))

    return {
        "text/a": words(1, 3000),
        "text/b.gz": gzip.compress(words(2, 3000).encode()),
        "weather": rows("0" * 15 + "190{few}" + "9" * 68 + "+{n:04}1\n"),
        "records": pick.randbytes(100 * 1000),
        "numbers": rows("{n}\n"),
        "scores": "name,score\n" + rows("user{few},{n}\n"),
        "names": "".join(f"user{n},name{n}\n" for n in range(1, 10)),
        "staff": rows("{i},E{i},CLERK,,1981-0{few}-1{few},{n},,{few}\n"),
        "phones": rows("13{few} 13{i:05} 吉林 松原 C{n} 138000 0438 220700\n"),
        "events": rows("user{few},1700{n:03}000\n"),
    }


BUNDLED_JOBS = [
    "wordcount --input {}/text",
    "max-temperature --input {}/weather",
    "dedup --input {}/numbers",
    "sort --reducers 3 --input {}/text",
    "terasort --reducers 2 --input {}/records",
    "sort-numbers --reducers 2 --input {}/numbers",
    "average --input {}/scores",
    "earliest-hire --input {}/staff --file departments=departments",
    "income-rank --input {}/staff",
    "phone-carrier --input {}/phones",
    "grep --param pattern=w1 --input {}/text/*",
    "inverted-index --input {}/text",
    "join --input left={0}/names --input right={0}/scores",
    "sessionize --input {}/events",
]


def test_every_bundled_job_gives_the_same_bytes_as_on_local_files(user, store, base):
    user.write(".", {"departments": "".join(f"{n},D{n},CITY\n" for n in range(1, 10))})
    user.fs("put", user.write("in", sample_inputs()), f"{base}/in")
    names = [job.split()[0] for job in BUNDLED_JOBS]
    for name, job in zip(names, BUNDLED_JOBS, strict=True):
        for root in (user.folder, base):
            output = ["--output", f"{root}/out/{name}", "--split-size", "70K"]
            user.submit(*job.format(f"{root}/in").split(), *output)
    local = read_tree(user.folder / "out")
    remote = user.download(store, f"{base}/out")
    assert remote.keys() == local.keys()
    # A store is sampled in fewer places, so a total order may pass from part to part elsewhere.
    for name in names:
        parts = sorted(path for path in local if path.startswith(f"{name}/"))
        assert b"".join(map(remote.get, parts)) == b"".join(local[p] for p in parts) != b"", name


def test_a_folder_of_more_files_than_fit_on_a_page(user, store, base):
    # Most are empty, and Hadoop's client makes them, as a DataNode is slow to begin each request.
    files = {f"{n:04}+%月": f"{n}\n" if n % 111 == 0 else "" for n in range(1120)}
    if base.startswith("hdfs"):
        store.command("fs", "-put", user.write("in", files), base)
    else:
        user.upload(base, files)
    listing = json.loads(user.fs("ls", base, "--json").stdout)
    assert [file["path"] for file in listing] == [f"{base}/{name}" for name in files]
    lines = user.submit("grep", "--param", "pattern=.", "--input", base).stdout
    assert lines == "".join(files.values())


def test_a_file_of_many_blocks_and_parts(user, store, base):
    text = words(3, 1_300_000)
    assert len(text) > 20 << 20
    user.upload(f"{base}/in", {"large": text})
    user.submit("sort", "--input", f"{base}/in", "--output", f"{base}/out")
    expected = "".join(sorted(text.splitlines(keepends=True))).encode()
    assert user.download(store, f"{base}/out") == {"_SUCCESS": b"", "part-r-00000": expected}
    assert store.leftovers(f"{base}/out") == []


def test_a_record_far_longer_than_its_split(user, base):
    text = f"a\n{'b' * 3_000_000}\nc\n"
    user.upload(base, {"long": text})
    assert user.submit("sort", "--input", base, "--split-size", "1M").stdout == text


def test_names_that_urls_treat_specially(user, store, base):
    folder = f"{base}/in +%20中"
    user.upload(folder, {name: name + "\n" for name in ODD_NAMES})
    assert user.download(store, base) == {f"in +%20中/{n}": f"{n}\n".encode() for n in ODD_NAMES}
    output = f"{base}/out +%20中"
    user.submit("sort", "--input", folder, "--output", output)
    assert user.fs("cat", output).stdout.splitlines() == sorted(ODD_NAMES)
    assert user.submit("sort", "--input", f"{folder}/{{a+?,张?}}").stdout == "a+b\n张三\n"
    assert store.leftovers(output) == []


def test_overwrite_and_its_refusals(user, store, base):
    user.upload(base, {"good": "a 1\nb 2\n", "bad": "a 1\na x\n", "out2/notes": "mine"})
    output = f"{base}/out"
    job = ["average", "--output", output, "--input"]
    user.submit(*job, f"{base}/good", "--reducers", "3")
    first = user.download(store, output)

    assert "--overwrite" in user.submit(*job, f"{base}/good", status=2).stderr
    assert "would destroy" in user.submit(*job, output, "--overwrite", status=2).stderr
    user.submit(*job, f"{base}/bad", "--overwrite", status=1)
    assert user.download(store, output) == first

    user.submit(*job, f"{base}/good", "--overwrite")
    assert user.download(store, output) == {"_SUCCESS": b"", "part-r-00000": b"a\t1\nb\t2\n"}
    for stranger in (f"{base}/out2", f"{base}/bad"):
        paths = ["--input", f"{base}/good", "--output", stranger]
        user.submit("sort", *paths, "--overwrite", status=2)
    assert user.fs("cat", f"{base}/out2", f"{base}/bad").stdout == "minea 1\na x\n"
    assert store.leftovers(output) == []


def test_input_that_is_refused(user, base):
    user.upload(base, {"tree/sub/a": "x\n", "table": b"PAR1\x15\x04\x15\x00\x15\x00PAR1"})
    for path, reason in [("none", "does not exist"), ("*.gz", "no file"), ("tree", "--recursive")]:
        assert reason in user.submit("sort", "--input", f"{base}/{path}", status=2).stderr
    assert "Parquet" in user.submit("sort", "--input", f"{base}/table", status=2).stderr
    assert user.submit("sort", "--input", f"{base}/tree", "--recursive").stdout == "x\n"


def test_a_running_job_locks_its_output_and_a_killed_one_does_not(user, store, base, plugin):
    user.upload(base, {"in": "wait\n"})
    paths = ["--input", f"{base}/in", "--output", f"{base}/out"]
    first = user.start("mr-submit", plugin, "--param", "gate=/nowhere", *paths)
    until(lambda: "lock." in user.fs("ls", "-r", base).stdout)
    assert "another job" in user.submit("sort", *paths, "--overwrite", status=2).stderr
    first.kill()
    first.wait()
    user.submit("sort", *paths)
    assert user.download(store, f"{base}/out") == {"_SUCCESS": b"", "part-r-00000": b"wait\n"}
    assert store.leftovers(f"{base}/out") == []


def test_default_fs_makes_bare_paths_remote(user, store, base):
    user.environment["MR_DEFAULT_FS"] = store.root
    bare = base.removeprefix(store.root)
    user.write("in", {"a": "b\na\n"})
    user.fs("put", "in", f"{bare}/in")
    user.submit("sort", "--input", f"{bare}/in", "--output", f"{bare}/out")
    user.fs("get", f"{bare}/out", "copy")
    assert read_tree(user.folder / "copy") == user.download(store, f"{base}/out")


def test_input_and_output_on_different_stores(user, base, hdfs, minio):
    user.environment |= hdfs.environment | minio.environment
    other = minio if base.startswith("hdfs") else hdfs
    output = f"{other.root}/{base.rpartition('/')[2]}"
    user.upload(base, {"a": "x\n"})
    local = user.write("in", {"b": "x y\n"})
    user.submit("wordcount", "--input", base, "--input", local, "--output", output)
    assert user.download(other, output)["part-r-00000"] == b"x\t2\ny\t1\n"


def test_fs_commands(user, base):
    def listed(*command):
        files = json.loads(user.fs(*command, "--json").stdout)
        return {file["path"].removeprefix(base): file["folder"] or file["size"] for file in files}

    user.fs("mkdir", f"{base}/d/empty")
    user.fs("put", user.write("in", {"a": "123", "sub/b": "45", "none": ""}), f"{base}/d")
    assert listed("ls", f"{base}/d") == {"/d/empty": True, "/d/in": True}
    assert listed("ls", "-r", f"{base}/d/in") == {
        "/d/in/a": 3,
        "/d/in/none": 0,
        "/d/in/sub": True,
        "/d/in/sub/b": 2,
    }
    assert user.fs("du", base).stdout.split()[0] == "5"

    assert "-f" in user.fs("put", "in/sub/b", f"{base}/d/in/a", status=2).stderr
    user.fs("put", "-f", "in/sub/b", f"{base}/d/in/a")
    assert user.fs("cat", f"{base}/d/in/[an]*").stdout == "45"

    assert "-r" in user.fs("rm", f"{base}/d/in", status=2).stderr
    user.fs("rm", "-r", f"{base}/d/in")
    assert "does not exist" in user.fs("rm", f"{base}/d/in", status=2).stderr
    user.fs("rm", "-rf", f"{base}/d/in")
    assert listed("ls", "-r", f"{base}/d") == {"/d/empty": True}
