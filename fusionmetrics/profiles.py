"""Profiles: named sets of metrics and variants, with a colour rule."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from fusionmetrics import catalogue
from fusionmetrics._support.names import fold, look_up
from fusionmetrics.catalogue import Convention
from fusionmetrics.colour_rules import COLOUR_RULES
from fusionmetrics.errors import InputError
from fusionmetrics.version import VERSION

MetricNames = str | Iterable[str]
UNUSED_TRUTH = (
    "No chosen metric uses the ground truth. To compare with it, ask for metrics such as "
    "psnr:truth and ssim:truth."
)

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
    "mefb": (
        "ce en fmi_pixel qmi psnr:vifb qncie qte:liu ag:central ei qabf:vifb qp sd sf qc:liu "
        "qw:mefb qy ms_ssim qcb qcv viff",
        "mefb",
        "The MEFB multi-exposure benchmark's MATLAB toolbox",
    ),
}
# Names of a toolbox that the lists above do not settle: it has the metric but leaves it out of its
# tables, or it calls the metric something else.
_OTHER_NAMES = {
    "vifb": {
        "Avg_gradient": "ag:central",
        "Cross_entropy": "ce",
        "Edge_intensity": "ei",
        "Mutinf": "mi:vifb",
        "Spatial_frequency": "sf",
        "Variance": "sd",
    },
    "cddfuse": {
        "ag": "ag:central-mean",
        "crr": "crr",
        "mse": "mse",
        "psnr": "psnr:peak",
        "viff": "vif",
    },
    "mefb": {
        "Avg_gradient": "ag:central",
        "Cross_entropy": "ce",
        "Edge_intensity": "ei",
        "FMI": "fmi_pixel",
        "Spatial_frequency": "sf",
        "vif": "viff",
    },
}
_registered: dict[str, "Profile"] = {}


@dataclass(frozen=True)
class Profile:
    """`conventions` are what is computed. `meanings` says what each name of the toolbox stands
    for, whether it is computed or not; a key is a metric's id, or a name that only it uses."""

    name: str
    conventions: tuple[Convention, ...]
    colour: str = "luma"
    description: str = ""
    meanings: Mapping[str, Convention] = field(default_factory=dict, compare=False)

    @property
    def metrics(self) -> tuple[str, ...]:
        return tuple(found.key for found in self.conventions)

    def only(self, keys: Iterable[str]) -> "Profile":
        """These of its metrics, in this order."""
        known = {chosen.key: chosen for chosen in self.conventions}
        return replace(self, conventions=tuple(known[key] for key in keys))

    @property
    def needs_truth(self) -> bool:
        return any(found.compares_with == "truth" for found in self.conventions)

    def check_truth(self, has_truth: bool) -> None:
        """Refuse metrics that compare with a ground truth, if there is none."""
        if self.needs_truth and not has_truth:
            keys = (c.key for c in self.conventions if c.compares_with == "truth")
            raise InputError(
                f"A ground truth is needed for {', '.join(keys)}, and none was given. Give it with "
                "--truth (truth= in Python). In a dataset it is a folder GT or a column truth."
            )

    def notes(self, source_counts: Iterable[int], truth: bool = False) -> list[str]:
        """What a reader should know about these metrics, on images with so many sources."""
        counts, notes = set(source_counts), []
        extended = [c.key for c in self.conventions if c.stacks == "extension"]
        if extended and max(counts, default=2) > 2:
            notes.append(
                f"{', '.join(extended)}: the form for more than two sources is our own extension. "
                "Each sum or maximum over A and B runs over all sources."
            )
        summed = [c.key for c in self.conventions if c.stacks == "sum"]
        if summed and len(counts) > 1:
            notes.append(
                f"{', '.join(summed)}: the value grows with the number of sources, "
                f"which here is {min(counts)} to {max(counts)}."
            )
        return notes + [UNUSED_TRUTH] * (truth and not self.needs_truth)

    def signature(
        self,
        ranges: Iterable[tuple[float, float]] = ((0, 255),),
        source_counts: Iterable[int] = (2,),
    ) -> str:
        """How the numbers were made: profile, conventions, colour rule, input range, version.

        For stacks it also has the numbers of sources.
        """
        scales = dict.fromkeys(f"{low:g}..{high:g}" for low, high in ranges)
        keys = (c.key if c.metric.built_in else f"{c.key}@{c.revision}" for c in self.conventions)
        counts = sorted(set(source_counts))
        sources = f"|sources:{','.join(map(str, counts))}" if max(counts, default=2) > 2 else ""
        return (
            f"profile:{self.name}|metrics:{','.join(keys)}|colour:{self.colour}"
            f"|range:{','.join(scales)}{sources}|fusionmetrics:{VERSION}"
        )


def profiles() -> dict[str, Profile]:
    return _built_in() | _registered


def register_profile(
    name: str,
    metrics: MetricNames,
    *,
    colour: str = "luma",
    description: str = "",
    meanings: Mapping[str, str] | None = None,
) -> Profile:
    """Name a set of metrics and variants, with a colour rule.

    `colour` is "luma", "bt601", "channels" or "mefb".
    `meanings`, such as {"ag": "ag:central"}, settles names that are computed only on request.
    """
    if fold(name) in {"", "custom", *map(fold, _BUILT_IN)}:
        raise InputError(f"The profile name {name!r} is built in. Give yours another.")
    rule = look_up(colour, {known: known for known in COLOUR_RULES}, "colour rule")
    _registered[name] = _profile(name, metrics, rule, description, meanings or {})
    return _registered[name]


def select(
    metrics: MetricNames | None = None, profile: str | Profile | None = None, truth: bool = False
) -> Profile:
    """What to compute. With both, `metrics` takes the profile's meanings and colour rule.

    Where there is a ground `truth`, "all" includes the variants that compare with it.
    """
    if not isinstance(profile, Profile):
        profile = look_up(_after_loading(profile or "standard"), profiles(), "profile")
    if metrics is None:
        return profile
    chosen = _conventions(metrics, profile, truth)
    name = profile.name if set(chosen) == set(profile.conventions) else "custom"
    return Profile(name, chosen, profile.colour, meanings=profile.meanings)


def _profile(
    name: str, metrics: MetricNames, colour: str, description: str, other_names: Mapping[str, str]
) -> Profile:
    conventions = _conventions(metrics, Profile(name, ()))
    ids = [found.metric.id for found in conventions]
    meanings = {c.metric.id: c for c in conventions if ids.count(c.metric.id) == 1}
    meanings |= {
        catalogue.id_of(n) or n: catalogue.convention(key) for n, key in other_names.items()
    }
    return Profile(name, conventions, colour, description, meanings)


def _conventions(
    metrics: MetricNames, profile: Profile, truth: bool = False
) -> tuple[Convention, ...]:
    names = metrics.split(",") if isinstance(metrics, str) else list(metrics)
    if not all(isinstance(name, str) for name in names):
        raise InputError("Give metrics by name, such as ['en', 'ag:central'].")
    found: list[Convention] = []
    for name in filter(None, (_after_loading(name.strip()) for name in names)):
        if fold(name) == "all":
            # Every metric stays in, also one whose name the toolbox gives to another.
            for metric in catalogue.metrics().values():
                meant = _meant_by(metric.id, profile)
                found += meant if meant[0].metric is metric else [metric.default]
                if truth:
                    found += [c for c in metric.variants.values() if c.compares_with == "truth"]
        else:
            found += _meant_by(name, profile)
    if not found:
        raise InputError("No metric was named. Name some, such as en,qabf, or ask for all.")
    return tuple(dict.fromkeys(found))


def _meant_by(name: str, profile: Profile) -> list[Convention]:
    """One convention; or several, for a bare name of which the profile lists several variants."""
    if ":" in name:
        return [catalogue.convention(name)]
    if meant := catalogue.meaning(name, profile.meanings):
        return [meant]
    metric = catalogue.metric(name)
    listed = [found for found in profile.conventions if found.metric is metric]
    return listed if listed and metric.default not in listed else [metric.default]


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
        name: _profile(name, keys.split(), colour, description, _OTHER_NAMES.get(name, {}))
        for name, (keys, colour, description) in _BUILT_IN.items()
    }
