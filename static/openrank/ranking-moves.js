// A ranking is an array of tiers, best first, and a tier is an array of tied papers.
// A target is { before: index }, { onto: index }, or {} for "not ranked".

export const tierOf = (tiers, paper) => tiers.findIndex((tier) => tier.includes(paper));

export function place(tiers, paper, { before, onto }) {
  const next = tiers.map((tier) => tier.filter((other) => other !== paper));
  if (onto !== undefined) next[onto].push(paper);
  if (before !== undefined) next.splice(before, 0, [paper]);
  return next.filter((tier) => tier.length);
}

// Where each button takes a ranked paper. A move that makes no sense has no target.
export function targets(tiers, paper) {
  const at = tierOf(tiers, paper);
  const tied = tiers[at].length > 1;
  const above = at > 0;
  const below = at < tiers.length - 1;
  return {
    up: tied ? { before: at } : above && { before: at - 1 },
    down: tied ? { before: at + 1 } : below && { before: at + 2 },
    tieAbove: above && { onto: at - 1 },
    tieBelow: below && { onto: at + 1 },
    untie: tied && { before: at + 1 },
    unrank: {},
  };
}
