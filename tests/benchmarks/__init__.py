"""Benchmarks. They print figures and assert nothing about time; docs/performance.md says how to run each."""

import mmdialog

mmdialog.configure_process()  # As the command line does.
