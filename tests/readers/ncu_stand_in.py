"""Stands in for `ncu --import REPORT --csv --print-units base --page PAGE`: prints the file PAGE.txt beside itself."""

import argparse
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--import", dest="report", type=Path, required=True)
    parser.add_argument("--csv", action="store_true", required=True)
    parser.add_argument("--print-units", choices=["base"], required=True)
    parser.add_argument("--page", choices=["raw", "details"], required=True)
    options = parser.parse_args()
    page = Path(sys.argv[0]).with_name(f"{options.page}.txt")
    if not (page.exists() and options.report.read_bytes().startswith(b"NVR\0") and os.environ["LC_ALL"] == "C"):
        sys.exit("==ERROR== Failed to load the report")
    sys.stdout.write(page.read_text())
