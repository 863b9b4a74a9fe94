from datetime import date

import torch
from running import make_pairs, run
from torch import nn

from fusionmetrics.benchmark.workers.costs import count_macs


def test_attention_is_counted():
    tokens, width = 10, 8
    layer, x = nn.MultiheadAttention(width, 2, batch_first=True).eval(), torch.ones(1, 10, 8)
    with torch.no_grad():
        counted = count_macs(lambda: layer(x, x, x, need_weights=False))
    assert counted == 4 * tokens * width**2 + 2 * tokens**2 * width
    assert torch.backends.mha.get_fastpath_enabled()


def test_a_run_records_the_cost_date_and_hardware_of_a_users_model(tmp_path):
    class Net(nn.Conv2d):
        def forward(self, a, b):
            return super().forward(torch.cat([a, b], 1)).sigmoid()

    started, data = date.today().isoformat(), make_pairs(tmp_path / "data", 2, (40, 48))
    finished = run(data, {"Ours": Net(2, 1, 3, padding=1), "dwt": "dwt"}, tmp_path / "out")
    ours, dwt = finished.methods.values()
    assert (ours.parameters, ours.macs, dwt.macs) == (19, 18 * 40 * 48, None)
    assert finished.pairs["1"].size == [40, 48]
    assert finished.date >= started
    assert finished.hardware == ours.hardware == dwt.hardware != ""
