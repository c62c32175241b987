from pathlib import Path

from corpora import python


def test_the_pool_runs_any_job_without_octis():
    Path("octis.py").write_text("raise ImportError('hidden')")
    code = """
        import contextlib, functools
        from octis_atm.experiments.pools import open_pool
        with contextlib.closing(open_pool(functools.partial(pow, 2), 2, 2, use_gpus=False)) as pool:
            print([future.result() for future in [pool.submit(3), pool.submit(10)]])
    """
    assert python(code).stdout == "[8, 1024]\n"
