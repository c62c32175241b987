import pytest
import torch

from octis_atm.parallel import in_threads, threads


@pytest.mark.parametrize(("pieces", "share"), [(0, None), (1, 6), (2, 3), (4, 1), (20, 1)])
def test_pieces_come_back_in_order_and_divide_the_threads(monkeypatch, pieces, share):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 6)
    results = in_threads(lambda piece: (piece, threads()), iter(range(pieces)))
    assert list(results) == [(piece, share) for piece in range(pieces)]
    assert threads() == 6
