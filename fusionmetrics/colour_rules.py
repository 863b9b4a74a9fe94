"""How a profile turns colour images into the grey triples that metrics score."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ColourRule:
    description: str
    weights: tuple[float, float, float] | None = None  # of R, G and B; None is MATLAB's luma
    each_channel: bool = False
    side_by_side: tuple[str, ...] = ()  # metrics that see the channels as one wide image


COLOUR_RULES = {
    "luma": ColourRule("MATLAB's rgb2gray"),
    "bt601": ColourRule("0.299 R + 0.587 G + 0.114 B", (0.299, 0.587, 0.114)),
    "channels": ColourRule(
        "the mean over the fused image's channels", each_channel=True, side_by_side=("sf",)
    ),
}
