"""How a profile turns colour images into the grey images that metrics score."""

from dataclasses import dataclass, field
from typing import Literal

#: A grey view of a colour image. "side by side" is its three channels as one wide image.
Channel = Literal["luma", 0, 1, 2, "side by side"]


@dataclass(frozen=True)
class ColourRule:
    description: str
    weights: tuple[float, float, float] | None = None  # of R, G and B; None is MATLAB's luma
    each_channel: bool = False
    exceptions: dict[str, Channel] = field(default_factory=dict)  # by the metric's id

    def channels(self, metric: str, in_colour: bool) -> list[Channel]:
        """The views over which a metric is averaged. A grey fused image has only one."""
        if not in_colour:
            return ["luma"]
        if metric in self.exceptions:
            return [self.exceptions[metric]]
        return [0, 1, 2] if self.each_channel else ["luma"]


COLOUR_RULES = {
    "luma": ColourRule("MATLAB's rgb2gray"),
    "bt601": ColourRule("0.299 R + 0.587 G + 0.114 B", (0.299, 0.587, 0.114)),
    "channels": ColourRule(
        "the mean over the fused image's channels",
        each_channel=True,
        exceptions={"sf": "side by side"},
    ),
    "mefb": ColourRule(
        "the mean over the fused image's channels, as in MEFB",
        each_channel=True,
        exceptions={"ms_ssim": "luma"},
    ),
}
