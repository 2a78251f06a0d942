import subprocess
import sys
from pathlib import Path

from tests.serving import serving

ROOT = Path(__file__).parents[2]


def test_the_package_serves_when_installed_outside_the_checkout(tmp_path):
    target = tmp_path / "installed"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target]
    subprocess.run([*install, ROOT], check=True)
    sources = {
        path.relative_to(ROOT / root)
        for root in ("services", "shared")
        for path in (ROOT / root).rglob("*.*")
        if path.suffix != ".pyc"
    }
    assert [path for path in sources if not (target / path).exists()] == []
    with serving(tmp_path / "data", "--example", PYTHONPATH=str(target)) as server:
        assert "Nucleate" in server.http.get("/").text
        [study] = server.get("/v1/studies")["items"]
        assert len(server.table(f"/v1/studies/{study['id']}/predictions")) == 240
