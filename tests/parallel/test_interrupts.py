"""Ctrl-C always gets through, and the process always ends."""

import signal
import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_the_wait_for_a_call_in_one_piece(run_python):
    run_python("""
        import signal, threading, time
        from nxtrade.kit import in_one_piece

        signal.signal(signal.SIGINT, signal.default_int_handler)
        released, ended = threading.Event(), threading.Event()

        def deaf():
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            time.sleep(0.2)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            released.wait(20)
            ended.set()

        try:
            in_one_piece(deaf)
        except KeyboardInterrupt:
            assert not ended.is_set()
        else:
            raise SystemExit("not interrupted")
        released.set()
    """)


@pytest.mark.slow
def test_python_does_not_exit_under_an_item_that_is_still_running(run_python):
    done = run_python("""
        import threading, time
        from nxtrade.parallel.batch import run_batch

        started = threading.Event()

        def work(fails):
            if fails:
                started.wait()
                raise ValueError
            started.set()
            time.sleep(2)
            print("ended")

        try:
            run_batch(work, {1: True, 2: False}, "Test", n_jobs=2, keep_going=False)
        except ValueError:
            pass
    """)
    assert done.stdout.strip() == "ended"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_command_ends_by_the_signal_without_waiting_for_threads():
    script = """if True:
        import threading
        import nxtrade as nt
        from nxtrade.cli import main

        def interrupted(n, m, rng):
            threading.Thread(target=threading.Event().wait).start()
            raise KeyboardInterrupt

        nt.registry.generators.register("interrupted")(interrupted)
        main(["generate", "interrupted", "5", "5"])
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert done.returncode == -signal.SIGINT
    assert done.stderr.strip() == b"Stopped."
