"""The program `skerry-plot`."""

import base64
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

from launch import CommandTest

PROFILE = Path(__file__).parent.parent / "autotune/version1.json"
VERSION_1 = Path(__file__).parent / "study_version1.csv"


class Page(HTMLParser):
    """A report's tags, its tables' rows, and the texts in each of its charts."""

    def __init__(self, text):
        super().__init__()
        self.tags, self.rows, self.charts = set(), [], {}
        self.in_cell = False
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.in_cell = tag == "td"
        if tag == "tr":
            self.rows.append([])
        if tag == "img":
            image = dict(attributes)
            svg = base64.b64decode(
                image["src"].removeprefix("data:image/svg+xml;base64,"), None, True
            )
            self.charts[image["alt"]] = re.findall("<!-- (.*) -->", svg.decode())

    def handle_endtag(self, tag):
        self.in_cell = False

    def handle_data(self, data):
        if self.in_cell:
            self.rows[-1].append(data)


class Plot(CommandTest):
    def plot(self, *words, status=0):
        program = Path(os.environ["SKERRY"]).with_name("skerry-plot")
        done = subprocess.run([program, *words], capture_output=True, text=True, cwd=self.folder)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        return done.stderr

    def page(self, name):
        return Page((self.folder / name).read_text())

    def test_a_study_of_files_whose_names_are_not_utf_8(self):
        header, *rows = VERSION_1.read_bytes().splitlines(keepends=True)
        named = [b"caf\xe9" + row for row in rows if not row.startswith(b'"')]
        (self.folder / "study.csv").write_bytes(b"".join([header, *named]))
        self.plot(".")
        self.assertTrue(self.page("report.html").charts)

    def test_a_study_of_version_1_with_its_profile(self):
        shutil.copy(VERSION_1, self.folder / "study.csv")
        self.write("profile.json", PROFILE.read_text().replace('"column"', r'"$\\no$"'))
        self.plot(".")
        page = self.page("report.html")
        for title, text in {
            "SpMV by row-length variation": "Speed over the CPU's",
            "SpGEMM by compression rate": "GB/s",
            "Transposition by entries per column": "opencl",
            "SpTRSV by parallelism": "cpu",
            "BFS by row-length variation": "GTEPS",
            "Memory curves": "opencl:0",
            "Network curves": r"$\no$s of 2, between nodes",
        }.items():
            self.assertIn(text, page.charts[title])
        self.assertIn("=<b>$x$.txt", [row[0] for row in page.rows if row])
        self.assertIn(["absent.mtx", " ", "failed"], [row[:3] for row in page.rows])
        self.assertFalse(page.tags & {"b", "script", "link"})

    def test_regret_and_wins_from_a_spreadsheets_copy_that_is_cut_off(self):
        self.write(
            "copy.csv",
            "\ufeffinput;kernel;device;variant;status;seconds;auto_device;auto_variant;version\r\n"
            "a;bfs;cpu;x;ok;0,4;cpu;x;1\r\n"
            "a;bfs;gpu;x;ok;0,1;cpu;x;1\r\n"
            "b;bfs;cpu;x;ok;1E-05;cpu;x;1\r\n"
            "b;bfs;gpu;x;ok;2E-05;cpu;x;1\r\n"
            "c;bfs;gpu;x;ok;2",
        )
        self.plot("copy.csv")
        self.assertIn(["bfs", "1", "1", "2.00", "4.00"], self.page("copy.html").rows)

    def test_dots_have_names_and_a_hybrid_on_the_cpu_is_the_cpus(self):
        self.write(
            "study.csv",
            "input,kernel,device,variant,status,seconds,gteps,row_length_variation,note,version\n"
            "data/roads.mtx.gz,bfs,cpu,x,ok,0.2,1,2,,1\n"
            "data/roads.mtx.gz,bfs,hybrid,x,ok,0.1,2,2,stayed on the CPU,1\n"
            "kronecker:scale=9,bfs,hybrid,x,ok,0.1,3,5,,1\n",
        )
        self.plot(".")
        page = self.page("report.html")
        self.assertIn(["bfs", "1", "1"], page.rows)
        texts = page.charts["BFS by row-length variation"]
        self.assertLessEqual({"roads", "kronecker:9"}, {*texts})

    def test_a_plan_and_a_trace(self):
        words = ["bfs", "mesh:5x4", "--device", "cpu", "--repeat", 1]
        plan = self.report("plan", *words, "--measure", "--variant", "top-down", ranks=2)
        (self.folder / "plan.json").write_text(json.dumps(plan), encoding="utf-16")
        self.launch(*words, "--source", 0, "--trace", self.folder / "trace.json", ranks=2)
        self.plot("plan.json", "trace.json", "--output", "both.html")
        charts = self.page("both.html").charts
        grids = charts["Predicted against measured time by grid"]
        self.assertLessEqual({"2x1", "1x2", "predicted", "measured"}, set(grids))
        self.assertLessEqual(
            {"compute", "communication"}, set(charts["Time per level, by activity"])
        )

    def test_bad_input(self):
        header, row, *_ = VERSION_1.read_text().splitlines(keepends=True)
        for text, naming in (
            ("1 2\n", "is no study, profile, plan or trace"),
            ('{"traceEvents": [', "is damaged JSON"),
            (PROFILE.read_text().replace("2e-9", '"fast"'), "cpu.latency[0][1] must be a number"),
            (header + row[:-2] + "2\n", "line 2: the row is of a later version"),
        ):
            with self.subTest(naming):
                self.assertIn(naming, self.plot(self.write("bad", text), status=2))
                self.assertFalse((self.folder / "bad.html").exists())
        study = self.write("study.csv", header + row)
        self.assertIn("is an input", self.plot(study, "--output", study, status=2))
        self.assertEqual(study.read_text(), header + row)
