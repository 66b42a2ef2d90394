"""Someone at a shell, with an environment and a working folder of their own."""

import subprocess

from processes import PROGRAMS, clean_environment, free_port, run


def read_tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


class User:
    def __init__(self, folder, environment):
        self.folder = folder
        # Without an endpoint, a slip in a test would reach AWS itself.
        nowhere = {"HOME": str(folder), "AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}"}
        self.environment = clean_environment(folder) | nowhere | environment
        self.started = []

    def run(self, program, *arguments, status=0):
        command = [PROGRAMS / program, *arguments]
        return run(*command, status=status, env=self.environment, cwd=self.folder)

    def start(self, program, *arguments):
        command = [PROGRAMS / program, *arguments]
        options = {"env": self.environment, "cwd": self.folder, "stdin": subprocess.DEVNULL}
        self.started.append(subprocess.Popen(command, **options))
        return self.started[-1]

    def fs(self, *arguments, status=0):
        return self.run("mr-ctl", "fs", *arguments, status=status)

    def submit(self, *arguments, status=0):
        return self.run("mr-submit", *arguments, status=status)

    def write(self, name, files):
        for file, content in files.items():
            path = self.folder / name / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.folder / name

    def upload(self, url, files):
        """Makes a folder of these files at `url`."""
        self.fs("put", self.write(self.new_name(), files), url)

    def new_name(self):
        return f"folder-{len(list(self.folder.iterdir()))}"

    def download(self, store, url):
        """The files under `url`, as the store's own client reads them."""
        return store.download(url, self.folder / self.new_name())

    def stop(self):
        for process in self.started:
            process.kill()
            process.wait()
