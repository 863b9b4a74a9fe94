from dataclasses import replace

import pytest

from fusionmetrics.benchmark import method_groups
from fusionmetrics.benchmark.asked import for_dataset, read_specs
from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.methods import Choice

DEMO = open_dataset("demo")


def chosen(specs, task, dataset=DEMO):
    asked = for_dataset(read_specs(specs), replace(dataset, task=task))
    return {each.method.label: each.method for each in asked}


def test_a_group_holds_what_suits_the_task_and_each_method_once():
    infrared = list(chosen("gff,classical", "infrared-visible"))
    assert sorted(infrared) == ["adf", "dct", "dwt", "gff", "gtf", "lp", "msvd"]
    assert {"nsst-sf-pcnn", "adf"} & set(chosen("classical", "medical")) == {"nsst-sf-pcnn"}
    with pytest.raises(InputError, match="Give --task"):
        chosen("learned", None)


def test_a_learned_method_without_weights_is_left_out_and_named(monkeypatch):
    def prepare(choice):
        if choice.method.id != "sdnet":
            raise InputError("No usable weights.")

    monkeypatch.setattr(Choice, "prepare", prepare)
    with pytest.warns(InputWarning, match="could not be had: .*lsist-cnn"):
        (sdnet,) = chosen("learned", "medical").values()
    assert sdnet.options["model"] == "medical"


def test_an_option_outranks_the_task():
    (sdnet,) = chosen("sdnet[model=multi-focus]", "medical").values()
    assert (sdnet.options["model"], sdnet.set_by_task) == ("multi-focus", ())


def test_a_stack_gets_the_methods_that_fuse_stacks():
    pair = DEMO.pairs[0]
    stacks = replace(DEMO, pairs=(replace(pair, sources=pair.sources * 2),))
    assert [each.label for each in method_groups.default_methods(stacks)] == ["gff", "mertens"]
    with pytest.raises(InputError, match="adf fuses two sources, but this stack has 4"):
        chosen("adf", None, stacks)
