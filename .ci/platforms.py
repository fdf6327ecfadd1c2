"""Check that the product installs on other machines with no compiler, by having uv resolve for each of them.

    python .ci/platforms.py [--python 3.12]...

A wheel must exist for the very version that a plain install picks: pip takes the newest, even if it has to build that.
"""

import argparse
import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

# uv's name for each, and for a Mac its version of macOS and of Darwin.
PLATFORMS = {
    "Intel Mac": ("x86_64-apple-darwin", "13.0", "22.6.0"),
    "macOS 13 on Arm": ("aarch64-apple-darwin", "13.0", "22.6.0"),
    "macOS 14 on Arm": ("aarch64-apple-darwin", "14.0", "23.6.0"),
    "Windows on Arm": ("aarch64-pc-windows-msvc", "", ""),
    "Windows on x86-64": ("x86_64-pc-windows-msvc", "", ""),
    "Linux on Arm": ("aarch64-manylinux_2_28", "", ""),
}
PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def resolve(requirements, platform, python, *options):
    target, macos, _ = PLATFORMS[platform]
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate", *options]
    command += ["--python-platform", target, "--python-version", python]
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos} if macos else None
    return subprocess.run(command, input=requirements, env=env, capture_output=True, text=True, check=True).stdout


def has_models(platform, python):
    """The table in docs/install.md."""
    without = {"3.11": ("Windows on Arm",), "3.14": ("Intel Mac", "macOS 13 on Arm"), "3.15": PLATFORMS}
    return platform not in without.get(python, ())


def problem(platform, python):
    extras = () if platform == "Windows on Arm" else ("ocr", "temporal")
    wanted = [*PROJECT["dependencies"], *(each for name in extras for each in PROJECT["optional-dependencies"][name])]
    # For another machine uv leaves `platform_release` empty.
    text = "\n".join(wanted)
    for holds, marker in ((True, "'22.' in platform_release"), (False, "'22.' not in platform_release")):
        true = holds == PLATFORMS[platform][2].startswith("22.")
        text = text.replace(marker, f"sys_platform {'!=' if true else '=='} 'none'")
    try:
        picked = resolve(text, platform, python)
        resolve(picked, platform, python, "--no-deps", "--offline", "--only-binary", ":all:")
    except subprocess.CalledProcessError as error:
        return error.stderr
    agrees = all((f"\n{name}==" in picked) for name in ("onnxruntime", "tokenizers")) == has_models(platform, python)
    return "" if agrees else "it differs from docs/install.md in whether it gets the local models"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--python", action="append", help="default: 3.11 and 3.14, where the markers differ")
    cases = list(product(PLATFORMS, parser.parse_args().python or ("3.11", "3.14")))
    with ThreadPoolExecutor(4) as threads:
        problems = list(threads.map(problem, *zip(*cases, strict=True)))
    for (platform, python), found in zip(cases, problems, strict=True):
        without = "" if has_models(platform, python) else ", without the local models"
        print(f"{platform}, Python {python}: {found or 'wheels only' + without}")
    sys.exit(any(problems))
