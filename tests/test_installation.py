"""The package as a user installs it, in a folder that has a `benchmark.py` and a `methods/`."""

import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from links import link
from packaging.requirements import Requirement
from shared_files import REPOSITORY

pytestmark = pytest.mark.skipif(not (REPOSITORY / ".git").exists(), reason="needs a git checkout")


def output(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    """Built from the source archive, as a release would be."""
    output("git", "clone", "--quiet", REPOSITORY, "clone", cwd=folder)
    output(sys.executable, "-m", "build", "--no-isolation", "-o", "dist", "clone", cwd=folder)
    return next(folder.glob("dist/*.whl"))


def git_url(_):
    return f"git+{REPOSITORY.as_uri()}"


def link_dependencies(folder):
    """Only what a plain `pip install` would bring, so that no use of a test library goes unseen."""
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pending, found = list(map(Requirement, project["dependencies"])), {}
    for wanted in pending:
        if wanted.name not in found and (
            not wanted.marker or wanted.marker.evaluate({"extra": ""})
        ):
            found[wanted.name] = distribution(wanted.name)
            pending += map(Requirement, found[wanted.name].requires or ())
    folder.mkdir()
    tops = {file.parts[0]: each for each in found.values() for file in each.files}
    for name in tops.keys() - {"..", "__pycache__"}:
        link(folder / name, tops[name].locate_file(name))
    return str(folder)


@pytest.mark.parametrize("source", [git_url, pytest.param(wheel, marks=pytest.mark.slow)])
def test_the_last_commit_installs_and_runs_the_demo(source, tmp_path):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=sys.platform != "win32")
    folders = sysconfig.get_paths("venv", vars={"base": environment, "platbase": environment})
    site_packages, python = Path(folders["purelib"]), Path(folders["scripts"], "python")
    # The dependencies are borrowed, so that nothing is downloaded.
    (site_packages / "borrowed.pth").write_text(str(distribution("pip").locate_file("")))
    install = "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--ignore-installed"
    output(python, *install, source(tmp_path), cwd=tmp_path)
    installed = {path.name.split("-")[0] for path in site_packages.iterdir()}
    assert installed == {"borrowed.pth", "fusionmetrics"}
    (site_packages / "borrowed.pth").write_text(link_dependencies(tmp_path / "dependencies"))

    work = tmp_path / "work"
    (work / "methods").mkdir(parents=True)
    for own in ("benchmark.py", "methods/__init__.py"):
        (work / own).write_text("raise SystemExit('the user\\'s own module was imported')\n")
    verb = python, "-m", "fusionmetrics"
    table = output(*verb, "run", "--limit", "2", cwd=work)
    assert all(method in table for method in ("adf", "grpafusion", "lsist-cnn"))
    assert len(list(work.glob("runs/*/scores.csv"))) == 1
    output(*verb, "report", "runs/demo", "--metrics", "en,qabf,nabf", cwd=work)
    assert (work / "runs/demo/report.html").exists()


def test_python_started_in_a_checkout_without_links_imports_every_folder(tmp_path):
    """Git for Windows writes a symbolic link as a text file that holds its target."""
    folders = ["methods", "benchmark", "reports", "cli"]
    for name in ["fusionmetrics", *folders]:
        left_out = shutil.ignore_patterns("__pycache__", *folders)
        shutil.copytree(REPOSITORY / name, tmp_path / name, ignore=left_out)
    for name in folders:
        (tmp_path / "fusionmetrics" / name).write_text(f"../{name}")
    imports = ", ".join(f"fusionmetrics.{name}" for name in folders)
    code = f"import {imports}; print(fusionmetrics.benchmark.__file__)"
    # Without `site`, an editable install cannot supply the folders in the checkout's place.
    libraries = f"import sys; sys.path.append({str(distribution('numpy').locate_file(''))!r})"
    found = output(sys.executable, "-S", "-c", f"{libraries}; {code}", cwd=tmp_path)
    assert Path(found.strip()).samefile(tmp_path / "benchmark/__init__.py")
