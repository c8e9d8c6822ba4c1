import sys

from .cli import main  # pyright: ignore[reportMissingImports]  (beside us only once installed)

if __name__ == "__main__":
    sys.exit(main())
