"""namyab train"""

import argparse
from pathlib import Path

from msgspec.structs import replace

from ..schemas.errors import SettingsError
from ..schemas.settings import Config
from ..training.recipe import Corpus, Recipe, read_recipe
from .training_flags import add_training_flags, training_libraries

_OWN_DEV_SHARE = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="BUNDLE", help="the folder to write")
    parser.add_argument("--recipe", metavar="FILE", help="a TOML file, or the preset 'shipped'")
    parser.add_argument(
        "--corpus",
        action="append",
        type=Path,
        default=[],
        metavar="PATH",
        help="a labelled file or folder; a tenth of its documents become the dev set",
    )
    parser.add_argument(
        "--base",
        metavar="BUNDLE",
        help="take word vectors and taggers from here (default without a recipe: 'shipped')",
    )
    parser.add_argument(
        "--fine-tune", action="store_true", help="start from the base bundle's network too"
    )
    add_training_flags(parser)


def run(args: argparse.Namespace, config: Config) -> int:
    recipe = read_recipe(args.recipe) if args.recipe else Recipe(base="shipped")
    own = [Corpus(str(path.absolute()), hold_out=_OWN_DEV_SHARE, main=True) for path in args.corpus]
    base = args.base if args.base in (None, "shipped") else str(Path(args.base).absolute())
    recipe = replace(
        recipe,
        corpora=(*recipe.corpora, *own),
        base=base or recipe.base,
        fine_tune=args.fine_tune or recipe.fine_tune,
        seed=recipe.seed if args.seed is None else args.seed,
        network=replace(recipe.network, epochs=args.epochs or recipe.network.epochs),
    )
    if recipe.fine_tune and not recipe.base:
        raise SettingsError("--fine-tune needs a bundle to start from; give --base")
    with training_libraries():
        from ..training.command import train_bundle

        args.out.mkdir(parents=True, exist_ok=True)  # better to fail now than after an hour
        train_bundle(recipe, args.data, args.work, args.threads).write(args.out)
    print(f"Wrote {args.out}. Try it: namyab tag --model {args.out} TEXT")
    return 0
