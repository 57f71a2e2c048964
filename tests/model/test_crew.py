from concurrent.futures import ThreadPoolExecutor

from recalld.model import crew


def test_the_caller_does_all_the_work_once_the_pool_has_shut(monkeypatch):
    (pool := ThreadPoolExecutor(1)).shutdown()
    monkeypatch.setattr(crew, "_threads", pool)
    monkeypatch.setattr(crew, "CORES", 2)
    assert crew.share_out(abs, [-1, -2, -3]) == [1, 2, 3]
