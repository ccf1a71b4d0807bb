"""The names that a model's triangles go by."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

from .islands import Array


@dataclass(frozen=True)
class PartLabel:
    """A name that some triangles go by: their object's, a parent's or their material's."""

    name: str
    triangles: Array

    @cached_property
    def words(self) -> str:
        return words_of(self.name)


def words_of(name: str) -> str:
    """Gives 'wheel_frontLeft.001' as 'wheel front left', and 'Arrière' as 'arriere'."""
    plain = re.sub("[\u0300-\u036f]", "", normalize("NFKD", name))
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\dA-Za-z_]+", plain)).lower()


def matching(labels: Iterable[PartLabel], pattern: re.Pattern[str]) -> Iterator[PartLabel]:
    return (label for label in labels if pattern.search(label.words))
