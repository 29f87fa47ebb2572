#!/usr/bin/env python3
"""Run jobs on real Spark and Hadoop and compare them with local runs. Use ./dev test-cluster."""

import gzip
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import ClassVar
from unittest import mock

import engines
import inputs
import questions

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
SZL = os.environ["SZL"]
APPROXIMATE = ("busiest", "sizes", "sampled", "weighted", "resampled")
COUNT = "n: table sum of int; emit n <- 1;"
TEXT_JOB = ["text.szl", "data/large.log", "data/small.log.gz"]
PROTO_JOB = ["proto.szl", "--use_recordio", "data/a.rio", "data/b.rio"]
SEVERAL_TASKS = ["--split_size=1", "--reducers=2", "--files=regions.txt"]


def setUpModule() -> None:
    """Moves to a scratch folder that holds the jobs and their data, and starts the engines."""
    scratch = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="szl-cluster-")))
    os.chdir(shutil.copytree(HERE / "jobs", scratch / "jobs"))
    inputs.write_all(Path("data"))
    unittest.enterModuleContext(engines.running(scratch, Path("data").resolve()))


def take_files() -> dict[str, str]:
    """Reads and removes what the program's file() table wrote."""
    files = {path.name: path.read_text() for path in Path().glob("*.out")}
    for name in files:
        os.remove(name)
    return files


def exact_rows(output: str) -> list[str]:
    return [row for row in output.splitlines() if not row.startswith(APPROXIMATE)]


def first_numbers(table: str, output: str) -> list[int]:
    return [int(number) for number in re.findall(rf"^{table}\[\] = (\d+)", output, re.MULTILINE)]


class JobTest(unittest.TestCase):
    def run_szl(self, *arguments: str, succeeds: bool = True) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([SZL, *arguments], capture_output=True, text=True, timeout=600)
        self.assertEqual(done.returncode == 0, succeeds, done.stderr)
        return done

    def assert_like_local(self, output: str, job: list[str]) -> None:
        files = take_files()
        local = self.run_szl("run", *job).stdout
        self.assertEqual(exact_rows(output), exact_rows(local))
        self.assertEqual(files, take_files())
        self.assertEqual(len(files), 4)

        self.assertEqual(first_numbers("busiest", output), [0, 1, 2])
        # Each size below RECORDS occurs once, so a size is its own rank.
        deciles = first_numbers("sizes", output)
        self.assertEqual(len(deciles), 11)
        for decile, size in enumerate(deciles):
            self.assertAlmostEqual(size / inputs.RECORDS, decile / 10, delta=0.001)
        for table in ("sampled", "weighted"):
            self.assertEqual(len(set(first_numbers(table, output))), 20)
        totals = first_numbers("resampled", output)
        self.assertEqual(len(totals), 5)
        for total in totals:
            self.assertAlmostEqual(total / inputs.RECORDS, 1, delta=0.02)


class Cases:
    """Hides the shared tests from the loader, so that they run only for each engine."""

    class Engine(JobTest):
        distributed: ClassVar[list[str]]  # The command, with tasks in processes of their own.
        quick: ClassVar[list[str]]  # The same engine in one process, on local files.
        empty_input: ClassVar[str]

        def test_text_and_gzip_from_hdfs(self) -> None:
            on_hdfs = [TEXT_JOB[0], f"{engines.hdfs_uri()}/data/*.log*", "--stats"]
            done = self.run_szl(*self.distributed, *SEVERAL_TASKS, *on_hdfs)
            self.assertIn("4 map and 2 reduce tasks", done.stderr)
            self.assertIn(f"{inputs.RECORDS} records", done.stderr)
            self.assert_like_local(done.stdout, TEXT_JOB)

        def test_protobuf_left_on_the_cluster(self) -> None:
            folder = f"result-{self.quick[0]}"
            job = [*SEVERAL_TASKS, *PROTO_JOB, f"--output={folder}"]
            self.assertEqual(self.run_szl(*self.quick, *job).stdout, "")
            self.assertEqual(len(list(Path(folder).glob("part-*"))), 2)
            self.assert_like_local(self.run_szl("dump", folder, "--effects=run").stdout, PROTO_JOB)

        def test_corrupt_input_fails_with_its_place(self) -> None:
            job = [*SEVERAL_TASKS, "text.szl", f"{engines.hdfs_uri()}/data/corrupt.txt"]
            done = self.run_szl(*self.distributed, *job, succeeds=False)
            self.assertEqual(done.stdout, "")
            for words in ("text.szl:4:", "data/corrupt.txt", "not a number"):
                self.assertIn(words, done.stderr)

        def test_job_past_max_undefs_leaves_no_finished_output(self) -> None:
            folder = f"undefined-{self.quick[0]}"
            job = [*SEVERAL_TASKS, "--max_undefs=1", f"--output={folder}", "text.szl"]
            done = self.run_szl(*self.quick, *job, *["data/corrupt.txt"] * 2, succeeds=False)
            self.assertIn("2 records met an undefined value", done.stderr)
            self.assertIn("no _SUCCESS", self.run_szl("dump", folder, succeeds=False).stderr)

        def test_folder_of_multiline_records_is_chosen_split_and_packed(self) -> None:
            program = """static least := 0; n: table sum[int] of int; lines: table sum of int;
                emit n[len(split(string(input), "\\n"))] <- 1;
                finally { for (k, v in n) if (k >= least) emit lines <- k * v;
                          emit lines <- n[-1]; }"""
            job = ["-e", program, "--set=least=2", "--table_output=n,lines", "--record_start=^at"]
            job += ["--exclude=old", "--exclude=*.tmp", "--ignore_undefs", "data/traces"]
            done = self.run_szl(*self.quick, "--split_size=3", *job)
            self.assertEqual(done.stdout, self.run_szl("run", *job).stdout)
            self.assertIn("7 map", done.stderr)

        def test_patterns_choose_archives_and_members_as_they_do_locally(self) -> None:
            job = ["-e", COUNT, "--include=2025/*", "--include=*.log", "data/packed/"]
            self.assertEqual(self.run_szl("run", *job).stdout, "n[] = 4\n")
            self.assertEqual(self.run_szl(*self.quick, *job).stdout, "n[] = 4\n")

        def test_folder_is_read_whole_and_once(self) -> None:
            root = Path(f"linked-{self.quick[0]}")
            for name in ("logs/app.log", "logs/_default.log", "logs/_SUCCESS", "far/away.log"):
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_text("line\n")
            for link, target in (("0-current", "app.log"), ("more", "../far"), ("up", "..")):
                (root / "logs" / link).symlink_to(target)
            program = "n: table sum[string] of int; emit n[input_file] <- len(input);"
            self.assertEqual(
                self.run_szl(*self.quick, "-e", program, str(root / "logs")).stdout,
                "".join(
                    f"n[{root}/logs/{name}] = 4\n"
                    for name in ("_default.log", "app.log", "more/away.log")
                ),
            )

        def test_csv_with_line_breaks_in_cells_is_split(self) -> None:
            program = """type Row = {size: int, note: string}; row := Row(input, "csv");
                notes: table sum[string] of {rows: int, size: int};
                emit notes[row.note] <- {1, row.size};"""
            job = ["-e", program, "--csv", "data/places-utf8.csv"]
            done = self.run_szl(*self.quick, "--split_size=1", *job)
            self.assertEqual(done.stdout, self.run_szl("run", *job).stdout)
            self.assertIn("4 map", done.stderr)

        def test_tasks_see_what_a_local_run_sees(self) -> None:
            """Variables, the start time, a log's age, and files in each of Hadoop's codecs."""
            folder = Path(f"syslog-{self.quick[0]}")
            subprocess.run(
                [engines.HADOOP, HERE / "hadoop/WriteCodecs.java", folder],
                check=True,
                capture_output=True,
            )
            for path in folder.iterdir():
                os.utime(path, (1e9, 1e9))
            program = """type Line = {time: time, message: string};
                seen: table sum[int][string][string] of int; starts: table unique(9) of string;
                line := Line(input, "syslog");
                emit seen[yearof(line.time)][line.message][getenv("TMPDIR") + getenv("ODD")] <- 1;
                emit starts <- getenv("SZL_START_TIME");"""
            job = ["--format=syslog", "--timezone=UTC", "-e", program, str(folder)]
            with mock.patch.dict(os.environ, TMPDIR=os.getcwd(), ODD="'$(false)\\né\\n"):
                rows = self.run_szl(*self.quick, "--split_size=1", *job).stdout
                self.assertEqual(rows, self.run_szl("run", *job).stdout)
            self.assertEqual(rows.count("seen[2001, "), 5)
            self.assertIn("starts[] = 1", rows)

        def test_query_over_parquet(self) -> None:
            rows = "t: table sum[n: int] of size: int; emit t[len(input)] <- 1;"
            write = ["--output_format=parquet", "--output_dir=columns", "data/large.log"]
            self.run_szl("run", "-e", rows, *write)
            asked = "sum(size) / count by n % 2"
            done = self.run_szl(*self.quick, f"--query={asked}", "columns")
            self.assertEqual(done.stdout, self.run_szl("query", asked, "columns").stdout)

        def test_stages_exact_aggregates_and_patterns_over_an_application_log(self) -> None:
            folder = Path(f"application-{self.quick[0]}")
            folder.mkdir()
            entries = questions.make_entries(40_000)  # Each file is too large to share a task.
            for number, log in enumerate(questions.cut_into_logs(entries, 3)):
                (folder / f"{number}.log").write_text(log)
            questions.write_teams(Path())
            job = [f"--query={questions.EVERYTHING.query}", "--memory_limit=1", str(folder)]
            done = self.run_szl(*self.quick, "--split_size=1", "--reducers=2", *job)
            self.assertEqual(
                done.stdout.splitlines()[1:], questions.answer(questions.EVERYTHING, entries)
            )

        def test_names_in_any_script(self) -> None:
            Path("sales.csv").write_text("город,сумма\n東京,5\n大阪,7\n東京,1\n", encoding="utf-8")
            program = (
                "type Чек = {сумма: int}; итоги: table sum of int;"
                'emit итоги <- Чек(input, "csv").сумма;'
            )
            with mock.patch.dict(os.environ, LC_ALL="C"):
                asked = self.run_szl(*self.quick, "--query=sum(сумма) by город", "sales.csv")
                ran = self.run_szl(*self.quick, "--csv", "-e", program, "sales.csv")
            self.assertEqual(asked.stdout, "город\tsum_сумма\n大阪\t7\n東京\t6\n")
            self.assertEqual(ran.stdout, "итоги[] = 13\n")

        def test_empty_input(self) -> None:
            done = self.run_szl(*self.quick, *SEVERAL_TASKS, "text.szl", self.empty_input)
            self.assertEqual(done.stdout, self.run_szl("run", "text.szl", "data/empty").stdout)


class Spark(Cases.Engine):
    distributed: ClassVar = ["spark", "--master", "local-cluster[2,1,1024]"]
    quick: ClassVar = ["spark", "--master", "local[2]"]
    empty_input = "data/empty"

    def test_lost_executor_changes_nothing(self) -> None:
        command = [SZL, *self.distributed, *SEVERAL_TASKS, *TEXT_JOB]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as job:
            # By the time the last file is read, that executor has finished other maps too.
            while not (executor := engines.parent_of_task(job.pid, "--task_index=1")):
                self.assertIsNone(job.poll(), "the job ended before an executor could be killed")
                time.sleep(0.002)
            os.kill(executor, signal.SIGKILL)
            output = job.communicate()[0]
        self.assertEqual(job.returncode, 0)
        self.assert_like_local(output, TEXT_JOB)

    def test_maps_run_where_their_bytes_are(self) -> None:
        os.mkdir("events")
        settings = ("enabled=true", "dir=events", "compress=false", "rolling.enabled=false")
        job = [f"--conf=spark.eventLog.{setting}" for setting in settings]
        job += ["--split_size=1", "-e", COUNT, f"{engines.hdfs_uri()}/data/large.log"]
        self.run_szl(*self.distributed, "--conf=spark.locality.wait=1h", *job)
        events = map(json.loads, next(Path("events").glob("app-*")).read_text().splitlines())
        # Spark calls a task that prefers no machine PROCESS_LOCAL.
        localities = [
            event["Task Info"]["Locality"]
            for event in events
            if event["Event"] == "SparkListenerTaskEnd" and event["Stage ID"] == 0
        ]
        self.assertEqual(localities, ["NODE_LOCAL"] * 3)

    def test_ten_thousand_small_files_are_packed_and_an_interrupt_ends_the_job(self) -> None:
        os.mkdir("small")
        for n in range(10_000):
            Path(f"small/{n}.gz").write_bytes(gzip.compress(b"%d\n" % n))
        command = [SZL, *self.quick, "-e", COUNT, "small"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
            plan = next((line for line in job.stderr or [] if b" tasks" in line), b"")
            job.terminate()
            self.assertEqual(job.communicate()[0], b"")
        self.assertIn(b"79 map and 9 reduce tasks", plan)
        self.assertNotEqual(job.returncode, 0)

    def test_awkward_names_in_the_c_locale_on_a_site_that_compresses(self) -> None:
        for name in ("a/zürich", "a/12:00", "_temporary/part"):
            Path("odd", name).parent.mkdir(parents=True, exist_ok=True)
            Path("odd", name).write_text("2024-07-01T12:00:00Z\n")
        Path("zones").symlink_to("/usr/share/zoneinfo")
        program = 'h: table sum[int] of int; emit h[hourof(time(string(input)), "CET")] <- 1;'
        compresses = "--conf=spark.hadoop.mapreduce.output.fileoutputformat.compress=true"
        job = [compresses, "--output=hours", "--files=odd/a/zürich", "-e", program, "odd/*"]
        with mock.patch.dict(os.environ, LC_ALL="C", TZDIR=os.path.abspath("zones")):
            self.run_szl(*self.quick, *job)
        self.assertEqual(self.run_szl("dump", "hours").stdout, "h[14] = 2\n")

    def test_csv_in_another_encoding_is_saved(self) -> None:
        job = ["csv.szl", "--csv", "--encoding=windows-1252", "data/places.csv"]
        self.run_szl(*self.quick, "--split_size=1", "--save=places.szr", *job)
        saved = self.run_szl("dump", "places.szr").stdout
        self.assertIn("[data/places.csv, Zürich]", saved)
        self.assertEqual(saved, self.run_szl("run", *job).stdout)


@unittest.skipUnless("JAVA_8" in os.environ, "./dev needs micromamba to install Java 8")
class SparkOnJava8(JobTest):
    def test_text_and_gzip(self) -> None:
        home = Path("../spark-3").resolve()
        engines.make_spark_home(home, os.environ["PYSPARK_3"])
        older = {
            "JAVA_HOME": os.environ["JAVA_8"],
            "SPARK_HOME": str(home),
            "SPARK_SCALA_VERSION": "2.12",
        }
        with mock.patch.dict(os.environ, older):
            done = self.run_szl(*Spark.distributed, *SEVERAL_TASKS, *TEXT_JOB)
        self.assert_like_local(done.stdout, TEXT_JOB)


class Hadoop(Cases.Engine):
    distributed: ClassVar = ["hadoop", "--conf=mapreduce.map.maxattempts=1"]
    quick: ClassVar = [
        "hadoop",
        "--conf=mapreduce.framework.name=local",
        "--conf=fs.defaultFS=file:///",
    ]
    empty_input = "data/no-files"

    def test_site_settings_cannot_hide_a_failure_or_cause_one(self) -> None:
        tolerant = [
            f"--conf=mapreduce.{stage}.failures.maxpercent=90" for stage in ("map", "reduce")
        ]
        job = [
            "text.szl",
            *(f"{engines.hdfs_uri()}/data/{name}" for name in ("small.log.gz", "corrupt.txt")),
        ]
        done = self.run_szl(*self.distributed, *SEVERAL_TASKS, *tolerant, *job, succeeds=False)
        self.assertIn("not a number", done.stderr)

        program = "".join(f"c{n}: table mrcounter of int; emit c{n} <- {n};" for n in range(150))
        job = ["-e", program, "regions.txt"]
        small_plan = "--conf=mapreduce.job.split.metainfo.maxsize=1"
        self.assertEqual(
            self.run_szl(*self.quick, small_plan, *job).stdout, self.run_szl("run", *job).stdout
        )

    def test_maps_report_progress(self) -> None:
        """The one task is held at the second of its four files until its progress is seen."""
        os.mkdir("steps")
        for n in range(4):
            Path(f"steps/{n}").write_text(f"{n}\n")
        gate, logs = Path("gate").resolve(), Path("progress-logs").resolve()
        logs.mkdir()
        program = f'{COUNT} while (string(input) == "1" && !def(load("{gate}"))) {{}}'
        often = ("task.progress-report.interval", "client.progressmonitor.pollinterval")
        command = [SZL, *self.quick, *(f"--conf=mapreduce.{name}=100" for name in often)]
        with subprocess.Popen(
            [*command, "-e", program, "steps"],
            stdout=subprocess.PIPE,
            env={**os.environ, "TMPDIR": str(logs)},
        ) as job:
            try:
                # Hadoop keeps the last third of a map's progress for its sort.
                deadline = time.monotonic() + 300
                while not any("map 33%" in log.read_text() for log in logs.glob("*.log")):
                    self.assertTrue(job.poll() is None and time.monotonic() < deadline)
                    time.sleep(0.1)
            finally:
                gate.touch()
            self.assertEqual(job.communicate()[0], b"n[] = 4\n")

    def test_plugin_is_shipped(self) -> None:
        plugin = Path("histogram.so").resolve()
        build = ["g++", "-std=c++20", "-shared", "-fPIC", f"-I{PROJECT}/include", f"-o{plugin}"]
        subprocess.run([*build, PROJECT / "examples/embedding/histogram.cc"], check=True)
        program = "h: table histogram(2) of int; emit h <- len(input) + vowels(string(input));"
        job = [f"--plugin={plugin}", "--native=always", "-e", program, "data/large.log"]
        rows = self.run_szl(*self.quick, *SEVERAL_TASKS, *job).stdout
        self.assertIn("h[] = ", rows)
        self.assertEqual(rows, self.run_szl("run", *job).stdout)

    def test_records_are_not_taken_for_counters(self) -> None:
        Path("reports.txt").write_text("reporter:counter:x\nreporter:counter:szl-job,records,5\n")
        program = "t: table text of bytes; emit t <- input; emit stderr <- string(input);"
        job = ["--table_output=t", "-e", program, "reports.txt"]
        done = self.run_szl(*self.quick, "--stats", *job)
        self.assertIn("szl: 2 records", done.stderr)
        self.assertEqual(done.stdout, self.run_szl("run", *job).stdout)

    def test_result_is_kept_if_it_cannot_be_delivered(self) -> None:
        program = 't: table collection of bytes file("later/copy"); emit t <- input;'
        done = self.run_szl(*self.quick, "-e", program, "regions.txt", succeeds=False)
        kept = done.stderr.split()[-1]
        os.mkdir("later")
        self.run_szl("dump", kept, "--effects=run")
        os.remove(kept)
        self.assertEqual(Path("later/copy").read_text(), Path("regions.txt").read_text().strip())

    def test_stages_under_hadoop_streaming(self) -> None:
        settings = [f"-D{flag.removeprefix('--conf=')}" for flag in self.quick[1:]]
        command = [engines.HADOOP, "org.apache.hadoop.streaming.HadoopStreaming", *settings]
        command += ["-input", TEXT_JOB[1], "-input", TEXT_JOB[2], "-output", "streamed"]
        command += ["-mapper", f"{SZL} map text.szl", "-numReduceTasks", "2"]
        command += ["-combiner", f"{SZL} reduce", "-reducer", f"{SZL} reduce"]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        self.assertIn(f"seen={inputs.RECORDS}", log)
        self.assertRegex(log, r"Combine input records=[1-9]")
        self.assert_like_local(self.run_szl("dump", "streamed", "--effects=run").stdout, TEXT_JOB)


if __name__ == "__main__":
    unittest.main(verbosity=2)
