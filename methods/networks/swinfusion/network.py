from pathlib import Path

from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.layers import leaky, side_by_side
from fusionmetrics.methods.networks.swinfusion.attention import (
    FEATURES,
    WINDOW,
    Blocks,
    cut_windows,
)

# Both in windows. Sixteen blocks of half a window each and six convolutions reach 71 pixels.
REACH = 9
TILE = 128


class SwinFusion(nn.Module):
    """Infrared and visible on 0..1 in, one image out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()

        def conv(name: str, inputs: int, outputs: int) -> nn.Module:
            return checkpoint.fill(nn.Conv2d(inputs, outputs, 3, padding=1), name)

        def norm(name: str) -> nn.Module:
            return checkpoint.fill(nn.LayerNorm(FEATURES), name)

        # The authors' program sends both sources through A's convolutions.
        self.first = leaky([conv("conv_first1_A", 1, 30), conv("conv_first2_A", 30, 60)], 0.2)
        self.embed = norm("patch_embed.norm")
        self.extract = nn.ModuleList(
            Blocks(checkpoint, f"layers_Ex_{s}.0.residual_group", 4) for s in "AB"
        )
        self.extracted = nn.ModuleList(norm(f"norm_Ex_{s}") for s in "AB")
        groups = [f"layers_Fusion.{i}.residual_group" for i in range(2)]
        self.within_a = nn.ModuleList(Blocks(checkpoint, f"{group}_A", 2) for group in groups)
        self.within_b = nn.ModuleList(Blocks(checkpoint, f"{group}_B", 2) for group in groups)
        self.between = nn.ModuleList(Blocks(checkpoint, group, 2, cross=True) for group in groups)
        self.mixed = nn.ModuleList(norm(f"norm_Fusion_{s}") for s in "AB")
        self.merge = leaky([conv("conv_after_body_Fusion", 120, 60)], 0.2)
        self.rebuild = Blocks(checkpoint, "layers_Re.0.residual_group", 4)
        self.rebuilt = norm("norm_Re")
        self.last = leaky([conv("conv_last1", 60, 30), conv("conv_last2", 30, 15)], 0.2)
        self.last.append(conv("conv_last3", 15, 1))

    def forward(self, infrared: Tensor, visible: Tensor) -> Tensor:
        # Tiles must hold whole windows, so each window is folded into one pixel for the cutting.
        folded = [functional.pixel_unshuffle(_extend(x), WINDOW) for x in (infrared, visible)]
        fused = tiling.tiled(self._fuse_folded, *folded, reach=REACH, side=TILE)
        height, width = infrared.shape[2:]
        return functional.pixel_shuffle(fused, WINDOW)[..., :height, :width]

    def _fuse_folded(self, *folded: Tensor) -> Tensor:
        images = [functional.pixel_shuffle(x, WINDOW) for x in folded]
        return functional.pixel_unshuffle(self._fuse(*images), WINDOW)

    def _fuse(self, *images: Tensor) -> Tensor:
        height, width = images[0].shape[2:]
        layouts = [cut_windows(height, width, s, images[0].device) for s in (0, WINDOW // 2)]

        def to_tokens(image: Tensor) -> Tensor:
            return self.embed(image.permute(0, 2, 3, 1).reshape(-1, FEATURES))

        def to_image(tokens: Tensor) -> Tensor:
            return tokens.view(1, height, width, FEATURES).permute(0, 3, 1, 2)

        def extract(source: int) -> Tensor:
            tokens = to_tokens(self.first(images[source]))
            self.extract[source](layouts, tokens)
            return self.embed(self.extracted[source](tokens))

        a, b = extract(0), extract(1)
        for within_a, within_b, between in zip(
            self.within_a, self.within_b, self.between, strict=True
        ):
            within_a(layouts, a)
            within_b(layouts, b)
            between(layouts, a, b)
        a, b = to_image(self.mixed[0](a)), to_image(self.mixed[1](b))
        tokens = to_tokens(self.merge(side_by_side(a, b)))
        self.rebuild(layouts, tokens)
        return self.last(to_image(self.rebuilt(tokens)))


def _extend(image: Tensor) -> Tensor:
    """Mirror up to the next whole window. A side that is whole already still grows by one."""
    for axis in (2, 3):
        length = image.shape[axis]
        order = [*range(length), *reversed(range(length))][: WINDOW * (length // WINDOW + 1)]
        image = image[:, :, order] if axis == 2 else image[..., order]
    return image


def build(weights: Path) -> SwinFusion:
    return SwinFusion(read_pytorch("SwinFusion", weights, entry="params"))
