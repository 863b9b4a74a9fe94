"""Two convolutions with nothing between them, computed as one."""

from torch import Tensor, nn
from torch.nn import functional

# Up to this many inputs, a full convolution is quicker than one in small groups.
FEW_CHANNELS = 32


def is_worth_composing(first: nn.Conv2d, second: nn.Conv2d) -> bool:
    """Whether a single convolution can do the work of both, and would be quicker."""
    if first.bias is not None or first.groups > 1 or first.padding_mode == "reflect":
        return False
    if not (_keeps_size(first) and _keeps_size(second) and _reach(second)):
        return False
    if second.groups > 1:
        return first.in_channels <= FEW_CHANNELS and not _reach(first)
    side = 2 * _reach(first, second) + 1
    return first.in_channels * second.out_channels * side**2 < second.weight.numel()


class Composed(nn.Module):
    """The same function as `second(first(x))`."""

    def __init__(self, first: nn.Conv2d, second: nn.Conv2d) -> None:
        super().__init__()
        self.reach = _reach(first, second)
        pointwise = self.reach == _reach(second)
        self.both = nn.Conv2d(
            first.in_channels,
            second.out_channels,
            2 * self.reach + 1,
            padding=self.reach,
            padding_mode=(second if pointwise else first).padding_mode,
        )
        kernel = functional.conv2d(
            first.weight.transpose(0, 1).double(),
            second.weight.flip(2, 3).double(),
            padding=2 * _reach(second),
            groups=second.groups,
        ).transpose(0, 1)
        self.both.weight, self.both.bias = nn.Parameter(kernel.to(first.weight)), second.bias
        # Otherwise `second` pads what `first` made, which no single kernel can do.
        self.in_turn = None if pointwise else nn.ModuleList([first, second])
        self.border = _reach(second)

    def forward(self, x: Tensor) -> Tensor:
        result = self.both(x)
        if self.in_turn is not None:
            first, second = self.in_turn
            border, strip = self.border, self.border + self.reach
            result[..., :border, :] = second(first(x[..., :strip, :]))[..., :border, :]
            result[..., -border:, :] = second(first(x[..., -strip:, :]))[..., -border:, :]
            result[..., :border] = second(first(x[..., :strip]))[..., :border]
            result[..., -border:] = second(first(x[..., -strip:]))[..., -border:]
        return result


def _reach(*convs: nn.Conv2d) -> int:
    return sum(conv.kernel_size[0] // 2 for conv in convs)


def _keeps_size(conv: nn.Conv2d) -> bool:
    reach = _reach(conv)
    shape = conv.kernel_size, conv.padding, conv.stride, conv.dilation
    return shape == ((2 * reach + 1,) * 2, (reach, reach), (1, 1), (1, 1))
