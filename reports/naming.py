"""The names that papers print: GRPAFusion, Qabf, TNO, Infrared."""

from collections import Counter
from collections.abc import Mapping, Sequence

from fusionmetrics._support.names import fold, look_up
from fusionmetrics.benchmark.storage.run_folder import MethodInfo, Run
from fusionmetrics.images.roles import source_role
from fusionmetrics.reports.declarations import built_in_dataset, built_in_method


def method_labels(runs: Sequence[Run]) -> dict[str, str]:
    """A label that the user chose stays. Options show only where they tell two rows apart."""
    infos = {name: info for run in runs for name, info in run.methods.items()}
    titles = {name: _method_title(name, info) for name, info in infos.items()}
    for index, control in enumerate(("source-a", "source-b")):
        names = {source_names(run)[index] for run in runs}
        if control in infos and infos[control].control and len(names) == 1:
            titles[control] = f"{names.pop()} only"
    options = {name: name.partition("[")[2].removesuffix("]") for name in infos}
    longer = {
        name: f"{title} ({options[name]})" if options[name] and title != name else title
        for name, title in titles.items()
    }
    return _distinct(titles, longer)


def metric_labels(runs: Sequence[Run]) -> dict[str, str]:
    """A variant shows only where two of one metric meet."""
    labels = {key: it.label for run in runs for key, it in run.metrics.items()}
    short = {key: label.partition(":")[0] if ":" in key else label for key, label in labels.items()}
    longer = {
        key: f"{label} ({key.partition(':')[2]})" if ":" in key else label
        for key, label in short.items()
    }
    return _distinct(short, longer)


def dataset_titles(runs: Sequence[Run], given: Mapping[str, str]) -> dict[str, str]:
    """By each dataset's name. `given` holds the titles that the user chose."""
    titles = {
        run.dataset: run.title or getattr(built_in_dataset(run), "title", "") or run.dataset
        for run in runs
    }
    names = {name: name for name in titles}
    titles |= {look_up(name, names, "dataset"): title for name, title in given.items()}
    longer = {name: f"{it} ({name})" if it != name else it for name, it in titles.items()}
    return _distinct(titles, longer)


def source_names(run: Run) -> list[str]:
    """One for each source of the largest stack."""
    names = run.source_names or list(getattr(built_in_dataset(run), "source_names", ()))
    count = max(2, len(names), *map(int, run.signed.get("sources", "2").split(",")))
    return [*names, *(f"Source {source_role(i).upper()}" for i in range(len(names), count))]


def find_method(name: str, *runs: Run) -> str:
    """A method of the runs, by its label or its name in print, however it is spelled."""
    return look_up(name, method_spellings(runs), "method")


def method_spellings(runs: Sequence[Run]) -> dict[str, str]:
    labels = method_labels(runs)
    taken = set(map(fold, labels))
    printed = {label: known for known, label in labels.items() if fold(label) not in taken}
    return {known: known for known in labels} | printed


def find_metric(name: str, *runs: Run) -> str:
    """A metric of the runs by its key, or without its variant if they hold only one."""
    return look_up(name, metric_spellings(runs), "metric")


def metric_spellings(runs: Sequence[Run]) -> dict[str, str]:
    keys = list(dict.fromkeys(key for run in runs for key in run.metrics))
    ids = [key.partition(":")[0] for key in keys]
    short = {id_: key for id_, key in zip(ids, keys, strict=True) if ids.count(id_) == 1}
    return short | {key: key for key in keys}


def _method_title(name: str, info: MethodInfo) -> str:
    if name.partition("[")[0] != info.origin.get("id"):
        return name
    method = built_in_method(info)
    return method.label if method else info.title


def _distinct(names: Mapping[str, str], longer: Mapping[str, str]) -> dict[str, str]:
    """Names that clash give way to the longer ones and, if those clash too, to their ids."""
    for better in (longer, {id_: id_ for id_ in names}):
        uses = Counter(names.values())
        names = {id_: better[id_] if uses[name] > 1 else name for id_, name in names.items()}
    return dict(names)
