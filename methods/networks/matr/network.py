from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.layers import side_by_side

FEATURES = 16
TAPS, CODE = 9, 5
# Tokens that go through the transformer at a time.
BATCH = 4096


class AdaptiveConvolution(nn.Module):
    """A 3×3 convolution whose kernel is gated by the means of nine regions of its input."""

    def __init__(self, checkpoint: Checkpoint, prefix: str, inputs: int) -> None:
        super().__init__()

        def matrix(name: str, columns: int, rows: int) -> nn.Module:
            return checkpoint.fill(nn.Linear(columns, rows, bias=False), f"{prefix}.conv1.{name}")

        def rectified(name: str, rows: int) -> nn.Module:
            norm = checkpoint.fill(nn.BatchNorm1d(rows), f"{prefix}.conv1.{name}")
            return nn.Sequential(norm, nn.ReLU())

        self.encode = matrix("ce", TAPS, CODE)
        self.input_gates = nn.Sequential(rectified("ce_bn", inputs), matrix("gd", CODE, TAPS))
        self.before_mixing = rectified("ci_bn2", inputs)
        self.mix = matrix("ci", inputs, FEATURES)
        self.output_gates = nn.Sequential(rectified("ci_bn", FEATURES), matrix("gd2", CODE, TAPS))
        self.kernel = checkpoint.parameter(f"{prefix}.conv1.weight", FEATURES, inputs, 3, 3)
        self.norm = checkpoint.fill(nn.BatchNorm2d(FEATURES), f"{prefix}.bn1")

    def forward(self, x: Tensor) -> Tensor:
        context = self.encode(functional.adaptive_avg_pool2d(x, 3).flatten(2))
        by_input = self.input_gates(context)
        by_output = self.output_gates(self.mix(self.before_mixing(context).mT).mT)
        gates = (by_input + by_output.transpose(0, 1)).sigmoid().view_as(self.kernel)
        return self.norm(functional.conv2d(x, self.kernel * gates, padding=1)).relu_()


class TransformerBlock(nn.Module):
    """The authors' attention window holds one token, so attention just passes on its value."""

    def __init__(self, checkpoint: Checkpoint, prefix: str) -> None:
        super().__init__()
        qkv = checkpoint.fill(nn.Linear(FEATURES, 3 * FEATURES), f"{prefix}.attn.qkv")
        value = nn.Linear(FEATURES, FEATURES)
        value.weight.data, value.bias.data = qkv.weight[-FEATURES:], qkv.bias[-FEATURES:]
        self.attention = nn.Sequential(
            checkpoint.fill(nn.LayerNorm(FEATURES), f"{prefix}.norm1"),
            value,
            checkpoint.fill(nn.Linear(FEATURES, FEATURES), f"{prefix}.attn.proj"),
        )
        self.perceptron = nn.Sequential(
            checkpoint.fill(nn.LayerNorm(FEATURES), f"{prefix}.norm2"),
            checkpoint.fill(nn.Linear(FEATURES, 4 * FEATURES), f"{prefix}.mlp.fc1"),
            nn.GELU(),
            checkpoint.fill(nn.Linear(4 * FEATURES, FEATURES), f"{prefix}.mlp.fc2"),
        )

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.attention(tokens)
        return tokens + self.perceptron(tokens)


class MATR(nn.Module):
    """The functional image and the MRI on 0..1 in, one image out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.first = AdaptiveConvolution(checkpoint, "convInput", 2)
        self.conv = AdaptiveConvolution(checkpoint, "conv", FEATURES)
        self.blocks = nn.Sequential(
            *(TransformerBlock(checkpoint, f"basicLayer.blocks.{i}") for i in range(3))
        )
        self.last = checkpoint.fill(
            nn.Conv2d(FEATURES, 1, 1, bias=False), "convolutional_out.conv1"
        )

    def forward(self, functional_image: Tensor, mri: Tensor) -> Tensor:
        x, total = self.first(side_by_side(functional_image, mri)), torch.zeros_like(mri)
        for _ in range(3):
            x = self.conv(x)
            total += self.last(self.conv(self._transform(x)))
        return total.tanh()

    def _transform(self, x: Tensor) -> Tensor:
        """As in the authors' program, a token is 16 neighbouring pixels of one channel."""
        x = x.clone(memory_format=torch.contiguous_format)
        for tokens in x.view(-1, FEATURES).split(BATCH):
            tokens.copy_(self.blocks(tokens))
        return x.contiguous(memory_format=torch.channels_last)


def build(weights: Path) -> MATR:
    return MATR(read_pytorch("MATR", weights))
