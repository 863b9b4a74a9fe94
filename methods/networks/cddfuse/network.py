from pathlib import Path

from torch import Tensor, nn

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.layers import side_by_side
from fusionmetrics.methods.networks.restormer import Block, conv

FEATURES = 64
HALF = FEATURES // 2
TILE = tiling.side_for(channels=2 * FEATURES)

ENCODER, DECODER = "DIDF_Encoder.module", "DIDF_Decoder.module"


class CouplingNode(nn.Module):
    """An invertible layer: each half of the channels is moved by a function of the other."""

    def __init__(self, checkpoint: Checkpoint, prefix: str) -> None:
        super().__init__()

        def bottleneck(name: str) -> nn.Sequential:
            layers = f"{prefix}.theta_{name}.bottleneckBlock"
            return nn.Sequential(
                checkpoint.fill(conv(HALF, FEATURES, 1), f"{layers}.0"),
                nn.ReLU6(inplace=True),
                checkpoint.fill(conv(FEATURES, FEATURES, 3, "reflect", FEATURES), f"{layers}.3"),
                nn.ReLU6(inplace=True),
                checkpoint.fill(conv(FEATURES, HALF, 1), f"{layers}.5"),
            )

        self.shuffle = checkpoint.fill(
            conv(FEATURES, FEATURES, 1, bias=True), f"{prefix}.shffleconv"
        )
        self.phi, self.rho, self.eta = map(bottleneck, ("phi", "rho", "eta"))

    def forward(self, x: Tensor) -> Tensor:
        return tiling.tiled(self._couple, x, reach=2, side=TILE)

    def _couple(self, x: Tensor) -> Tensor:
        p, q = self.shuffle(x).chunk(2, dim=1)
        q = self.phi(p).add_(q)
        return side_by_side(self.eta(q).addcmul_(p, self.rho(q).exp_()), q)


class CDDFuse(nn.Module):
    """Two sources on 0..1 and the image to add before the last sigmoid in, one image out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()

        def blocks(prefix: str) -> nn.Sequential:
            return nn.Sequential(
                *(Block(checkpoint, f"{prefix}.{i}", FEATURES, "restormer") for i in range(4))
            )

        self.embed = checkpoint.fill(conv(1, FEATURES, 3), f"{ENCODER}.patch_embed.proj")
        self.shared = blocks(f"{ENCODER}.encoder_level1")
        self.base = Block(checkpoint, f"{ENCODER}.baseFeature", FEATURES, "base")
        self.detail = nn.Sequential(
            *(CouplingNode(checkpoint, f"{ENCODER}.detailFeature.net.{i}") for i in range(3))
        )
        self.fuse_base = Block(checkpoint, "BaseFuseLayer.module", FEATURES, "base")
        self.fuse_detail = CouplingNode(checkpoint, "DetailFuseLayer.module.net.0")
        self.reduce = checkpoint.fill(conv(2 * FEATURES, FEATURES, 1), f"{DECODER}.reduce_channel")
        self.decode = blocks(f"{DECODER}.encoder_level2")
        self.last = nn.Sequential(
            checkpoint.fill(conv(FEATURES, HALF, 3), f"{DECODER}.output.0"),
            nn.LeakyReLU(0.01, inplace=True),
            checkpoint.fill(conv(HALF, 1, 3), f"{DECODER}.output.2"),
        )

    def forward(self, a: Tensor, b: Tensor, residual: Tensor) -> Tensor:
        z = tiling.tiled(self.last, self.decode(self._fuse(a, b)), reach=2, side=TILE)
        return (z + residual).sigmoid()

    def _fuse(self, a: Tensor, b: Tensor) -> Tensor:
        base, detail = map(Tensor.add_, self._decompose(a), self._decompose(b))
        return tiling.tiled(
            lambda *tiles: self.reduce(side_by_side(*tiles)),
            self.fuse_base(base),
            self.fuse_detail(detail),
            reach=0,
            side=TILE,
        )

    def _decompose(self, image: Tensor) -> tuple[Tensor, Tensor]:
        shared = self.shared(tiling.tiled(self.embed, image, reach=1, side=TILE))
        return self.base(shared), self.detail(shared)


def build(weights: Path) -> CDDFuse:
    return CDDFuse(read_pytorch("CDDFuse", weights))
