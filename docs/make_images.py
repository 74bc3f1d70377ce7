"""Draws the pictures in docs/images again: `python docs/make_images.py [FOLDER]`."""

import subprocess
import sys
from pathlib import Path

EXAMPLE = ["x1*x2+ln(x1)", "--at", "x1=e,x2=1"]
COMMANDS = {
    "graph.png": ["graph", *EXAMPLE, "-o"],
    "step-size.svg": ["compare", *EXAMPLE, "--plot"],
}

folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "images"
folder.mkdir(parents=True, exist_ok=True)
for name, arguments in COMMANDS.items():
    command = [sys.executable, "-m", "adcli", *arguments, str(folder / name)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
