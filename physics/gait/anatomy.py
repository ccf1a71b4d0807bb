"""Finds a person's bones in a skeleton. Its structure decides, and names tip the balance."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations, takewhile

import numpy as np

from ..arrays import Floats
from ..rotations import unit
from .humanoid import HumanBones
from .limb import Limb
from .skeleton import Skeleton

LOW = 0.35  # Legs end within this share of the skeleton's height.
UNEQUAL = 0.25  # The two limbs of a pair differ in length by less than this share.
UPRIGHT = 0.6  # The trunk rises by this share of its length, which that of a quadruped does not.
TOES = 0.04  # Toes that are this many leg lengths from under their ankles show the front.
MAX_TIPS = 80  # So many of the longest chains are tried as limbs.
JOINTS = {"leg": ("thigh", "shin", "foot"), "arm": ("upper_arm", "forearm", "hand")}
# A user can pick each of these.
PICKS = (
    *(f"{side}_{each}" for kind in JOINTS.values() for side in ("left", "right") for each in kind),
    "head",
)

_LIMB = {"leg": re.compile("leg|thigh|calf|shin|foot|足"), "arm": re.compile("arm(?!at|o)|hand|elbow|腕")}
_END = {"leg": re.compile("foot|ankle|足首"), "arm": re.compile("hand|wrist|手首")}
_HELPER = re.compile(r"\b(ik|pole|target|ctrl|mch|org)\b|ｉｋ")
_DANGLING = re.compile(r"hair|skirt|\btail|\bwing|cape|cloak|coat|cloth|weapon|sword|\bears?\b")
_TWIST = re.compile(r"twist|\broll\b|捩")
_HEAD, _THUMB, _LEFT = re.compile(r"\bhead\b|頭"), re.compile("thumb|親指"), re.compile(r"\bl\b|left|左")


class Anatomy:
    """`heads` are those of one upright pose. `skinned` joints move a mesh, and so are no mere helpers."""

    def __init__(
        self, skeleton: Skeleton, heads: Floats, names: Sequence[str], skinned: Collection[int] = ()
    ) -> None:
        self._lineage, self._heads = skeleton.lineage, heads
        self._names = [re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", name).lower() for name in names]
        needed = {each for joint in skinned for each in self._lineage(joint)}
        self._joints = [
            joint
            for joint in range(1, len(names))
            if joint in needed
            or (
                (not skinned or skeleton.parents[joint] in skinned)
                and not any(
                    self._is(each, _HELPER) for each in self._lineage(joint)[1:] if each not in needed
                )
            )
        ]
        self._tips = sorted(set(self._joints) - {skeleton.parents[joint] for joint in self._joints})

    def find(self, picks: Mapping[str, int], front: Sequence[float], is_sure: bool) -> HumanBones | None:
        """Gives None without two legs under an upright trunk. Toes or names overrule an unsure `front`."""
        if not self._tips:
            return None
        heights = self._heads[self._joints, 2]
        low = [tip for tip in self._tips if self._heads[tip, 2] < heights.min() + LOW * np.ptp(heights)]
        legs = self._limbs("leg", low, picks, None)
        if not self._can_bend(legs):
            return None
        toes = [self._toe(leg.end) for leg in legs]
        left = self._heads[legs[0].upper] - self._heads[legs[1].upper]
        if self._front(legs, toes, np.array((left[1], -left[0])), front, is_sure) < 0:
            legs, toes, left = legs[::-1], toes[::-1], -left
        free = [tip for tip in self._tips if not any(leg.upper in self._lineage(tip) for leg in legs)]
        arms = self._limbs("arm", free, picks, left)
        arms = arms if self._can_bend(arms) else ()
        free = [tip for tip in free if not any(arm.upper in self._lineage(tip) for arm in arms)]
        pelvis = self._fork(*(leg.upper for leg in legs))
        chest = self._fork(*(arm.upper for arm in arms)) if arms else pelvis
        head = picks.get("head") or self._head(free, chest, left)
        hips = self._fork(pelvis, chest, head or chest)
        tops = [arm.upper for arm in arms] or ([head] if head else [])
        middle = self._heads[[leg.upper for leg in legs]].mean(axis=0)
        if not hips or (tops and unit(self._heads[tops].mean(axis=0) - middle)[2] < UPRIGHT):
            return None
        spine = self._between(hips, chest if arms or not head else self._lineage(head)[-2])
        neck = [joint for joint in self._between(hips, head)[:-1] if joint not in spine] if head else []
        collars = tuple(next(reversed(self._between(chest, arm.upper)[:-1]), None) for arm in arms)
        fingers = tuple(self._fingers(arm.end) for arm in arms)
        return HumanBones(hips, legs, tuple(toes), tuple(spine), tuple(neck), head, arms, collars, fingers)

    def _is(self, joint: int, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self._names[joint]))

    def _can_bend(self, limbs: Sequence[Limb]) -> bool:
        """Picks may be any bones. A pair needs six joints in six places, each shin under its own thigh."""
        places = {tuple(self._heads[each]) for limb in limbs for each in (limb.upper, limb.lower, limb.end)}
        above = [[limb.upper in self._lineage(other.lower) for other in limbs] for limb in limbs]
        return len(places) == 6 and above == [[True, False], [False, True]]

    def _fork(self, *joints: int) -> int:
        levels = zip(*map(self._lineage, joints), strict=False)
        return list(takewhile(lambda level: len(set(level)) == 1, levels))[-1][0]

    def _between(self, top: int, joint: int) -> list[int]:
        """Lists the joints below `top`, down to and with `joint`."""
        return self._lineage(joint)[len(self._lineage(top)) :]

    def _length(self, chain: Sequence[int]) -> float:
        return float(np.linalg.norm(np.diff(self._heads[list(chain)], axis=0), axis=1).sum())

    def _chains_under(self, top: int) -> list[list[int]]:
        """The shortest comes first."""
        chains = [self._between(top, tip) for tip in self._tips if top in self._lineage(tip)[:-1]]
        return sorted(chains, key=lambda chain: self._length([top, *chain]))

    def _toe(self, foot: int) -> int | None:
        chains = self._chains_under(foot)
        return chains[-1][0] if chains else None

    def _limbs(
        self, kind: str, tips: list[int], picks: Mapping[str, int], left: Floats | None
    ) -> tuple[Limb, ...]:
        """A pair of limbs are the longest two chains that are alike, and that lie on either side."""
        picked = [[picks.get(f"{side}_{each}", 0) for each in JOINTS[kind]] for side in ("left", "right")]
        if len({joint for own in picked for joint in own} - {0}) == 6:
            return tuple(Limb(upper, lower, end) for upper, lower, end in picked)
        if len(ends := {own[2] for own in picked if own[2]}) == 2:
            tips = list(ends)
        # The running lengths down each chain make the trial of a pair cheap.
        gone = {
            tip: np.linalg.norm(np.diff(self._heads[self._lineage(tip)], axis=0), axis=1)[::-1].cumsum()
            for tip in tips
        }
        hints = {tip: self._hint(tip, kind) for tip in tips}
        tips = sorted(tips, key=lambda tip: -hints[tip] * gone[tip][-1])[:MAX_TIPS]
        best, pair = 0.0, []
        for both in combinations(tips, 2):
            chains = [self._between(self._fork(*both), tip) for tip in both]
            if min(map(len, chains)) < 3:
                continue
            short, long = sorted(gone[tip][len(own) - 2] for tip, own in zip(both, chains, strict=True))
            if left is not None:
                fork = self._heads[self._fork(*both)]
                sides = [float((self._heads[chain[1]] - fork) @ left) for chain in chains]
                if sides[0] * sides[1] >= 0:
                    continue
                chains = chains if sides[0] > 0 else chains[::-1]
            score = (2 * short - long) * hints[both[0]] * hints[both[1]]
            if score > best and (short > (1 - UNEQUAL) * long or hints[both[0]] == hints[both[1]] > 1):
                best, pair = score, chains
        if any(any(own) and not any(set(own) & set(chain) for chain in pair) for own in picked):
            return ()
        limbs = []
        for chain in pair:
            own = next((own for own in picked if any(joint in chain for joint in own)), [0] * 3)
            found = self._joints_of(chain, kind, own[2])
            limbs.append(Limb(own[0] or found[0], own[1] or found[1], found[2]))
        return tuple(limbs)

    def _hint(self, tip: int, kind: str) -> float:
        lineage = self._lineage(tip)[2:]
        if any(self._is(joint, _DANGLING) for joint in lineage):
            return 0.3
        return 2.0 if any(self._is(joint, _LIMB[kind]) for joint in lineage) else 1.0

    def _joints_of(self, chain: list[int], kind: str, end: int) -> tuple[int, int, int]:
        """The two long bones of a limb are the neighbours of which the shorter is longest."""
        plain = [joint for joint in chain if not self._is(joint, _TWIST)]
        chain = plain if len(plain) > 2 else chain
        end = end or next((joint for joint in chain[2:] if self._is(joint, _END[kind])), 0)
        chain = chain[: chain.index(end) + 1] if end in chain[2:] else chain
        triples = [chain[at : at + 3] for at in range(len(chain) - 2)]
        for at in range(len(chain) - 4):  # Each may be cut in half, so that it can twist.
            five = self._heads[chain[at : at + 5]]
            off = np.linalg.norm(five[1::2] - (five[:-1:2] + five[2::2]) / 2, axis=1)
            triples += [chain[at : at + 5 : 2]] * bool((off < 0.1 * self._length(chain[at : at + 2])).all())
        upper, lower, last = max(triples, key=lambda own: min(self._length(own[:2]), self._length(own[1:])))
        return upper, lower, end or last

    def _front(
        self,
        legs: Sequence[Limb],
        toes: Sequence[int | None],
        ahead: Floats,
        front: Sequence[float],
        is_sure: bool,
    ) -> float:
        """It is above 0 if the figure faces `ahead`, which it does if its first leg is the left."""
        if not is_sure:
            ways = [
                self._heads[toe] - self._heads[leg.end] for leg, toe in zip(legs, toes, strict=True) if toe
            ]
            reach = float(np.mean([way[:2] @ unit(ahead) for way in ways] or 0))
            if abs(reach) > TOES * self._length([legs[0].upper, legs[0].lower, legs[0].end]):
                return reach
            if named := self._is(legs[0].upper, _LEFT) - self._is(legs[1].upper, _LEFT):
                return named
        return float(ahead @ front)

    def _head(self, tips: Sequence[int], chest: int, left: Floats) -> int | None:
        """Without a name, it is where the highest chain branches, or else the joint after the neck."""
        chains = [self._between(self._fork(chest, tip), tip) for tip in tips]
        chains = sorted(filter(None, chains), key=lambda chain: -self._heads[chain[-1], 2])
        named = (joint for chain in chains for joint in chain if self._is(joint, _HEAD))
        if (head := next(named, None)) or not chains:
            return head
        top = chains[0]
        forks = [self._fork(top[-1], chain[-1]) for chain in chains[1:] if chain[0] == top[0]]
        head = min(forks, key=top.index, default=top[min(1, len(top) - 1)])
        way = self._heads[head] - self._heads[chest]
        return head if way[2] > 0 and abs(way @ left) < 0.75 * (left @ left) else None  # It is no lone arm.

    def _fingers(self, hand: int) -> tuple[int, ...]:
        """A finger has two joints or more. With no name, the thumb is the shortest of three or more."""
        chains = [own for own in self._chains_under(hand) if len(own) > 1]
        others = [own for own in chains if not any(self._is(joint, _THUMB) for joint in own)]
        others = others[1:] if len(others) == len(chains) > 2 else others
        return tuple(sorted({joint for own in others for joint in own if not self._is(joint, _DANGLING)}))
