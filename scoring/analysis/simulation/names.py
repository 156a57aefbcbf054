"""Titles and names that are plainly invented."""

import numpy as np

MANNERS = (
    "Adaptive", "Amortized", "Calibrated", "Causal", "Compositional", "Contrastive", "Efficient",
    "Equivariant", "Federated", "Hierarchical", "Implicit", "Online", "Private", "Robust",
    "Scalable", "Sparse",
)  # fmt: skip
METHODS = (
    "Attention", "Bandits", "Clustering", "Diffusion", "Distillation", "Embeddings", "Ensembles",
    "Kernels", "Optimization", "Planning", "Pruning", "Retrieval", "Sampling", "Transport",
)  # fmt: skip
USES = (
    "Bird Song", "Chess Endgames", "Coral Reefs", "Crop Yields", "Glaciers", "Handwriting",
    "Long Documents", "Molecules", "Old Maps", "Power Grids", "Proof Search", "Robot Hands",
    "Small Data", "Star Catalogues", "Tide Tables", "Traffic", "Weather",
)  # fmt: skip
GIVEN_NAMES = (
    "Ada", "Amara", "Björn", "Chen", "Dara", "Elif", "Farid", "Grace", "Hana", "Imani", "José",
    "Kenji", "Lena", "Mateo", "Nadia", "Omar", "Priya", "Quinn", "Rosa", "Sami", "Tariq", "Uma",
    "Viktor", "Wei", "Yara", "Zoë",
)  # fmt: skip
FAMILY_NAMES = (
    "Demo", "Dummy", "Example", "Fable", "Fictive", "Figment", "Invented", "Madeup", "Mockup",
    "Notional", "Placeholder", "Pretend", "Sample", "Specimen", "Standin", "Unreal",
)  # fmt: skip
INITIALS = tuple("ABCDEFGHJKLMNPRSTVW")


def titles(count: int, rng: np.random.Generator) -> list[str]:
    parts = _combinations(count, rng, MANNERS, METHODS, USES)
    return [f"{manner} {method} for {use} (invented)" for manner, method, use in parts]


def names(count: int, rng: np.random.Generator) -> list[str]:
    parts = _combinations(count, rng, GIVEN_NAMES, INITIALS, FAMILY_NAMES)
    return [f"{given} {initial}. {family}" for given, initial, family in parts]


def addresses(count: int, rng: np.random.Generator) -> list[str]:
    return [f"person{number}@example.org" for number in (rng.permutation(count) + 1).tolist()]


def _combinations(
    count: int, rng: np.random.Generator, *choices: tuple[str, ...]
) -> list[tuple[str, ...]]:
    """Pick one word from each list, repeating no combination until all have been used."""
    shape = [len(words) for words in choices]
    picks = np.unravel_index(np.resize(rng.permutation(np.prod(shape)), count), shape)
    columns = (np.array(words, object)[pick] for words, pick in zip(choices, picks, strict=True))
    return list(zip(*columns, strict=True))
