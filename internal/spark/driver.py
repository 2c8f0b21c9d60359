"""Runs a pipec job on Spark: spark-submit [Spark options] driver.py [job flags]

This file is the same for every job. The executable beside it plans the stages and does all
the work on rows; Spark places and retries its tasks, and shuffles their blocks. The protocol
is described in pipec's package rt/cluster.
"""

import argparse
import base64
import contextlib
import ctypes
import fcntl
import json
import logging
import math
import os
import pickle
import re
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, namedtuple

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark import RDD, SparkConf, SparkContext, SparkFiles
from pyspark.serializers import NoOpSerializer

EXECUTABLE = "pipec-job"
TASK_MEMORY = "1GiB"
PYTHON_MIB = 128  # a Python worker, before the broadcast rows that it holds: up to a quarter of a task's memory
FETCH_BYTES = 128 << 20  # about the most that the driver takes from Spark at once
HEADER_SIZE = 32
REPORT = 0
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PR_SET_PDEATHSIG = 1

DEFAULTS = {
    "spark.shuffle.compress": "false",  # blocks are compressed already
    "spark.shuffle.spill.compress": "false",
    "spark.shuffle.checksum.enabled": "false",  # and have checksums
    "spark.shuffle.file.buffer": "256k",
    "spark.buffer.size": str(1 << 20),
    "spark.executor.defaultJavaOptions": "-XX:TieredStopAtLevel=1",  # the JVM only copies bytes, which does not repay its slow compiler
    "spark.shuffle.reduceLocality.enabled": "false",  # it would compete with the job's placement
    "spark.scheduler.minRegisteredResourcesRatio": "0.8",
    "spark.python.task.killTimeout": "0",
}

Header = namedtuple("Header", "size channel partition stage task sequence unpacked checksum")
# What a stage has made: its shuffled blocks, as a Java RDD, and the bytes in each channel.
Output = namedtuple("Output", "blocks sizes")


def header_of(block):
    return Header._make(struct.unpack_from("<8I", block))


def bucket(number):
    """Spells a key as Spark's PairwiseRDD reads it."""
    return struct.pack("!q", number)


def end_with_parent():
    """Spark stops a task by killing its Python worker, and knows nothing of the job's process."""
    os.setpgrp()  # away from the hangup that Spark sends its workers, which would leave it no time to clean up
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def run_task(command, pieces):
    """Feeds one task its input, and yields its blocks. Runs on an executor."""
    scratch = os.environ.get("SPARK_LOCAL_DIRS", tempfile.gettempdir()).split(",")[0]
    command = [SparkFiles.get(command[0]), "task", "--tmp", scratch, *command[1:]]
    with tempfile.TemporaryFile(dir=scratch) as errors:
        task = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, preexec_fn=end_with_parent)
        try:
            for pipe in task.stdin, task.stdout:
                with contextlib.suppress(PermissionError):  # the user's pipes may be at their limit
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)
            with contextlib.suppress(BrokenPipeError), task.stdin:
                task.stdin.writelines(pieces)
            while len(header := task.stdout.read(HEADER_SIZE)) == HEADER_SIZE:
                yield header + task.stdout.read(header_of(header).size)
            task.wait()
        finally:
            task.terminate()
            task.stdout.close()
            task.wait()
        errors.seek(0)
        said = errors.read(1 << 16).decode(errors="replace")
    if task.returncode != 0:
        why = said.strip() or f"a task ended with status {task.returncode}; if the system killed it, lower --memory"
        raise RuntimeError(f"pipec task failed: {json.dumps(why)}")
    sys.stderr.write(said)


def stage_function(stage, numbers, broadcasts, command):
    """Returns what Spark runs for each task: from blocks, to buckets and blocks in turn."""
    inputs = [stage["tasks"][number]["input"] for number in numbers]
    common, reports = stage["common"], stage["partitions"]
    wanted = {(c["stage"], c["channel"]) for c in stage.get("shuffled", [])}

    def pieces(index, blocks):
        yield base64.b64decode(common or "")
        yield base64.b64decode(inputs[index])
        for broadcast in broadcasts:
            yield from broadcast.value
        yield from (block for block in blocks if ((header := header_of(block)).stage, header.channel) in wanted)

    def run(index, blocks):
        sizes, report = Counter(), []
        for block in run_task(command, pieces(index, blocks)):
            header = header_of(block)
            if header.channel == REPORT:
                report.append(block)
            else:
                sizes[header.channel] += len(block)
                yield bucket(header.partition)
                yield block
        yield bucket(reports)
        yield pickle.dumps((report, sizes))

    return run


class Engine:
    """Serves a coordinator's requests. Blocks stay plain bytes, so most of this is Spark's Java API."""

    def __init__(self, context, command):
        """The command is the name of the executable on executors, and the flags of a task."""
        self.context, self.jvm, self.command = context, context._jvm, command
        self.outputs, self.broadcasts = {}, {}

    def run(self, stage):
        """Runs a stage, and returns its tasks' reports."""
        self.context.setJobDescription(stage["name"])
        numbers = [number for number, task in enumerate(stage["tasks"] or []) if "input" in task]
        if sources := dict.fromkeys(c["stage"] for c in stage.get("shuffled", [])):
            # All have one partitioner, so their union pairs their partitions up.
            blocks = self.union([self.outputs[source].blocks for source in sources]).values()
        else:
            blocks = self.empty(len(stage["tasks"] or []))
        numbers, blocks = self.place(stage["tasks"], numbers, blocks)
        broadcasts = [self.broadcast(**c) for c in stage.get("broadcast", [])]
        # One more bucket than partitions: reading the reports from it makes Spark run the tasks.
        made = self.shuffle(blocks, stage_function(stage, numbers, broadcasts, self.command), stage["partitions"] + 1)
        reports, sizes = [], Counter()
        for report, written in map(pickle.loads, self.python(self.only(made.values(), [stage["partitions"]])).collect()):
            reports += report
            sizes += written
        self.outputs[stage["stage"]] = Output(made, sizes)
        return reports

    def fetch(self, stage, channel):
        """Yields all blocks of a channel."""
        blocks, sizes = self.outputs[stage]
        if not sizes[channel]:
            return
        data = self.only(blocks.values(), range(blocks.getNumPartitions() - 1))
        if sum(sizes.values()) <= FETCH_BYTES:
            yield from (block for block in self.python(data).collect() if header_of(block).channel == channel)
            return
        portions = math.ceil(sizes[channel] / FETCH_BYTES)

        def spread(_, blocks):
            for block in blocks:
                if (header := header_of(block)).channel == channel:
                    yield bucket(header.checksum % portions)
                    yield block

        yield from self.python(self.shuffle(data, spread, portions).values()).toLocalIterator()

    def broadcast(self, stage, channel):
        if (stage, channel) not in self.broadcasts:
            self.broadcasts[stage, channel] = self.context.broadcast(list(self.fetch(stage, channel)))
        return self.broadcasts[stage, channel]

    def drop(self, stages):
        for stage in stages:
            self.outputs.pop(stage, None)

    def place(self, tasks, numbers, blocks):
        """Keeps the numbered partitions, asks for their machines, and returns them with their new order."""
        if not any("machine" in tasks[number] for number in numbers) or not (executors := self.executors()):
            return numbers, self.only(blocks, numbers)
        shares = {}
        for number in numbers:
            shares.setdefault(executors[tasks[number].get("machine", number) % len(executors)], []).append(number)
        # PySpark cannot state a preferred location, but the product with a one-element RDD inherits it.
        placed = []
        for executor, share in shares.items():
            located = self.seq([self.jvm.scala.Tuple2(b"", self.seq([executor]))])
            anchor = self.context._jsc.sc().makeRDD(located, blocks.classTag()).toJavaRDD()
            placed.append(anchor.cartesian(self.only(blocks, share)))
        return [number for share in shares.values() for number in share], self.union(placed).values()

    def executors(self):
        """Lists the executors as locations: one on each host, then a second on each, and so on."""
        ids, found = self.context._jsc.sc().env().blockManager().master().getMemoryStatus().keysIterator(), []
        while ids.hasNext():
            if not (manager := ids.next()).isDriver():
                found.append((manager.host(), manager.executorId()))
        seen, ranked = Counter(), []
        for host, executor in sorted(found):
            seen[host] += 1
            ranked.append((seen[host], f"executor_{host}_{executor}"))
        return [location for _, location in sorted(ranked)]

    def shuffle(self, blocks, function, buckets):
        """Is partitionBy without its pickling, and without the gigabyte of blocks that it holds back."""
        keyed = self.python(blocks).mapPartitionsWithIndex(function)
        keyed._bypass_serializer = True
        return self.jvm.PairwiseRDD(keyed._jrdd.rdd()).asJavaPairRDD().partitionBy(self.jvm.PythonPartitioner(buckets, 0))

    def only(self, blocks, partitions):
        return self.jvm.org.apache.spark.rdd.PartitionPruningRDD.create(blocks.rdd(), self.seq(partitions).toSet()).toJavaRDD()

    def union(self, pairs):
        array = self.context._gateway.new_array(self.jvm.org.apache.spark.api.java.JavaPairRDD, len(pairs))
        for i, rdd in enumerate(pairs):
            array[i] = rdd
        return self.context._jsc.union(array)

    def empty(self, partitions):
        return self.context._jsc.parallelize([], max(partitions, 1))

    def python(self, blocks):
        return RDD(blocks, self.context, NoOpSerializer())

    def seq(self, items):
        return self.jvm.PythonUtils.toSeq(list(items))

    def slots(self, quiet):
        """Waits for executors, and returns how many tasks they run at once."""
        notice = threading.Timer(20, complain, ["waiting for Spark to grant executors"])
        notice.daemon = True
        if not quiet:
            notice.start()
        self.context.setJobDescription("wait for an executor")
        self.empty(1).count()
        notice.cancel()
        conf = self.context.getConf()
        cores = self.context.defaultParallelism
        if conf.contains("spark.default.parallelism"):
            return cores
        # Only here has Spark no number of executors to wait for.
        while self.context.master.startswith("spark:") and not conf.contains("spark.cores.max"):
            time.sleep(0.5)
            if cores == (cores := self.context.defaultParallelism):
                break
        return max(cores // int(conf.get("spark.task.cpus", "1")), 1)

    def halt(self):
        """Stops the tasks, so that none writes after the coordinator has cleaned up."""
        with contextlib.suppress(Py4JError, OSError):
            self.context.cancelAllJobs()
            tracker, deadline = self.context._jsc.sc().statusTracker(), time.monotonic() + 10
            while time.monotonic() < deadline and any(e.numRunningTasks() for e in tracker.getExecutorInfos()):
                time.sleep(0.1)


def complain(message):
    with contextlib.suppress(OSError):
        print("pipec:", message, file=sys.stderr, flush=True)


def cause(error):
    """Returns why Spark gave up, without the traces."""
    if isinstance(error, KeyboardInterrupt):
        return "stopped by a signal"
    if not isinstance(error, Py4JJavaError):
        return "Spark has stopped"
    try:
        text = str(error.java_exception.getMessage() or error.java_exception.toString())
    except (Py4JError, OSError):
        return "Spark has stopped"
    if said := re.search(r'pipec task failed: (".*")$', text, re.MULTILINE):
        return json.loads(said[1])
    first_line = text.partition("\n")[0].removesuffix(" Traceback (most recent call last):")
    return "Spark: " + " ".join([first_line, *re.findall(r"^\w+Error: .*", text, re.MULTILINE)[-1:]])


def serve(engine, coordinator):
    """Answers requests until the coordinator ends. Returns False if Spark has failed it."""

    def reply(block=b"", **line):
        coordinator.stdin.writelines([json.dumps(line).encode(), b"\n", block])

    for request in map(json.loads, coordinator.stdout):
        if "print" in request:
            sys.stdout.buffer.write(base64.b64decode(request["print"]))
            sys.stdout.buffer.flush()
        elif "drop" in request:
            engine.drop(request["drop"])
        else:
            try:
                for block in engine.run(request["run"]) if "run" in request else engine.fetch(**request["fetch"]):
                    reply(block, blocks=1)
            except (Py4JError, ConnectionResetError, ConnectionRefusedError, KeyboardInterrupt) as error:
                engine.halt()
                reply(error=cause(error))
                coordinator.stdin.flush()
                return isinstance(error, KeyboardInterrupt)
            reply(done=True)
            coordinator.stdin.flush()
    return True


def mebibytes(size, unit=""):
    """Reads a size of Spark's or pipec's, generously."""
    if not (parts := re.fullmatch(r"\s*(\d*\.?\d+)\s*([kmgt]?)i?b?", size.lower())):
        raise argparse.ArgumentTypeError("write a size such as 512MiB or 2GiB")
    return math.ceil(float(parts[1]) * 1024 ** (["", "k", "m", "g", "t"].index(parts[2] or unit) - 2))


def configuration(task_mib):
    SparkContext._ensure_initialized()  # or SparkConf would not hold what spark-submit was given
    conf = SparkConf()
    for key, value in DEFAULTS.items():
        conf.setIfMissing(key, value)
    if conf.get("spark.master", "").startswith("spark:"):  # on YARN, a socket's path would be too long
        conf.setIfMissing("spark.python.unix.domain.socket.enabled", "true")
    heap = mebibytes(conf.get("spark.executor.memory", "1g"), "m")
    usual = max(384, int(heap * float(conf.get("spark.executor.memoryOverheadFactor", "0.1"))))
    overhead = mebibytes(conf.get("spark.executor.memoryOverhead", str(usual)), "m")
    tasks = max(int(conf.get("spark.executor.cores", "1")) // int(conf.get("spark.task.cpus", "1")), 1)
    return conf.set("spark.executor.memoryOverhead", f"{overhead + tasks * (task_mib + task_mib // 4 + PYTHON_MIB)}m")


def task_settings(flags):
    """Returns the job flags that tasks take, and their memory in MiB."""
    parser = argparse.ArgumentParser(prog="pipec", usage=argparse.SUPPRESS, add_help=False, allow_abbrev=False)
    parser.add_argument("--memory", "-memory", default=TASK_MEMORY)
    parser.add_argument("--tmp", "-tmp")
    common, rest = parser.parse_known_args(flags)
    chosen = ["--memory", common.memory, *(["--tmp", common.tmp] if common.tmp else [])]
    chosen += [flag for flag in rest if flag.lstrip("-").partition("=")[0] == "compress-spill"]
    try:
        return chosen, mebibytes(common.memory)
    except argparse.ArgumentTypeError as error:
        return parser.error(f"--memory: {error}")


def link_to_pipec():
    """Under pipec run, takes over its job flags and its standard streams, which spark-submit would
    log and merge. The job stops when pipec hangs up."""
    if not (path := os.environ.pop("PIPEC_SPARK_LINK", None)):
        return None, sys.argv[1:]
    link = socket.socket(socket.AF_UNIX)
    link.connect(path)
    for number, stream in enumerate(socket.recv_fds(link, 1, 2)[1], 1):
        os.dup2(stream, number)
        os.close(stream)
    flags = [os.fsdecode(base64.b64decode(flag)) for flag in json.loads(link.makefile("rb").readline())]

    def stop_on_hangup():
        link.recv(1)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)

    threading.Thread(target=stop_on_hangup, daemon=True).start()
    return link, flags


def on_stop(handler):
    for number in STOP_SIGNALS:
        signal.signal(number, handler)


def interrupt(*_):
    on_stop(signal.SIG_IGN)
    raise KeyboardInterrupt


def coordinate(engine, executable, flags):
    """Returns the job's exit status, and whether Spark did its part."""
    command = [executable, "coordinate", str(engine.slots("--quiet" in flags)), *flags]
    coordinator = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, preexec_fn=os.setpgrp)
    served = True
    try:
        served = serve(engine, coordinator)
    except BrokenPipeError:
        pass  # the coordinator has failed, or no one reads the output
    except KeyboardInterrupt:
        coordinator.terminate()  # no task is running, and it may not be listening
    finally:
        on_stop(signal.SIG_IGN)
        coordinator.stdout.close()
        with contextlib.suppress(BrokenPipeError):
            coordinator.stdin.close()
        status = coordinator.wait()
    return status if status >= 0 else 128 - status, served


def main():
    logging.disable()  # Py4J logs a trace for each call that is cut short
    on_stop(interrupt)
    link, flags = link_to_pipec()
    # With --deploy-mode cluster, --files puts it in the working folder.
    beside = os.path.join(os.path.dirname(os.path.abspath(__file__)), EXECUTABLE)
    executable = beside if os.path.exists(beside) else os.path.abspath(EXECUTABLE)
    if not os.path.exists(executable):
        sys.exit(f"pipec: {beside} is missing; keep it beside driver.py, or with --deploy-mode cluster name it in --files")
    status, served, context = 1, False, None
    try:
        if {"--help", "-help", "-h"} & set(flags):
            status, served = subprocess.call([executable, "--help"]), True
        else:
            task_flags, task_mib = task_settings(flags)
            context = SparkContext(conf=configuration(task_mib))
            on_stop(interrupt)  # PySpark has just put its own handler there
            name = os.path.basename(os.path.realpath(executable))  # Spark follows links
            if not any(os.path.basename(file) == name for file in context.listFiles):
                context.addFile(executable)
            status, served = coordinate(Engine(context, [name, *task_flags]), executable, [*task_flags, *flags])
    except SystemExit as usage:
        status, served = usage.code, True
    except KeyboardInterrupt:
        status, served = 128 + signal.SIGINT, True
    except Py4JError as error:
        complain(cause(error))
    on_stop(signal.SIG_IGN)
    with contextlib.suppress(Py4JError, OSError):
        if link and served:
            link.send(b".")
        if context:
            context.stop()
    return status


if __name__ == "__main__":
    sys.exit(main())
