import re

from playwright.sync_api import expect

from processes import PROGRAMS, ROOT, run, until


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def rows(page, title):
    return card(page, title).locator("tbody tr")


def screenshot(page, name):
    page.screenshot(path=ROOT / f"build/screenshots/{name}.png", full_page=True)


def words(count):
    return "".join(f"w{number:04} some text\n" for number in range(count))


def test_without_the_token_it_says_how_to_get_the_link(cluster, page):
    for link in [cluster.url, cluster.url + "/?token=wrong"]:
        assert page.goto(link).status == 403
        expect(page.locator("main")).to_contain_text("mr-ctl url")
    screenshot(page, "locked")

    page.goto(cluster.link)
    expect(page.locator("#verdict")).to_contain_text("No workers are connected")
    assert page.url == cluster.url + "/"
    assert page.reload().status == 200


def test_a_job_waits_runs_and_ends_in_place(cluster, page):
    files = {f"{n}.txt": words(500) for n in range(8)} | {"9.txt": "wait\n" + words(499)}
    first = cluster.add_worker()
    cluster.run("mr-ctl", "drain", first)
    cluster.workers[first].wait()
    job = cluster.submit(files, "--name", "nightly", "--reducers", "4", "--no-backups")

    page.goto(cluster.link)
    page.get_by_role("link", name="nightly").click()
    expect(page.locator("#verdict")).to_contain_text("no workers are connected")
    assert page.locator("#verdict").inner_text() in cluster.run("mr-ctl", "status", job).stdout
    page.get_by_role("link", name="Slowest").focus()

    cluster.add_worker()
    expect(card(page, "Progress")).to_contain_text("8 of 9 tasks · 1 running")
    expect(card(page, "Timeline").locator(".lane")).to_have_count(2)
    expect(page.locator("#verdict")).to_contain_text("Map 8 is straggling")
    screenshot(page, "running")

    cluster.open_gate()
    expect(page.locator("#verdict")).to_contain_text("The job succeeded")
    expect(card(page, "Counters")).to_contain_text("Map input records4,500")
    expect(card(page, "Settings")).to_contain_text("--reducers4")
    expect(card(page, "Partition sizes").locator(".columns > *")).to_have_count(4)
    expect(rows(page, "Task times")).to_have_count(2)
    expect(page.get_by_role("link", name="Slowest")).to_be_focused()


def test_a_bad_record_is_named_and_its_command_reproduces_it(cluster, page):
    cluster.add_worker()
    job = cluster.submit({"a.txt": words(10), "it's b.txt": words(2) + "bad line\n" + words(7)})
    page.goto(cluster.job_link(job))
    expect(page.locator("#verdict")).to_contain_text("it's b.txt:3: it says so")
    screenshot(page, "failed")

    command = card(page, "Failure").locator("pre").last.inner_text()
    assert "a.txt" not in command
    again = run("bash", "-c", f"{PROGRAMS}/{command}", status=1, env=cluster.environment)
    assert "it's b.txt:3: it says so" in again.stderr


def test_a_skewed_job_names_its_hottest_key(cluster, page):
    for _ in range(3):
        cluster.add_worker()
    text = words(9000) + f"guest {'x' * 90}\n" * 11000
    files = {f"day-{day:02}.log": text for day in range(1, 31)}
    job = cluster.submit(files, "--name", "visits by user", "--reducers=16", "--param=pace=300")
    cluster.run("mr-ctl", "wait", job)

    page.goto(cluster.job_link(job))
    expect(page.locator("#verdict")).to_contain_text(re.compile('is skewed.*the key "guest"'))
    expect(card(page, "Partition sizes").locator(".outlier")).to_have_count(1)
    screenshot(page, "skewed")

    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("background-color", light)
    screenshot(page, "dark")

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    screenshot(page, "narrow")


def test_a_killed_worker_is_marked(cluster, page):
    doomed, _ = cluster.add_worker(), cluster.add_worker()
    job = cluster.submit({f"{n}.txt": "wait\n" for n in range(8)}, "--param=pace=200")
    page.goto(cluster.job_link(job))
    expect(card(page, "Progress")).to_contain_text("4 running")

    cluster.workers[doomed].kill()
    expect(page.locator("#verdict")).to_contain_text(f"lost worker {doomed}")
    cluster.open_gate()
    expect(page.locator(".heading .badge")).to_have_text("Succeeded")
    expect(card(page, "Timeline").locator("line.death")).to_have_count(2)
    expect(card(page, "Timeline").locator("text.retry")).to_have_count(2)
    page.get_by_role("link", name="Troubled").click()
    expect(rows(page, "Tasks").locator(".badge.lost")).to_have_count(2)
    screenshot(page, "killed-worker")

    page.get_by_role("link", name="Cluster").click()
    expect(rows(page, "Workers").filter(has_text=doomed).locator(".badge")).to_have_text("Lost")
    screenshot(page, "cluster")


def test_users_text_stays_text(cluster, page):
    markup = "<img src=x onerror=alert(1)>"
    cluster.add_worker()
    failed = cluster.submit({markup: f"throw {markup}\n"}, "--name", markup, "--max-attempts=2")
    page.goto(cluster.job_link(failed))
    expect(page.locator("h1")).to_have_text(markup)
    expect(card(page, "Failure")).to_contain_text(f"about to throw {markup}")
    page.get_by_role("link", name="Show log").first.click()
    expect(rows(page, "Tasks").locator("pre")).to_contain_text(f"about to throw {markup}")
    expect(page.locator("main img")).to_have_count(0)
    screenshot(page, "log")

    page.goto(cluster.job_link(cluster.submit({"a": "a\n"})))
    expect(card(page, "Counters")).to_contain_text("<i>lines</i>1")


def test_the_keyboard_reaches_a_view_whose_link_can_be_shared(cluster, page, browser):
    def press_enter_on(name):
        until(lambda: page.keyboard.press("Tab") or page.evaluate(focused_text) == name)
        page.keyboard.press("Enter")

    focused_text = "document.activeElement.textContent"
    cluster.add_worker()
    cluster.run("mr-ctl", "wait", cluster.submit({"a": "a\n" * 60}, "--split-size", "2"))
    page.goto(cluster.link)
    press_enter_on("paced")
    expect(rows(page, "Tasks")).to_have_count(25)
    press_enter_on("Next")
    expect(rows(page, "Tasks").first).to_contain_text("Map 25")
    press_enter_on("Share")
    expect(page.get_by_role("dialog")).to_be_visible()

    with browser.new_context() as stranger:
        other = stranger.new_page()
        other.goto(page.get_by_role("textbox", name="Link").input_value())
        expect(rows(other, "Tasks").first).to_contain_text("Map 25")


def test_history_is_paged_and_outlives_the_master(cluster, page):
    cluster.add_worker()
    for number in range(27):
        cluster.submit({"a": "a\n"}, "--name", f"run {number}.", job="wordcount")
    until(lambda: cluster.api("cluster")["succeeded_jobs"] == 27)
    page.goto(cluster.link)
    expect(rows(page, "Jobs")).to_have_count(25)

    cluster.master.kill()
    cluster.master.wait()
    expect(page.get_by_role("status")).to_contain_text("Cannot reach the master")
    cluster.start_master()
    expect(page.get_by_role("status")).to_have_text("Live")
    card(page, "Jobs").get_by_role("link", name="Next").click()
    expect(rows(page, "Jobs")).to_have_count(2)
    page.get_by_role("link", name="run 0.").click()
    expect(card(page, "Counters")).to_contain_text("Output records1")

    page.goto(cluster.job_link("no-such-job"))
    expect(page.locator("main")).to_contain_text("no-such-job")


def test_a_job_of_100000_tasks_makes_a_small_page(cluster, page):
    cluster.add_worker()
    job = cluster.submit({"a": "a\n" * 100_000}, "--split-size", "2", job="wordcount")
    until(lambda: cluster.api(f"jobs/{job}")["stages"][0]["done"] >= 2000)
    page.goto(cluster.job_link(job) + "&stage=map")
    card(page, "Tasks").get_by_role("link", name="Last").click()
    expect(rows(page, "Tasks").last).to_contain_text("Map 99999")
    assert page.locator("*").count() < 5000
    screenshot(page, "large")
