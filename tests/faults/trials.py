"""Tries one part's mutants on the tests. `faults.mutate` runs this inside the tree that has the switches.

The tests are collected once. Each runs once with no mutant, which shows its cost and the mutants that it
reaches. A mutant then meets only those tests, the likeliest killers for their cost first, until one fails.
"""

import json
import os
import resource
import signal
import sys
from collections import Counter
from contextlib import closing, suppress
from multiprocessing import Pipe
from pathlib import Path

import pytest

from faults.mutants import PARTS, Mutant
from faults.switches import Switches
from mltlkit.common.errors import Error
from mltlkit.common.files import write_file

_SILENCE_SECONDS = 900  # for a test that waits for ever without using the processor
_SLOWEST = 3  # times a test's own CPU time, past which it is taken to hang
_SPARE_SECONDS = 2


class Record:
    """What a run has found so far. It is saved after every step, so a run can be resumed."""

    def __init__(self, folder):
        self.path = folder / "record.json"
        content = json.loads(self.path.read_text()) if self.path.exists() else {}
        self.mutants = [Mutant(*fields) for fields in content.get("mutants", [])]
        self.tests = content.get("tests", {})  # by test: passed, CPU seconds, the mutants reached
        self.killers = content.get("killers", {})  # by mutant
        self.withstood = content.get("withstood", {})  # by mutant: the tests that passed

    def save(self):
        write_file(self.path, json.dumps({key: it for key, it in vars(self).items() if key != "path"}))


class Trials:
    """A pytest plugin that takes over the loop."""

    def __init__(self, folder, part, patience):
        self._record, self._switches = Record(folder), Switches(folder)
        self._part, self._patience = part, patience
        self._passed = True

    def pytest_runtest_logreport(self, report):
        self._passed &= not report.failed

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            raise Error("the tests cannot be collected")
        items = {item.nodeid: item for item in session.items}
        self._survey([item for name, item in items.items() if name not in self._record.tests])
        for number, mutant in enumerate(self._record.mutants):
            if mutant.part == self._part and mutant.key not in self._record.killers:
                self._try(number, mutant, items)
        return True

    def _survey(self, items):
        while items:
            with closing(self._outcomes(items, surveying=True)) as outcomes:
                for item, outcome in outcomes:
                    self._record.tests[item.nodeid] = outcome
                    if not outcome[0]:
                        print(f"left out, as it fails with no mutant: {item.nodeid}", file=sys.stderr)
            items = [item for item in items if item.nodeid not in self._record.tests]
            self._record.save()

    def _try(self, number, mutant, items):
        withstood = self._record.withstood.setdefault(mutant.key, [])
        waiting = [items[name] for name in self._best_first(number, mutant, items, set(withstood))]
        killer = None
        with self._switches.turned_on(number, mutant), closing(self._outcomes(waiting)) as outcomes:
            for item, (passed, *_) in outcomes:
                if not passed:
                    killer = item
                    break
                withstood.append(item.nodeid)
        if killer:
            self._require_sound(killer)
            self._record.killers[mutant.key] = killer.nodeid
            del self._record.withstood[mutant.key]
        self._record.save()

    def _require_sound(self, killer):
        """A test that fails on its own, or under its time limit, would seem to kill every mutant."""
        if killer.nodeid not in self._record.killers.values():
            ((_, (passed, *_)),) = self._outcomes([killer])
            if not passed:
                raise Error(f"{killer.nodeid} now fails with no mutant")

    def _best_first(self, number, mutant, names, withstood):
        """Each further case of one test function counts as dearer, so that unlike tests come early."""
        tests, kills, cases, worth = self._record.tests, Counter(), Counter(), {}
        for key, killer in self._record.killers.items():
            kills[killer] += 4 if key.startswith(mutant.file) else 1
        for name in sorted(names, key=lambda name: tests[name][1]):
            passed, seconds, reached = tests[name]
            if passed and number in reached and name not in withstood:
                function = name.partition("[")[0]
                cases[function] += seconds
                worth[name] = (1 + kills[name]) / (0.001 + (seconds if kills[name] else cases[function]))
        left = self._patience
        for name in sorted(worth, key=worth.get, reverse=True):
            if tests[name][1] <= left:
                left -= tests[name][1]
                yield name

    def _outcomes(self, items, surveying=False):
        """Runs tests in a fork, which a mutant may crash or hang. That ends them, with a failure."""
        ours, theirs = Pipe(duplex=False)
        child = os.fork()
        if child == 0:
            try:
                os.setsid()
                for item in items:
                    theirs.send(self._run(item, surveying))
            finally:
                os._exit(0)
        theirs.close()
        try:
            for item in items:
                outcome = None
                with suppress(EOFError):
                    outcome = ours.recv() if ours.poll(_SILENCE_SECONDS) else None
                yield item, outcome or (False, 0, [])
                if outcome is None:
                    return
        finally:
            ours.close()
            os.kill(child, signal.SIGKILL)
            with suppress(ProcessLookupError):
                os.killpg(child, signal.SIGKILL)
            os.waitpid(child, 0)

    def _run(self, item, surveying):
        if surveying:
            self._switches.clear()
            _forget_cached_results()
        else:
            seconds = _SLOWEST * self._record.tests[item.nodeid][1] + _SPARE_SECONDS
            limit = int(sum(os.times()[:2]) + seconds) + 1  # the programs that it starts inherit this
            resource.setrlimit(resource.RLIMIT_CPU, (limit, resource.RLIM_INFINITY))
        self._passed, before = True, _cpu_seconds()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        return self._passed, round(_cpu_seconds() - before, 4), self._switches.reached()


def _forget_cached_results():
    """Or only the first test to call a cached function would seem to reach it."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("mltlkit.compiler.backends") else ():
            if hasattr(value, "cache_clear"):
                value.cache_clear()


def _cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


if __name__ == "__main__":
    part, patience = sys.argv[1:]
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Nobody reads the reports, and a traceback with its source takes longer than most tests.
    options = ["-o", "addopts=", "--import-mode=importlib", "--assert=plain", "--tb=no", "-qq"]
    options += ["-p", "no:cacheprovider", "-p", "no:faulthandler", "--basetemp=scratch"]
    sys.exit(pytest.main([*options, *PARTS[part].tests], [Trials(Path.cwd(), part, float(patience))]))
