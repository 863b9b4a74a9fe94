"""Profiles: named sets of metrics and variants, with a colour rule."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

from fusionmetrics import catalogue
from fusionmetrics._support.names import fold, look_up
from fusionmetrics.catalogue import Convention
from fusionmetrics.colour_rules import COLOUR_RULES
from fusionmetrics.errors import InputError
from fusionmetrics.version import VERSION

MetricNames = str | Iterable[str]

_BUILT_IN = {
    "standard": (
        "en sf ag qabf fmi_pixel fmi_dct fmi_w ms_ssim crr nabf",
        "luma",
        "The ten metrics of the two papers, each as its own paper defines it",
    ),
    "grpafusion": (
        "en sf:unit ag:central qabf fmi_pixel fmi_dct fmi_w ms_ssim",
        "luma",
        "The GRPAFusion paper's tables",
    ),
    "lsist-cnn": (
        "qabf:petrovic crr ag nabf:petrovic",
        "luma",
        "The CT/MRI paper's table; inferred from its values",
    ),
    "vifb": (
        "ag:central ce ei en mi:vifb psnr:vifb qabf:vifb qcb qcv rmse:vifb sf ssim:sum sd",
        "channels",
        "The VIFB benchmark's MATLAB toolbox",
    ),
    "tang": (
        "en sf:differences sd psnr:unit mse:unit mi:saturated vif ag:central crr scd qabf:script",
        "luma",
        "Linfeng Tang's MATLAB evaluation scripts",
    ),
    "cddfuse": (
        "en sd sf:differences mi:nats scd vif qabf:script ssim:cddfuse",
        "bt601",
        "CDDFuse's Python evaluator",
    ),
}
_registered: dict[str, "Profile"] = {}


@dataclass(frozen=True)
class Profile:
    name: str
    conventions: tuple[Convention, ...]
    colour: str = "luma"
    description: str = ""

    @property
    def metrics(self) -> tuple[str, ...]:
        return tuple(found.key for found in self.conventions)

    def only(self, keys: Iterable[str]) -> "Profile":
        wanted = set(keys)
        return replace(self, conventions=tuple(c for c in self.conventions if c.key in wanted))

    def signature(self, ranges: Iterable[tuple[float, float]] = ((0, 255),)) -> str:
        """How the numbers were made: profile, conventions, colour rule, input range, version."""
        scales = dict.fromkeys(f"{low:g}..{high:g}" for low, high in ranges)
        keys = (c.key if c.metric.built_in else f"{c.key}@{c.revision}" for c in self.conventions)
        return (
            f"profile:{self.name}|metrics:{','.join(keys)}|colour:{self.colour}"
            f"|range:{','.join(scales)}|fusionmetrics:{VERSION}"
        )


def profiles() -> dict[str, Profile]:
    return _built_in() | _registered


def register_profile(
    name: str, metrics: MetricNames, *, colour: str = "luma", description: str = ""
) -> Profile:
    """Name a set of metrics and variants, with a colour rule: "luma", "bt601" or "channels"."""
    if fold(name) in {"", "custom", *map(fold, _BUILT_IN)}:
        raise InputError(f"The profile name {name!r} is built in. Give yours another.")
    rule = look_up(colour, {known: known for known in COLOUR_RULES}, "colour rule")
    _registered[name] = Profile(name, _conventions(metrics), rule, description)
    return _registered[name]


def select(metrics: MetricNames | None = None, profile: str | Profile | None = None) -> Profile:
    """What to compute. With both, `metrics` takes the profile's variants and colour rule."""
    if not isinstance(profile, Profile):
        profile = look_up(_after_loading(profile or "standard"), profiles(), "profile")
    if metrics is None:
        return profile
    chosen = _conventions(metrics, profile.conventions)
    name = profile.name if set(chosen) == set(profile.conventions) else "custom"
    return Profile(name, chosen, profile.colour)


def _conventions(
    metrics: MetricNames, preferred: tuple[Convention, ...] = ()
) -> tuple[Convention, ...]:
    names = metrics.split(",") if isinstance(metrics, str) else list(metrics)
    if not all(isinstance(name, str) for name in names):
        raise InputError("Give metrics by name, such as ['en', 'ag:central'].")
    found: list[Convention] = []
    for name in filter(None, (_after_loading(name.strip()) for name in names)):
        if fold(name) == "all":
            found += (metric.default for metric in catalogue.metrics().values())
        else:
            found.append(catalogue.convention(name))
    if not found:
        raise InputError("No metric was named. Name some, such as en,qabf, or ask for all.")
    variants = {c.metric.default: c for c in preferred if c.metric.default not in preferred}
    return tuple(dict.fromkeys(variants.get(c, c) for c in found))


def _after_loading(name: str) -> str:
    """For `file.py:name`, run the file, which registers that name."""
    file, separator, rest = name.rpartition(".py:")
    if separator:
        from fusionmetrics._support.user_code import load_file

        load_file(f"{file}.py")
    return rest


@cache
def _built_in() -> dict[str, Profile]:
    return {
        name: Profile(name, _conventions(keys.split()), colour, description)
        for name, (keys, colour, description) in _BUILT_IN.items()
    }
