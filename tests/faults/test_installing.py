"""The demo runs outside the checkout, from a wheel and from the Git repository."""

import subprocess
import sys
import venv

import pytest

from tests.demo import demo
from tests.paths import CHECKOUT


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_the_demo_with_its_templates_and_static_files(tmp_path, source):
    environment = tmp_path / "venv"
    venv.create(environment)
    package = f"git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "-o", tmp_path, CHECKOUT], check=True)
        (package,) = tmp_path.glob("*.whl")
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
    pins = CHECKOUT / "requirements.txt"
    subprocess.run([*pip, "install", "--quiet", "--constraint", pins, package], check=True)

    with demo([environment / "bin" / "openrank"], tmp_path) as (site, sessions):
        assert "Rank your papers" in sessions["author"].get(f"{site}/survey/open/1/").text
        assert sessions["author"].get(f"{site}/static/openrank/ranking.js").ok
        assert sessions["analyst"].get(f"{site}/admin/decided/exports/1/report/").ok
