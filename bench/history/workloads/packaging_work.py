"""What a resolver does with packaging. The argument adds more of one kind of work."""

import sys

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.tags import sys_tags
from packaging.version import Version

VERSIONS = [f"{n % 7}.{n % 23}.{n % 5}" + ("", "rc1", ".post2")[n % 3] for n in range(400)]


def resolve() -> None:
    for n in range(150):
        requirement = Requirement(f"name{n}[extra]>=1.{n},<9; python_version >= '3.8' and os_name != 'x'")
        assert requirement.marker is not None
        requirement.marker.evaluate()
    sorted(SpecifierSet(">=1.2,!=2.3.*,<6").filter(map(Version, VERSIONS)))
    list(sys_tags())


def markers() -> None:
    marker = Marker("sys_platform == 'linux'")
    for _ in range(1500):
        marker.evaluate()


def hashes() -> None:
    versions = [Version(text) for text in VERSIONS]
    for _ in range(150):
        set(versions)


for _ in range(20):
    resolve()
    if "markers" in sys.argv:
        markers()
    if "hashes" in sys.argv:
        hashes()
