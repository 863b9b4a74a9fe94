"""The multiply-accumulates of a method's call, by PyTorch's own counter."""

from collections.abc import Callable
from typing import Any


def count_macs(call: Callable[[], object]) -> int | None:
    """Of the convolutions and matrix products. None if there are none, or the counter fails."""
    import torch
    from torch.utils import flop_counter

    def attention(query: Any, key: Any, value: Any, *_: Any, **__: Any) -> int:
        return flop_counter.sdpa_flop_count(query, key, value)

    # The counter knows neither the CPU's attention kernel nor the fused Transformer layers.
    on_cpu = {torch.ops.aten._scaled_dot_product_flash_attention_for_cpu: attention}
    was_fused = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        with flop_counter.FlopCounterMode(display=False, custom_mapping=on_cpu) as counter:
            call()
    except Exception:  # The method has worked once, so the fault is the counter's.
        return None
    finally:
        torch.backends.mha.set_fastpath_enabled(was_fused)
    return counter.get_total_flops() // 2 or None
